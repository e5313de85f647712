"""Sorts digits into lines, which may slope."""

import numpy as np

from neural_network import Array
from workshop.reader.marks import Mark

STEP = 0.7  # a digit this many heights above or below the one before is on another line
STEEPEST = 0.6  # a line climbs by less than this slope, about 30 degrees


def into_lines(marks: list[Mark]) -> list[list[Mark]]:
    """From left to right, each mark continues the line that it is most nearly level with."""
    marks = sorted(marks, key=lambda mark: mark.left + mark.right)
    x = np.array([mark.left + mark.right for mark in marks]) / 2
    y = np.array([mark.top + mark.bottom for mark in marks]) / 2
    heights = np.array([mark.height for mark in marks])
    levels = y - x * line_slope(x, y, heights)
    lines: list[list[int]] = []
    for i, level in enumerate(levels):
        ends = [line[-1] for line in lines]
        steps = np.abs(level - levels[ends]) / np.maximum(heights[i], heights[ends])
        if steps.min(initial=STEP) < STEP:
            lines[steps.argmin()].append(i)
        else:
            lines.append([i])
    lines.sort(key=lambda line: levels[line].mean())
    return [[marks[i] for i in line] for line in lines]


def line_slope(x: Array, y: Array, heights: Array) -> float:
    """The usual slope from a digit to the next one that shares some of its rows."""
    slopes = []
    for across, down, height in zip(x - x[:, None], y - y[:, None], heights):
        (beside,) = np.nonzero(np.abs(down) < np.minimum(STEEPEST * across, height))
        if len(beside):
            slopes.append(down[beside[0]] / across[beside[0]])
    return float(np.median(slopes)) if slopes else 0
