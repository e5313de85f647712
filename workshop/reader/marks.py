"""A mark is some ink that belongs together. This is how marks are found and measured."""

import math
from functools import cached_property

import numpy as np
from scipy import ndimage

from neural_network import Array, Problem
from workshop.datasets.handwriting import as_mnist_digit
from workshop.reader.judge import SEVERAL, judge

DUST = 1 / 150  # of the picture's long side: a smaller mark is not even part of a digit
SLENDER = 15  # a stroke this many times as long as it is thick is as surely writing as any
CURVED = 2  # length over size: a stroke with one bend has less, and a 0 has about 2.5
DETAIL = 80  # pixels: a larger mark has nothing more to show a network that sees 20
BOLDNESS = 0.1  # MNIST's thinner strokes are 2 pixels wide, in a digit of 20
MOST_MARKS = 2000  # of any kind: more would take too long to sort out


class Mark:  # the rows and columns of some pixels of ink
    sign = ""  # what it stands for, if it is not a digit

    def __init__(self, y: Array, x: Array) -> None:
        self.y, self.x = y, x
        self.box = int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1
        self.left, self.top, self.right, self.bottom = self.box
        self.height, self.width = self.bottom - self.top, self.right - self.left
        self.size, self.length = max(self.height, self.width), stroke_length(self.mask(1))
        self.thickness, self.is_curved = len(y) / self.length, self.length > CURVED * self.size
        # Its say in what is usual for the page: about 1 for a digit, and little for a dot.
        self.vote = min(self.length / self.thickness / SLENDER, 1) ** 2

    def __add__(self, other: "Mark") -> "Mark":
        return Mark(np.append(self.y, other.y), np.append(self.x, other.x))

    def without(self, erased: Array) -> list["Mark"]:
        return find_marks(self.mask() & ~erased, self.top, self.left)

    def distance(self, other: "Mark") -> int:  # across, between their boxes; overlap is negative
        return max(self.left - other.right, other.left - self.right)

    def gap(self, other: "Mark") -> int:  # the same, but across or down
        return max(self.distance(other), self.top - other.bottom, other.top - self.bottom)

    def is_beside(self, digit: "Mark", reach: float) -> bool:
        """Level with it, or hanging from its foot, and within this share of its height."""
        is_level = digit.top < self.bottom and self.top < digit.bottom + 0.15 * digit.height
        return is_level and self.distance(digit) < reach * digit.height

    def margins(self, page: tuple[int, ...]) -> Array:  # from each pixel to the picture's border
        return np.min([self.y, self.x, page[0] - 1 - self.y, page[1] - 1 - self.x], axis=0)

    def surrounds(self, other: "Mark") -> bool:
        within_rows = self.top < other.top and other.bottom < self.bottom
        return within_rows and self.left < other.left and other.right < self.right

    def mask(self, margin: int = 0) -> Array:
        mask = np.zeros((self.height + 2 * margin, self.width + 2 * margin), bool)
        mask[self.y - (self.top - margin), self.x - (self.left - margin)] = True
        return mask

    @cached_property
    def image(self) -> Array:
        """What the networks see: 28 x 28 bytes, with strokes at least as bold as MNIST's."""
        shrink = math.ceil(self.size / DETAIL)
        small = Mark(*Mark(self.y // shrink, self.x // shrink).mask().nonzero())
        reach = (BOLDNESS * small.size - small.thickness) / (2 - 2 * BOLDNESS) + 0.5
        mask = small.mask(max(0, int(reach)))
        bold = ndimage.distance_transform_edt(~mask) <= reach if reach >= 1 else mask
        return as_mnist_digit(bold)

    @cached_property
    def chances(self) -> Array:
        return judge(self.image)

    @property
    def likeness(self) -> float:  # the chance that it is one digit
        return float(self.chances[:SEVERAL].sum())


def stroke_length(mask: Array) -> float:
    """Half of the outline, by Crofton's formula: count its crossings in four directions."""
    count = np.count_nonzero
    straight = count(mask[1:] != mask[:-1]) + count(mask[:, 1:] != mask[:, :-1])
    slanted = count(mask[1:, 1:] != mask[:-1, :-1]) + count(mask[1:, :-1] != mask[:-1, 1:])
    return float(straight + slanted / math.sqrt(2)) * math.pi / 16


def find_marks(strokes: Array, top: int = 0, left: int = 0) -> list[Mark]:
    """Each group of pixels that touch, leaving out dust."""
    labels, _ = ndimage.label(strokes, np.ones((3, 3)))
    marks, dust = [], max(2, DUST * max(strokes.shape))
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        if max(rows.stop - rows.start, columns.stop - columns.start) > dust:
            y, x = np.nonzero(labels[rows, columns] == label)
            marks.append(Mark(y + top + rows.start, x + left + columns.start))
            limit(len(marks), MOST_MARKS)
    return marks


def limit(count: int, most: int) -> None:
    if count > most:
        raise Problem(f"it is over the limit of {most} marks, as print or a texture is. Crop it.")


def usual(values: Array, votes: Array) -> float:
    """The median, when each value has so many votes."""
    order = np.argsort(values)
    total = votes[order].cumsum()
    return float(values[order[np.searchsorted(total, total[-1] / 2)]]) if len(values) else 0


def usual_height(marks: list[Mark]) -> float:
    heights = np.array([mark.height for mark in marks])
    return usual(heights, np.sqrt(heights) * [mark.vote for mark in marks])  # trust the taller
