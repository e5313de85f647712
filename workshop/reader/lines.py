"""Sorts digits into lines of writing, which may slope."""

from itertools import pairwise

import numpy as np

from neural_network import Array
from workshop.reader.context import in_context
from workshop.reader.marks import Mark, usual_height
from workshop.reader.signs import digits_with_signs

# A digit that is this many digit heights above or below the one before is on another line.
NEW_LINE_STEP = 0.7
# A line climbs by less than this many rows for each column, which is about 30 degrees.
MAX_LINE_SLOPE = 0.6
# A space is wider than this many times the usual gap between the marks of its line.
SPACE_GAP_RATIO = 2
# It is wider than that by more than this share of a digit's height.
SPACE_EXTRA_WIDTH = 0.5


def into_lines(marks: list[Mark]) -> list[list[Mark]]:
    """The lines from top to bottom, each with its digits and signs from left to right."""
    signs_beside = digits_with_signs(marks)
    digits = sorted(signs_beside, key=lambda digit: digit.centre_x)
    lines = []
    for line_digits in group_by_level(digits):
        line = []
        for digit in line_digits:
            line.append(digit)
            line += signs_beside[digit]
        lines.append(in_context(line))
    return lines


def group_by_level(digits: list[Mark]) -> list[list[Mark]]:
    """The digits of each line, from the top line down. They must be given from left to right.

    Each digit continues the line that it is most nearly level with, or else starts a new one.
    """
    slope = line_slope(digits)
    # A digit's level is the row that it would be in, if the lines did not slope.
    levels = {digit: digit.centre_y - slope * digit.centre_x for digit in digits}
    lines: list[list[Mark]] = []
    for digit in digits:
        best_line = None
        smallest_step = NEW_LINE_STEP
        for line in lines:
            last = line[-1]
            rows_apart = abs(levels[digit] - levels[last])
            step = rows_apart / max(digit.height, last.height)
            if step < smallest_step:
                best_line = line
                smallest_step = step
        if best_line:
            best_line.append(digit)
        else:
            lines.append([digit])

    def mean_level(line: list[Mark]) -> float:
        return float(np.mean([levels[digit] for digit in line]))

    return sorted(lines, key=mean_level)


def line_slope(digits: list[Mark]) -> float:
    """The usual slope from a digit to the next one on its right that shares some of its rows."""
    slopes = []
    for digit in digits:
        for other in digits:  # from left to right, so the first that fits is the nearest
            across = other.centre_x - digit.centre_x
            down = other.centre_y - digit.centre_y
            if abs(down) < min(MAX_LINE_SLOPE * across, digit.height):
                slopes.append(down / across)
                break
    if not slopes:
        return 0
    return float(np.median(slopes))


def spaces_before(line: list[Mark]) -> Array:
    """True for each mark that follows a gap much wider than the line's others."""
    gaps = [after.left - before.right for before, after in pairwise(line)]
    follows_space = np.zeros(len(line), dtype=bool)
    if len(gaps) > 1:  # a single gap has no others to compare with
        extra_width = SPACE_EXTRA_WIDTH * usual_height(line)
        for i, gap in enumerate(gaps):
            other_gaps = np.delete(gaps, i)
            usual_gap = max(np.median(other_gaps), 0)
            follows_space[i + 1] = gap > SPACE_GAP_RATIO * usual_gap + extra_width
    return follows_space
