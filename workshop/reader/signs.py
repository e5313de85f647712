"""A sign is known by its size and place beside the nearest digit. Its shape says too little.

A *depth* says how far down that digit something lies: 0 at the digit's top, and 1 at its foot.
"""

from workshop.reader.marks import Mark, usual_height

UNKNOWN = "?"  # the sign for a clear mark that is no digit, point, comma or minus

# ---- A digit, a sign or dirt?
# A sign is within this many digit heights of its digit.
MAX_SIGN_GAP = 0.8
# A mark that is taller than this share of a digit's height is a digit too.
MIN_DIGIT_HEIGHT = 0.55
# If it is round, as a small 0 is, this share of a digit's height is enough.
MIN_ROUND_DIGIT_HEIGHT = 0.25
# To count as round, it must be curved, and have more than this chance of being a digit.
MIN_ROUND_DIGIT_CHANCE = 0.5
# A comma can be as tall as a digit, but it starts further down than this.
HANGING_TOP_DEPTH = 0.35
# Such a comma also ends further down than this.
HANGING_BOTTOM_DEPTH = 1.15
# A mark of a digit's size with less than this chance of being one is not read as a digit at all.
MIN_DIGIT_CHANCE = 0.02
# A mark no larger than this share of a digit's height is dirt.
MAX_DIRT_SIZE = 0.06
# So is a mark no larger than this share of the thickness of the pen.
MAX_DIRT_SIZE_IN_PENS = 0.6

# ---- Which sign?
# Inside the box of a leaning digit, a point may lie under the stroke, at this depth or lower.
TUCKED_POINT_DEPTH = 0.6
# Such a point is no larger than this share of the digit's height.
MAX_TUCKED_POINT_SIZE = 1 / 4
# A dash is more than this many times as wide as it is tall.
MIN_DASH_FLATNESS = 2
# It is also wider than this share of the digit's height.
MIN_DASH_WIDTH = 1 / 4
# A dash is a minus if its middle lies further down than this.
MIN_MINUS_DEPTH = 0.25
# The middle of a minus also lies above this depth. A lower dash is an underline.
MAX_MINUS_DEPTH = 0.8
# A point or a comma starts further down than this. A higher mark may be an apostrophe.
MIN_POINT_DEPTH = 0.45
# It is a comma if it is more than this many times as tall as it is wide.
COMMA_TALLNESS = 1.5
# It is also a comma if it is taller than this share of the digit's height.
COMMA_HEIGHT = 0.3

# A sign in an odd place may be dirt, so it gets this score out of 1.
ODD_PLACE_SCORE = 0.5


def digits_with_signs(marks: list[Mark]) -> dict[Mark, list[Mark]]:
    """Each mark of a digit's size, with the signs beside it. Dirt and strays are left out.

    This also fills in the `sign` of each mark that is no digit.
    """
    page_digit_height = usual_height(marks)
    signs_beside: dict[Mark, list[Mark]] = {}
    tallest_first = sorted(marks, key=lambda mark: mark.height, reverse=True)
    for mark in tallest_first:  # so that a digit is known before its signs are met
        digits_in_reach = [digit for digit in signs_beside if mark.is_beside(digit, MAX_SIGN_GAP)]
        neighbour = min(digits_in_reach, key=mark.gap_across, default=None)
        digit_height = page_digit_height
        if neighbour:
            digit_height = min(neighbour.height, page_digit_height)

        if stands_as_digit(mark, neighbour, digit_height):
            signs_beside[mark] = []
            if mark.digit_chance < MIN_DIGIT_CHANCE:
                mark.sign = UNKNOWN
        elif neighbour:
            dirt_size = max(
                MAX_DIRT_SIZE * digit_height, MAX_DIRT_SIZE_IN_PENS * neighbour.thickness
            )
            if mark.size > dirt_size:
                mark.sign = sign_of(mark, neighbour)
                signs_beside[neighbour].append(mark)
    return signs_beside


def stands_as_digit(mark: Mark, neighbour: Mark | None, digit_height: float) -> bool:
    """Whether the mark has the size and place of a digit, next to the nearest digit if any."""
    is_hanging = False
    if neighbour:
        if neighbour.surrounds(mark):
            return False
        top, bottom = depths(mark, neighbour)
        is_hanging = top > HANGING_TOP_DEPTH and bottom > HANGING_BOTTOM_DEPTH
    if mark.is_curved and mark.digit_chance > MIN_ROUND_DIGIT_CHANCE:
        return mark.height > MIN_ROUND_DIGIT_HEIGHT * digit_height
    return mark.height > MIN_DIGIT_HEIGHT * digit_height and not is_hanging


def depths(mark: Mark, digit: Mark) -> tuple[float, float]:
    """The depths of the mark's top and of its bottom."""
    top = (mark.top - digit.top) / digit.height
    bottom = (mark.bottom - digit.top) / digit.height
    return top, bottom


def sign_of(mark: Mark, digit: Mark) -> str:
    """What a small mark beside this digit stands for: ".", ",", "-" or UNKNOWN."""
    if mark.is_curved:
        return UNKNOWN
    top, bottom = depths(mark, digit)
    if digit.surrounds(mark):
        is_small = mark.size <= MAX_TUCKED_POINT_SIZE * digit.height
        if top < TUCKED_POINT_DEPTH or not is_small:
            return UNKNOWN

    is_dash = mark.width > max(MIN_DASH_FLATNESS * mark.height, MIN_DASH_WIDTH * digit.height)
    if is_dash:
        middle = (top + bottom) / 2
        if MIN_MINUS_DEPTH < middle < MAX_MINUS_DEPTH:
            return "-"
        return UNKNOWN

    if top <= MIN_POINT_DEPTH:
        return UNKNOWN
    if mark.height > min(COMMA_TALLNESS * mark.width, COMMA_HEIGHT * digit.height):
        return ","
    return "."


def sign_score(line: list[Mark], i: int) -> float:
    """The score of the sign line[i]: 1 between digits or for a minus before one, or else less."""
    sign = line[i].sign
    if sign == UNKNOWN:
        return 0
    follows_digit = is_digit_at(line, i - 1)
    precedes_digit = is_digit_at(line, i + 1)
    if precedes_digit and (follows_digit or sign == "-"):
        return 1
    return ODD_PLACE_SCORE


def is_digit_at(line: list[Mark], i: int) -> bool:
    return 0 <= i < len(line) and not line[i].sign
