"""Cuts apart digits that touch, where the judge says that there are several."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from neural_network import Array
from workshop.reader.judge import SEVERAL
from workshop.reader.marks import Mark

# A mark with more than this chance of being several digits is worth trying to cut.
SUSPECT_CHANCE = 0.3
# If such marks are, in all, this many times as wide as they are tall, the page is print. Cutting
# it would take too long.
MAX_TOTAL_WIDTH = 150
# A cut leans by one of these numbers of columns for each row: writing is upright, or leans forward.
SLANTS = (0, 0.3)
# Each part is to be one digit, so it is wider than this share of the whole mark's height.
MIN_PART_WIDTH = 0.15
# It is narrower than this many times the whole mark's height.
MAX_PART_WIDTH = 1.4
# It is taller than this share of the whole mark's height.
MIN_PART_HEIGHT = 0.4
# The ink that a cut crosses is averaged over this many columns, to even out ragged edges.
SMOOTHING_WIDTH = 3
# Crossing ink for this share of the mark's height makes a cut e (2.7) times less likely.
COSTLY_INK = 0.3
# A way to cut that has no more than this chance is given up.
HOPELESS_CHANCE = 0.02


class Split(NamedTuple):  # one way to cut a mark
    parts: list[Mark]  # from left to right
    chance: float  # that all of its cuts are right, and that each part is a digit


def cut_touching_digits(marks: list[Mark]) -> list[Mark]:
    """The marks, with each that is several digits replaced by its parts."""
    suspects = []
    result = []
    total_width = 0.0
    for mark in marks:
        if mark.chances[SEVERAL] > SUSPECT_CHANCE:
            suspects.append(mark)
            total_width += mark.width / mark.height
        else:
            result.append(mark)
    if total_width > MAX_TOTAL_WIDTH:
        return marks
    for mark in suspects:
        result += likeliest_parts(mark)
    return result


def likeliest_parts(mark: Mark) -> list[Mark]:
    """The parts of the best split at any slant, or the whole mark if that is likelier."""
    # A split must beat these odds, which are above 1 if one digit is likelier than several.
    odds_of_one_digit = mark.digit_chance / mark.chances[SEVERAL]
    best = Split([mark], chance=max(HOPELESS_CHANCE, odds_of_one_digit))
    for slant in SLANTS:
        split = best_split(mark, slant)
        if split.chance > best.chance:
            best = split
    return best.parts


def best_split(mark: Mark, slant: float) -> Split:
    """The likeliest way to cut the mark at this slant. Its chance is 0 if there is none.

    This is dynamic programming: the best split up to a cut is the best split up to some earlier
    cut, and one more part. So the cuts are taken from left to right.
    """
    columns = np.rint(mark.x + slant * mark.y).astype(int)  # of each pixel, once stood upright
    columns -= columns.min()
    ink = np.bincount(columns) / mark.height  # in each column
    ink = ndimage.uniform_filter1d(ink, size=SMOOTHING_WIDTH)
    right_edge = ink.size

    best_up_to = {0: Split([], chance=1)}
    for cut in possible_cuts(ink, mark.height):
        best_up_to[cut] = add_last_part(mark, columns, best_up_to, cut, crossed_ink=ink[cut])
    return add_last_part(mark, columns, best_up_to, right_edge, crossed_ink=0)


def possible_cuts(ink: Array, height: int) -> list[int]:
    """The columns with the least ink, from left to right, with room for a digit between them."""
    narrowest = int(MIN_PART_WIDTH * height) + 1
    free_columns: Array = np.arange(narrowest, ink.size - narrowest)
    cuts: list[int] = []
    while free_columns.size:
        cut = free_columns[ink[free_columns].argmin()]
        cuts.append(cut)
        is_far_enough = np.abs(free_columns - cut) >= narrowest
        free_columns = free_columns[is_far_enough]
    return sorted(cuts)


def add_last_part(
    mark: Mark, columns: Array, best_up_to: dict[int, Split], end: int, crossed_ink: float
) -> Split:
    """The best split up to the column `end`, found by trying each earlier cut as the last one."""
    cut_chance = np.exp(-crossed_ink / COSTLY_INK)
    best = Split([mark], chance=0)
    for start, earlier in best_up_to.items():
        is_hopeless = earlier.chance * cut_chance <= HOPELESS_CHANCE
        is_too_wide = end - start >= MAX_PART_WIDTH * mark.height
        is_in_part = (start <= columns) & (columns < end)
        if is_hopeless or is_too_wide or not is_in_part.any():
            continue
        part = Mark(mark.y[is_in_part], mark.x[is_in_part], trust=cut_chance)
        if part.height > MIN_PART_HEIGHT * mark.height:
            digit_chances = part.chances[:SEVERAL]  # of 0 to 9, each already times cut_chance
            chance = earlier.chance * digit_chances.max()
            if chance > best.chance:
                best = Split(earlier.parts + [part], chance)
    return best
