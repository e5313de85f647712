"""Tells ink from paper, whatever their colours and however uneven the light."""

import math

import numpy as np
from PIL import Image
from scipy import ndimage

from neural_network import Array

SURVEY_SIDE = 300  # pixels: finer than this, the gaps in a scribbled stroke pass for light strokes
REACH = 4  # pixels from a stroke to the paper on both sides of it, at one of the survey's sizes
COLOUR_GAIN = 8  # one colour must show twice the contrast of grey to replace it, and 2 cubed is 8
LIGHT_GAIN = 1.3  # dark ink is the more common, so light ink must win clearly
WIDE_LIGHT = 0.8  # and it counts for less at each halving: what is wide and light is often paper
BRUSH_STROKES = 4  # the brush that paints ink over is this many strokes wide, to cover crossings
BRUSH_SHARE = 1 / 10  # and at least this share of the picture, as ruling makes strokes seem thin
BARE = 0.25  # even a tight crop is this much bare paper, which shows how dark the grain is
GRAIN_GAIN = 2.5  # the grain seldom gets this much darker than that
FAINTEST = 0.05  # anything fainter is a crease, or shows through from the back
STROKE_EDGE = 0.4  # a stroke ends where it fades to this share of the darkest ink nearby


def dark_on_light(picture: Image.Image) -> list[tuple[Array, int]]:
    """The picture in grey with its strokes dark, and the width of a brush that covers them.

    Where light ink is the likelier, there are two such views to try, since what looks like a
    light stroke may be a small sheet on a desk.
    """
    shrink = math.ceil(max(picture.size) / SURVEY_SIDE)
    small = picture.reduce(shrink)
    grey, amounts = picture.convert("L"), survey(small.convert("L"))
    if small != small.convert("L").convert("RGB"):  # red on green can vanish in grey
        for band in "RGB":
            in_colour = survey(small.getchannel(band)) / COLOUR_GAIN
            if in_colour.sum() > amounts.sum():
                grey, amounts = picture.getchannel(band), in_colour
    halvings = np.arange(len(amounts))
    dark, light = amounts[:, 0], amounts[:, 1] * WIDE_LIGHT**halvings
    widths = BRUSH_STROKES * REACH * shrink * 2**halvings
    brushes = np.maximum(widths, int(BRUSH_SHARE * max(picture.size)))
    views = [(np.asarray(grey), int(brushes[dark.argmax()]))]
    if light.sum() > LIGHT_GAIN * dark.sum():
        views.insert(0, (255 - np.asarray(grey), int(brushes[light.argmax()])))
    return views


def survey(grey: Image.Image) -> Array:
    """How much there is of dark strokes and of light ones: a row for each halving of the size.

    A dark stroke is darker than both of its sides. The edge of a shadow or of a sheet is not.
    """
    amounts = np.zeros((max(1, int(math.log2(max(grey.size) / REACH))), 2))
    for amount in amounts:
        values = np.asarray(grey, np.float32)
        for rows in (values, values.T):
            beyond = rows.take(np.arange(-REACH, len(rows) + REACH), axis=0, mode="clip")
            before, after = beyond[: -2 * REACH] - rows, beyond[2 * REACH :] - rows
            darker = np.maximum(np.minimum(before, after), 0)
            lighter = np.maximum(-np.maximum(before, after), 0)
            # Cubed, so that a little ink outweighs a lot of grain.
            amount += np.vdot(darker, darker**2), np.vdot(lighter, lighter**2)
        grey = grey.reduce(2)
    return amounts


def measure_ink(grey: Array, brush: int) -> tuple[Array, float]:
    """How much darker than its paper each pixel is, up to 1, and the least that counts as ink."""
    # Spreading the light paints the strokes over, and spreading the dark then puts the edges of
    # shadows back. That leaves the bare paper, however unevenly it is lit.
    paper = ndimage.grey_closing(grey, (brush | 1, brush | 1))  # an odd width has a centre
    ink = contrast(grey, paper, white=paper.max())
    grain = quantile(ink[::3, ::3], BARE)
    return ink - grain, FAINTEST + GRAIN_GAIN * grain


def contrast(shade: Array, paper: Array, white: int) -> Array:
    """A shadow dims paper and ink alike, so divide their difference by the light.

    But allow for only half of the dimming, or the grain of a dark desk would rival the writing.
    """
    light = paper.astype(np.float32)
    ratio: Array = 2 * (light - shade) / (light + white + 1)
    return ratio


def find_strokes(ink: Array, faintest: float, brush: int) -> Array:
    """True on the ink. Each stroke sets its own threshold, since a pen's pressure varies."""
    nearby = ndimage.maximum_filter(ink, brush // 2 | 1)
    strokes: Array = ink > np.maximum(STROKE_EDGE * nearby, faintest)
    return strokes


def quantile(values: Array, share: float) -> float:
    """As np.quantile, which would take most of a small picture's time."""
    place = int(share * values.size)
    return float(np.partition(values, place, axis=None)[place])
