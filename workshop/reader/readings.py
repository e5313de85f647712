"""Makes sure that a model can read, and then has it read a picture."""

from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

import neural_network as nn
from neural_network import Array, Problem
from workshop.datasets.folders import prepare
from workshop.model.trained import Model, answers, class_scores, require_usable
from workshop.reader.judge import OTHER
from workshop.reader.lines import spaces_before
from workshop.reader.marks import Mark
from workshop.reader.page import as_page, find_lines
from workshop.reader.signs import sign_score

DIGITS = list("0123456789")
PASS_MARK = 0.5  # of ten digits, a model that cannot read gets about 0.1, and a poor one 0.7
SURE = 0.8  # under this score, a single answer comes with the runner-up
UNREAD = "? marks something that is not one digit: a letter, a sign, or digits that run together."
read_once = cache(nn.read_mnist)


class Character(NamedTuple):
    text: str  # a class's name, a sign, or ?
    score: float
    scores: Array  # of each class
    box: tuple[int, int, int, int]  # left, top, right and bottom, in the picture's pixels
    image: Array  # as the network saw it


class Reading(NamedTuple):
    picture: Image.Image
    lines: list[list[Character]]
    text: str  # as in `01234 / -5.6 78`
    names: list[str]  # of the classes

    @property
    def least_sure(self) -> Character:
        return min((each for line in self.lines for each in line), key=lambda each: each.score)

    def __str__(self) -> str:
        _, score, scores, *_ = self.least_sure
        said = f"{self.text} ({score:.1%})"
        if self.text not in self.names or score >= SURE:
            return said
        second = next(i for i in np.argsort(-scores, kind="stable") if self.names[i] != self.text)
        return f"{said}, or perhaps {self.names[second]} ({scores[second]:.1%})"


class Reader(NamedTuple):
    model: Model
    takes_whole: bool  # each picture is one example, rather than a page with digits on it
    remark: str  # on how it did in its check

    def read(self, picture: Image.Image) -> Reading:
        names = [str(name) for name in self.model.classes]
        if self.takes_whole:
            image = prepare(picture, self.model.shape)
            (scores,) = class_scores(self.model, image[None])
            best, box = names[scores.argmax()], (0, 0, *picture.size)
            whole = Character(best, float(scores.max()), scores, box, image)
            return Reading(picture, [[whole]], best, names)
        page = as_page(picture)
        lines, texts = zip(*(self.read_line(marks, names) for marks in find_lines(page)))
        return Reading(page, list(lines), " / ".join(texts), names)

    def read_line(self, marks: list[Mark], names: list[str]) -> tuple[list[Character], str]:
        """The model names each digit. The score is high only if the judge sees the same one."""
        verdicts = [int(name) if name in DIGITS else OTHER for name in names]
        line, images = [], as_trained(self.model, np.array([mark.image for mark in marks]))
        for i, (mark, own) in enumerate(zip(marks, class_scores(self.model, images))):
            scores, best = own * mark.chances[verdicts] * (not mark.sign), own.argmax()
            score = float(sign_score(marks, i) if mark.sign else scores[best])
            line.append(Character(mark.sign or names[best], score, scores, mark.box, mark.image))
        spaces = spaces_before(marks) | any(len(each.text) > 1 for each in line)  # as in "2 plus 3"
        return line, "".join(" " * int(gap) + each.text for gap, each in zip(spaces, line)).strip()


def as_trained(model: Model, digits: Array) -> Array:
    """MNIST's paper is 0 and its ink 255. The model's own examples may have had other shades."""
    paper, reach = model.scaling if model.settings.normalize else (0, model.brightest)
    return paper + digits * np.float32(reach / 255)


def checked_reader(model: Model, name: str = "The model") -> Reader:
    """A model that cannot read digits still gives confident answers, so try it on known ones."""
    require_usable(model, name)
    known = np.intersect1d(model.classes.astype(str), DIGITS)
    reason = "its classes are not digits" if model.shape == (28, 28) else "its inputs are not 28x28"
    if model.shape == (28, 28) and len(known) > 1:
        images, labels = read_once("t10k-images-idx3"), read_once("t10k-labels-idx1").astype(str)
        rows = np.flatnonzero(np.isin(labels[:1000], known))
        given = answers(model, as_trained(model, images[rows]))
        accuracy = np.mean(given.astype(str) == labels[rows])
        figure = f"{accuracy:.2%} right on {len(rows):,} of MNIST's test digits"
        if accuracy >= 1 - PASS_MARK * (len(known) - 1) / 9:  # a few can be told apart by luck
            return Reader(model, False, f" ({figure})")
        reason = f"it is only {figure}"
    if not model.from_folders:
        causes = "Check for edited maths, too little training, or transposed or mislabelled images"
        advice = "Train it again without --predict or --draw, or use workshop.predict() in Python."
        raise Problem(f"{name} cannot read digits: {reason}. {causes}. {advice}")
    return Reader(model, True, f", taking each picture whole: {reason}")
