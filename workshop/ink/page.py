"""Brings a picture to a size at which its strokes can be found."""

from PIL import Image

from workshop.disk.pictures import on_paper
from workshop.ink.limits import MAX_PAGE_SIDE, MIN_PAGE_SIDE


def as_page(
    picture: Image.Image, min_side: int = MIN_PAGE_SIDE, max_side: int = MAX_PAGE_SIDE
) -> Image.Image:
    """The picture with a long side within these limits, and paper behind any transparent parts."""
    long_side = max(picture.size)
    scale = min(max(long_side, min_side), max_side) / long_side
    width = max(1, round(picture.width * scale))
    height = max(1, round(picture.height * scale))
    resized = picture.resize((width, height), reducing_gap=2)  # the gap makes shrinking faster
    return on_paper(resized)
