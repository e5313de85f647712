"""Erases the ruling: the printed lines of ruled and squared paper.

The functions look for lines that run across. For those that run down, they are given `ink.T`.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from neural_network import Array
from workshop.ink.darkness import odd
from workshop.ink.limits import MIN_PAGE_SIDE

# ---- Where to look
# A printed line is thinner than this share of the page's long side. That many pixels is the
# `reach`: how far above and below a line to look.
MAX_THICKNESS = 1 / 120
# On a small page, the reach is still this many pixels.
MIN_REACH = 3
# A line climbs by at most this many rows for each column, as on a sheet held 11 degrees askew.
MAX_SLOPE = 0.2
# Looking at this many columns finds a line as surely as looking at all of them.
SAMPLED_COLUMNS = 50
# Within a band of rows this many reaches tall, only the best path is kept: the rest are its echoes.
ECHO_BAND = 4
# A line keeps its course for this share of its length. A shorter swerve is a stroke that crosses.
BEND_LENGTH = 1 / 8

# ---- How to measure a line
# A break of fewer pixels than this is only grain, and does not end the line.
MIN_BREAK = 5
# A line's darkness is what this share of it stays under: over half, to cover its darker end.
DARKNESS_QUANTILE = 2 / 3
# Its thickness is what this share of it stays under: less than half, since writing adds to it.
THICKNESS_QUANTILE = 1 / 3
# Its upper and lower edges are where it has become this many times paler.
EDGE_FADING = 3

# ---- Which lines are ruling
# A line is surely ruling if it crosses this share of the page and is pale.
SURE_LENGTH = 0.9
# A pale line has less than this share of the darkness of the darkest ink.
PALE_DARKNESS = 0.7
# Any other line must cross this share of the page. A sheet need not fill it, and may bend.
MIN_LENGTH = 0.3
# It must also be this many times as long as it is thick, which a pen stroke seldom is.
MIN_SLENDERNESS = 50
# And the page must have this many lines in all. No digit has so many long, fine, straight strokes.
MIN_LINES = 5

# ---- What to keep of the writing on a line
# A stroke that crosses a line is at least this many pixels taller than the line is thick.
CROSSING_EXTRA_HEIGHT = 2
# It has at least this share of the line's darkness. Anything paler is the line's own blur.
CROSSING_DARKNESS = 0.5
# A pixel that is this many times as dark as its line has been written on.
OVERWRITTEN_DARKNESS = 1.3


class PrintedLine(NamedTuple):
    ink: Array  # the page that it runs across: `ink` or `ink.T`, which share their pixels
    place: tuple[Array, Array]  # the rows and columns of a narrow strip along it
    length: int  # of its longest unbroken stretch, in pixels
    thickness: int  # in pixels
    darkness: float


def erase_ruling(ink: Array, faintest: float) -> None:
    """Erase, in place, the printed lines that run across and those that run down."""
    for line in find_ruling(ink, faintest):
        strip = line.ink[line.place]
        line.ink[line.place] = writing_in(strip, line)


def writing_in(strip: Array, line: PrintedLine) -> Array:
    """The strip without its line: only the strokes that cross the line, or were written over it."""
    # An "opening" keeps only the ink in which a bar of this size fits.
    bar_height = line.thickness + CROSSING_EXTRA_HEIGHT
    crossings = ndimage.grey_opening(strip, size=(bar_height, 1))
    is_blur = crossings < CROSSING_DARKNESS * line.darkness
    crossings[is_blur] = 0
    is_overwritten = strip > OVERWRITTEN_DARKNESS * line.darkness
    return np.where(is_overwritten, strip, crossings)


def find_ruling(ink: Array, faintest: float) -> list[PrintedLine]:
    """The lines that are surely ruling, and also the likely ones if there are enough lines."""
    long_side = max(ink.shape)
    if long_side <= MIN_PAGE_SIDE:  # a picture that had to be enlarged shows no fine line
        return []
    reach = max(MIN_REACH, round(MAX_THICKNESS * long_side))
    pale = PALE_DARKNESS * ink.max()
    sure = []
    likely = []
    for view in (ink, ink.T):
        _, width = view.shape
        for path in straight_paths(view, faintest, reach):
            place = strip_along(view, path, reach)
            line = measure_line(view, place, faintest)
            if line.length > SURE_LENGTH * width and line.darkness < pale:
                sure.append(line)
            elif line.length > max(MIN_LENGTH * long_side, MIN_SLENDERNESS * line.thickness):
                likely.append(line)
    all_lines = sure + likely
    if len(all_lines) >= MIN_LINES:
        return all_lines
    return sure


def straight_paths(ink: Array, faintest: float, reach: int) -> list[Array]:
    """The straight paths along which thin ink lines up. A path is its row in every column.

    This is the Hough transform: each pixel of thin ink votes for all the paths through it. A path
    is known by its slope, and by its row in the middle of the page.
    """
    height, width = ink.shape
    columns = np.linspace(0, width - 1, num=SAMPLED_COLUMNS, dtype=int)
    y, sample_numbers = np.nonzero(thin_ink(ink[:, columns], faintest, reach))
    x = columns[sample_numbers]

    slopes = np.arange(-MAX_SLOPE, MAX_SLOPE, step=reach / max(ink.shape))
    from_middle = np.arange(width) - width / 2
    drops = np.outer(slopes, from_middle)  # (slopes, columns): rows below the path's middle
    drops = np.rint(drops).astype(int)
    votes = []  # (slopes, middle rows)
    for drop in drops:
        middle_rows = y - drop[x]  # of the path with this slope through each pixel
        counts = np.bincount(middle_rows[middle_rows >= 0], minlength=height)
        votes.append(counts[:height])
    return winning_paths(np.array(votes), drops, reach)


def thin_ink(ink: Array, faintest: float, reach: int) -> Array:
    """True on and near each pixel that is darker than those `reach` rows above and below it."""
    height, _ = ink.shape
    padded = np.pad(ink, pad_width=((reach, reach), (0, 0)))  # blank rows at the top and bottom
    above = padded[:height]
    below = padded[-height:]
    is_thin = ink - np.maximum(above, below) > faintest
    return ndimage.maximum_filter1d(is_thin, size=odd(reach), axis=0)


def winning_paths(votes: Array, drops: Array, reach: int) -> list[Array]:
    """The paths that have enough votes to be a line, and the most votes in their band of rows."""
    best_in_row = votes.max(axis=0)
    best_in_band = ndimage.maximum_filter1d(best_in_row, size=ECHO_BAND * reach)
    has_enough = best_in_row > MIN_LENGTH * SAMPLED_COLUMNS
    is_peak = has_enough & (best_in_row == best_in_band)
    peaks, _ = ndimage.label(is_peak)  # neighbouring rows that tie are one peak
    paths = []
    boxes: list[Any] = ndimage.find_objects(peaks)
    for (rows,) in boxes:
        peak_votes = votes[:, rows]
        slope_number, row_in_peak = np.unravel_index(peak_votes.argmax(), peak_votes.shape)
        middle_row = rows.start + row_in_peak
        paths.append(middle_row + drops[slope_number])
    return paths


def strip_along(ink: Array, path: Array, reach: int) -> tuple[Array, Array]:
    """The rows and columns of a strip along the path that bends as the line does."""
    height, width = ink.shape
    last_row = height - 1
    columns = np.arange(width)
    offsets = np.arange(-reach, reach + 1)
    rows = np.add.outer(offsets, path)  # (offsets, columns): the path, moved by each offset
    straight_strip = ink[rows.clip(0, last_row), columns]
    darkest_offsets = straight_strip.argmax(axis=0) - reach
    window = odd(BEND_LENGTH * width)
    rows += ndimage.median_filter(darkest_offsets, size=window)  # a median ignores brief swerves
    return rows.clip(0, last_row), columns


def measure_line(ink: Array, place: tuple[Array, Array], faintest: float) -> PrintedLine:
    """The line in this strip. If the strip holds a row of digits instead, the line is short."""
    strip = ink[place]
    darkest = strip.max(axis=0)  # in each column
    is_inked = darkest > faintest
    if not is_inked.any():
        return PrintedLine(ink, place, length=0, thickness=0, darkness=0)

    is_unbroken = ndimage.maximum_filter1d(is_inked, size=MIN_BREAK)
    breaks = np.flatnonzero(~is_unbroken)
    stretches: Array = np.diff(breaks, prepend=0, append=is_inked.size)

    darkness = np.quantile(darkest[is_inked], q=DARKNESS_QUANTILE)
    is_line = strip[:, is_inked] > darkness / EDGE_FADING
    thickness = np.quantile(is_line.sum(axis=0), q=THICKNESS_QUANTILE)
    return PrintedLine(ink, place, stretches.max(), int(thickness), darkness)
