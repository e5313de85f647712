"""Turns MNIST test digits into the kinds of picture that people make of their handwriting."""

import functools

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage


def strokes(digit, size=(400, 300), height=200, corner=(100, 50), thin=0):
    """An enlarged digit on an empty page, as ink coverage from 0 to 1."""
    large = Image.fromarray(digit).resize((height, height), Image.Resampling.BICUBIC)
    ink = np.asarray(large) > 100
    for _ in range(thin):  # peel the strokes from each side in turn, but never cut one
        for turn in range(4):
            p = np.pad(np.rot90(ink, turn), 1)
            ring = [p[:-2, 1:-1], p[:-2, 2:], p[1:-1, 2:], p[2:, 2:]]
            ring += [p[2:, 1:-1], p[2:, :-2], p[1:-1, :-2], p[:-2, :-2]]
            runs = sum(np.uint8(a & ~b) for a, b in zip(ring, ring[1:] + ring[:1]))
            neighbours = sum(map(np.uint8, ring))
            ink = ink & ~np.rot90(~ring[0] & ring[4] & (runs == 1) & (neighbours > 2), -turn)
    page = Image.new("L", size)
    page.paste(Image.fromarray(np.uint8(ink) * 255).filter(ImageFilter.MaxFilter(3)), corner)
    return np.asarray(page.filter(ImageFilter.GaussianBlur(0.6))) / 255


@functools.cache
def ruling(size=(400, 300), squared=False, tilt=3):
    page = Image.new("L", (800, 800))
    for at in range(0, 800, 37):
        ImageDraw.Draw(page).line((0, at, 800, at), 255, 2)
        if squared:
            ImageDraw.Draw(page).line((at, 0, at, 800), 255, 2)
    page = page.rotate(tilt, Image.Resampling.BICUBIC).crop((200, 200, 600, 500))
    return np.asarray(page.resize(size)) / 255


def paint(coverage, ink=(0, 0, 0), paper=(255, 255, 255)):
    return paper + np.float32(coverage[..., None]) * np.subtract(ink, paper, dtype=np.float32)


def picture(colours):
    return Image.fromarray(np.uint8(np.clip(colours, 0, 255)))


@functools.cache
def grain(shape):
    return np.random.default_rng(0).normal(0, 3, shape)


def photo(colours, shadow=0.5):
    """Uneven light, a shadow with a sharp edge, and grain."""
    y, x = np.indices(colours.shape[:2]) / np.reshape(colours.shape[:2], (2, 1, 1))
    light = (0.85 - 0.2 * y) * (1 - shadow * np.clip((x + 0.3 * y - 0.65) * 30, 0, 1))
    return picture(colours * light[..., None] + grain(colours.shape))


def ruled(coverage, squared=False, line=(150, 170, 210), ink=(20, 30, 110)):
    return photo(paint(coverage, ink, paint(ruling(squared=squared), line)), shadow=0.3)


def transparent(coverage, shade):
    return picture(np.dstack([np.full((*coverage.shape, 3), shade), coverage * 255]))


def cropped(coverage, margin=2):
    rows, columns = np.nonzero(coverage > 0.5)
    top, left = max(0, rows.min() - margin), max(0, columns.min() - margin)
    return coverage[top : rows.max() + margin + 1, left : columns.max() + margin + 1]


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


def on_sheet(coverage, share, tilt=0, ink=(40, 40, 40)):
    """A sheet that fills this share of the picture's width, on a dark wooden desk."""
    sheet = picture(paint(coverage, ink)).convert("RGBA")
    width = round(600 * share)
    sheet = sheet.resize((width, width * sheet.height // sheet.width))
    sheet = sheet.rotate(tilt, Image.Resampling.BICUBIC, expand=True)
    wood = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(450, 600)), (1, 15))
    desk = picture((1 + wood[..., None]) * (90, 65, 40))
    desk.paste(sheet, ((600 - sheet.width) // 2, (450 - sheet.height) // 2), sheet)
    return photo(np.asarray(desk), shadow=0)


def beside_cloth(colours):
    """The right-hand fifth is cloth, with a pattern of dark leaves."""
    height, width = colours.shape[0], colours.shape[1] // 5
    pattern = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(height, width)), 6)
    leaves = np.clip(pattern / pattern.std(), 0, 1)
    colours[:, -width:] = paint(leaves, (70, 90, 60), (190, 180, 150))
    return colours


def with_gap(coverage):
    """The pen skipped, so that the top of the digit is a stroke of its own."""
    coverage = coverage.copy()
    coverage[118:126] = 0
    return coverage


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
    "no margin": lambda d: picture(paint(cropped(strokes(d, thin=3), margin=0))),
    "red on green": lambda d: picture(paint(strokes(d, thin=3), (255, 0, 0), (0, 130, 0))),
    "sheet on a desk": lambda d: on_sheet(strokes(d, thin=4), 0.6, tilt=6),
    "small sheet on a desk": lambda d: on_sheet(strokes(d, thin=3), 0.22),
    "pencil on a small sheet": lambda d: on_sheet(strokes(d, thin=4), 0.3, ink=(160, 160, 160)),
    "cloth": lambda d: photo(beside_cloth(paint(strokes(d, thin=5), (30, 40, 120))), shadow=0),
    "two strokes": lambda d: picture(paint(with_gap(strokes(d, thin=4)))),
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
    "frame": lambda: in_frame(Image.new("L", (400, 300), 255)),
    "punched hole": lambda: photo(paint(with_hole(np.zeros((300, 400))))),
    "sheet on a desk": lambda: on_sheet(np.zeros((300, 400)), 0.6),
    "small, tilted sheet": lambda: on_sheet(np.zeros((300, 400)), 0.3, tilt=40),
    "noise": lambda: picture(np.random.default_rng(0).normal(128, 30, (300, 400))),
}


def written(lines, gap=20, slope=0, spacing=110, thin=2):
    """Lines of digits about 70 pixels tall, as coverage. `gap` is between neighbours' boxes."""
    page = np.zeros((800 + spacing * len(lines), 200 + 100 * max(map(len, lines)) + 10 * abs(gap)))
    for number, line in enumerate(lines):
        left = 40
        for digit in line:
            ink = cropped(strokes(digit, (100, 100), 100, (0, 0), thin), margin=0)
            top = 400 + spacing * number + round(slope * left) - len(ink) // 2
            place = page[top : top + ink.shape[0], left : left + ink.shape[1]]
            place[:] = np.maximum(place, ink)
            left += ink.shape[1] + gap
    return cropped(page, margin=40)


def underlined(coverage):
    """A sloping line under the writing, which some of the digits stand on."""
    height, width = coverage.shape
    line = Image.new("L", (width, height))
    ImageDraw.Draw(line).line((20, height - 42, width - 20, height - 38), 255, 4)
    return np.maximum(coverage, np.asarray(line) / 255)


def on_lines(coverage, shade, tilt=2):
    """Squared paper, with lines of this shade."""
    height, width = coverage.shape
    y, x = np.indices((height, width))
    lean = np.tan(np.radians(tilt))
    lines = ((y + lean * x) % 45 < 1.5) | ((x - lean * y) % 45 < 1.5)
    return paint(coverage, (20, 30, 90), paint(lines.astype(float), (shade,) * 3))
