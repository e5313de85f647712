"""Tells the writing from the other marks: desk, cloth, creases, holes, frames and underlines."""

from itertools import compress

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
CROWDED = 0.25  # neighbours may darken this much of the ring around a digit; a desk darkens half
LEAST_CLARITY = 0.08  # clarity is a mark's contrast with that ring, and pale pencil has more
CLEAR = 0.5  # of the usual clarity: creases, stains and cloth have less
CUT_OFF = 0.2  # what the border cuts off is seldom the writing, so it keeps this much of its vote
GIANT = 2  # a mark this many digits tall, on the border or around a digit, is not one of them
BROAD = 3  # a mark this many pens thick may be a patch of cloth, and so may one
DIM = 0.75  # on a ground with this share of the paper's brightness,
SAME_INK = 0.8  # unless it darkens its ground this nearly as much as the pen does
UNDERLINE = 1.5  # digit heights: a straight base this long belongs to no digit
WOBBLE = 0.02  # of its length: how far an underline strays from straight


def find_writing(grey: Array, strokes: Array) -> list[Mark]:
    """The marks that a hand wrote as digits, or as parts of them."""
    marks = [mark for mark in find_marks(strokes) if not is_scenery(mark, grey.shape)]
    marks, height = in_usual_ink(marks, grey)
    tall = [mark for mark in marks if mark.height >= height]
    writing = []
    for mark in marks:
        is_giant = mark.height > GIANT * height
        if is_giant and (on_border(mark, grey.shape) or surrounds(mark, tall)):
            continue
        # With nothing to compare it to, a long base may well be that of a 2.
        if mark.width > UNDERLINE * height and (len(marks) > 1 or mark.width > 2 * mark.height):
            writing += without_underline(mark)
        else:
            writing.append(mark)
    return writing


def in_usual_ink(marks: list[Mark], grey: Array) -> tuple[list[Mark], float]:
    """The clearest marks vote on what writing looks like. Return those like it, and its height."""
    cores = np.array([quantile(grey[mark.y, mark.x], CORE) for mark in marks])
    grounds = np.array([ground(mark, grey) for mark in marks])
    heights = np.array([mark.height for mark in marks])
    pens = np.array([mark.thickness for mark in marks])
    clarities = contrast(cores, grounds, white=grey.max())
    votes = clarities**3  # cubed, so that a digit outvotes ten stains
    votes *= [mark.vote * (CUT_OFF if on_border(mark, grey.shape) else 1) for mark in marks]
    votes[clarities < LEAST_CLARITY] = 0
    votes[heights < max(FEWEST_ROWS, SMALLEST * max(grey.shape))] = 0
    if not votes.any():
        return [], 0
    clear = clarities > CLEAR * usual(clarities, votes)
    doubtful = (pens > BROAD * usual(pens, votes)) | (grounds < DIM * usual(grounds, votes))
    darkening = 1 - cores / (grounds + 1)  # which a shadow does not change
    same_ink = darkening > SAME_INK * usual(darkening, votes)
    return list(compress(marks, clear & (same_ink | ~doubtful))), usual(heights, votes)


def is_scenery(mark: Mark, page: tuple[int, ...]) -> bool:
    """True for the shapes that no digit has: a strip of desk, a blot, a margin line, a frame."""
    if on_border(mark, page) > DESK * mark.length:
        return True
    disc = BLOT * mark.size
    if mark.size > SMALLEST * max(page) and len(mark.y) > disc**2:  # has it the ink for one?
        fill = int(FILL * mark.size) | 1
        solid = ndimage.grey_closing(mark.mask(), (fill, fill))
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


def ground(mark: Mark, grey: Array) -> float:
    """The shade of a ring around it. That is light for ink, which has paper close on both sides."""
    margin = 3 + round(mark.thickness / 4)  # past the blur of its edge
    inside = ndimage.maximum_filter(mark.mask(margin), 2 * margin - 3)
    y, x = np.nonzero(spread(inside) & ~inside)
    y, x = y + mark.top - margin, x + mark.left - margin
    seen = (y >= 0) & (y < grey.shape[0]) & (x >= 0) & (x < grey.shape[1])
    return quantile(grey[y[seen], x[seen]], CROWDED) if seen.any() else 0


def surrounds(outer: Mark, marks: list[Mark]) -> bool:
    """True if one of the marks is more than a stray stroke, and lies within its box."""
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
