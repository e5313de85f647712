"""A patch is some pixels of ink that touch. This is how patches are found and measured."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import ndimage

from neural_network import Array
from workshop.ink.limits import MAX_MARKS, refuse_too_many_marks
from workshop.ink.thickness import stroke_length

# A patch no larger than this share of the page's long side is dust: not even part of a digit.
DUST_SIZE = 1 / 150
# On any page, so is a patch that is no more than this many pixels across.
DUST_PIXELS = 2
# A stroke this many times as long as it is thick is as surely writing as any, and has a full vote.
FULL_VOTE_SLENDERNESS = 15
# A curved patch's stroke is over this many times its size. One bend gives less, and a 0 about 2.5.
CURVED_LENGTH = 2
# A comma may start below the foot of its digit, by up to this share of the digit's height.
MAX_DROP_BELOW_FOOT = 0.15


class Patch:
    """The rows (y) and columns (x) of some pixels of ink. All its measures are in pixels."""

    def __init__(self, y: Array, x: Array) -> None:
        self.y = y
        self.x = x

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

    def gap_across(self, other: Patch) -> int:
        """The number of columns between their boxes. It is negative if they share columns."""
        return max(self.left - other.right, other.left - self.right)

    def gap(self, other: Patch) -> int:
        """The number of columns or of rows between their boxes, whichever is larger."""
        return max(self.gap_across(other), self.top - other.bottom, other.top - self.bottom)

    def is_beside(self, digit: Patch, max_gap: float) -> bool:
        """Whether it is level with the digit or hangs from it, within `max_gap` digit heights."""
        lowest_start = digit.bottom + MAX_DROP_BELOW_FOOT * digit.height
        is_level = self.bottom > digit.top and self.top < lowest_start
        return is_level and self.gap_across(digit) < max_gap * digit.height

    def surrounds(self, other: Patch) -> bool:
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


def find_patches(strokes: Array, top: int = 0, left: int = 0) -> list[Patch]:
    """A patch for each group of pixels that touch, except dust. `strokes` starts at (top, left)."""
    dust_size = max(DUST_PIXELS, DUST_SIZE * max(strokes.shape))
    neighbours = np.ones((3, 3))  # pixels also touch at their corners
    groups, _ = ndimage.label(strokes, structure=neighbours)  # each pixel gets its group's number
    boxes: list[Any] = ndimage.find_objects(groups)
    patches = []
    for number, (rows, columns) in enumerate(boxes, start=1):
        box = groups[rows, columns]
        if max(box.shape) > dust_size:
            y, x = np.nonzero(box == number)
            y += top + rows.start
            x += left + columns.start
            patches.append(Patch(y, x))
            refuse_too_many_marks(len(patches), limit=MAX_MARKS)
    return patches


def weighted_median(values: Array | Sequence[float], votes: Array) -> float:
    """The value that has half of the votes below it, and half above it."""
    order = np.argsort(values)
    running_total = votes[order].cumsum()
    halfway = np.searchsorted(running_total, running_total[-1] / 2)
    return float(values[order[halfway]])
