"""Fits ink into a small image and centres it, by default as MNIST's makers did."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from neural_network import Array

# Ink of more pixels across than this has nothing more to show a network that sees 20.
MAX_DETAILED_SIZE = 80


class Look(NamedTuple):  # how an image looks, apart from the shape that it shows
    paper: float  # its shade
    contrast: float  # the strongest ink's shade minus the paper's: negative for dark ink
    size: float  # in a square image, the long side of the ink; see size_in()
    y: float  # the row of the ink's centre of mass
    x: float  # its column
    boldness: float  # the thickness of the strokes, as a share of the ink's long side


MNIST_SHAPE = (28, 28)
MNIST_LOOK = Look(paper=0, contrast=255, size=20, y=14, x=14, boldness=0.1)
NO_LOOK = Look(paper=0, contrast=0, size=0, y=0, x=0, boldness=0)


def placed(ink: Array, shape: tuple[int, ...] = MNIST_SHAPE, look: Look = MNIST_LOOK) -> Array:
    """Return the ink in its true proportions, at the look's size and place."""
    large = Image.fromarray(ink).convert("L")  # in a mask, True becomes 255
    large = large.crop(large.getbbox())
    size = size_in(shape, (large.height, large.width))
    width = max(1, round(look.size * large.width / size))
    height = max(1, round(look.size * large.height / size))
    small = large.resize((width, height))

    y, x = centre_of_mass(np.asarray(small))
    page_height, page_width = shape
    page = Image.new("L", (page_width, page_height))
    page.paste(small, box=(round(look.x - x), round(look.y - y)))
    return np.asarray(page)


def size_in(shape: tuple[int, ...], ink_shape: tuple[int, ...]) -> float:
    """Return the width of the smallest box with this shape's proportions that holds such ink."""
    page_height, page_width = shape
    height, width = ink_shape
    return max(width, height * page_width / page_height)


def centre_of_mass(ink: Array) -> tuple[float, float]:
    height, width = ink.shape
    mass = ink / max(1, ink.sum())  # each pixel's share of the ink
    y = mass.sum(axis=1) @ np.arange(height)
    x = mass.sum(axis=0) @ np.arange(width)
    return y, x
