"""Joins the strokes of one digit, parts digits that touch, and sorts the digits into lines."""

import math

import numpy as np

from neural_network import Array
from workshop.reader.marks import Mark, stroke_length, usual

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
STEP = 0.7  # a digit this far above or below the one before is on another line
STEEPEST = 0.6  # a line climbs by less than this slope, about 30 degrees

# A mark may be two digits, or more, once it is wider and has more stroke than one has.
SLANTS = np.linspace(-0.2, 0.5, 8)  # handwriting leans a little back, or well forward
PAIR = 0.8, 3.2  # upright width, and length of stroke: past both, it is worth trying to cut it
TANGLES = [(0.9, 3.9), (2.0, 0.0), (0.0, 5.0)]  # past any of these it cannot be one digit
HALF = 0.7  # a cut must leave something this tall on both sides
CUT = 0.55  # and cross less of the mark's height than this, or it goes through a loop
OFF_CENTRE = 0.3  # of two equally short cuts, the more central is the likelier
SCRIBBLE = 0.06  # strokes are widened to this, so that going over one twice adds no length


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
    (y, x), (other_y, other_x) = sample(part), sample(whole)
    distance = math.sqrt(np.min((y[:, None] - other_y) ** 2 + (x[:, None] - other_x) ** 2))
    return distance if distance < widest else math.inf


def sample(mark: Mark) -> tuple[Array, Array]:
    """A few hundred of its pixels, which show its shape as well as all of them."""
    step = len(mark.y) // 400 + 1
    return mark.y[::step], mark.x[::step]


def exceeds(mark: Mark, width: float, length: float) -> bool:
    """True if, for its height, it is wider when stood upright and has more stroke than this."""
    # Measuring it as it stands is quick, and rules out most marks.
    if mark.width < width * mark.height or mark.length < length * mark.height:
        return False
    y, x = sample(mark)
    upright_width = np.ptp(x + np.outer(SLANTS, y), axis=1).min() / mark.height
    bold = mark.bold_mask(SCRIBBLE)
    bold_length = stroke_length(bold) / bold.any(axis=1).sum()
    return bool(upright_width >= width and bold_length > length)


def is_tangled(mark: Mark) -> bool:
    return any(exceeds(mark, width, length) for width, length in TANGLES)


def split(mark: Mark) -> list[Mark]:
    """Cut a mark that is too much for one digit, if some straight cut leaves two likely ones."""
    if not exceeds(mark, *PAIR):
        return [mark]
    cost, left = min((best_cut(mark, slant) for slant in SLANTS), key=lambda cut: cut[0])
    if cost > CUT:
        return [mark]
    return split(Mark(mark.y[left], mark.x[left])) + split(Mark(mark.y[~left], mark.x[~left]))


def best_cut(mark: Mark, slant: float) -> tuple[float, Array]:
    """The cost of the best cut at this slant, and True for each pixel to the left of it."""
    upright = Mark(mark.y, np.rint(mark.x + slant * mark.y).astype(int))
    mask = upright.mask()
    down_from_top = np.logical_or.accumulate(mask, axis=0)
    up_from_bottom = np.logical_or.accumulate(mask[::-1], axis=0)[::-1]
    spans = down_from_top & up_from_bottom  # each column, from its first ink to its last
    left_heights = np.logical_or.accumulate(spans, axis=1).sum(axis=0)
    right_heights = np.logical_or.accumulate(spans[:, ::-1], axis=1).sum(axis=0)[::-1]
    pen = math.ceil(mark.thickness)  # a cut down the middle of a stroke leaves no digit
    cuts = np.arange(pen, upright.width - pen)
    shorter_side = np.minimum(left_heights[cuts - pen], right_heights[cuts + pen])
    cuts = cuts[shorter_side > HALF * mark.height]
    if len(cuts) == 0:
        return math.inf, cuts
    costs = spans.mean(axis=0)[cuts] + OFF_CENTRE * np.abs(cuts / upright.width - 0.5)
    return costs.min(), upright.x < upright.left + cuts[costs.argmin()]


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
