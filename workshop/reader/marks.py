"""A mark is some ink that belongs together. This is how marks are found and measured."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import ndimage

from neural_network import Array
from workshop.datasets.handwriting import as_mnist_digit
from workshop.reader.judge import SEVERAL, judge
from workshop.reader.limits import MAX_MARKS, refuse_too_many_marks

# A mark no larger than this share of the page's long side is dust: not even part of a digit.
DUST_SIZE = 1 / 150
# On any page, so is a mark that is no more than this many pixels across.
DUST_PIXELS = 2
# A stroke this many times as long as it is thick is as surely writing as any, and has a full vote.
FULL_VOTE_SLENDERNESS = 15
# A curved mark's stroke is over this many times its size. One bend gives less, and a 0 about 2.5.
CURVED_LENGTH = 2
# A comma may start below the foot of its digit, by up to this share of the digit's height.
MAX_DROP_BELOW_FOOT = 0.15
# A mark of more pixels across than this has nothing more to show a network that sees 20.
MAX_DETAILED_SIZE = 80
# A stroke is made this share of its digit's size thick. MNIST's thinner ones are 2 pixels in 20.
MIN_BOLDNESS = 0.1


class Mark:
    """The rows (y) and columns (x) of some pixels of ink. All its measures are in pixels."""

    def __init__(self, y: Array, x: Array, sign: str = "", trust: float = 1) -> None:
        self.y = y
        self.x = x
        self.sign = sign  # what it stands for if it is no digit: a point, comma, minus or "?"
        self.trust = trust  # under 1 if there is a doubt that the judge cannot see, such as a cut

        # The box around it. As in a slice, `right` and `bottom` are just past its last pixel.
        self.left = int(x.min())
        self.top = int(y.min())
        self.right = int(x.max()) + 1
        self.bottom = int(y.max()) + 1
        self.box = (self.left, self.top, self.right, self.bottom)
        self.width = self.right - self.left
        self.height = self.bottom - self.top
        self.short_side, self.size = sorted([self.width, self.height])  # its size is its long side
        self.centre_x = (self.left + self.right) / 2
        self.centre_y = (self.top + self.bottom) / 2

        # The stroke that the pen drew.
        self.area = y.size
        self.length = stroke_length(self.mask(margin=1))
        self.thickness = self.area / self.length
        self.is_curved = self.length > CURVED_LENGTH * self.size
        # Its say in what is usual for the page: about 1 for a digit, and little for a dot.
        slenderness = self.length / self.thickness
        self.vote = min(slenderness / FULL_VOTE_SLENDERNESS, 1) ** 2

    def joined_with(self, other: Mark) -> Mark:
        """A new mark with the pixels of both."""
        return Mark(np.append(self.y, other.y), np.append(self.x, other.x))

    def without(self, erased: Array) -> list[Mark]:
        """The marks that are left, once these pixels of its mask are erased."""
        return find_marks(self.mask() & ~erased, self.top, self.left)

    def gap_across(self, other: Mark) -> int:
        """The number of columns between their boxes. It is negative if they share columns."""
        return max(self.left - other.right, other.left - self.right)

    def gap(self, other: Mark) -> int:
        """The number of columns or of rows between their boxes, whichever is larger."""
        return max(self.gap_across(other), self.top - other.bottom, other.top - self.bottom)

    def is_beside(self, digit: Mark, max_gap: float) -> bool:
        """Whether it is level with the digit or hangs from it, within `max_gap` digit heights."""
        lowest_start = digit.bottom + MAX_DROP_BELOW_FOOT * digit.height
        is_level = self.bottom > digit.top and self.top < lowest_start
        return is_level and self.gap_across(digit) < max_gap * digit.height

    def surrounds(self, other: Mark) -> bool:
        """Whether the other's box lies wholly inside its own."""
        is_within_rows = self.top < other.top and other.bottom < self.bottom
        is_within_columns = self.left < other.left and other.right < self.right
        return is_within_rows and is_within_columns

    def margins(self, page_shape: tuple[int, ...]) -> Array:
        """How far each of its pixels is from the nearest border of the page."""
        page_height, page_width = page_shape
        to_bottom = page_height - 1 - self.y
        to_right = page_width - 1 - self.x
        return np.min([self.y, self.x, to_bottom, to_right], axis=0)

    def mask(self, margin: int = 0) -> Array:
        """A picture of its box that is True on the ink, with a blank margin on every side."""
        both_margins = 2 * margin
        mask = np.zeros((self.height + both_margins, self.width + both_margins), dtype=bool)
        first_row = self.top - margin
        first_column = self.left - margin
        mask[self.y - first_row, self.x - first_column] = True
        return mask

    @cached_property  # worked out when it is first used, and then remembered
    def image(self) -> Array:
        """What the networks see: 28 x 28 bytes, with strokes at least as bold as MNIST's."""
        shrinking = math.ceil(self.size / MAX_DETAILED_SIZE)
        shrunk = Mark(self.y // shrinking, self.x // shrinking)
        y, x = shrunk.mask().nonzero()  # pixels that landed on each other now count once
        return as_mnist_digit(bold_mask(Mark(y, x)))

    @cached_property
    def chances(self) -> Array:
        """The chance of each of the judge's classes, lowered if the mark is not fully trusted."""
        return judge(self.image) * self.trust

    @property
    def digit_chance(self) -> float:
        """The chance that it is one digit, whichever that may be."""
        return float(self.chances[:SEVERAL].sum())


def bold_mask(mark: Mark) -> Array:
    """The mark's mask, with its strokes thickened if they are thinner than MNIST's."""
    missing_thickness = MIN_BOLDNESS * mark.size - mark.thickness
    # A pixel of growth on every side adds 2 to the thickness, but also 2 to the size.
    gain_per_pixel = 2 - 2 * MIN_BOLDNESS
    growth = missing_thickness / gain_per_pixel + 0.5  # the half rounds to the nearest pixel
    if growth < 1:
        return mark.mask()
    is_paper = ~mark.mask(margin=int(growth))
    distances_to_ink = ndimage.distance_transform_edt(is_paper)
    return distances_to_ink <= growth


def stroke_length(mask: Array) -> float:
    """The length of the stroke, which is half of its outline. The mask needs a blank margin.

    Crofton's formula gives an outline's length from how often evenly spaced lines cross it. Here
    the lines are the rows, the columns and both diagonals.
    """
    top_left = mask[:-1, :-1]  # of every square of four pixels
    top_right = mask[:-1, 1:]
    bottom_left = mask[1:, :-1]
    bottom_right = mask[1:, 1:]
    straight = crossings(top_left, top_right) + crossings(top_left, bottom_left)
    slanted = crossings(top_left, bottom_right) + crossings(top_right, bottom_left)
    total = straight + slanted / math.sqrt(2)  # diagonals lie closer together than rows do
    return total * math.pi / 16  # the outline is pi / 2 times the mean of the four directions


def crossings(pixels: Array, neighbours: Array) -> int:
    """How often one of the two is ink, and the other paper."""
    return int(np.count_nonzero(pixels != neighbours))


def find_marks(strokes: Array, top: int = 0, left: int = 0) -> list[Mark]:
    """A mark for each group of pixels that touch, except dust. `strokes` starts at (top, left)."""
    dust_size = max(DUST_PIXELS, DUST_SIZE * max(strokes.shape))
    neighbours = np.ones((3, 3))  # pixels also touch at their corners
    groups, _ = ndimage.label(strokes, structure=neighbours)  # each pixel gets its group's number
    boxes: list[Any] = ndimage.find_objects(groups)
    marks = []
    for number, (rows, columns) in enumerate(boxes, start=1):
        patch = groups[rows, columns]
        if max(patch.shape) > dust_size:
            y, x = np.nonzero(patch == number)
            y += top + rows.start
            x += left + columns.start
            marks.append(Mark(y, x))
            refuse_too_many_marks(len(marks), limit=MAX_MARKS)
    return marks


def weighted_median(values: Array | Sequence[float], votes: Array) -> float:
    """The value that has half of the votes below it, and half above it."""
    order = np.argsort(values)
    running_total = votes[order].cumsum()
    halfway = np.searchsorted(running_total, running_total[-1] / 2)
    return float(values[order[halfway]])


def usual_height(marks: list[Mark]) -> float:
    """The height of a typical digit among the marks, or 0 if there are none."""
    if not marks:
        return 0
    heights = [mark.height for mark in marks]
    votes = np.sqrt(heights)  # trust the taller
    votes *= [mark.vote for mark in marks]
    return weighted_median(heights, votes)
