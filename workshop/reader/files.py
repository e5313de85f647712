"""From a picture file, whatever its format, to upright pixels."""

import importlib
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from neural_network import Problem

LONGEST_SIDE = 1200  # pixels: enough for a page of small digits, and quick to search
DRAFT_SIDE = 900  # a JPEG shrinks only by halves, and a phone's 4,000 pixels may become 1,000
MOST_PIXELS = 90_000_000  # more would take seconds to decode, and a gigabyte to hold
PAGE_OPACITY = 2 / 3  # a picture more opaque than this is a page: ink never covers so much
WHITES = (1, 255, 4095, 65535)  # the usual tops of the scale, in a file of 16 bits or more
HEIC_SIGNS = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1", b"ftypmsf1")  # from byte 4

TOO_LARGE = f"it has over {MOST_PIXELS // 10**6} million pixels. Save a smaller copy."
NO_HEIC = "HEIC needs one more package. Run `pip install pillow-heif`, or export it as JPEG."
DAMAGED = "it is not a picture, or is damaged. Save it as PNG or JPEG."

# A camera stores its pixels as the sensor saw them, with a number that says how it was held.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

logging.getLogger("PIL").addHandler(logging.NullHandler())  # a bad file gets one message: ours


def open_picture(path: Path) -> Image.Image:
    """Any picture file as upright RGB, at most LONGEST_SIDE pixels long."""
    picture = decode(path)
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    if picture.has_transparency_data:
        picture = on_paper(picture.convert("RGBA"))
    return picture.convert("RGB")


def decode(path: Path) -> Image.Image:
    """The file's picture, upright, in mode L, RGB or RGBA. A large JPEG comes out smaller."""
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # odd metadata does no harm, and the size is checked
            if file.peek()[4:12] in HEIC_SIGNS:
                allow_heic()
            picture = Image.open(file)
            shrink = max(1, min(max(picture.size) // DRAFT_SIDE, *picture.size))
            picture.draft(None, (picture.width // shrink, picture.height // shrink))
            if picture.width * picture.height > MOST_PIXELS:
                raise Problem(TOO_LARGE)
            with hushed() if picture.format == "TIFF" else nullcontext():
                picture.load()
            return eight_bits(upright(picture))
    except Problem:
        raise
    except Image.DecompressionBombError as error:
        raise Problem(TOO_LARGE) from error
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise Problem(f"it cannot be opened: {error.strerror}.") from error
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise Problem(DAMAGED) from error


def allow_heic() -> None:
    try:
        importlib.import_module("pillow_heif").register_heif_opener()
    except ImportError as error:
        raise Problem(NO_HEIC) from error


@contextmanager
def hushed() -> Iterator[None]:
    """The TIFF library writes its complaints straight to standard error, past Python."""
    standard_error = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


def upright(picture: Image.Image) -> Image.Image:
    """ImageOps.exif_transpose also writes the metadata back, which fails on some cameras' files."""
    with suppress(Exception):  # no orientation, or none that can be read
        return picture.transpose(TURNS[picture.getexif()[ExifTags.Base.Orientation]])
    return picture


def eight_bits(picture: Image.Image) -> Image.Image:
    if picture.mode[0] in "IF":  # 16 bits or more, which convert() would clip to white
        values = np.nan_to_num(np.asarray(picture, np.float32)).clip(0)
        white = min((white for white in WHITES if white >= values.max()), default=values.max())
        return Image.fromarray(np.rint(values / white * 255).astype(np.uint8))
    if picture.has_transparency_data:
        return picture.convert("RGBA")
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def on_paper(picture: Image.Image) -> Image.Image:
    """Fill what is transparent: like the rest if that is a page, unlike it if it is only ink."""
    grey = np.asarray(picture.convert("L"))[::2, ::2]
    opacity = np.asarray(picture.getchannel("A"))[::2, ::2] / 255
    shade = round(np.average(grey, weights=opacity + 1e-9))
    if opacity.mean() < PAGE_OPACITY:
        shade = 255 if shade < 128 else 0
    paper = Image.new("RGBA", picture.size, (shade, shade, shade))
    return Image.alpha_composite(paper, picture)
