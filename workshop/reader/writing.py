"""Tells the writing from the other marks: desk, cloth, creases, holes, frames and underlines."""

import numpy as np
from scipy import ndimage

from neural_network import Array
from workshop.reader.ink import contrast, quantile
from workshop.reader.marks import Mark, find_marks, spread, usual

SMALLEST = 1 / 70  # of the picture's long side: a page with no mark this tall is blank
FEWEST_ROWS = 8  # and in fewer pixels than this, no digit can be told from another
DESK = 0.7  # a mark that runs along the border for this share of its length is the desk
BLOT = 0.55  # a mark that holds a disc this share of its size is a blot, a hole or a whole sheet
FILL = 0.05  # of its size: the writing on a sheet is thinner, and the loops of an 8 are wider
LARGE = 0.6  # of the picture: only a mark this long can be a printed margin or frame
STRAIGHT = 0.006  # breadth over length: no hand draws so straight
RIM = 0.04  # a frame's ink lies within this share of its size from the edge of its box
CORE = 0.2  # the darkest fifth of a mark shows the ink's shade, unmixed with the paper's
CROWDED = 0.3  # neighbours may darken this much of the ring around a digit; a desk darkens half
LEAST_CLARITY = 0.08  # the palest pencil stands out from its surroundings by more
CLEAR = 0.45  # of the usual clarity: creases, stains and cloth have less
CUT_OFF = 0.2  # what the border cuts off is seldom the writing, so it keeps this much of its vote
GIANT = 2  # a mark this many digits tall, on the border or around a digit, is not one of them
BROAD = 3  # a mark this many pens thick is a patch of cloth or shadow,
VERY_CLEAR = 0.8  # unless it has this much of the usual clarity, as a marker has
UNDERLINE = 1.5  # digit heights: a straight base this long belongs to no digit
WOBBLE = 0.02  # of its length: how far an underline strays from straight


def find_writing(grey: Array, strokes: Array) -> list[Mark]:
    """The marks that are like the page's usual writing, in clarity, height and thickness."""
    page, white = grey.shape, grey.max()
    shortest = max(FEWEST_ROWS, SMALLEST * max(page))
    marks = [mark for mark in find_marks(strokes) if not is_scenery(mark, page)]
    clarities = [clarity(mark, grey, white) for mark in marks]
    votes = []
    for mark, clear in zip(marks, clarities):
        legible = mark.height >= shortest and clear > LEAST_CLARITY
        weight = CUT_OFF if on_border(mark, page) else 1
        votes.append(legible * weight * mark.vote * clear**3)  # cubed: a digit outvotes ten stains
    if not any(votes):
        return []
    usual_clarity = usual(clarities, votes)
    height = usual([mark.height for mark in marks], votes)
    pen = usual([mark.thickness for mark in marks], votes)
    least = [
        usual_clarity * (VERY_CLEAR if mark.thickness > BROAD * pen else CLEAR) for mark in marks
    ]
    marks = [mark for mark, clear, enough in zip(marks, clarities, least) if clear > enough]
    writing = []
    for mark in marks:
        if mark.height > GIANT * height and (on_border(mark, page) or surrounds(mark, marks)):
            continue
        # With nothing to compare it to, a long base may well be that of a 2.
        if mark.width > UNDERLINE * height and (len(marks) > 1 or mark.width > 2 * mark.height):
            writing += without_underline(mark)
        else:
            writing.append(mark)
    return writing


def is_scenery(mark: Mark, page: tuple[int, ...]) -> bool:
    """True for the shapes that no digit has: a strip of desk, a blot, a margin line, a frame."""
    if on_border(mark, page) > DESK * mark.length:
        return True
    disc = BLOT * mark.size
    if mark.size > SMALLEST * max(page) and len(mark.y) > disc**2:  # has it the ink for one?
        solid = ndimage.grey_closing(mark.mask(), int(FILL * mark.size) | 1)  # fill in any writing
        return bool(2 * ndimage.distance_transform_edt(np.pad(solid, 1)).max() - 1 > disc)
    shares = mark.height / page[0], mark.width / page[1]
    if max(shares) < LARGE or mark.thickness > RIM * mark.size:
        return False
    breadth, length = np.linalg.eigvalsh(np.cov(mark.y, mark.x))  # both squared
    down = np.minimum(mark.y - mark.top, mark.bottom - mark.y)
    across = np.minimum(mark.x - mark.left, mark.right - mark.x)
    hollow = np.mean(np.minimum(down, across) > RIM * mark.size) < RIM
    return bool(breadth < STRAIGHT**2 * length or (hollow and min(shares) > LARGE))


def on_border(mark: Mark, page: tuple[int, ...]) -> int:
    """How many of its pixels lie on the picture's border."""
    top_or_bottom = (mark.y == 0) | (mark.y == page[0] - 1)
    left_or_right = (mark.x == 0) | (mark.x == page[1] - 1)
    return int(np.count_nonzero(top_or_bottom | left_or_right))


def clarity(mark: Mark, grey: Array, white: int) -> float:
    """How much darker it is than a ring around it. Ink has sharp edges, and paper on both sides."""
    margin = 3 + round(mark.thickness / 4)  # past the blur of its edge
    inside = ndimage.maximum_filter(mark.mask(margin), 2 * margin - 3)
    y, x = np.nonzero(spread(inside) & ~inside)
    y, x = y + mark.top - margin, x + mark.left - margin
    seen = (y >= 0) & (y < grey.shape[0]) & (x >= 0) & (x < grey.shape[1])
    if not seen.any():
        return 0
    paper = quantile(grey[y[seen], x[seen]], CROWDED)
    return float(contrast(quantile(grey[mark.y, mark.x], CORE), paper, white))


def surrounds(outer: Mark, marks: list[Mark]) -> bool:
    """True if a mark that is more than a dot or a stray stroke lies within its box."""
    for mark in marks:
        within_rows = outer.top < mark.top and mark.bottom < outer.bottom
        within_columns = outer.left < mark.left and mark.right < outer.right
        if within_rows and within_columns and mark.is_curved:
            return True
    return False


def without_underline(mark: Mark) -> list[Mark]:
    """What stands on its base, if that is a straight line. Otherwise the mark as it is."""
    mask = mark.mask()
    y, x = np.arange(mark.height)[:, None], np.arange(mark.width)
    base = np.max(mask * y, axis=0)
    line = np.polyval(np.polyfit(x, base, 1), x)
    if np.abs(base - line).mean() > WOBBLE * mark.width / 2:
        return [mark]
    above = y < line - mark.thickness - WOBBLE * mark.width
    return find_marks(mask & above, mark.top, mark.left)
