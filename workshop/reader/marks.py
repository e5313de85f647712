"""A mark is some ink that belongs together. This is how marks are found and measured."""

import math
from functools import cached_property

import numpy as np
from scipy import ndimage

from neural_network import Array

DUST = 1 / 150  # of the picture's long side: a smaller mark is not even part of a digit
SLENDER = 15  # a stroke this many times as long as it is thick is as surely writing as any
CURVED = 2  # length over size: a stroke with one bend has less, and a 0 has about 2.5
DETAIL = 120  # pixels: a larger mark has nothing more to show a network that sees 20


class Mark:
    """The rows and columns of some pixels of ink."""

    def __init__(self, y: Array, x: Array) -> None:
        self.y, self.x = y, x
        self.top, self.bottom = int(y.min()), int(y.max()) + 1
        self.left, self.right = int(x.min()), int(x.max()) + 1
        self.height, self.width = self.bottom - self.top, self.right - self.left
        self.size = max(self.height, self.width)

    def mask(self, margin: int = 0) -> Array:
        mask = np.zeros((self.height + 2 * margin, self.width + 2 * margin), bool)
        mask[self.y - (self.top - margin), self.x - (self.left - margin)] = True
        return mask

    def bold_mask(self, boldness: float) -> Array:
        """Its mask, with the strokes widened until they are this share of its size."""
        shrink = math.ceil(self.size / DETAIL)
        small = Mark(self.y // shrink, self.x // shrink)
        margin = math.ceil(boldness * small.size)
        mask = small.mask(margin + 1)
        for size in range(small.size, small.size + 2 * margin, 2):
            if np.count_nonzero(mask) / stroke_length(mask) > boldness * size:
                break
            mask = spread(mask)
        return mask

    def sample(self) -> tuple[Array, Array]:
        """A few hundred of its pixels, which show its shape as well as all of them."""
        step = len(self.y) // 400 + 1
        return self.y[::step], self.x[::step]

    @cached_property
    def length(self) -> float:
        return stroke_length(self.mask(1))

    @property
    def thickness(self) -> float:
        return len(self.y) / self.length

    @property
    def is_curved(self) -> bool:
        return self.length > CURVED * self.size

    @property
    def vote(self) -> float:
        """Its say in what is usual for the page: about 1 for a digit, and little for a dot."""
        return min(self.length / self.thickness / SLENDER, 1) ** 2


def find_marks(strokes: Array, top: int = 0, left: int = 0) -> list[Mark]:
    """Each group of pixels that touch, leaving out dust."""
    labels, _ = ndimage.label(strokes, np.ones((3, 3)))
    dust = max(2, DUST * max(strokes.shape))
    marks = []
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        if max(rows.stop - rows.start, columns.stop - columns.start) > dust:
            y, x = np.nonzero(labels[rows, columns] == label)
            marks.append(Mark(y + top + rows.start, x + left + columns.start))
    return marks


def spread(mask: Array) -> Array:
    """One pixel more on each side: ndimage.binary_dilation, in a fifth of the time."""
    wider = mask.copy()
    wider[1:] |= mask[:-1]
    wider[:-1] |= mask[1:]
    wider[:, 1:] |= mask[:, :-1]
    wider[:, :-1] |= mask[:, 1:]
    return wider


def stroke_length(mask: Array) -> float:
    """Half of the outline, by Crofton's formula: count its crossings in four directions."""
    down = np.count_nonzero(mask[1:] != mask[:-1])
    across = np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    falling = np.count_nonzero(mask[1:, 1:] != mask[:-1, :-1])
    rising = np.count_nonzero(mask[1:, :-1] != mask[:-1, 1:])
    return float(down + across + (falling + rising) / math.sqrt(2)) * math.pi / 16


def usual(values: Array, votes: Array) -> float:
    """The median, when each value has so many votes."""
    order = np.argsort(values)
    total = votes[order].cumsum()
    return float(values[order[np.searchsorted(total, total[-1] / 2)]])
