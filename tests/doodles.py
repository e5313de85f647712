"""Draws pictures of classes that are not digits: shapes, pen doodles and filled signs."""

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageOps

CIRCLE = np.column_stack([np.cos(np.arange(21) * np.pi / 10), np.sin(np.arange(21) * np.pi / 10)])
STROKES = {
    "ring": [CIRCLE],
    "oval": [CIRCLE * (1.8, 1)],
    "dot": [CIRCLE * 0.1],
    "minus": [[(-1, 0), (1, 0)]],
    "plus": [[(-1, 0), (1, 0)], [(0, 1), (0, -1)]],
    "times": [[(-1, 1), (1, -1)], [(1, 1), (-1, -1)]],
    "house": [[(-0.8, 1), (-0.8, -0.2), (0, -1), (0.8, -0.2), (0.8, 1), (-0.8, 1)]],
    "wave": [[(-1, 0.5), (-0.5, -0.5), (0, 0.5), (0.5, -0.5), (1, 0.5)]],
    "flag": [[(-0.5, 1), (-0.5, -1), (0.8, -0.5), (-0.5, 0)]],
    "empty": [],
}


def doodle(name, rng, canvas=(200, 150), radius=0.35, drift=0.08, pen=3):
    """Black on white, by a shaky hand. Its radius and its drift are shares of the canvas."""
    picture = Image.new("L", canvas, 255)
    middle = canvas * rng.uniform(0.5 - drift, 0.5 + drift, 2)
    scale = min(canvas) * radius * rng.uniform(0.85, 1.1)
    lean = rng.normal(np.eye(2), 0.05)
    for stroke in STROKES[name]:
        points = middle + scale * rng.normal(stroke, 0.025) @ lean
        ImageDraw.Draw(picture).line(list(points.flat), 0, pen, joint="curve")
    return picture


def published(name, rng):
    """28x28, light on dark and centred."""
    return ImageOps.invert(doodle(name, rng, (140, 140), drift=0.01, pen=11)).reduce(5)


def snapshot(name, rng):
    """A pen on grey paper, in light that falls off, with a shadow and grain."""
    ink = 1 - np.asarray(doodle(name, rng, (180, 240), radius=0.25, drift=0.15)) / 255
    y, x = np.indices(ink.shape)
    light = 210 - 0.25 * y - 30 * (x < rng.integers(180))
    return Image.fromarray(np.uint8(rng.normal(light * (1 - 0.7 * ink), 3)))


def sign(name, rng):
    """A disc with a white arrow or a black mouth on it."""
    picture = Image.new("RGB", (100, 100), "white")
    draw = ImageDraw.Draw(picture)
    x, y = rng.uniform(47, 53, 2)
    draw.circle((x, y), rng.uniform(38, 44), "darkgreen" if name in ("up", "down") else "orange")
    way = 1 if name in ("down", "glad") else -1
    if name in ("up", "down"):
        draw.line((x, y - 25 * way, x, y), "white", 9)
        draw.polygon((x - 17, y, x + 17, y, x, y + 27 * way), "white")
    else:
        draw.line((x - 20, y + 16 - 6 * way, x, y + 16 + 6 * way, x + 20, y + 16 - 6 * way), 0, 6)
        draw.circle((x - 14, y - 14), 5, 0)
        draw.circle((x + 14, y - 14), 5, 0)
    return picture


def trimmed(picture):
    return picture.crop(ImageChops.invert(picture).getbbox())


def dimmed(picture):
    return picture.point(lambda shade: 0.9 * shade)


def shape(kind, size, page=28, centre=(0.5, 0.5), pen=2, ink=255, paper=0):
    """A ring, disc, box or cross. Its size and centre are shares of the page."""
    picture = Image.new("L", (page, page), paper)
    x, y = centre
    box = [round(page * side) for side in (x - size / 2, y - size / 2, x + size / 2, y + size / 2)]
    left, top, right, bottom = box
    draw = ImageDraw.Draw(picture)
    if kind == "cross":
        draw.line(box, ink, pen)
        draw.line((left, bottom, right, top), ink, pen)
    elif kind == "box":
        draw.rectangle(box, None, ink, pen)
    else:
        draw.ellipse(box, ink if kind == "disc" else None, ink, pen)
    return picture


def shapes(kind, count=40, sizes=(0.5, 0.7), across=0.5):
    rng = np.random.default_rng(0)
    centres = rng.uniform(-0.04, 0.04, (count, 2)) + (across, 0.5)
    return [np.asarray(shape(kind, rng.uniform(*sizes), centre=centre)) for centre in centres]


def on_white(kind, size, centre=(0.5, 0.5)):
    return shape(kind, size, page=400, centre=centre, pen=6, ink=30, paper=245)
