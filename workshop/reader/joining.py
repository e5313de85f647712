"""Joins the strokes of one digit, such as a 5 and its roof, wherever the judge likes the result.

The *gain* of a join is how many times likelier two marks are to be one digit than to be apart.
"""

import numpy as np

from neural_network import Array
from workshop.reader.marks import Mark, usual_height
from workshop.reader.signs import UNKNOWN, sign_of

# A mark tries to join this many of the marks that are nearest to it.
NEIGHBOURS_TRIED = 4
# A join must gain more than this. It is under 1, since the judge takes many a part for a digit.
MIN_GAIN = 0.5
# Lifting the pen leaves a gap in a digit of less than this share of a digit's height.
MAX_GAP = 0.35
# Each gap of this share of a digit's height makes a join e (2.7) times less likely.
COSTLY_GAP = 0.12
# A gap is measured from no more than this many pixels of each mark, which saves time.
SAMPLED_PIXELS = 200
# A join across a clear gap must keep this share of the taller mark's chance of being a digit.
MIN_CHANCE_KEPT = 0.9
# An uncurved mark that is shorter than this share of the joined height is a fragment, not a digit.
MAX_FRAGMENT_HEIGHT = 0.6
# For that rule, the joined height counts as no more than this many digit heights.
MAX_JOINED_HEIGHT = 1.3
# A fragment that lies where a sign does has this chance of standing by itself.
SIGN_CHANCE = 0.5
# Any other fragment has this chance, as a stray stroke, and no mark has less.
STRAY_CHANCE = 0.05


def join_broken_digits(marks: list[Mark]) -> list[Mark]:
    """The marks, with the strokes of each digit joined into one. The shortest go first."""
    digit_height = usual_height(marks)
    waiting = marks.copy()
    finished: list[Mark] = []
    while waiting:
        waiting.sort(key=lambda mark: mark.height)
        mark = waiting.pop(0)
        partner = best_partner(mark, waiting + finished, digit_height)
        if partner:
            if partner in waiting:
                waiting.remove(partner)
            else:
                finished.remove(partner)
            waiting.append(mark.joined_with(partner))  # it may have a third stroke
        else:
            finished.append(mark)
    return finished


def best_partner(mark: Mark, others: list[Mark], digit_height: float) -> Mark | None:
    """The neighbour that gains the most by joining the mark, or None if none gains enough."""
    partner = None
    best_gain = MIN_GAIN
    nearest_first = sorted(others, key=mark.gap)
    for other in nearest_first[:NEIGHBOURS_TRIED]:
        if mark.height < other.height:
            gain = gain_of_join(mark, other, digit_height)
        else:
            gain = gain_of_join(other, mark, digit_height)
        if gain > best_gain:
            partner = other
            best_gain = gain
    return partner


def gain_of_join(shorter: Mark, taller: Mark, digit_height: float) -> float:
    """How many times likelier it is that the two are one digit, than that they are apart."""
    digit_height = max(digit_height, taller.height)
    max_gap = MAX_GAP * digit_height
    is_off_to_the_side = shorter.gap_across(taller) > shorter.size  # as a colon's dot is
    if is_off_to_the_side or shorter.gap(taller) >= max_gap:  # boxes are quick to compare
        return 0
    gap = gap_between_ink(shorter, taller)
    if gap >= max_gap:
        return 0

    joined = shorter.joined_with(taller)
    is_clear_gap = gap > taller.thickness
    if is_clear_gap and joined.digit_chance < MIN_CHANCE_KEPT * taller.digit_chance:
        return 0
    chance_together = joined.digit_chance * np.exp(-gap / digit_height / COSTLY_GAP)

    fragment_height = MAX_FRAGMENT_HEIGHT * min(joined.height, MAX_JOINED_HEIGHT * digit_height)
    chance_apart = chance_by_itself(shorter, taller, fragment_height)
    chance_apart *= chance_by_itself(taller, shorter, fragment_height)
    return chance_together / chance_apart


def chance_by_itself(mark: Mark, neighbour: Mark, fragment_height: float) -> float:
    """The chance that the mark is a digit, a sign or a stray stroke of its own."""
    if mark.is_curved or mark.height >= fragment_height:
        return max(mark.digit_chance, STRAY_CHANCE)
    if sign_of(mark, neighbour) == UNKNOWN:
        return STRAY_CHANCE
    return SIGN_CHANCE


def gap_between_ink(one: Mark, other: Mark) -> float:
    """The shortest distance from a pixel of one mark to a pixel of the other."""
    differences = np.subtract.outer(sampled_points(one), sampled_points(other))  # of every pair
    return np.abs(differences).min()


def sampled_points(mark: Mark) -> Array:
    """Some of its pixels as complex numbers, x + iy, so that abs(a - b) is their distance."""
    points = mark.x + 1j * mark.y
    step = mark.area // SAMPLED_PIXELS + 1
    return points[::step]
