"""MNIST was written in the USA. This draws three styles of continental Europe onto its digits.

A point is a complex number, x + iy, so that points can be added and turned. Since y runs down the
page, a positive angle turns clockwise. Angles are in radians.
"""

import cmath

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

import neural_network as nn
from neural_network import Array, Data, Settings
from workshop.ink.placing import placed

# This share of the 1s, 7s and 9s is restyled.
SHARE = 0.33
# A digit gets a margin of this many pixels, so that the new strokes have room.
MARGIN = 12
# It is then enlarged this many times, so that they get smooth edges.
ZOOM = 3
# A pixel with a higher shade than this, out of 255, is ink.
INK_SHADE = 127
# Below this share of a digit's ink there is only its stem, which shows how wide the pen was.
SHARE_ABOVE_STEM = 0.85
# The new strokes have this share of the stem's width.
PEN_WIDTH = 0.85
# They are at least this many enlarged pixels wide.
MIN_PEN_PIXELS = 4
# They are at most this many enlarged pixels wide.
MAX_PEN_PIXELS = 10

MNIST_SIDE = 28  # pixels


def load_handwriting(settings: Settings) -> Data:
    """MNIST, with some training and validation digits restyled. The test digits are unchanged."""
    data = nn.load_mnist(settings)
    rng = np.random.default_rng(0)
    for examples in (data.training, data.validation):
        images = examples.inputs.reshape(-1, MNIST_SIDE, MNIST_SIDE)  # the same pixels, no copy
        restyle(images, examples.labels, rng)
    return data


def restyle(images: Array, labels: Array, rng: Generator) -> None:
    """Add strokes, in place, to a random share of the 1s, 7s and 9s."""
    styles = {1: upstroke, 7: crossbar, 9: curl}
    page_side = (MNIST_SIDE + 2 * MARGIN) * ZOOM
    for image, label in zip(images, labels):
        if label in styles and rng.random() < SHARE:
            padded = np.pad(image, pad_width=MARGIN)
            page = Image.fromarray(padded).resize((page_side, page_side))
            digit = Digit(page)
            strokes = styles[label](digit, rng)
            for stroke in strokes:
                points = [(point.real, point.imag) for point in stroke]
                ImageDraw.Draw(page).line(points, fill=255, width=digit.pen_width, joint="curve")
            image[:] = placed(ink_on(page))


def ink_on(page: Image.Image) -> Array:
    return np.asarray(page) > INK_SHADE


class Digit:
    """The measures of an enlarged digit, which say where the new strokes go."""

    def __init__(self, page: Image.Image) -> None:
        y, x = np.nonzero(ink_on(page))
        self.points = x + 1j * y
        self.rows_from_top = y - y.min()  # of each point
        self.height = self.rows_from_top.max()

        row_widths = np.bincount(y)
        stem_start = int(np.quantile(y, q=SHARE_ABOVE_STEM))
        stem_width = np.median(row_widths[stem_start:])
        self.pen_width = int(np.clip(PEN_WIDTH * stem_width, MIN_PEN_PIXELS, MAX_PEN_PIXELS))

    def stem_at(self, depth: float) -> complex:
        """The middle of the ink at this depth, from 0 at the digit's top to 1 at its foot."""
        rows_away = np.abs(self.rows_from_top - depth * self.height)
        is_near = rows_away < rows_away.min() + 2  # the nearest few rows that have ink
        return self.points[is_near].mean()


def curve(start: complex, towards: complex, end: complex) -> Array:
    """Ten points on a Bezier curve, which sets out towards one point and then bends to its end."""
    done = np.linspace(0, 1, num=10)
    to_go = 1 - done
    points = to_go**2 * start
    points += 2 * done * to_go * towards
    points += done**2 * end
    return points


def upstroke(digit: Digit, rng: Generator) -> list[Array]:
    """The strokes to add to a 1: an upstroke, and sometimes a base."""
    top = digit.stem_at(depth=0.05)
    foot = digit.stem_at(depth=0.97)

    # The upstroke hangs from the top, to the left of the stem, and sags a little.
    stem_angle = cmath.phase(foot - top)
    angle = stem_angle + rng.uniform(0.4, 0.95)
    angle = min(angle, 2.65)  # any nearer to level, which is pi, and the 1 would become a 7
    length = digit.height * rng.uniform(0.35, 1.2)
    sag = rng.uniform(-0.1, 0.45)
    tip = top + cmath.rect(length, angle)  # rect() is a step of this length, at this angle
    bend = top + cmath.rect(length / 2, angle - sag)
    strokes = [curve(top, bend, tip)]

    # The base is nearly level, with the foot in its middle.
    half_length = digit.height * rng.uniform(0.2, 0.4)
    tilt = rng.normal(0, 0.08)
    half_base = cmath.rect(half_length, tilt)
    has_base = rng.random() < 0.15
    if has_base:
        strokes.append(curve(foot - half_base, foot, foot + half_base))
    return strokes


def crossbar(digit: Digit, rng: Generator) -> list[Array]:
    """The strokes to add to a 7: a crossbar, and sometimes a tick where the 7 starts."""
    # The bar crosses the stem about halfway down, and tends to rise to the right.
    middle = digit.stem_at(depth=rng.uniform(0.45, 0.72))
    left_length, right_length = digit.height * rng.uniform(0.15, 0.45, size=2)
    tilt = rng.normal(-0.08, 0.12)
    left_end = middle - cmath.rect(left_length, tilt)
    right_end = middle + cmath.rect(right_length, tilt)
    strokes = [curve(left_end, middle, right_end)]

    # The tick hangs from the top left corner of the ink, down and to the left.
    steps_from_corner = digit.points.real + digit.points.imag
    tick_start = digit.points[steps_from_corner.argmin()] + 2j  # two pixels down, inside the ink
    leftwards = rng.uniform(0, 0.35)
    downwards = rng.uniform(0.15, 0.5)
    tick_end = tick_start + digit.height * complex(-leftwards, downwards)
    has_tick = rng.random() < 0.3
    if has_tick:
        strokes.append(np.array([tick_start, tick_end]))
    return strokes


def curl(digit: Digit, rng: Generator) -> list[Array]:
    """The stroke to add to a 9: its stem carries on, and swings round to the left."""
    foot = digit.stem_at(depth=0.95)
    stem_direction = foot - digit.stem_at(depth=0.75)

    # The tail sets out along the stem, bulges to the right, and comes back to its lowest point.
    drop_share = rng.uniform(0.08, 0.4)  # of the digit's height
    drop = digit.height * drop_share
    bulge = drop * rng.uniform(0, 1.2)
    bend = foot + stem_direction * drop_share / 0.25 + bulge
    swing_back = digit.height * rng.uniform(0.1, 0.3)
    lowest = complex(bend.real - swing_back, foot.imag + drop)
    way_down = curve(foot, bend, lowest)

    # From there it runs level to the left, and rises to its tip.
    leftwards = rng.uniform(0.1, 0.55)
    upwards = rng.uniform(0, 0.25)
    tip = lowest - digit.height * complex(leftwards, upwards)
    below_tip = complex(tip.real, lowest.imag)
    way_up = curve(lowest, below_tip, tip)
    return [np.concatenate([way_down, way_up])]
