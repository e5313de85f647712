"""Flags the marks that only their line gives away: a colon, an equals sign and a slash."""

from workshop.reader.marks import Mark
from workshop.reader.signs import UNKNOWN

# ---- A slash between digits
# A slash leans, so it is wider than this share of its height.
MIN_SLASH_WIDTH = 0.3
# It is straight, so its stroke is shorter than this many times its height.
MAX_SLASH_LENGTH = 1.25
# Unlike a 1, it is more than this many times as tall as both of its neighbours.
MIN_SLASH_HEIGHT = 1.1

# ---- A stroke that is alone on its line, and may be a slash or a 1
# Such a stroke leans far, so it is wider than this share of its height.
MIN_LONE_SLASH_WIDTH = 0.6
# It is nearly straight, so it is shorter than this many times its height.
MAX_LONE_SLASH_LENGTH = 1.5
# It is still read as a digit, but keeps only this share of its score.
LONE_SLASH_TRUST = 0.5


def in_context(line: list[Mark]) -> list[Mark]:
    """The line from left to right, with stacked signs and slashes given the sign UNKNOWN."""
    line = sorted(line, key=lambda mark: mark.centre_x)
    line = with_stacked_signs_joined(line)
    if len(line) == 1:
        return [doubted_if_slanted(line[0])]
    for before, mark, after in zip(line, line[1:], line[2:]):
        if is_slash(before, mark, after):
            mark.sign = UNKNOWN
    return line


def with_stacked_signs_joined(line: list[Mark]) -> list[Mark]:
    """The line, with signs that lie above each other, as in : and =, made one unknown sign."""
    result = []
    previous = None
    for mark in line:
        if previous and previous.sign and mark.sign and mark.gap_across(previous) < 0:
            result.pop()
            mark = mark.joined_with(previous)
            mark.sign = UNKNOWN
        result.append(mark)
        previous = mark
    return result


def doubted_if_slanted(mark: Mark) -> Mark:
    """The mark itself, or a less trusted copy if it leans as far as a slash does."""
    is_leaning = mark.width > MIN_LONE_SLASH_WIDTH * mark.height
    is_straight = mark.length < MAX_LONE_SLASH_LENGTH * mark.height
    if is_leaning and is_straight:
        return Mark(mark.y, mark.x, mark.sign, trust=LONE_SLASH_TRUST * mark.trust)
    return mark


def is_slash(before: Mark, mark: Mark, after: Mark) -> bool:
    """Whether the mark is a tall, straight, leaning stroke between two digits."""
    if before.sign or mark.sign or after.sign:
        return False
    is_leaning = mark.width > MIN_SLASH_WIDTH * mark.height
    is_straight = mark.length < MAX_SLASH_LENGTH * mark.height
    is_tall = mark.height > MIN_SLASH_HEIGHT * max(before.height, after.height)
    return is_leaning and is_straight and is_tall
