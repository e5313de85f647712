"""Makes sure that a model can read, and then has it read a picture."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import neural_network as nn
from neural_network import Array, Problem
from workshop.datasets.folders import prepare
from workshop.models import Model, answers, class_scores, probe
from workshop.reader.digits import Digit, find_digits
from workshop.reader.files import decode, open_picture
from workshop.training import require_28_by_28

CHECKED_DIGITS = 1000  # of MNIST's test digits
PASS_MARK = 0.5  # a model that cannot read scores about 0.1, and a poor one that can, 0.7
SURE = 0.8  # under this score, a single answer comes with the runner-up


class Reading(NamedTuple):
    picture: Image.Image
    lines: list[list[Digit]]
    scores: Array  # (digits, classes), in reading order
    names: list[str]  # of the classes

    @property
    def digits(self) -> list[Digit]:
        return [digit for line in self.lines for digit in line]

    @property
    def answers(self) -> list[str]:
        best = self.scores.argmax(axis=1)
        return ["?" if digit.tangled else self.names[i] for digit, i in zip(self.digits, best)]

    @property
    def sureness(self) -> Array:
        return np.where([digit.tangled for digit in self.digits], 0, self.scores.max(axis=1))

    def __str__(self) -> str:
        """As in `7 (99.1%)` or `01234 / 56789 (91.0%)`."""
        answers = iter(self.answers)
        gap = " " if max(map(len, self.answers)) > 1 else ""  # between classes such as "plus"
        text = " / ".join(gap.join(next(answers) for _ in line) for line in self.lines)
        text += f" ({self.sureness.min():.1%})"
        if len(self.scores) == 1 and self.sureness[0] < SURE and not self.digits[0].tangled:
            second = np.argsort(-self.scores[0], kind="stable")[1]
            text += f", or perhaps {self.names[second]} ({self.scores[0, second]:.1%})"
        return text


class Reader(NamedTuple):
    model: Model
    takes_whole: bool  # each picture is one example, rather than a page with digits on it

    def open(self, path: Path) -> Image.Image:
        return decode(path) if self.takes_whole else open_picture(path)

    def read(self, picture: Image.Image) -> Reading:
        if self.takes_whole:
            lines = [[Digit((0, 0, *picture.size), prepare(picture, self.model.shape), False)]]
            images = lines[0][0].image[None]
        else:
            lines = find_digits(picture)
            images = as_trained(self.model, [digit.image for line in lines for digit in line])
        names = [str(name) for name in self.model.classes]
        return Reading(picture, lines, class_scores(self.model, images), names)


def as_trained(model: Model, digits: Array | list[Array]) -> Array:
    """MNIST's ink is 255, and the model's own examples may have had a fainter one, such as 1."""
    return np.asarray(digits, np.float32) * (model.brightest / 255)


def checked_reader(model: Model, path: Path) -> Reader:
    """A model that cannot read digits still gives confident answers, so try it on known ones."""
    if not model.from_folders:
        require_28_by_28(model.shape)
    accuracy = mnist_accuracy(model) if model.shape == (28, 28) else 0
    figure = f"{accuracy:.2%} right on {CHECKED_DIGITS:,} of MNIST's test digits"
    if accuracy >= PASS_MARK:
        print(f"Reading with {path} ({figure})")
        return Reader(model, takes_whole=False)
    if not model.from_folders:
        raise Problem(
            f"{path} cannot read digits: it is {figure}. The likely causes are an edit to the "
            "maths since it was trained, too little training, or images that were transposed, "
            "dark on white, wrongly labelled or not digits. Train it again without --predict or "
            "--draw, or, for examples like its own, use workshop.predict() in Python."
        )
    class_scores(model, np.zeros((1, *model.shape)))  # it names a missing activation
    if not np.allclose(probe(model.network, model.settings), model.probe, rtol=1e-3, atol=1e-3):
        raise Problem(
            f"The maths has been edited since {path} was trained, and its answers would be wrong. "
            "Undo the edit, or train it again without --predict or --draw."
        )
    reason = f"it is only {figure}" if model.shape == (28, 28) else "it learned from folders"
    print(f"Reading with {path}, taking each picture whole: {reason}")
    return Reader(model, takes_whole=True)


def mnist_accuracy(model: Model) -> float:
    images = nn.read_mnist("t10k-images-idx3")[:CHECKED_DIGITS]
    labels = nn.read_mnist("t10k-labels-idx1")[:CHECKED_DIGITS]
    given = answers(model, as_trained(model, images))
    return float(np.mean(given.astype(str) == labels.astype(str)))
