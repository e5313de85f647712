"""Makes the judge's examples: digits, several digits together, and all kinds of other marks.

Each is made large, as a Mark, and then goes through the reader's own last step, Mark.image.
Sizes, gaps and drops are in pixels, and a digit is DIGIT_HEIGHT of them tall.
"""

from typing import Any

import numpy as np
from numpy.random import Generator
from PIL import Image

import neural_network as nn
from judge import shapes
from judge.inking import DIGIT_HEIGHT, inked, side_by_side
from neural_network import Examples
from workshop.datasets.handwriting import restyle
from workshop.reader.judge import OTHER, SEVERAL
from workshop.reader.marks import Mark

# There are this many examples of each digit.
EXAMPLES_PER_DIGIT = 13_000
# This share of the digits is printed in a font.
PRINTED_SHARE = 0.04
# This share is printed or else penned from shapes.PEN_DIGITS. The rest come from MNIST.
PRINTED_OR_PENNED_SHARE = 0.17
# In this share of the single digits, the pen skips and leaves a gap.
SKIPPED_SHARE = 0.12
# A skip must leave more than this share of the digit's ink.
MIN_INK_KEPT = 0.7
# This share of the groups of digits has three, and the rest have two.
TRIPLE_SHARE = 0.25
# This share of the digits in a group touches the one before, or all but touches it.
TOUCHING_SHARE = 0.7
# A straight stroke strays from its axis by no more than this share of its height.
MAX_STRAIGHT_SPREAD = 0.085


def make_examples(rng: Generator) -> Examples:
    """All of the 28 x 28 images and their classes, shuffled."""
    writer = Writer(rng)
    images = []
    labels = []
    for _ in range(EXAMPLES_PER_DIGIT):
        for label in range(10):
            images.append(writer.single_digit(label).image)
            labels.append(label)

    kinds = [  # how to make one, its class, and how many to make
        (writer.several_digits, SEVERAL, 30_000),
        (writer.part_of_digit, OTHER, 11_000),
        (writer.digit_and_more, OTHER, 13_000),
        (writer.printed_letter, OTHER, 8_000),
        (writer.penned_letter, OTHER, 15_000),
        (writer.face_or_frame, OTHER, 1_500),
        (writer.blot, OTHER, 1_000),
    ]
    for make_mark, label, count in kinds:
        for _ in range(count):
            images.append(make_mark().image)
            labels.append(label)

    examples = Examples(np.array(images), np.array(labels))
    return nn.select(examples, rng.permutation(len(labels)))


class Writer:
    """Each of its methods but `pick` returns a new random mark of one kind."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        images = nn.read_mnist("train-images-idx3").copy()  # the original is read-only
        labels = nn.read_mnist("train-labels-idx1")
        restyle(images, labels, rng)
        self.mnist_by_label = [images[labels == label] for label in range(10)]

    def pick(self, items: Any) -> Any:
        """One of the items, at random."""
        return items[self.rng.integers(len(items))]

    def digit(self, label: int | None = None, height: float = DIGIT_HEIGHT) -> Mark:
        """This digit, or any digit: printed, penned or taken from MNIST."""
        if label is None:
            label = int(self.rng.integers(10))
        lot = self.rng.random()
        if lot < PRINTED_SHARE:
            font = self.pick(shapes.fonts())
            shape = shapes.printed(str(label), font)
        elif lot < PRINTED_OR_PENNED_SHARE:
            strokes = self.pick(shapes.PEN_DIGITS[label])
            shape = shapes.penned(strokes, self.rng)
        else:
            pixels = self.pick(self.mnist_by_label[label])
            shape = Image.fromarray(pixels).resize((56, 56))  # twice as large, for smooth edges
        return inked(shape, self.rng, height)

    def single_digit(self, label: int) -> Mark:
        """This digit, now and then with a gap where the pen skipped."""
        mark = self.digit(label)
        if self.rng.random() > SKIPPED_SHARE:
            return mark
        centre = self.rng.integers(mark.area)  # the pixel in the middle of the gap
        radius = mark.thickness * self.rng.uniform(0.6, 1.1)
        distances = np.hypot(mark.y - mark.y[centre], mark.x - mark.x[centre])
        is_kept = distances > radius
        if is_kept.mean() > MIN_INK_KEPT:
            return Mark(mark.y[is_kept], mark.x[is_kept])
        return mark

    def several_digits(self) -> Mark:
        """Two or three digits of similar height, which touch or stand close."""
        group = self.digit()
        digits_to_add = 1
        if self.rng.random() < TRIPLE_SHARE:
            digits_to_add = 2
        for _ in range(digits_to_add):
            following = self.digit(height=DIGIT_HEIGHT * self.rng.uniform(0.75, 1.15))
            if self.rng.random() < TOUCHING_SHARE:
                gap = self.rng.uniform(-5, 1)
            else:
                gap = self.rng.uniform(1, 14)
            drop_to_centre = (group.height - following.height) / 2
            drop = drop_to_centre + self.rng.normal(0, 4)
            group = side_by_side(group, following, gap, drop)
        return group

    def part_of_digit(self) -> Mark:
        """What a cut takes off a digit, but never an upright straight stroke, which is a 1."""
        while True:
            # Part of a 1 or a 7 is mostly a 1 itself. A 0 is the likeliest to be cut by mistake.
            label = self.pick([0, 0, 2, 3, 4, 5, 6, 8, 9])
            whole = self.digit(label)
            # The reader cuts downwards, so most parts are the left or the right of a digit.
            left_or_right = self.pick([0, np.pi])
            angle_spread = self.pick([0.3, 1.5])
            angle = left_or_right + self.rng.normal(0, angle_spread)
            positions = whole.x * np.cos(angle) + whole.y * np.sin(angle)  # in that direction
            share_kept = self.rng.uniform(0.3, 0.65)
            is_kept = positions <= np.quantile(positions, q=share_kept)
            part = Mark(whole.y[is_kept], whole.x[is_kept])
            if not looks_like_1(part):
                return part

    def digit_and_more(self) -> Mark:
        """A digit, with part of its neighbour, a point, a comma or a dash on one side."""
        digit = self.digit()
        kind = self.pick(["part", "point", "comma", "dash"])
        if kind == "part":
            extra = self.part_of_digit()
            drop = self.rng.uniform(0, 20)
        elif kind == "point":  # a small blot at the digit's foot
            blot = shapes.blot(self.rng)
            extra = inked(blot, self.rng, height=self.rng.uniform(6, 11))
            drop = self.rng.uniform(36, 46)
        elif kind == "comma":  # a small 1 that hangs from the digit's foot
            extra = self.digit(1, height=self.rng.uniform(13, 28))
            drop = self.rng.uniform(34, 46)
        else:  # a small 1 that lies on its side, halfway down
            upright = self.digit(1, height=self.rng.uniform(18, 30))
            extra = Mark(y=upright.x, x=upright.y)
            drop = self.rng.uniform(18, 28)
        gap = self.rng.uniform(3, 14)
        digit_comes_first = self.rng.random() < 0.5
        if digit_comes_first:
            return side_by_side(digit, extra, gap, drop)
        return side_by_side(extra, digit, gap, -drop)

    def printed_letter(self) -> Mark:
        """A letter or a sign, in one of the fonts."""
        letter = self.pick(shapes.LETTERS)
        font = self.pick(shapes.fonts())
        return inked(shapes.printed(letter, font), self.rng)

    def penned_letter(self) -> Mark:
        """A letter or a sign, in an unsteady hand."""
        strokes = self.pick(shapes.PEN_OTHERS)
        return inked(shapes.penned(strokes, self.rng), self.rng)

    def face_or_frame(self) -> Mark:
        return inked(shapes.face_or_frame(self.rng), self.rng)

    def blot(self) -> Mark:
        return inked(shapes.blot(self.rng), self.rng)


def looks_like_1(mark: Mark) -> bool:
    """Whether it is a straight stroke that is nearer to upright than to level."""
    # The smaller eigenvalue of the covariance is the pixels' variance across the mark's long axis.
    covariance = np.cov(mark.y, mark.x)
    variance_across, _ = np.linalg.eigvalsh(covariance)
    is_straight = variance_across**0.5 <= MAX_STRAIGHT_SPREAD * mark.height
    return is_straight and mark.width <= mark.height
