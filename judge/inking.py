"""Turns a clean shape into a mark such as the reader finds, and sets marks side by side."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter

from workshop.reader.marks import Mark

# A digit is this many pixels tall.
DIGIT_HEIGHT = 48
# A shape is cropped to the pixels with a higher shade than this, out of 255.
FAINTEST_SHADE = 60
# Before it is stretched, a wide shape is shrunk to at most this many times the height asked for.
MAX_WIDTH = 1.3
# This many pixels are left blank on the left and on the right, as room to lean into.
SIDE_MARGIN = 20
# This many pixels are left blank above and below, as room to blur into.
TOP_MARGIN = 8
# This share of the shapes is badly blurred, as in a small or shaky photo.
BLURRED_SHARE = 0.2
# A mark slides into the box of the one before it by at most this share of that one's width.
MAX_OVERLAP = 0.6
# This many pixels is further than any mark is wide.
FAR_AWAY = 999


def inked(shape: Image.Image, rng: Generator, height: float = DIGIT_HEIGHT) -> Mark:
    """The shape as a mark of about this height: stretched, leant, and in another pen."""
    page = stretched_and_leant(shape, height, rng)
    blur_radius = 0.7  # pixels
    if rng.random() < BLURRED_SHARE:
        blur_radius = rng.uniform(1.5, 3)
    blurred = page.filter(ImageFilter.GaussianBlur(radius=blur_radius))
    # A blurred stroke fades outwards, so a low threshold fattens it and a high one thins it.
    shades = np.asarray(blurred)
    threshold = shades.max() * rng.uniform(0.3, 0.65)
    y, x = np.nonzero(shades >= threshold)
    return Mark(y, x)


def stretched_and_leant(shape: Image.Image, height: float, rng: Generator) -> Image.Image:
    """A new page with the shape at this height, a random width and a random lean."""
    ink = shape.point(lambda shade: shade > FAINTEST_SHADE)
    shape = shape.crop(ink.getbbox())
    y_scale = height / max(shape.height, shape.width / MAX_WIDTH)
    stretch = np.exp(rng.normal(0.07, 0.2))  # about 1, and always positive
    x_scale = y_scale * stretch
    lean = rng.normal(0.03, 0.14)  # columns for each row
    page_width = round(shape.width * x_scale + 2 * SIDE_MARGIN)
    page_height = round(shape.height * y_scale + 2 * TOP_MARGIN)

    # Pillow asks where each new pixel comes from: old x = a * x + b * y + c, and so for old y.
    shift = SIDE_MARGIN + lean * page_height / 2  # so that it leans about its middle row
    old_x = (1 / x_scale, lean / x_scale, -shift / x_scale)  # (a, b, c) in a x + b y + c
    old_y = (0, 1 / y_scale, -TOP_MARGIN / y_scale)
    return shape.transform(
        size=(page_width, page_height),
        method=Image.Transform.AFFINE,
        data=(*old_x, *old_y),
        resample=Image.Resampling.BILINEAR,
    )


def side_by_side(first: Mark, second: Mark, gap: float, drop: float) -> Mark:
    """One mark of both, with the second `gap` pixels to the right and its top `drop` pixels lower.

    The gap is between their ink, and not their boxes. If it is negative, they overlap.
    """
    shift_down = first.top - second.top + round(drop)
    lowered = Mark(second.y + shift_down, second.x)
    shift_across = round(shift_to_touch(first, lowered) + gap)
    moved = Mark(lowered.y, lowered.x + shift_across)
    return first.joined_with(moved)


def shift_to_touch(first: Mark, second: Mark) -> float:
    """How many columns to move the second, so that it just touches the first from the right.

    It stops short if it would otherwise slide far over or under the first.
    """
    top = min(first.top, second.top)
    row_count = max(first.bottom, second.bottom) - top
    first_ends = np.full(row_count, -FAR_AWAY)  # the last column of its ink, in each row
    np.maximum.at(first_ends, first.y - top, first.x)  # keeps the largest x in each row
    second_starts = np.full(row_count, FAR_AWAY)  # the first column of its ink, in each row
    np.minimum.at(second_starts, second.y - top, second.x)
    until_ink_touches = np.max(first_ends - second_starts)
    until_deep_in_box = first.right - second.left - MAX_OVERLAP * first.width
    return max(until_ink_touches, until_deep_in_box)
