"""Finds the digits in a picture, and draws each as MNIST's are drawn.

The network has only ever seen one bold white digit at a time, 20 pixels tall and centred on black.
So the work is to make your picture look like that: find the paper, the ink on it, the writing in
the ink, and the digits in the writing.
"""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from neural_network import Array, Problem
from workshop.reader.cutting import is_tangled, split
from workshop.reader.ink import dark_on_light, find_strokes, measure_ink
from workshop.reader.joining import join
from workshop.reader.lines import into_lines
from workshop.reader.marks import Mark
from workshop.reader.ruling import erase_ruling
from workshop.reader.writing import find_writing

SMALLEST_SIDE = 80  # pixels: a smaller picture is enlarged, so that its strokes get smooth edges
BOLDNESS = 0.1  # MNIST's thinner strokes are 2 pixels wide, in a digit of 20
BLANK = "it looks blank. Write darker or larger, on plain paper."


class Digit(NamedTuple):
    box: tuple[int, int, int, int]  # left, top, right and bottom, in the picture's pixels
    image: Array  # 28 x 28 bytes, as the network sees it
    tangled: bool  # too much ink for one digit, and no place to cut it


def find_digits(picture: Image.Image) -> list[list[Digit]]:
    """The picture's lines from top to bottom, each with its digits from left to right."""
    zoom = math.ceil(SMALLEST_SIDE / max(picture.size))
    for grey, brush in dark_on_light(picture.convert("RGB")):
        ink, faintest = measure_ink(grey, brush)
        erase_ruling(ink, faintest)
        strokes = find_strokes(enlarge(ink, zoom), faintest, brush * zoom)
        writing = find_writing(enlarge(grey, zoom), strokes)
        marks = [part for mark in join(writing) for part in split(mark)]
        if marks:
            return [[as_digit(mark, zoom) for mark in line] for line in into_lines(marks)]
    raise Problem(BLANK)


def enlarge(values: Array, zoom: int) -> Array:
    height, width = values.shape
    return np.asarray(Image.fromarray(values).resize((width * zoom, height * zoom)))


def as_digit(mark: Mark, zoom: int) -> Digit:
    left, top = mark.left // zoom, mark.top // zoom
    right, bottom = math.ceil(mark.right / zoom), math.ceil(mark.bottom / zoom)
    return Digit((left, top, right, bottom), like_mnist(mark), is_tangled(mark))


def like_mnist(mark: Mark) -> Array:
    """As MNIST was made: a bold digit in a 20 x 20 box, its centre of mass at (14, 14)."""
    large = Image.fromarray(mark.bold_mask(BOLDNESS).astype(np.uint8) * 255)
    large = large.crop(large.getbbox())
    width, height = (max(1, round(20 * side / max(large.size))) for side in large.size)
    small = large.resize((width, height))
    mass = np.asarray(small) / np.asarray(small).sum()
    x, y = mass.sum(axis=0) @ np.arange(width), mass.sum(axis=1) @ np.arange(height)
    page = Image.new("L", (28, 28))
    page.paste(small, (round(14 - x), round(14 - y)))
    return np.asarray(page)
