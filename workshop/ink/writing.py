"""Tells the writing from the other patches: desk, cloth, creases and holes.

A patch's *ground* is the shade of the paper just around it, and its *clarity* is its contrast with
that ground. The clearest patches vote on what is usual for the writing. The rest must be like it.
"""

import numpy as np
from scipy import ndimage

from neural_network import Array
from workshop.ink.darkness import contrast, find_strokes, measure_ink, odd
from workshop.ink.patches import Patch, find_patches, weighted_median
from workshop.ink.ruling import erase_ruling

# ---- Measuring a patch
# A patch that runs along the page's border for this share of its length is the desk.
DESK_BORDER_SHARE = 0.7
# This share of a patch, the darkest part, shows the ink's shade unmixed with the paper's.
PURE_INK_SHARE = 0.2
# The ground is measured in a ring that lies this many pixels outside the patch, and one more.
RING_GAP = 1
# A thick stroke has a wider blur, so the ring lies this share of its thickness further out.
BLUR_WIDTH = 1 / 4
# Neighbours may darken this share of the ring around a digit. The edge of a desk darkens half.
DARKENED_RING_SHARE = 0.25
# A patch that holds a disc of this share of its size is a blot: a dot, a hole or a whole sheet.
BLOT_DISC_WIDTH = 0.55
# Holes narrower than this share of its size are filled first. That fills the writing on a sheet,
# but not the loops of an 8.
FILLED_HOLE_WIDTH = 0.05

# ---- The vote
# A patch with less clarity than this has no vote. Even pale pencil has more.
MIN_VOTER_CLARITY = 0.08
# Nor has a patch that is shorter than this share of the page's long side.
MIN_VOTER_HEIGHT = 1 / 70
# Nor has a patch of fewer rows of pixels than this, in which no digit can be told from another.
MIN_VOTER_ROWS = 8
# What the border cuts off is seldom the writing, so it keeps only this share of its vote.
CUT_OFF_VOTE = 0.2
# A vote grows with this power of the clarity, so that a digit outvotes ten stains.
CLARITY_POWER = 3

# ---- Creases, stains and blots
# Writing has more than this share of the usual clarity. Creases, stains and cloth have less.
MIN_CLARITY = 0.5
# A blot that is taller than this share of the usual height is too large for a decimal point.
MAX_POINT_HEIGHT = 1 / 3
# A clear patch that is taller than this share of the usual height is taken for a digit.
MIN_CLEAR_DIGIT_HEIGHT = 0.5
# A patch is beside such a digit if it is within this share of that digit's height.
BESIDE_GAP = 0.45
# Beside a digit, this share of the usual clarity is enough, and a blot counts too.
MIN_CLARITY_BESIDE = 0.25
# That holds only for a patch that is shorter than this many times the usual height.
MAX_HEIGHT_BESIDE = 1.3

# ---- Cloth
# A patch that is this many times as thick as the usual pen may be a patch of cloth.
CLOTH_THICKNESS = 3
# So may a patch whose ground has less than this share of the usual brightness.
CLOTH_GROUND = 0.75
# Either is still writing if it darkens its ground by this share of what the pen usually does.
SAME_INK_DARKENING = 0.8


class Candidate:
    """A patch that may be writing, and how it looks on the page."""

    def __init__(self, patch: Patch, grey: Array, white: int, is_cut_off: bool) -> None:
        self.patch = patch
        self.is_cut_off = is_cut_off  # by the page's border
        self.is_blot = is_blot(patch)
        self.ground = ground_shade(patch, grey)
        ink_shade = np.quantile(grey[patch.y, patch.x], q=PURE_INK_SHARE, method="lower")
        self.clarity = contrast(ink_shade, self.ground, white)
        self.darkening = 1 - ink_shade / (self.ground + 1)  # a share, so a shadow leaves it as is


def writing_in(grey: Array) -> list[Patch]:
    """The patches in dark ink on this page, without its shadows, its ruling and the desk."""
    ink, faintest = measure_ink(grey)
    erase_ruling(ink, faintest)
    strokes = find_strokes(ink, faintest)
    return find_writing(grey, strokes)


def find_writing(grey: Array, strokes: Array) -> list[Patch]:
    """The patches among the strokes that look like writing. There are none if none has a vote."""
    candidates = find_candidates(grey, strokes)
    min_height = max(MIN_VOTER_ROWS, MIN_VOTER_HEIGHT * max(grey.shape))
    clarities = np.array([each.clarity for each in candidates])
    votes = clarities**CLARITY_POWER
    votes *= [vote_share(each, min_height) for each in candidates]
    if not votes.any():
        return []

    heights = [each.patch.height for each in candidates]
    usual_height = weighted_median(heights, votes * heights)  # trust the taller
    usual_clarity = weighted_median(clarities, votes)
    usual_thickness = weighted_median([each.patch.thickness for each in candidates], votes)
    usual_ground = weighted_median([each.ground for each in candidates], votes)
    usual_darkening = weighted_median([each.darkening for each in candidates], votes)

    writing = []
    for candidate in clear_enough(candidates, usual_clarity, usual_height):
        is_broad = candidate.patch.thickness > CLOTH_THICKNESS * usual_thickness
        is_on_dim_ground = candidate.ground < CLOTH_GROUND * usual_ground
        may_be_cloth = is_broad or is_on_dim_ground
        is_same_ink = candidate.darkening > SAME_INK_DARKENING * usual_darkening
        if is_same_ink or not may_be_cloth:
            writing.append(candidate.patch)
    return writing


def find_candidates(grey: Array, strokes: Array) -> list[Candidate]:
    """Every patch except the desk."""
    white = grey.max()
    candidates = []
    for patch in find_patches(strokes):
        pixels_on_border = np.sum(patch.margins(grey.shape) == 0)
        if pixels_on_border < DESK_BORDER_SHARE * patch.length:
            candidates.append(Candidate(patch, grey, white, is_cut_off=pixels_on_border > 0))
    return candidates


def vote_share(candidate: Candidate, min_height: float) -> float:
    """How much of a full vote it has, from 0 to 1."""
    patch = candidate.patch
    if candidate.is_blot or candidate.clarity < MIN_VOTER_CLARITY or patch.height < min_height:
        return 0
    if candidate.is_cut_off:
        return CUT_OFF_VOTE * patch.vote
    return patch.vote


def clear_enough(
    candidates: list[Candidate], usual_clarity: float, usual_height: float
) -> list[Candidate]:
    """Those that are clear, and those that are doubtful but stand beside a clear digit."""
    rejected = []
    doubtful = []
    digits = []
    for candidate in candidates:
        height = candidate.patch.height
        clarity = candidate.clarity / usual_clarity
        is_large_blot = candidate.is_blot and height > MAX_POINT_HEIGHT * usual_height
        if clarity > MIN_CLARITY and not is_large_blot:
            if height > MIN_CLEAR_DIGIT_HEIGHT * usual_height:
                digits.append(candidate.patch)
        elif clarity > MIN_CLARITY_BESIDE and height < MAX_HEIGHT_BESIDE * usual_height:
            doubtful.append(candidate)
        else:
            rejected.append(candidate)
    for candidate in doubtful:
        if not any(candidate.patch.is_beside(digit, BESIDE_GAP) for digit in digits):
            rejected.append(candidate)
    return [candidate for candidate in candidates if candidate not in rejected]


def is_blot(patch: Patch) -> bool:
    """Whether a large disc fits inside it, which none does in a pen stroke."""
    disc_width = BLOT_DISC_WIDTH * patch.size
    if patch.area < disc_width**2:  # it has too little ink
        return False
    hole_width = odd(FILLED_HOLE_WIDTH * patch.size)
    solid = ndimage.grey_closing(patch.mask(), size=(hole_width, hole_width))
    distances_to_paper = ndimage.distance_transform_edt(np.pad(solid, pad_width=1))
    radius: float = distances_to_paper.max()
    return 2 * radius - 1 > disc_width  # two radii count the centre pixel twice


def ground_shade(patch: Patch, grey: Array) -> float:
    """The shade of a ring around the patch. For ink, with paper on both sides, it is light."""
    gap = RING_GAP + round(BLUR_WIDTH * patch.thickness)
    margin = gap + 1  # room for the ring
    inside = ndimage.maximum_filter(
        patch.mask(margin), size=2 * gap + 1
    )  # the patch, grown by `gap`
    with_ring = ndimage.maximum_filter(inside, size=3)  # grown by one pixel more
    y, x = np.nonzero(with_ring & ~inside)
    y += patch.top - margin
    x += patch.left - margin

    page_height, page_width = grey.shape
    is_on_page = (y >= 0) & (y < page_height)
    is_on_page &= (x >= 0) & (x < page_width)
    if not is_on_page.any():
        return 0
    ring = grey[y[is_on_page], x[is_on_page]]
    return float(np.quantile(ring, q=DARKENED_RING_SHARE, method="lower"))
