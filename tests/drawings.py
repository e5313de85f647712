"""Turns MNIST test digits into the kinds of picture that people make of their handwriting."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter


def strokes(digit, size=(400, 300), height=200, corner=(100, 50), thin=0):
    """An enlarged digit on an empty page, as ink coverage from 0 to 1."""
    large = Image.fromarray(digit).resize((height, height), Image.Resampling.BICUBIC)
    ink = np.asarray(large) > 100
    for _ in range(thin):  # peel the strokes from each side in turn, but never cut one
        for turn in range(4):
            p = np.pad(np.rot90(ink, turn), 1)
            ring = [p[:-2, 1:-1], p[:-2, 2:], p[1:-1, 2:], p[2:, 2:]]
            ring += [p[2:, 1:-1], p[2:, :-2], p[1:-1, :-2], p[:-2, :-2]]
            runs = sum(a & ~b for a, b in zip(ring, ring[1:] + ring[:1]))
            ink = ink & ~np.rot90(~ring[0] & ring[4] & (runs == 1) & (sum(ring) > 2), -turn)
    page = Image.new("L", size)
    page.paste(Image.fromarray(np.uint8(ink) * 255).filter(ImageFilter.MaxFilter(3)), corner)
    return np.asarray(page.filter(ImageFilter.GaussianBlur(0.6))) / 255


def ruling(size=(400, 300), squared=False, tilt=3):
    page = Image.new("L", (800, 800))
    for at in range(0, 800, 37):
        ImageDraw.Draw(page).line((0, at, 800, at), 255, 2)
        if squared:
            ImageDraw.Draw(page).line((at, 0, at, 800), 255, 2)
    page = page.rotate(tilt, Image.Resampling.BICUBIC).crop((200, 200, 600, 500))
    return np.asarray(page.resize(size)) / 255


def paint(coverage, ink=(0, 0, 0), paper=(255, 255, 255)):
    return coverage[..., None] * ink + (1 - coverage[..., None]) * paper


def picture(colours):
    return Image.fromarray(np.uint8(np.clip(colours, 0, 255)))


def photo(colours, shadow=0.5):
    """Uneven light, a shadow with a sharp edge, and grain."""
    y, x = np.indices(colours.shape[:2]) / np.reshape(colours.shape[:2], (2, 1, 1))
    light = (0.85 - 0.2 * y) * (1 - shadow * np.clip((x + 0.3 * y - 0.65) * 30, 0, 1))
    return picture(
        colours * light[..., None] + np.random.default_rng(0).normal(0, 3, colours.shape)
    )


def ruled(coverage, squared=False, line=(150, 170, 210), ink=(20, 30, 110)):
    return photo(paint(coverage, ink, paint(ruling(squared=squared), line)), shadow=0.3)


def transparent(coverage, shade):
    return picture(np.dstack([np.full((*coverage.shape, 3), shade), coverage * 255]))


def cropped(coverage):
    rows, columns = np.nonzero(coverage > 0.5)
    left, right = max(0, columns.min() - 2), columns.max() + 3
    return coverage[max(0, rows.min() - 2) : rows.max() + 3, left:right]


def with_specks(coverage):
    coverage = coverage.copy()
    for y, x in ((20, 30), (270, 360), (150, 20)):
        coverage[y : y + 5, x : x + 5] = 1
    return coverage


def under_finger(colours):
    colours[120:, 300:360] *= 0.6
    return colours


def with_margin_line(colours):
    colours[10:-10, 50] = (220, 60, 60)
    return colours


def with_hole(coverage):
    y, x = np.indices(coverage.shape)
    return np.maximum(coverage, np.hypot(y - 150, x - 45) < 35)


def in_frame(image):
    ImageDraw.Draw(image).rectangle((12, 12, image.width - 12, image.height - 12), None, 0, 2)
    return image


def on_desk(colours):
    colours[:, :25] = colours[-18:] = (70, 50, 35)
    return colours


def with_clear_margin(image):
    page = Image.new("RGBA", (image.width + 30, image.height + 30))
    page.paste(image, (15, 15))
    return page


KINDS = {
    "28x28": Image.fromarray,
    "28x28 on white": lambda d: Image.fromarray(255 - d),
    "paint program": lambda d: picture(paint(strokes(d))),
    "tight crop": lambda d: picture(paint(cropped(strokes(d)))),
    "light on dark": lambda d: picture(paint(strokes(d, thin=5), (255, 255, 255), (30, 50, 40))),
    "shadow": lambda d: photo(paint(strokes(d, thin=5), (40, 40, 40))),
    "narrow shadow": lambda d: photo(under_finger(paint(strokes(d, thin=5))), shadow=0),
    "pencil": lambda d: photo(paint(strokes(d, thin=7), (185, 185, 185)), shadow=0.3),
    "orange pen": lambda d: photo(paint(strokes(d, thin=5), (255, 150, 30))),
    "thin": lambda d: picture(paint(strokes(d, (700, 500), 420, thin=24))),
    "small, off centre": lambda d: photo(paint(strokes(d, (1200, 900), 90, (80, 700), thin=3))),
    "ruled": lambda d: ruled(strokes(d, thin=6)),
    "squared": lambda d: ruled(strokes(d, thin=6), squared=True),
    "strongly squared": lambda d: ruled(strokes(d, thin=6), True, (125, 125, 125), (50, 50, 50)),
    "specks": lambda d: picture(paint(with_specks(strokes(d, thin=5)))),
    "margin line": lambda d: photo(with_margin_line(paint(strokes(d, thin=5)))),
    "punched hole": lambda d: photo(paint(with_hole(strokes(d, thin=5)))),
    "frame": lambda d: in_frame(picture(paint(strokes(d, thin=5)))),
    "desk": lambda d: photo(on_desk(paint(strokes(d, thin=5), (120, 120, 120))), shadow=0.2),
    "transparent, dark ink": lambda d: transparent(strokes(d, thin=4), 0),
    "transparent, white ink": lambda d: transparent(strokes(d, thin=4), 255),
    "transparent margin": lambda d: with_clear_margin(picture(paint(strokes(d, thin=4)))),
}

BLANKS = {
    "white": lambda: Image.new("L", (300, 200), 255),
    "black": lambda: Image.new("L", (28, 28)),
    "one pixel": lambda: Image.new("L", (1, 1)),
    "transparent": lambda: Image.new("RGBA", (300, 200)),
    "shadow": lambda: photo(paint(np.zeros((300, 400)))),
    "ruled": lambda: ruled(np.zeros((300, 400))),
    "squared": lambda: ruled(np.zeros((300, 400)), squared=True),
    "specks": lambda: picture(paint(with_specks(np.zeros((300, 400))))),
    "margin line": lambda: photo(with_margin_line(paint(np.zeros((300, 400))))),
    "desk": lambda: photo(on_desk(paint(np.zeros((300, 400))))),
    "noise": lambda: picture(np.random.default_rng(0).normal(128, 30, (300, 400))),
}


def row_of(digits, height):
    corners = [(30 + height * 3 // 4 * i, 40) for i in range(len(digits))]
    pages = [strokes(d, (1000, 700), height, corner) for d, corner in zip(digits, corners)]
    return photo(paint(np.max(pages, axis=0)))
