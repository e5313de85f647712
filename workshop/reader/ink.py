"""Tells ink from paper, whatever their colours and however uneven the light."""

import numpy as np
from PIL import Image
from scipy import ndimage

from neural_network import Array

SURVEY_SIDE = 300
REACH = 4
COLOUR_GAIN = 8
LIGHT_GAIN = 1.3
BRUSH_STROKES = 4
BRUSH_SHARE = 1 / 12
FAINTEST = 0.05
GRAIN_GAIN = 2.5
STROKE_EDGE = 0.4
SMALLEST = 80
LINE_WIDTH = 1 / 120
STEEPEST = 0.2
LINE_SHARE = 0.4
LINE_GAIN = 1.3


def survey(grey: Image.Image) -> Array:
    """How much there is of dark strokes and of light ones: a row for each halving of the size."""
    amounts = []
    while not amounts or max(grey.size) >= 3 * REACH:
        values = np.asarray(grey, np.float32)
        dark = light = 0.0
        for rows in (values, values.T):
            places = np.arange(len(rows))
            before = rows.take(places - REACH, axis=0, mode="clip") - rows
            after = rows.take(places + REACH, axis=0, mode="clip") - rows
            darker = np.maximum(np.minimum(before, after), 0)
            lighter = np.minimum(np.maximum(before, after), 0)
            dark += np.vdot(darker, darker * darker)
            light -= np.vdot(lighter, lighter * lighter)
        amounts.append((dark, light))
        grey = grey.reduce(2)
    return np.array(amounts)


def dark_on_light(picture: Image.Image) -> tuple[Array, int]:
    """The picture in grey with its strokes dark, and about how many pixels wide they are."""
    shrink = -(-max(picture.size) // SURVEY_SIDE)
    small = picture.reduce(shrink)
    grey, amounts = picture.convert("L"), survey(small.convert("L"))
    if small.convert("L").convert("RGB") != small:
        in_colour = [survey(band) / COLOUR_GAIN for band in small.split()]
        best = int(np.argmax([each.sum() for each in in_colour]))
        if in_colour[best].sum() > amounts.sum():
            grey, amounts = picture.getchannel(best), in_colour[best]
    dark, light = amounts.T
    if light.sum() > LIGHT_GAIN * dark.sum():
        return 255 - np.asarray(grey), REACH * shrink * 2 ** int(light.argmax())
    return np.asarray(grey), REACH * shrink * 2 ** int(dark.argmax())


def find_ink(picture: Image.Image) -> Array:
    """How much darker than its paper each pixel is, from 0 to 1, and 0 off the strokes."""
    grey, stroke = dark_on_light(picture)
    brush = int(max(BRUSH_STROKES * stroke, BRUSH_SHARE * max(grey.shape))) | 1
    paper = ndimage.grey_closing(grey, brush)
    ink = (paper - grey) / ((paper + np.float32(paper.max()) + 1) / 2)
    grain = np.quantile(ink[::3, ::3], 0.25)
    ink -= grain
    faintest = FAINTEST + GRAIN_GAIN * grain
    if max(ink.shape) > 100:
        erase_ruling(ink, faintest)
        erase_ruling(ink.T, faintest)
    zoom = -(-SMALLEST // max(ink.shape))
    if zoom > 1:
        ink = np.asarray(Image.fromarray(ink).resize((picture.width * zoom, picture.height * zoom)))
    nearby = ndimage.maximum_filter(ink, zoom * brush // 2 | 1)
    return ink, ink > np.maximum(STROKE_EDGE * nearby, faintest)


def erase_ruling(ink: Array, faintest: float) -> None:
    height, width = ink.shape
    reach = max(3, round(max(ink.shape) * LINE_WIDTH))
    columns = np.linspace(0, width - 1, 50).astype(int)
    sample = np.pad(ink[:, columns], ((reach, reach), (0, 0)), "edge")
    thin = sample[reach:-reach] - np.maximum(sample[: -2 * reach], sample[2 * reach :]) > faintest
    y, x = np.nonzero(ndimage.maximum_filter1d(thin, reach | 1, axis=0))
    slopes = np.arange(-STEEPEST, STEEPEST, reach / width)
    middles = np.rint(y - slopes[:, None] * (columns[x] - width / 2)).astype(int).clip(-1, height)
    votes = np.array([np.bincount(row + 1, minlength=height + 2)[1:-1] for row in middles]) / 50
    found = ndimage.find_objects(ndimage.label(votes.max(axis=0) > LINE_SHARE)[0])
    x = np.arange(width)
    darkest = ink.max()
    for (near,) in found:
        tilt, middle = np.unravel_index(votes[:, near].argmax(), votes[:, near].shape)
        path = np.rint(near.start + middle + slopes[tilt] * (x - width / 2)).astype(int)
        offsets = np.arange(-reach, reach + 1)[:, None]
        strip = ink[(path + offsets).clip(0, height - 1), x]
        path += ndimage.median_filter(strip.argmax(axis=0), width // 8 | 1) - reach
        rows = (path + offsets).clip(0, height - 1)
        strip = ink[rows, x]
        shade = np.quantile(strip.max(axis=0), 0.7)
        if len(found) < 4 and (votes[:, near].max() < 0.75 or shade > 0.85 * darkest):
            continue
        thickness = int(np.quantile((strip > shade / 3).sum(axis=0), 0.7))
        crossing = ndimage.grey_opening(strip, (thickness + 2, 1))
        ink[rows, x] = np.where(strip > LINE_GAIN * shade, strip, crossing)
