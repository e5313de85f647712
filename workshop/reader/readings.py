"""Makes sure that a model can read, and then has it read a picture."""

from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from PIL import Image

import neural_network as nn
from neural_network import Array, Problem
from workshop.model.trained import Model, answers, class_scores, require_usable
from workshop.reader.judge import OTHER
from workshop.reader.likeness import like_training
from workshop.reader.lines import spaces_before
from workshop.reader.marks import Mark
from workshop.reader.page import as_page, find_lines
from workshop.reader.signs import UNKNOWN, sign_score

DIGITS = list("0123456789")
MNIST_SHAPE = (28, 28)
CHECK_SIZE = 1000  # a model is tried on this many of MNIST's test digits
# A model may get this share of them wrong for each digit that it knows beyond the first. That is
# half of them for ten digits, and 6% for two, which can be told apart by luck.
MISTAKES_PER_DIGIT = 0.5 / 9
SURE = 0.8  # under this score, a single answer may come with the runner-up
WORTH_A_LOOK = 0.05  # a runner-up with a lower score than this is not offered
UNREAD = "? marks something that is not one digit: a letter, a sign, or digits that run together."
NAMING_ADVICE = "Classes that are not digits need names other than 0 to 9."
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
    takes_whole: bool  # each picture is one example, rather than a page with digits on it
    remark: str  # on how it did in its check

    def read(self, picture: Image.Image) -> Reading:
        if self.takes_whole:
            return read_whole(self.model, picture)
        return read_page(self.model, picture)

    def is_incomplete(self, reading: Reading) -> bool:
        """Whether some mark was not read. In the name of a class, a ? is only a ?."""
        return UNKNOWN in reading.text and not self.takes_whole


def read_whole(model: Model, picture: Image.Image) -> Reading:
    images = like_training(picture, model)
    scores = class_scores(model, images).mean(axis=0)
    shown = images[0] * (255 / model.white)
    answer = model.class_names[scores.argmax()]
    box = (0, 0, picture.width, picture.height)
    character = Character(answer, float(scores.max()), scores, box, shown)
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
    judge_classes = [int(name) if name in DIGITS else OTHER for name in names]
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
    texts = [character.text for character in characters]
    if max(map(len, texts)) > 1:  # a class has a word for its name, as in "2 plus 3"
        return " ".join(texts)
    line = ""
    for text, follows_gap in zip(texts, spaces_before(marks)):
        if follows_gap:
            line += " "
        line += text
    return line


def in_training_shades(model: Model, digits: Array) -> Array:
    """Return MNIST-like digits, whose paper is 0 and ink 255, in the model's own paper and ink."""
    paper, contrast = model.scaling if model.settings.normalize else (0, model.brightest)
    return paper + digits * np.float32(contrast / 255)


def checked_reader(model: Model, name: str = "The model") -> Reader:
    """Return a reader of digits if the model passes for one, or else one of whole pictures.

    A model that cannot read digits still gives confident answers, so it is tried on known ones.
    """
    require_usable(model, name)
    names = model.class_names
    check_shape(model.shape, names, model.from_folders)
    known_digits = [digit for digit in DIGITS if digit in names]
    if len(known_digits) < 2:
        reason = "its classes are not digits"
    elif model.shape != MNIST_SHAPE:
        reason = "its inputs are not 28x28"
    else:
        is_right = mnist_results(model, known_digits)
        accuracy = is_right.mean()
        result = f"{accuracy:.2%} right on {is_right.size:,} of MNIST's test digits"
        pass_mark = 1 - MISTAKES_PER_DIGIT * (len(known_digits) - 1)
        if accuracy >= pass_mark:
            return Reader(model, takes_whole=False, remark=f" ({result})")
        reason = f"it is only {result}"
    if must_read_digits(names, model.from_folders):
        causes = "Check for edited maths, too little training, or transposed or mislabelled images"
        advice = "Train it again without --predict or --draw, or use workshop.predict() in Python."
        raise Problem(f"{name} cannot read digits: {reason}. {causes}. {advice} {NAMING_ADVICE}")
    remark = f", taking each picture whole: {reason}"
    if not model.ranges.size:
        remark += "\nIt knows no plain paper to match, so give it pictures like its training ones."
    return Reader(model, takes_whole=True, remark=remark)


def must_read_digits(class_names: list[str], from_folders: bool) -> bool:
    """Whether every class is a digit. Folders of anything may be numbered, so they do not count."""
    return set(class_names) <= set(DIGITS) and not from_folders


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


def mnist_results(model: Model, digits: list[str]) -> Array:
    """Return True or False for each of MNIST's first test digits that is among these."""
    images = read_mnist_once("t10k-images-idx3")[:CHECK_SIZE]
    labels = read_mnist_once("t10k-labels-idx1")[:CHECK_SIZE].astype(str)
    is_known = np.isin(labels, digits)
    given = answers(model, in_training_shades(model, images[is_known]))
    return given.astype(str) == labels[is_known]
