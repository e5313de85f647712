"""Finds the shade of a picture's paper, and whether that paper is plain."""

import statistics
from typing import Any

import numpy as np
from PIL import Image

from neural_network import Array
from workshop.ink.thickness import FAINTEST_INK

# Ink differs from its paper by at least this many shades, of 255.
MIN_CONTRAST = 12
# Clean paper strays from its shade by no more than this, where the strongest ink is 255.
MAX_GRAIN = 12
# On an even border, less than this share is neither clean paper nor ink, even in a JPEG.
MAX_UNEVEN_SHARE = 0.15

# The paper's shade is the middle one of three guesses, made on a grid of 16 x 16 pixels: from the
# corners, from the border, and from all of it. In a tight crop the ink may spoil any one guess.
# A cross fills the corners, a box fills the border, and a disc fills most of the picture.
GRID = (16, 16)
ENDS = [0, 1, 2, 3, 12, 13, 14, 15]  # the outer quarters of its rows, or of its columns
CORNERS = np.ix_(ENDS, ENDS)


def paper_and_contrast(grey: Image.Image) -> tuple[float, float]:
    """Return the paper's shade, and the difference to the shade that is farthest from it."""
    grid = np.asarray(grey.resize(GRID, Image.Resampling.NEAREST))
    places = (grid[CORNERS], border_of(grid), grid)
    guesses = [statistics.median(place.tobytes()) for place in places]  # faster than NumPy's
    paper = statistics.median(guesses)
    extremes: Any = grey.getextrema()
    darkest, lightest = extremes
    return paper, max(lightest - paper, darkest - paper, key=abs)


def ink_shades(grey: Image.Image) -> Array:
    """Return 0 for the paper and 255 for the strongest ink, or all 0 if the picture is blank.

    A pixel that strays from the paper the other way is negative.
    """
    paper, contrast = paper_and_contrast(grey)
    gain = 255 / contrast if abs(contrast) >= MIN_CONTRAST else 0
    return (np.asarray(grey, np.float32) - paper) * gain


def is_even(shades: Array) -> bool:
    """Whether the picture's border is clean paper or, as in a tight crop, clear ink."""
    border = border_of(shades)
    is_uneven = (abs(border) > MAX_GRAIN) & (border <= FAINTEST_INK)
    uneven_share: float = is_uneven.mean()
    return uneven_share < MAX_UNEVEN_SHARE


def border_of(image: Array) -> Array:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
