"""Finds the shade of a picture's paper, and whether that paper is plain."""

import statistics
from typing import Any

import numpy as np
from PIL import Image

from neural_network import Array
from workshop.ink.thickness import FAINTEST_INK

# Ink differs from its paper by at least this many shades, of 255.
MIN_CONTRAST = 12
# Plain paper strays from its shade by less than this, where the strongest ink is 255.
MAX_GRAIN = 12
# On its border, less than this share of the pixels is neither paper nor ink, even in a JPEG.
MAX_UNEVEN_SHARE = 0.15

# The paper is sought on a grid of 16 x 16 pixels, in three places. In a tight crop the ink may
# fill any one of them: a cross the corners, a box the border, and a disc most of the whole.
GRID = (16, 16)
ENDS = [0, 1, 2, 3, 12, 13, 14, 15]  # the outer quarters of its rows, or of its columns
CORNERS = np.ix_(ENDS, ENDS)


def paper_and_contrast(grey: Image.Image) -> tuple[float, float]:
    """Return the paper's shade, and the difference to the shade that is farthest from it."""
    grid = np.asarray(grey.resize(GRID, Image.Resampling.NEAREST))
    places = (grid[CORNERS], border_of(grid), grid)
    guesses = [statistics.median(place.tobytes()) for place in places]  # a byte is a shade
    paper = statistics.median(guesses)
    extremes: Any = grey.getextrema()
    darkest, lightest = extremes
    return paper, max(lightest - paper, darkest - paper, key=abs)


def ink_shades(grey: Image.Image) -> Array:
    """Return 0 for the paper, and up to 255 for the strongest ink. A blank picture is all 0."""
    paper, contrast = paper_and_contrast(grey)
    gain = 255 / contrast if abs(contrast) >= MIN_CONTRAST else 0
    return (np.asarray(grey, np.float32) - paper) * gain


def is_plain(shades: Array) -> bool:
    """Whether the border is clean paper or, as in a tight crop, clear ink."""
    border = border_of(shades)
    is_uneven = (abs(border) > MAX_GRAIN) & (border <= FAINTEST_INK)
    uneven_share: float = is_uneven.mean()
    return uneven_share < MAX_UNEVEN_SHARE


def border_of(image: Array) -> Array:
    return np.concatenate([image[[0, -1]], image[:, [0, -1]]], axis=None)
