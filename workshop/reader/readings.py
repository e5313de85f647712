"""Makes sure that a model can read, and then has it read a picture."""

from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from PIL import Image

import neural_network as nn
from neural_network import Array, Problem
from workshop.ink.page import as_page
from workshop.ink.paper import MIN_CONTRAST
from workshop.ink.placing import MNIST_SHAPE
from workshop.model.new_pictures import scores_of
from workshop.model.trained import (
    CROPPED,
    DIGITS,
    PLACED,
    SAME_SIZE,
    WHOLE,
    Model,
    answers,
    class_scores,
    must_read_digits,
    require_usable,
)
from workshop.reader.lines import spaces_before
from workshop.reader.marks import Mark
from workshop.reader.page import find_lines
from workshop.reader.signs import UNKNOWN, sign_score

CHECK_SIZE = 1000  # a model is tried on this many of MNIST's test digits
PASS_MARK = 0.5  # it must get this share of them right
SURE = 0.8  # under this score, a single answer may come with the runner-up
WORTH_A_LOOK = 0.05  # a runner-up with a lower score than this is not offered
UNREAD = "? marks something that is not one digit: a letter, a sign, or digits that run together."
NAMING_ADVICE = "Classes that are not digits need names other than 0 to 9."
FAILED_CHECK = (
    "Check for edited maths, too little training, or transposed or mislabelled images. Train it "
    f"again without --predict or --draw, or use workshop.predict() in Python. {NAMING_ADVICE}"
)
BLANK = "it looks blank. Draw darker or larger, and give a filled shape plain paper in even light."
METHOD_REMARKS = {
    CROPPED: "cropping each picture to its ink, as in training",
    PLACED: "giving each picture's ink the usual size and place of the training ones",
    WHOLE: "taking each picture whole, so give it pictures that are framed like the training ones",
    SAME_SIZE: "taking only pictures of the training size, whole",
}
read_mnist_once = cache(nn.read_mnist)


class Character(NamedTuple):
    text: str  # a class's name, a sign, or ?
    score: float
    scores: Array  # of each class
    box: tuple[int, int, int, int]  # left, top, right and bottom, in the picture's pixels
    image: Array  # as the network saw it, in shades from 0 to 255


class Reading(NamedTuple):
    picture: Image.Image
    lines: list[list[Character]]
    text: str  # as in `01234 / -5.6 78`
    names: list[str]  # of the classes

    @property
    def least_sure(self) -> Character:
        return min(chain.from_iterable(self.lines), key=lambda character: character.score)

    def __str__(self) -> str:
        character = self.least_sure
        answer = f"{self.text} ({character.score:.1%})"
        if self.text not in self.names or character.score >= SURE:
            return answer
        others = dict(zip(self.names, character.scores))
        del others[self.text]
        runner_up = max(others, key=lambda name: others[name])
        score = others[runner_up]
        if score < WORTH_A_LOOK:
            return answer
        if score > character.score:  # the model put it second, so the judge must have lifted it
            return f"{answer}, but the judge disagrees: perhaps {runner_up} ({score:.1%})"
        return f"{answer}, or perhaps {runner_up} ({score:.1%})"


class Reader(NamedTuple):
    model: Model
    reads_one_thing: bool  # each picture is one example, rather than a page with digits on it
    remark: str  # on how it reads

    def read(self, picture: Image.Image) -> Reading:
        if self.reads_one_thing:
            return read_one_thing(self.model, picture)
        return read_page(self.model, picture)

    def is_incomplete(self, reading: Reading) -> bool:
        """Whether some mark was not read. In the name of a class, a ? is only a ?."""
        return UNKNOWN in reading.text and not self.reads_one_thing


def read_one_thing(model: Model, picture: Image.Image) -> Reading:
    scores, seen = scores_of(model, picture)
    if np.ptp(seen) < MIN_CONTRAST and not model.has_blank_class:
        raise Problem(BLANK)
    answer = model.class_names[scores.argmax()]
    box = (0, 0, picture.width, picture.height)
    character = Character(answer, float(scores.max()), scores, box, seen)
    return Reading(picture, [[character]], answer, model.class_names)


def read_page(model: Model, picture: Image.Image) -> Reading:
    page = as_page(picture)
    lines = []
    texts = []
    for marks in find_lines(page):
        characters = read_marks(model, marks)
        lines.append(characters)
        texts.append(line_text(characters, marks))
    return Reading(page, lines, " / ".join(texts), model.class_names)


def read_marks(model: Model, marks: list[Mark]) -> list[Character]:
    """Return a character for each mark of a line.

    The model names each digit. The score is high only if the judge sees the same one.
    """
    names = model.class_names
    judge_classes = [int(name) for name in names]
    images = np.array([mark.image for mark in marks])
    all_model_scores = class_scores(model, in_training_shades(model, images))
    characters = []
    for i, (mark, model_scores) in enumerate(zip(marks, all_model_scores)):
        if mark.sign:
            text = mark.sign
            scores = np.zeros_like(model_scores)
            score = sign_score(marks, i)
        else:
            best = model_scores.argmax()
            text = names[best]
            scores = model_scores * mark.chances[judge_classes]
            score = scores[best]
        characters.append(Character(text, float(score), scores, mark.box, mark.image))
    return characters


def line_text(characters: list[Character], marks: list[Mark]) -> str:
    line = ""
    for character, follows_gap in zip(characters, spaces_before(marks)):
        if follows_gap:
            line += " "
        line += character.text
    return line


def in_training_shades(model: Model, digits: Array) -> Array:
    """Return MNIST-like digits, whose paper is 0 and ink 255, in the model's own paper and ink."""
    paper, contrast = model.scaling if model.settings.normalize else (0, model.brightest)
    return paper + digits * np.float32(contrast / 255)


def checked_reader(model: Model, name: str = "The model") -> Reader:
    """Return a reader of digits if the model passes for one, or else of one thing in each picture.

    A model that cannot read digits still gives confident answers, so it is tried on known ones.
    """
    require_usable(model, name)
    names = model.class_names
    check_shape(model.shape, names, model.from_folders)
    remark = f", {METHOD_REMARKS[model.method]}"
    if sorted(names) == DIGITS and model.shape == MNIST_SHAPE:
        accuracy = mnist_accuracy(model)
        result = f"{accuracy:.2%} right on {CHECK_SIZE:,} of MNIST's test digits"
        if accuracy >= PASS_MARK:
            return Reader(model, reads_one_thing=False, remark=f" ({result})")
        if not model.from_folders:
            raise Problem(f"{name} cannot read digits: it is only {result}. {FAILED_CHECK}")
        remark += f". It reads no numbers, as it is only {result}"
    return Reader(model, reads_one_thing=True, remark=remark)


def check_shape(shape: tuple[int, ...], class_names: list[str], from_folders: bool) -> None:
    """Refuse inputs that no picture can be made into. This much is known before training."""
    if len(shape) == 1:
        advice = "Use --data mnist, or give its rows to workshop.predict() in Python."
        raise Problem(
            f"Reading pictures needs a model of images, not of points or a table. {advice}"
        )
    if shape != MNIST_SHAPE and must_read_digits(class_names, from_folders):
        advice = f"Use --data mnist, or workshop.predict() in Python. {NAMING_ADVICE}"
        raise Problem(f"Reading digits needs 28x28 images, not {shape}. {advice}")


def mnist_accuracy(model: Model) -> float:
    images = read_mnist_once("t10k-images-idx3")[:CHECK_SIZE]
    labels = read_mnist_once("t10k-labels-idx1")[:CHECK_SIZE]
    given = answers(model, in_training_shades(model, images))
    return np.mean(given.astype(int) == labels)
