"""Joins the strokes of one digit, such as a 5 and its roof."""

import math

import numpy as np

from workshop.reader.cutting import PAIR
from workshop.reader.marks import Mark, usual

# Sizes and gaps are shares of a digit's height.
DOT = 0.15  # a smaller mark is a crumb of a dry stroke, or else a full stop
PART = 0.62  # a shorter mark is only part of a digit, as the roof of a 5 is
FLAT = 1.5  # and so is a bare stroke this many times as wide as it is tall
RAISED = 0.25  # neighbours stand more nearly level than this, but the two strokes of a 4 do not
STEM = 1.25  # length over size: a straight stroke has less, even when it leans
TALLEST = 1.3  # two marks that together are taller than this may be on two lines
WIDEST = 1.8  # no digit is wider, not even a 2 with a long tail
NEAR = 0.3  # the widest gap that lifting the pen leaves in a digit
CLOSE = 0.12  # the widest between marks that could each be a digit, if they share columns
TOUCHING = 0.04  # and if they stand side by side
SHORTEST = 0.4  # what is still shorter after joining is a dot, a dash or a comma


def join(marks: list[Mark]) -> list[Mark]:
    """Give each part to the nearest taller mark that it could belong to. Drop what is left over."""
    while marks:
        heights = np.array([mark.height for mark in marks])
        votes = np.sqrt(heights) * [mark.vote for mark in marks]  # of two, trust the taller
        height = usual(heights, votes)
        wholes: list[Mark] = []
        for part in sorted(marks, key=lambda mark: -mark.height):
            gaps = [gap(part, whole, height) for whole in wholes]
            if min(gaps, default=math.inf) < math.inf:
                whole = wholes.pop(int(np.argmin(gaps)))
                part = Mark(np.append(whole.y, part.y), np.append(whole.x, part.x))
            wholes.append(part)
        if len(wholes) == len(marks):
            break
        marks = wholes
    return [mark for mark in marks if could_be_digit(mark, height)]


def could_be_digit(mark: Mark, height: float) -> bool:
    """Punctuation is short and simple. A curved mark may be half as tall, and still be read."""
    shortest = SHORTEST / 2 if mark.is_curved else SHORTEST
    return min(mark.height, mark.length) > shortest * height


def overlap(part: Mark, whole: Mark) -> tuple[int, int]:
    """How many rows and columns their boxes share: negative for a space between them."""
    rows = min(part.bottom, whole.bottom) - max(part.top, whole.top)
    columns = min(part.right, whole.right) - max(part.left, whole.left)
    return rows, columns


def widest_gap(part: Mark, whole: Mark, height: float) -> float:
    """How far apart these two may be, in pixels, and still be one digit."""
    rows, columns = overlap(part, whole)
    tall, wide = part.height + whole.height - rows, part.width + whole.width - columns
    size = max(height, (whole.height + height) / 2)  # digits vary, but one may be two that touch
    short = part.height < PART * size
    small_zero = short and part.is_curved and min(rows, columns) < 0
    if part.size < DOT * size or small_zero:
        return CLOSE * size
    if short or is_flat(part) or is_flat(whole) or is_open_four(part, whole):
        return size * (NEAR if wide < WIDEST * max(tall, height) else TOUCHING)
    if rows < part.height / 2:  # one above the other
        return size * (NEAR if tall < TALLEST * height and columns > 0 else CLOSE)
    if columns > min(part.width, whole.width) / 2:  # one within the other
        return CLOSE * size
    return TOUCHING * size if part.length + whole.length < PAIR[1] * tall else 0


def is_flat(mark: Mark) -> bool:
    return mark.width > FLAT * mark.height and not mark.is_curved


def is_open_four(part: Mark, whole: Mark) -> bool:
    """True for a bent stroke beside a straight one that reaches well below it."""
    raised = whole.top < part.bottom < whole.bottom - RAISED * whole.height
    bent = part.length > STEM * part.size and not part.is_curved
    return raised and bent and whole.length < STEM * whole.size


def gap(part: Mark, whole: Mark, height: float) -> float:
    """The distance between their nearest pixels, or infinity if they cannot be one digit."""
    if max(part.left - whole.right, whole.left - part.right) > height:  # as most pairs are
        return math.inf
    widest = widest_gap(part, whole, height)
    if -min(overlap(part, whole)) >= widest:
        return math.inf
    (y, x), (other_y, other_x) = part.sample(), whole.sample()
    distance = math.sqrt(np.min((y[:, None] - other_y) ** 2 + (x[:, None] - other_x) ** 2))
    return distance if distance < widest else math.inf
