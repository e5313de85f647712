"""Makes a picture of one thing, of any class, like the pictures that a model learned from.

A picture that is like them is left alone. Any other is drawn anew, and each measure of it that is
outside their range moves to the nearest usual value. The rest stay, since they may tell the class.
Strokes are only ever made thicker.
"""

import math

import numpy as np
from PIL import Image
from scipy import ndimage

from neural_network import Array, Problem
from workshop.disk.pictures import squeezed
from workshop.model.appearance import INK_EDGE, Appearance, appearance_of, border_mask, ink_measures
from workshop.model.trained import Model
from workshop.reader.ink import clearest_grey, dark_on_light
from workshop.reader.page import as_page, writing_in

# A picture may be this far outside the range of each measure, and still be left alone.
SHADE_LEEWAY = 8  # of 255, for the paper and its shading: about what saving as JPEG does
CONTRAST_LEEWAY = 20  # of 255, for the ink, which JPEG changes more
PLACE_LEEWAY = 0.04  # of the image, for the size and place: about one pixel in 28
FINE_LEEWAY = 0.02  # for the roughness and the boldness, which are shares too
# Paper is plain if its outermost pixels stray from its shade by less than this share of the ink's
# contrast.
PLAIN_PAPER_NOISE = 0.1
# This share of the outermost pixels must be that plain. The ink may touch the rest.
PLAIN_BORDER_SHARE = 0.9
# If more than this share of a picture seems to be ink, its border is a frame and not paper.
MAX_INK_SHARE = 0.8
# A picture is a pen drawing if its strokes hold over this share of its strong ink.
MIN_FOUND_SHARE = 0.8
# Ink differs from its paper by at least this many shades, of 255.
MIN_CONTRAST = 12
# Where the ink belongs is only a guess, so it is also drawn this share of the image to each side.
# The score is the mean of the five, so an answer that depends on the guess is less sure.
NUDGE = 0.035
NUDGES = [(0, 0), (-NUDGE, 0), (NUDGE, 0), (0, -NUDGE), (0, NUDGE)]
# The ink is placed on a page this many times as wide as the image, to within a part of a pixel.
ZOOM = 4
BLANK = "it looks blank. Draw darker or larger, on plain paper in even light."


def like_training(picture: Image.Image, model: Model) -> Array:
    """Return a stack of images that have the shape and scale of the model's training images.

    It holds the picture alone if that is left as it is, and otherwise a drawing for each of NUDGES.
    """
    scale = model.white / 255  # a picture's shades run to 255
    whole = squeezed(picture, model.shape) * scale
    if not model.ranges.size:  # it learned from photographs, which have no paper to match
        return np.array([whole])
    lowest, usual_low, usual_high, highest = model.ranges
    as_given = appearance_of(whole)
    leeway = leeway_on(scale)
    is_too_low = as_given < lowest - leeway  # True or False for each measure
    is_too_high = as_given > highest + leeway
    if not np.any(is_too_low | is_too_high):
        return np.array([whole])

    ink = find_ink(as_page(picture), boldest=Appearance(*highest).boldness)
    size, y, x, boldness = ink_measures(ink)
    found = as_given._replace(size=size, y=y, x=x, boldness=boldness)
    is_in_range = (lowest <= found) & (found <= highest)
    wanted = Appearance(*np.where(is_in_range, found, np.clip(found, usual_low, usual_high)))
    ink = emboldened(cropped(ink), found.boldness, wanted.boldness)
    drawings = []
    for down, across in NUDGES:
        drawings.append(placed(ink, model.shape, wanted.size, wanted.y + down, wanted.x + across))
    paper = wanted.blank_page(model.shape)
    return np.clip(paper + wanted.contrast * np.array(drawings), 0, model.white)


def leeway_on(scale: float) -> Appearance:
    """Return the leeway of each measure, for shades that are this many times a picture's."""
    shade = SHADE_LEEWAY * scale
    return Appearance(
        paper=shade,
        contrast=CONTRAST_LEEWAY * scale,
        shading_down=shade,
        shading_across=shade,
        roughness=FINE_LEEWAY,
        size=PLACE_LEEWAY,
        y=PLACE_LEEWAY,
        x=PLACE_LEEWAY,
        boldness=FINE_LEEWAY,
    )


def find_ink(page: Image.Image, boldest: float) -> Array:
    """Return how much ink each pixel has, from 0 to 1.

    Pen strokes are found as for digits. That would lose a filled shape or a grid, so on plain
    paper those keep their own shades. But what is bolder than the `boldest` ink in training is
    likelier a sheet on a desk, with the drawing on it.
    """
    grey = clearest_grey(page)
    appearance = appearance_of(grey)
    if abs(appearance.contrast) < MIN_CONTRAST:
        raise Problem(BLANK)
    paper = appearance.blank_page(grey.shape)
    shades = (grey - paper) / appearance.contrast  # 0 is paper, and 1 the strongest ink
    strokes = pen_strokes(page)
    found_share = strokes[shades > INK_EDGE].mean()
    is_pen_drawing = found_share > MIN_FOUND_SHARE
    *_, boldness = ink_measures(shades)
    is_like_training_ink = boldness <= boldest + FINE_LEEWAY
    if has_plain_paper(shades) and is_like_training_ink and not is_pen_drawing:
        return np.where(shades > PLAIN_PAPER_NOISE, shades, 0)
    if not strokes.any():  # whatever else shows on uneven paper may be a shadow or the desk
        raise Problem(BLANK)
    return strokes


def has_plain_paper(shades: Array) -> bool:
    border = shades[border_mask(shades.shape)]
    plain_share = np.mean(abs(border) < PLAIN_PAPER_NOISE)
    ink_share = np.mean(shades > INK_EDGE)
    return bool(plain_share > PLAIN_BORDER_SHARE and ink_share < MAX_INK_SHARE)


def pen_strokes(page: Image.Image) -> Array:
    """Return 1 on the strokes, and 0 on the paper, its shadows and lines, and the desk."""
    grey, negative = dark_on_light(page)
    ink = np.zeros(grey.shape)
    for mark in writing_in(grey) or writing_in(negative):  # a dark desk can pass for the paper
        ink[mark.y, mark.x] = 1
    return ink


def cropped(ink: Array) -> Array:
    (box,) = ndimage.find_objects(np.uint8(ink > INK_EDGE))
    return ink[box]


def emboldened(ink: Array, boldness: float, wanted: float) -> Array:
    """Return cropped ink with its strokes thickened to the wanted boldness, if they are thinner."""
    # Growing by a pixel on each side adds 2 to the thickness, but also 2 to the long side.
    gain_per_pixel = 2 - 2 * wanted
    missing_thickness = max(ink.shape) * (wanted - boldness)
    growth = round(missing_thickness / gain_per_pixel)
    if growth < 1:
        return ink
    return ndimage.maximum_filter(np.pad(ink, growth), size=2 * growth + 1)


def placed(ink: Array, shape: tuple[int, ...], size: float, y: float, x: float) -> Array:
    """Return cropped ink in an image of this shape, at this size and place, and up to 1."""
    page_height, page_width = (ZOOM * side for side in shape)
    scale = size / max(np.divide(ink.shape, (page_height, page_width)))
    height, width = (max(1, round(side * scale)) for side in ink.shape)
    resized = Image.fromarray(np.float32(ink)).resize((width, height), Image.Resampling.BOX)
    centre_y, centre_x = ndimage.center_of_mass(np.asarray(resized))
    left = math.floor(x * page_width - centre_x)
    top = math.floor(y * page_height - centre_y)
    page = Image.new("F", (page_width, page_height))
    page.paste(resized, box=(left, top))
    image = np.asarray(page.reduce(ZOOM))
    return image / image.max()
