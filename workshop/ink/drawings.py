"""Tells a set of drawings, which have ink on paper, from one of photographs."""

import statistics
from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from workshop.disk.pictures import squeezed
from workshop.ink.cropping import MAX_COARSE_SIDE, find_ink
from workshop.ink.paper import ink_shades, is_even
from workshop.ink.placing import MNIST_SHAPE

# Up to this many pictures of a set are looked at.
SAMPLE_SIZE = 24
# This share of them must be drawings. It is under half, since one of two classes may be blank.
MIN_DRAWN_SHARE = 0.4
# On a 28 x 28 copy, a pixel is compared with the median of the 9 x 9 around it.
SURROUNDINGS = ImageFilter.MedianFilter(size=9)
# It is flat if it is within this many shades of that.
FLAT_SHADES = 6
# Even in uneven light, a drawing has more than this share of flat pixels. A photo has about half.
MIN_FLAT_SHARE = 0.7


def sample_of[Item](items: list[Item]) -> list[Item]:
    """Return a few that are evenly spread, and so come from every class of a sorted set."""
    step = len(items) // SAMPLE_SIZE + 1
    return items[::step]


def are_drawings(pictures: Iterable[Image.Image]) -> bool:
    drawn_share = statistics.fmean(map(is_drawing, pictures))
    return drawn_share >= MIN_DRAWN_SHARE


def is_drawing(picture: Image.Image) -> Any:
    return has_paper(picture) and find_ink(picture).any()


def has_paper(picture: Image.Image) -> bool:
    """Whether its paper is plain or, in a picture that is large enough to show strokes, smooth."""
    small = Image.fromarray(squeezed(picture, MNIST_SHAPE))
    if is_even(ink_shades(small)):
        return True
    detail = ImageChops.difference(small, small.filter(SURROUNDINGS))
    flat_share: float = np.mean(np.asarray(detail) <= FLAT_SHADES)
    return flat_share > MIN_FLAT_SHARE and max(picture.size) > MAX_COARSE_SIDE
