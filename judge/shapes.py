"""Digits, letters and signs that are drawn rather than taken from MNIST. Each is a grey image."""

from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont
from scipy.interpolate import make_interp_spline

from neural_network import Array

# A shape is some strokes, parted by spaces. A stroke is points on a grid: x and y from 0 to 9,
# with y running down. The pen goes straight from point to point or, after a ~, in a curve.
# fmt: off
PEN_DIGITS = [  # the ways to write 0, then those to write 1, and so on
    ["~4012164976724021", "~50130649867130", "~401204174977847240", "~4012164976724021 7128",
     "~4012164976724021 3091"],
    ["4049", "5039", "235059", "055049", "165069", "235059 2989", "~073460 6059", "084059",
     "095069", "4048 1989", "~07284570 7069", "061850 5059"],
    ["~1240725509 0989", "1070731989", "~1240723818061759 5989",
     "~341240633918275989"],
    ["~11406234 ~34765918", "107034 ~34765918", "107074 3474 747919"],
    ["200686 6169", "69600686", "101575 7079", "40157549", "300585 6359", "~30142696 5359",
     "~3013254554 6039"],
    ["702014 ~1453765918", "701014747919", "~70311344764918", "2114 ~1443664918 3190",
     "1114 ~1433563908 2191"],
    ["~60221639775526", "701019797515", "~6021162859776525"],
    ["108039", "108039 2575", "12108039", "108059 3585", "~0321427170 7039 2686"],
    ["~451240724517497745", "1070791910 1474"],
    ["~7140124472 7169", "~7140124472 ~71765918", "~7140124472 7139", "~513011325140 ~5176683918"],
]
PEN_OTHERS = [
    # Capitals, leaving out those that look like digits.
    "094089 2666", "1019 ~10617334 ~34775919", "~814004184987", "80101989 1464", "801019 1464",
    "~814004184986 5585", "1019 8089 1484", "1019 801589", "101989", "0910457089", "19108980",
    "1019 ~10617315", "~401204174977847240 5699", "1019 ~10617315 3589", "0080 4049",
    "~0017497780", "004980", "0029447990", "0089 8009", "004580 4549",
    # Small letters.
    "~7241154874 ~727798", "~15646222152877", "7079 ~7534174977",
    "1019 ~16447679", "1019 631669", "0208 ~04224448 ~44628488", "1218 ~14427478",
    "1119 ~1241734515", "2228 ~25426282", "~12174875 7278",
    "~02173844 ~44588782", "0228456892", "~01324518 ~81545798", "~0021567899 8109", "1045 8029",
    "~10244470 ~70663917",
    # Signs.
    "0595", "4149 0585", "0393 0696", "4149 1277 7217", "810488", "018408", "09408909",
    "2129 6169 0383 0787", "0595 629568", "400993138940",
]
# fmt: on
LETTERS = "ABCDEFGHJKLMNPQRTUVWXYacdefhkmnprtuvwxy+=*#%&@?$£€<>÷±×"  # to be printed, not penned
OUTLINES = ["~401104184988948140", "0090990900"]  # a ring and a square
INSIDES = ["3334 6364 ~264776", "3334 6364 2767", "4247", "326247", "2277 7227"]  # faces and signs

WHITE = 255  # the shade of the ink, on a black page
PAGE_SIZE = (110, 110)  # pixels
GRID_STEP = 6.7  # pixels between the points of the grid
GRID_MARGIN = 25  # pixels from the page's corner to the grid's
UNSTEADINESS = 0.33  # steps of the grid by which the pen typically misses a point
CURVE_POINTS = 30  # a curve is drawn as straight lines between this many points


def penned(shape: str, rng: Generator) -> Image.Image:
    """The shape in an unsteady hand. Strokes that meet at a point of the grid still meet."""
    grid = unsteady_grid(rng)
    pen_width = int(rng.integers(3, 10))  # pixels
    page = Image.new("L", PAGE_SIZE)
    for stroke in shape.split():
        numbers = [int(character) for character in stroke.removeprefix("~")]
        x = numbers[0::2]
        y = numbers[1::2]
        points = grid[x, y]
        if stroke.startswith("~"):
            points = curve_through(points)
        coordinates = points.ravel().tolist()  # x, y, x, y and so on
        ImageDraw.Draw(page).line(coordinates, fill=WHITE, width=pen_width, joint="curve")
    return page


def unsteady_grid(rng: Generator) -> Array:
    """Where the pen lands when it aims at each point: grid[x, y] is an x and a y in pixels."""
    x, y = np.indices((10, 10))
    aims = np.stack([x, y], axis=-1)
    misses = rng.normal(0, UNSTEADINESS, size=aims.shape)
    return (aims + misses) * GRID_STEP + GRID_MARGIN


def curve_through(points: Array) -> Array:
    """Many points on a smooth curve that passes through these few."""
    times = np.linspace(0, 1, num=len(points))  # at which the pen passes each
    position_at = make_interp_spline(times, points, k=2)  # made of pieces of parabolas
    return position_at(np.linspace(0, 1, num=CURVE_POINTS))


def face_or_frame(rng: Generator) -> Image.Image:
    """A ring or a square with something inside it, such as a smiley."""
    outline = rng.choice(OUTLINES)
    inside = rng.choice(INSIDES)
    return penned(f"{outline} {inside}", rng)


def blot(rng: Generator) -> Image.Image:
    """One to four discs near the middle of the page, which mostly overlap."""
    page = Image.new("L", PAGE_SIZE)
    disc_count = rng.integers(1, 5)
    for _ in range(disc_count):
        x, y = rng.uniform(35, 75, size=2)
        radius = rng.uniform(10, 28)
        box = (x - radius, y - radius, x + radius, y + radius)
        ImageDraw.Draw(page).ellipse(box, fill=WHITE)
    return page


@cache
def fonts() -> list[Path]:
    """The files of the text fonts that come with matplotlib."""
    folder = Path(matplotlib.get_data_path(), "fonts/ttf")
    paths = []
    for path in sorted(folder.glob("*.ttf")):
        is_text_family = path.stem.startswith(("DejaVu", "STIXGeneral"))
        if is_text_family and "Display" not in path.stem:  # those hold only large maths symbols
            paths.append(path)
    return paths


@cache
def printed(character: str, font_path: Path) -> Image.Image:
    """The character in this font, in the middle of a page with room for any of them."""
    font = ImageFont.truetype(font_path, size=80)
    page = Image.new("L", (130, 130))
    middle = (65, 65)
    ImageDraw.Draw(page).text(middle, character, fill=WHITE, font=font, anchor="mm")
    return page
