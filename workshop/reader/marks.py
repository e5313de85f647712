"""A mark is a patch of ink that may be a digit or a sign, with what the judge makes of it."""

import math
from functools import cached_property

import numpy as np

from neural_network import Array
from workshop.ink.patches import Patch, find_patches, weighted_median
from workshop.ink.placing import MAX_DETAILED_SIZE, MNIST_LOOK, placed
from workshop.ink.thickness import thickened
from workshop.reader.judge import SEVERAL, judge


class Mark(Patch):
    def __init__(self, y: Array, x: Array, sign: str = "", trust: float = 1) -> None:
        super().__init__(y, x)
        self.sign = sign  # what it stands for if it is no digit: a point, comma, minus or "?"
        self.trust = trust  # under 1 if there is a doubt that the judge cannot see, such as a cut

    def joined_with(self, other: Mark) -> Mark:
        """A new mark with the pixels of both."""
        return Mark(np.append(self.y, other.y), np.append(self.x, other.x))

    def without(self, erased: Array) -> list[Mark]:
        """The marks that are left, once these pixels of its mask are erased."""
        return as_marks(find_patches(self.mask() & ~erased, self.top, self.left))

    @cached_property  # worked out when it is first used, and then remembered
    def image(self) -> Array:
        """What the networks see: 28 x 28 bytes, with strokes at least as bold as MNIST's."""
        shrinking = math.ceil(self.size / MAX_DETAILED_SIZE)
        is_ink = Patch(self.y // shrinking, self.x // shrinking).mask()
        return placed(thickened(is_ink * np.uint8(255), MNIST_LOOK.boldness))

    @cached_property
    def chances(self) -> Array:
        """The chance of each of the judge's classes, lowered if the mark is not fully trusted."""
        return judge(self.image) * self.trust

    @property
    def digit_chance(self) -> float:
        """The chance that it is one digit, whichever that may be."""
        return float(self.chances[:SEVERAL].sum())


def as_marks(patches: list[Patch]) -> list[Mark]:
    return [Mark(patch.y, patch.x) for patch in patches]


def usual_height(marks: list[Mark]) -> float:
    """The height of a typical digit among the marks, or 0 if there are none."""
    if not marks:
        return 0
    heights = [mark.height for mark in marks]
    votes = np.sqrt(heights)  # trust the taller
    votes *= [mark.vote for mark in marks]
    return weighted_median(heights, votes)
