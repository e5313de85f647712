"""Takes away the bits of a cell's edge that remain when a number is cropped from a table.

A mark's *margin* is the number of pixels between it and the border of the page.
"""

from workshop.reader.marks import Mark

# The edge of a cell lies in the rim: a band along the border, this share of the page's short side.
RIM_WIDTH = 0.2
# A mark is in the rim if more than this share of its ink is.
MIN_SHARE_IN_RIM = 0.9

# ---- Dots
# A mark is a dot if its size is less than this many times its thickness.
MAX_DOT_SIZE = 3
# A dot within this many pixels of the border has been cut off, so it is no decimal point.
CUT_OFF_MARGIN = 1
# Nor is a dot in a corner, which is within this share of the rim's width from two borders.
CORNER_DOT_MARGIN = 0.5

# ---- Straight strokes and corners
# A level or upright stroke is at most this many times as wide as it is thick, but for its wobble.
MAX_STRAIGHT_WIDTH = 2.2
# A straight line wobbles from level or upright by up to this share of its length.
WOBBLE = 0.05
# A cell's corner is an L, so its stroke is shorter than this many times its width plus its height.
MAX_CORNER_LENGTH = 1.1
# It has less than this chance of being a digit, which tells it from a 7.
MAX_CORNER_DIGIT_CHANCE = 0.1
# It lies within this share of its own size from two borders.
MAX_CORNER_MARGIN = 1 / 4

# ---- An upright edge, or a 1?
# An upright edge lies within this share of its own height from the left or right border.
MAX_UPRIGHT_MARGIN = 0.5
# The top and foot of a 1 are, in all, within this share of its neighbour's height from level.
MAX_MISALIGNMENT = 0.5
# A 1 stands within this share of its own height from its neighbour.
NEAR_BY_HEIGHT = 0.4
# It may also stand this many times as far from its neighbour as from the border.
NEAR_BY_MARGIN = 2
# It may also stand this many times as far from its neighbour as that stands from the next mark.
NEAR_BY_SPACING = 1.5
# A stroke taller than this share of the page is tightly cropped, so even a 1 is near the border.
CROPPED_HEIGHT = 0.75


def without_cell_edges(marks: list[Mark], page_shape: tuple[int, ...]) -> list[Mark]:
    """The marks that are no part of a cell's edge. A mark that is alone on its page never is."""
    if len(marks) == 1:
        return marks
    kept = marks.copy()
    for mark in marks:
        if is_in_rim(mark, page_shape):
            others = [other for other in marks if other is not mark]
            if is_cell_edge(mark, others, page_shape):
                kept.remove(mark)
    return kept


def rim_width(page_shape: tuple[int, ...]) -> float:
    return RIM_WIDTH * min(page_shape)


def is_in_rim(mark: Mark, page_shape: tuple[int, ...]) -> bool:
    is_pixel_in_rim = mark.margins(page_shape) < rim_width(page_shape)
    share_in_rim: float = is_pixel_in_rim.mean()
    return share_in_rim > MIN_SHARE_IN_RIM


def is_cell_edge(mark: Mark, others: list[Mark], page_shape: tuple[int, ...]) -> bool:
    """Whether this mark in the rim is a dot, a corner or a straight stroke of the cell's edge."""
    page_height, page_width = page_shape
    rim = rim_width(page_shape)
    vertical_margin = min(mark.top, page_height - mark.bottom)
    side_margin = min(mark.left, page_width - mark.right)
    nearer_margin, farther_margin = sorted([vertical_margin, side_margin])

    if mark.size < MAX_DOT_SIZE * mark.thickness:
        return nearer_margin <= CUT_OFF_MARGIN or farther_margin < CORNER_DOT_MARGIN * rim
    is_bent = mark.short_side > MAX_STRAIGHT_WIDTH * mark.thickness + WOBBLE * mark.size
    if is_bent:
        return is_corner_shaped(mark) and farther_margin < MAX_CORNER_MARGIN * mark.size
    if mark.width > mark.height:  # a level stroke
        return vertical_margin < rim
    if side_margin >= MAX_UPRIGHT_MARGIN * mark.height:
        return False
    return not could_be_1(mark, others, side_margin, page_height)


def is_corner_shaped(mark: Mark) -> bool:
    has_one_bend = mark.length < MAX_CORNER_LENGTH * (mark.width + mark.height)
    return has_one_bend and mark.digit_chance < MAX_CORNER_DIGIT_CHANCE


def could_be_1(stroke: Mark, others: list[Mark], side_margin: int, page_height: int) -> bool:
    """Whether an upright stroke is level with its nearest neighbour, and near enough to it."""

    def distance(other: Mark) -> int:
        return stroke.gap_across(other) + abs(other.top - stroke.top)

    neighbour = min(others, key=distance)
    top_step = abs(neighbour.top - stroke.top)
    bottom_step = abs(neighbour.bottom - stroke.bottom)
    if top_step + bottom_step > MAX_MISALIGNMENT * neighbour.height:
        return False
    if stroke.height > CROPPED_HEIGHT * page_height:
        return True

    gaps = [neighbour.gap_across(other) for other in others if other is not neighbour]
    spacing = min(gaps, default=0)
    widest_gap = max(
        NEAR_BY_HEIGHT * stroke.height, NEAR_BY_MARGIN * side_margin, NEAR_BY_SPACING * spacing
    )
    return stroke.gap_across(neighbour) <= widest_gap
