"""The one way from a picture of any class to a network's input, for training and for reading."""

from contextlib import suppress

import numpy as np
from PIL import Image

from neural_network import Array, Problem
from workshop.ink.page import as_page
from workshop.ink.paper import border_of, ink_shades, is_plain
from workshop.ink.placing import MAX_DETAILED_SIZE, MNIST_LOOK, MNIST_SHAPE, Look, placed
from workshop.ink.thickness import FAINTEST_INK, thickened

# These need scipy, which is slow to load, and which plain paper can do without.
lazy from workshop.ink.darkness import dark_on_light
lazy from workshop.ink.writing import writing_in

# A picture is shrunk to this many pixels on its long side, which still shows a fine pen.
WORKING_SIDE = 640
# A picture of no more pixels a side than this is too coarse to tell strokes from shadows.
MAX_COARSE_SIDE = 64
# A frame, or the edge of a scanned cell, lies in the rim: this share of the picture's short side.
RIM_WIDTH = 0.05
# Ink that is more than this many standard deviations from the middle of the ink is a speck.
SPECK_DISTANCE = 3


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

    On plain paper the shades are kept, and with them any detail inside a filled shape. On any
    other, only pen strokes can be told from shadows, ruling and the desk.
    """
    page = as_page(picture, min_side=1, max_side=WORKING_SIDE)
    shades = without_rim(ink_shades(page.convert("L")))
    is_coarse = max(page.size) <= MAX_COARSE_SIDE
    # A picture that is blank in grey may still have strokes in colour, such as red on green.
    if is_coarse or (shades.any() and is_plain(shades)):
        return shades
    grey, negative = dark_on_light(page)
    strokes = np.zeros_like(grey)
    with suppress(Problem):  # it has thousands of patches, as a texture has, and so no drawing
        for patch in writing_in(grey) or writing_in(negative):  # a dark desk can pass for paper
            strokes[patch.y, patch.x] = 255
    return strokes


def without_rim(shades: Array) -> Array:
    """Return it without its rim, if there is ink further in, with bare paper all round it."""
    rim = round(RIM_WIDTH * min(shades.shape))
    inside = shades[rim:-rim, rim:-rim]
    is_ink = inside > FAINTEST_INK
    if is_ink.any() and not border_of(is_ink).any():
        return inside
    return shades


def box_around(ink: Array) -> Array:
    """Return the part of the picture that holds the ink, apart from far specks."""
    y, x = np.nonzero(ink > FAINTEST_INK)
    points = x + 1j * y  # as complex numbers, so that abs(a - b) is their distance
    distances = abs(points - points.mean())
    is_near = distances <= SPECK_DISTANCE * points.std()
    rows = y[is_near]
    columns = x[is_near]
    ink = ink[rows.min() : rows.max() + 1]
    return ink[:, columns.min() : columns.max() + 1]


def shrunk(ink: Array) -> Array:
    """Return it no larger than is of use, in bytes. A fine pen fades, so it is darkened again."""
    small = as_page(Image.fromarray(ink), min_side=1, max_side=MAX_DETAILED_SIZE)
    shades = np.asarray(small)
    return np.uint8(shades.clip(min=0) / shades.max() * 255)
