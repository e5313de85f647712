"""Finds the marks that the ink makes, and keeps those that are writing."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from neural_network import Array

SPECK = 1 / 150
SMALLEST = 1 / 60
BORDER_SHARE = 0.35
BLOT = 0.35
CLEAR_SHARE = 0.45
LEAST_CLARITY = 0.1
AROUND = 0.75


class Mark(NamedTuple):
    y: Array
    x: Array
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def size(self) -> int:
        return max(self.width, self.height)

    def mask(self, margin: int = 0) -> Array:
        mask = np.zeros((self.height + 2 * margin, self.width + 2 * margin), bool)
        mask[self.y - self.top + margin, self.x - self.left + margin] = True
        return mask


def new_mark(y: Array, x: Array) -> Mark:
    return Mark(y, x, int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1)


def stroke_length(mask: Array) -> float:
    return (
        np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    ) / 2


def find_marks(inked: Array) -> list[Mark]:
    labels, _ = ndimage.label(inked, np.ones((3, 3)))
    marks = []
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        if max(rows.stop - rows.start, columns.stop - columns.start) > max(
            2, SPECK * max(inked.shape)
        ):
            y, x = np.nonzero(labels[rows, columns] == label)
            marks.append(new_mark(y + rows.start, x + columns.start))
    return marks


def clarity(mark: Mark, ink: Array) -> float:
    reach = 2 + round(len(mark.y) / stroke_length(mark.mask(1)) / 4)
    near = ndimage.maximum_filter(mark.mask(reach + 1), 2 * reach - 1)
    y, x = np.nonzero(ndimage.maximum_filter(near, 3) & ~near)
    y = y + mark.top - reach - 1
    x = x + mark.left - reach - 1
    inside = (y >= 0) & (x >= 0) & (y < ink.shape[0]) & (x < ink.shape[1])
    if not inside.any():
        return 0
    return float(
        np.quantile(ink[mark.y, mark.x], 0.75) - np.quantile(ink[y[inside], x[inside]], AROUND)
    )


def is_scenery(mark: Mark, page: tuple[int, ...]) -> bool:
    length = stroke_length(mark.mask(1))
    on_border = np.count_nonzero(
        (mark.y == 0) | (mark.x == 0) | (mark.y == page[0] - 1) | (mark.x == page[1] - 1)
    )
    if on_border > BORDER_SHARE * 2 * length:
        return True
    if len(mark.y) / length > BLOT * mark.size and mark.size > SMALLEST * max(page):
        return True
    share = sorted([mark.height / page[0], mark.width / page[1]])
    if share[1] < 0.6:
        return False
    breadth, extent = np.sqrt(np.linalg.eigvalsh(np.cov(mark.y, mark.x)).clip(0))
    depth = np.min(
        [mark.y - mark.top, mark.x - mark.left, mark.bottom - mark.y, mark.right - mark.x], axis=0
    )
    line = share[1] > 0.97 and share[0] < 0.4 and breadth < 0.12 * extent
    ruled = breadth < 0.005 * extent
    frame = share[0] > 0.7 and np.quantile(depth, 0.97) < 0.04 * mark.size
    return bool(line or ruled or frame)


def find_writing(ink: Array, inked: Array) -> list[Mark]:
    marks = [mark for mark in find_marks(inked) if not is_scenery(mark, ink.shape)]
    clarities = [clarity(mark, ink) for mark in marks]
    large = [
        (c, m)
        for c, m in zip(clarities, marks)
        if m.height > max(8, SMALLEST * max(ink.shape)) and c > LEAST_CLARITY
    ]
    if not large:
        return []
    usual = typical([c for c, m in large], [c**3 * m.height for c, m in large])
    return [mark for mark, c in zip(marks, clarities) if c > CLEAR_SHARE * usual]


def typical(values, weights):
    order = np.argsort(values)
    total = np.cumsum(np.take(weights, order))
    return values[order[np.searchsorted(total, total[-1] / 2)]]
