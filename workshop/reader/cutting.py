"""Cuts apart digits that touch, and knows a tangle that it cannot cut."""

import math

import numpy as np

from neural_network import Array
from workshop.reader.marks import Mark, stroke_length

# A mark may be two digits, or more, once it is wider and has more stroke than one has.
SLANTS = np.linspace(-0.2, 0.5, 8)  # handwriting leans a little back, or well forward
PAIR = 0.8, 3.2  # upright width, and length of stroke: past both, it is worth trying to cut it
TANGLES = [(0.9, 3.9), (2.0, 0.0), (0.0, 5.0)]  # past any of these it cannot be one digit
HALF = 0.7  # a cut must leave something this tall on both sides
CUT = 0.55  # and cross less of the mark's height than this, or it goes through a loop
OFF_CENTRE = 0.3  # of two equally short cuts, the more central is the likelier
SCRIBBLE = 0.06  # strokes are widened to this, so that going over one twice adds no length


def exceeds(mark: Mark, width: float, length: float) -> bool:
    """True if, for its height, it is wider when stood upright and has more stroke than this."""
    # Measuring it as it stands is quick, and rules out most marks.
    if mark.width < width * mark.height or mark.length < length * mark.height:
        return False
    y, x = mark.sample()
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
