"""The one way from a picture of any class to a network's input, for training and for reading."""

from contextlib import suppress

import numpy as np
from PIL import Image

from neural_network import Array, Problem
from workshop.ink.page import as_page
from workshop.ink.paper import border_of, ink_shades, is_even, paper_and_contrast
from workshop.ink.placing import MAX_DETAILED_SIZE, MNIST_LOOK, MNIST_SHAPE, Look, placed
from workshop.ink.thickness import FAINTEST_INK, thickened

# A lazy import loads when it is first used. These need scipy, which plain paper can do without.
lazy from workshop.ink.darkness import dark_on_light
lazy from workshop.ink.writing import writing_in

# A picture is shrunk to this many pixels on its long side, which still shows a fine pen.
WORKING_SIDE = 640
# A picture of no more pixels a side than this is too coarse to tell strokes from shadows.
MAX_COARSE_SIDE = 64
# A drawn ground usually strays by no more than this, of 255. A photographed desk strays by more.
MAX_DRAWN_GRAIN = 1
# A filled shape covers more than this share of its tight crop. Shadows and ruling cover less.
MIN_FILLED_SHARE = 0.5
# A speck is over this many times as far from the middle of the ink as the ink is on average.
SPECK_DISTANCE = 3.3


def cropped(
    picture: Image.Image, shape: tuple[int, ...] = MNIST_SHAPE, look: Look = MNIST_LOOK
) -> Array:
    """Find the ink, crop to it, thicken it, and fit and centre it. A blank picture gives all 0."""
    ink = find_ink(picture)
    if not ink.any():
        return np.zeros(shape, np.uint8)
    ink = box_around(ink)
    ink = shrunk(ink)
    ink = thickened(ink, look.boldness)
    return placed(ink, shape, look)


def find_ink(picture: Image.Image) -> Array:
    """Return how much ink each pixel has, from 0 to 255.

    The picture's own shades keep any detail inside a filled shape, but they also show shadows,
    ruling and the desk. Where those may be present, only the pen strokes are taken.
    """
    page = as_page(picture, min_side=1, max_side=WORKING_SIDE)
    grey = page.convert("L")
    shades = ink_shades(grey)
    if max(page.size) <= MAX_COARSE_SIDE or is_alone_on_paper(grey, shades):
        return shades
    strokes = pen_strokes(page)
    # Strokes that are clear of the border are the drawing. Otherwise it may be a tight crop.
    are_clear_of_border = strokes.any() and not border_of(strokes).any()
    if is_even(shades) and not are_clear_of_border:
        return shades
    return strokes


def is_alone_on_paper(grey: Image.Image, shades: Array) -> bool | np.bool:
    """Whether all that stands out from the paper is surely the drawing."""
    deviations = abs(border_of(shades))
    _, contrast = paper_and_contrast(grey)
    if contrast > 0 and np.median(deviations) > MAX_DRAWN_GRAIN:
        return False  # what seems to be light ink may be a sheet on a desk
    if deviations.max() <= FAINTEST_INK:
        return shades.any()  # what is blank in grey may still be red on green
    is_filled = np.mean(shades > FAINTEST_INK) > MIN_FILLED_SHARE
    return is_filled and is_even(shades)


def pen_strokes(page: Image.Image) -> Array:
    """Return 255 on the strokes, as the reader of digits finds them, and 0 elsewhere."""
    grey, negative = dark_on_light(page)
    strokes = np.zeros_like(grey)
    with suppress(Problem):  # it has thousands of patches, as a texture has, and so no drawing
        for patch in writing_in(grey) or writing_in(negative):  # a dark desk can pass for paper
            strokes[patch.y, patch.x] = 255
    return strokes


def box_around(ink: Array) -> Array:
    """Return the part of the picture that holds the ink, apart from far specks."""
    y, x = np.nonzero(ink > FAINTEST_INK)
    points = x + 1j * y  # as complex numbers, so that abs(a - b) is their distance
    distances = abs(points - points.mean())
    is_near = distances <= SPECK_DISTANCE * distances.mean()
    rows = y[is_near]
    columns = x[is_near]
    ink = ink[rows.min() : rows.max() + 1]
    return ink[:, columns.min() : columns.max() + 1]


def shrunk(ink: Array) -> Array:
    """Return it with no more pixels than are of use. That fades a fine pen, so it is restored."""
    if max(ink.shape) > MAX_DETAILED_SIZE:
        small = as_page(Image.fromarray(ink), min_side=1, max_side=MAX_DETAILED_SIZE)
        ink = np.asarray(small)
    return np.uint8(np.maximum(ink, 0) / ink.max() * 255)
