"""Measures how thick strokes are, and makes thin ones thicker. Ink runs from 0 (paper) to 255."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neural_network import Array

# Ink ends where it fades to this shade. That is a fifth of the strongest, so pale colours count.
FAINTEST_INK = 50


def thickened(ink: Array, boldness: float) -> Array:
    """Cropped ink, with strokes that are at least this share of its long side thick."""
    missing_thickness = boldness * max(ink.shape) - stroke_thickness(ink)
    # A pixel of growth on every side adds 2 to the thickness, but also 2 to the long side.
    gain_per_pixel = 2 - 2 * boldness
    growth = missing_thickness / gain_per_pixel + 0.5  # the half rounds to the nearest pixel
    if growth < 1:
        return ink
    # Each pixel takes the strongest shade under a round brush.
    radius = int(growth)
    steps = np.arange(-radius, radius + 1)
    brush = np.hypot.outer(steps, steps) <= growth  # hypot is the distance from its centre
    padded = np.pad(ink, 2 * radius)  # room to grow, and then room for the brush
    surroundings = sliding_window_view(padded, brush.shape)
    return surroundings[:, :, brush].max(axis=2)


def stroke_thickness(ink: Array) -> float:
    """The area of the strokes over their length, in pixels."""
    is_stroke = ink > FAINTEST_INK
    area = ink.sum(where=is_stroke) / 255  # a pixel on a blurred edge counts in part
    with_margin = np.zeros(np.add(ink.shape, 2), bool)  # np.pad() takes several times as long
    with_margin[1:-1, 1:-1] = is_stroke
    return area / stroke_length(with_margin)


def stroke_length(mask: Array) -> float:
    """The length of the stroke, which is half of its outline. The mask needs a blank margin.

    Crofton's formula gives an outline's length from how often evenly spaced lines cross it. Here
    the lines are the rows, the columns and both diagonals.
    """
    top_left = mask[:-1, :-1]  # of every square of four pixels
    top_right = mask[:-1, 1:]
    bottom_left = mask[1:, :-1]
    bottom_right = mask[1:, 1:]
    straight = crossings(top_left, top_right) + crossings(top_left, bottom_left)
    slanted = crossings(top_left, bottom_right) + crossings(top_right, bottom_left)
    total = straight + slanted / math.sqrt(2)  # diagonals lie closer together than rows do
    return total * math.pi / 16  # the outline is pi / 2 times the mean of the four directions


def crossings(pixels: Array, neighbours: Array) -> int:
    """How often one of the two is ink, and the other paper."""
    return int(np.count_nonzero(pixels != neighbours))
