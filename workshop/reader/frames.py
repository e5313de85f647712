"""Takes away straight lines that are not writing: boxes, margin lines and underlines."""

import numpy as np
from scipy import ndimage

from neural_network import Array
from workshop.ink.darkness import odd
from workshop.reader.edges import WOBBLE, is_in_rim
from workshop.reader.marks import Mark, usual_height

# ---- Erasing a line
# The eraser is this many pixels wide, to take the line's ragged edges too.
ERASER_WIDTH = 3
# It is this many times as long as the shortest line that is looked for, to take the corners too.
ERASER_LENGTH = 1.2
# A line runs along at least this share of its mark, as nothing does in digits that touch.
MIN_LINE_SPAN = 0.6

# ---- Boxes
# A printed margin line or frame is at least this many times as long as it is thick.
PRINTED_SLENDERNESS = 50
# It is also longer than this share of the page's short side.
PRINTED_SIZE = 0.6
# A margin line is narrower than this many times its thickness. No hand draws so straight.
MAX_MARGIN_LINE_WIDTH = 2
# A box's short side is at least this many times the thickness of its lines.
MIN_BOX_SIDE = 8
# Its sides run along at least this share of its width and of its height.
MIN_SIDE_SPAN = 0.9
# What is written in a box is taller than this share of the box's short side.
MIN_CONTENT_HEIGHT = 1 / 4

# ---- Underlines and other long lines
# A straight line that is this many digit heights long is no part of a digit.
MIN_LINE_LENGTH = 1.6
# A mark with more than this chance of being one digit is spared, if it is curved or a tall 1.
SURE_DIGIT_CHANCE = 0.9
# A tall 1 is shorter than this many digit heights.
MAX_HEIGHT_OF_1 = 2.5
# What erasing leaves behind is a crumb if it is shorter than this many digit heights.
MAX_CRUMB_HEIGHT = 0.5
# If more than this share of a mark's ink would be crumbs, its lines were writing after all.
MAX_CRUMB_SHARE = 1 / 4


def without_frames(marks: list[Mark], page_shape: tuple[int, ...]) -> list[Mark]:
    """What is left of the marks, once their boxes and then their long lines are erased."""
    unboxed = []
    for mark in marks:
        unboxed += without_box(mark, marks, page_shape)

    inner_marks = [mark for mark in unboxed if not is_in_rim(mark, page_shape)]
    digit_height = usual_height(inner_marks or unboxed)  # all of them, if all are in the rim
    remaining = []
    for mark in unboxed:
        remaining += without_long_lines(mark, digit_height, page_shape)
    return remaining


def without_box(mark: Mark, marks: list[Mark], page_shape: tuple[int, ...]) -> list[Mark]:
    """What is left of a box or a margin line, which may be nothing. Other marks stay whole."""
    is_fine = mark.size > PRINTED_SLENDERNESS * mark.thickness
    is_printed = is_fine and mark.size > PRINTED_SIZE * min(page_shape)
    if is_printed and mark.short_side < MAX_MARGIN_LINE_WIDTH * mark.thickness:
        return []
    if not is_box_shaped(mark):
        return [mark]
    contents = attached_contents(mark)
    holds_a_mark = any(mark.surrounds(other) for other in marks)
    if contents or holds_a_mark or is_printed:
        return contents
    return [mark]  # a square 0 or 8, which has nothing inside


def is_box_shaped(mark: Mark) -> bool:
    """Whether it has two straight sides that run across, and two that run down."""
    if mark.short_side < MIN_BOX_SIDE * mark.thickness:
        return False
    mask = mark.mask()
    for view in (mask, mask.T):
        sides = level_lines(view, length=MIN_SIDE_SPAN * widest_row(view))
        _, side_count = ndimage.label(sides)
        if side_count < 2:
            return False
    return True


def widest_row(mask: Array) -> int:
    """The most pixels from a row's first ink to its last. A tilted box's mask is wider than it."""
    _, width = mask.shape
    blank_on_left = mask.argmax(axis=1)  # argmax finds the first True
    blank_on_right = np.fliplr(mask).argmax(axis=1)
    return np.max(width - blank_on_left - blank_on_right)


def attached_contents(box: Mark) -> list[Mark]:
    """The writing that touches the box, and so was found as a part of it."""
    mask = box.mask()
    length = MIN_LINE_SPAN * box.short_side
    across = level_lines(mask, length)
    down = level_lines(mask.T, length).T
    contents = []
    for part in box.without(across | down):
        if part.height > MIN_CONTENT_HEIGHT * box.short_side and part.width > box.thickness:
            contents.append(part)
    return contents


def without_long_lines(mark: Mark, digit_height: float, page_shape: tuple[int, ...]) -> list[Mark]:
    """What is left of the mark without its long lines. It stays whole if it is writing."""
    min_length = MIN_LINE_LENGTH * digit_height
    if mark.size < min_length:
        return [mark]
    may_be_tall_1 = mark.size < MAX_HEIGHT_OF_1 * digit_height and not is_in_rim(mark, page_shape)
    if mark.digit_chance > SURE_DIGIT_CHANCE and (mark.is_curved or may_be_tall_1):
        return [mark]

    mask = mark.mask()
    across = long_level_lines(mask, min_length)
    down = long_level_lines(mask.T, min_length).T
    parts = []
    crumb_area = 0
    for part in mark.without(across | down):
        if part.height < MAX_CRUMB_HEIGHT * digit_height:
            crumb_area += part.area
        else:
            parts.append(part)
    if crumb_area > MAX_CRUMB_SHARE * mark.area:
        return [mark]
    return parts


def long_level_lines(mask: Array, length: float) -> Array:
    """True along each level line that has this length, and also runs along most of the mask."""
    _, width = mask.shape
    return level_lines(mask, length) & level_lines(mask, MIN_LINE_SPAN * width)


def level_lines(mask: Array, length: float) -> Array:
    """True along each level line of at least this length, and just around it."""
    # Thicken the ink, so that a line that wobbles still fills one row.
    thickened = ndimage.maximum_filter1d(mask, size=odd(WOBBLE * length), axis=0)
    # Keep the pixels that have half the length in ink on either side. Past the mask there is none.
    middles = ndimage.minimum_filter1d(thickened, size=odd(length), axis=1, mode="constant")
    # Grow those middles back into whole lines.
    eraser = (ERASER_WIDTH, odd(ERASER_LENGTH * length))
    return ndimage.maximum_filter(middles, size=eraser)
