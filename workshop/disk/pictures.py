"""From a picture file, whatever its format, to upright pixels."""

import importlib
import logging
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from neural_network import Array, Problem

SHRUNK_JPEG_SIDE = 900  # pixels: a large JPEG is shrunk while it is decoded, but not below this
MOST_PIXELS = 90_000_000  # more would take seconds to decode, and a gigabyte to hold
PAGE_OPACITY = 2 / 3  # a picture more opaque than this may be a page: strokes never cover so much
SOLID_SHADES = 8  # if it has a smaller range of shades than this, it is a solid shape instead
WHITE_INK = 230  # ink of this shade or lighter would not show on white paper
USUAL_WHITES = (1, 255, 4095, 65535)  # a file of 16 bits or more mostly has one of these for white
HEIC_TYPES = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1", b"ftypmsf1")  # from byte 4 on

logging.getLogger("PIL").addHandler(logging.NullHandler())  # a bad file gets one message: ours


def decode(source: Path | Image.Image) -> Image.Image:
    """Return the picture, upright, in mode L, RGB or RGBA. A large JPEG file comes out smaller."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # odd metadata does no harm, and we check the size
            if isinstance(source, Image.Image):
                check_pixel_count(source)
                picture = source.copy()  # the caller's own stays as it is
            else:
                picture = load_file(source)
            # A camera stores its pixels as the sensor saw them, with a note of how it was held.
            with suppress(Exception):  # that note may be unreadable
                ImageOps.exif_transpose(picture, in_place=True)
        return in_eight_bits(picture)
    except ImportError as error:
        raise Problem("HEIC needs `pip install pillow-heif`. Or export it as JPEG.") from error
    except Image.DecompressionBombError as error:
        raise Problem("it has over 90 million pixels. Save a smaller copy.") from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise Problem(f"it cannot be opened: {error.strerror}.") from error
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise Problem("it is not a picture, or is damaged. Save it as PNG or JPEG.") from error


def load_file(path: Path) -> Image.Image:
    with path.open("rb") as file:
        if file.peek()[4:12] in HEIC_TYPES:
            importlib.import_module("pillow_heif").register_heif_opener()
        picture = Image.open(file)
        width, height = picture.size
        shrink = min(max(width, height) // SHRUNK_JPEG_SIDE, width, height)
        if shrink > 1:
            picture.draft(mode=None, size=(width // shrink, height // shrink))
        if picture.format == "TIFF" and getattr(picture, "is_animated", False):
            print(f"{path}: of its pages, only the first was read.", file=sys.stderr)
        check_pixel_count(picture)
        picture.load()
        return picture


def check_pixel_count(picture: Image.Image) -> None:
    if picture.width * picture.height > MOST_PIXELS:
        raise Image.DecompressionBombError


def in_eight_bits(picture: Image.Image) -> Image.Image:
    """Return it with one byte for each grey or colour, and one for its opacity if it has any."""
    if picture.mode.startswith(("I", "F")):  # 16 bits or more, which convert() would clip to white
        values = np.nan_to_num(np.asarray(picture, np.float32)).clip(min=0)
        brightest = values.max()
        white = min((white for white in USUAL_WHITES if white >= brightest), default=brightest)
        return Image.fromarray(np.rint(values / white * 255).astype(np.uint8))
    if picture.has_transparency_data:
        return picture.convert("RGBA")
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def on_paper(picture: Image.Image) -> Image.Image:
    """Return it with its transparent parts filled in.

    Around a page, they get its mean shade. Behind white ink they get black, and else white.
    """
    if picture.mode != "RGBA":
        return picture
    grey = np.asarray(picture.convert("L"))[::2, ::2]  # every second pixel is enough
    opacity = np.asarray(picture.getchannel("A"))[::2, ::2] / 255
    shade = round(np.average(grey, weights=opacity + 1e-9))  # the weights must not all be 0
    is_mostly_clear = opacity.mean() < PAGE_OPACITY
    if is_mostly_clear or np.ptp(grey[opacity > 0.5]) < SOLID_SHADES:  # it is ink, and no page
        shade = 255 if shade < WHITE_INK else 0
    paper = Image.new("RGBA", picture.size, color=(shade, shade, shade))
    return Image.alpha_composite(paper, picture)


def squeezed(picture: Image.Image, shape: tuple[int, ...]) -> Array:
    """Return the whole picture in grey, stretched or squeezed to this height and width."""
    height, width = shape
    grey = on_paper(picture).convert("L")
    return np.asarray(grey.resize((width, height)))
