"""Measures how an image looks, whatever it shows: its paper, and its ink's shade, size and place.

A model keeps the range of each measure over its training images. That tells whether a new
picture is like them and, if it is not, what to make it like.
"""

import math
from typing import NamedTuple

import numpy as np

from neural_network import Array

SAMPLE_SIZE = 1000  # the ranges are measured on this many of the shuffled training images
# The rows of the ranges. From the first to the last is the range, and between the others is usual.
QUANTILES = (0.005, 0.15, 0.85, 0.995)
INK_EDGE = 0.5  # the box of the ink holds the pixels with over this share of the full contrast
MAX_ROUGHNESS = 0.1  # an image that is rougher than this has no plain paper
MAX_ROUGH_SHARE = 0.25  # if a larger share of the images has none, they are photographs
RARE_SHARE = 0.1  # light or dark ink in a smaller share of the images is too rare to learn from


class Appearance(NamedTuple):
    paper: float  # the median shade of the outermost pixels
    contrast: float  # the strongest ink's shade minus the paper's: negative for dark ink
    shading_down: float  # how much lighter the paper is at the bottom than at the top
    shading_across: float  # how much lighter it is at the right than at the left
    roughness: float  # how far the outermost pixels usually are from that paper, over the contrast
    size: float  # the height or width of the ink's box as a share of the image's, whichever is more
    y: float  # the ink's centre of mass, from 0 at the top to 1 at the bottom
    x: float  # the same, from 0 at the left to 1 at the right
    boldness: float  # the thickness of the strokes, as a share of the long side of the ink's box

    def blank_page(self, shape: tuple[int, ...]) -> Array:
        return self.paper + shading(shape, self.shading_down, self.shading_across)


NO_RANGES = np.zeros((0, len(Appearance._fields)))


def measure_ranges(images: Array) -> Array:
    """Return a row for each of QUANTILES and a column for each measure, or none for photographs."""
    appearances = [appearance_of(image) for image in images[:SAMPLE_SIZE]]
    rough_share = np.mean([appearance.roughness > MAX_ROUGHNESS for appearance in appearances])
    if rough_share > MAX_ROUGH_SHARE:
        return NO_RANGES
    light_ink = [appearance for appearance in appearances if appearance.contrast > 0]
    dark_ink = [appearance for appearance in appearances if appearance.contrast <= 0]
    rarer, commoner = sorted([light_ink, dark_ink], key=len)
    if len(rarer) < RARE_SHARE * len(appearances):
        appearances = commoner
    return np.quantile(appearances, QUANTILES, axis=0)


def appearance_of(image: Array) -> Appearance:
    image = image.astype(np.float32)
    is_border = border_mask(image.shape)
    down = shading_of(image)
    across = shading_of(image.T)
    evenly_lit = image - shading(image.shape, down, across)
    paper = float(np.median(evenly_lit[is_border]))
    differences = evenly_lit - paper
    contrast = float(differences.flat[abs(differences).argmax()])
    if not contrast:  # it is blank
        return Appearance(paper, 0, down, across, roughness=0, size=0, y=0.5, x=0.5, boldness=0)
    ink = differences / contrast
    roughness = float(np.median(abs(ink[is_border])))
    return Appearance(paper, contrast, down, across, roughness, *ink_measures(ink))


def shading_of(image: Array) -> float:
    """Return how much lighter it gets from top to bottom, going by its left and right edges."""
    half = len(image) // 2
    if not half:  # it is a single row
        return 0
    edges = image[:, [0, -1]]
    lower_minus_upper = edges[-half:] - edges[:half]
    return 2 * float(np.median(lower_minus_upper))


def shading(shape: tuple[int, ...], down: float, across: float) -> Array:
    """Return an image that is 0 at its centre, and gets this much lighter down and across."""
    height, width = shape
    y, x = np.indices(shape) + 0.5  # a pixel's centre is half a pixel in
    vertical = down * (y / height - 0.5)
    horizontal = across * (x / width - 0.5)
    return vertical + horizontal


def ink_measures(ink: Array) -> tuple[float, float, float, float]:
    """Return the size, y, x and boldness of ink that runs from 0, for paper, to 1."""
    height, width = ink.shape
    is_ink = ink > INK_EDGE
    rows, columns = np.nonzero(is_ink)
    box_height = np.ptp(rows) + 1
    box_width = np.ptp(columns) + 1
    size = max(box_height / height, box_width / width)
    masses = ink[is_ink]
    y = (np.average(rows, weights=masses) + 0.5) / height
    x = (np.average(columns, weights=masses) + 0.5) / width
    return size, y, x, stroke_thickness(is_ink) / max(box_height, box_width)


def stroke_thickness(is_ink: Array) -> float:
    """Return it in pixels: the area of the ink, over the length of the stroke."""
    with_margin = np.pad(is_ink, pad_width=1)
    steps_down = np.diff(with_margin, axis=0).sum()  # from ink to paper, or back
    steps_across = np.diff(with_margin, axis=1).sum()
    steps = steps_down + steps_across
    outline = steps * math.pi / 4  # a staircase is longer than the smooth line that it follows
    return is_ink.sum() / (outline / 2)


def border_mask(shape: tuple[int, ...]) -> Array:
    """Return True on the outermost pixels of an image of this shape."""
    is_border = np.ones(shape, bool)
    is_border[1:-1, 1:-1] = False
    return is_border


def border_shades(rows: Array, shape: tuple[int, ...]) -> Array:
    """Return the mean shade of each image's outermost pixels, or a single 0 for a table."""
    if len(shape) == 1:
        return np.zeros(1)
    return rows[:, border_mask(shape).ravel()].mean(axis=1)
