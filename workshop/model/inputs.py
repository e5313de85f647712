"""Makes what predict() is given like what the model learned from, or refuses it."""

import math
from typing import Any

import numpy as np

from neural_network import Array, Problem
from workshop.datasets.arrays import as_numbers, in_order, paper_shades
from workshop.model.trained import Model, require_usable

OVERSHOOT = 4  # noise or a rotation takes pixels past their scale, but not this many times past
PAPER_MARGIN = 1 / 3  # of the scale: how far the background may be from any that it has seen
PHOTO = "For a photo or a drawing, use read_picture(model, picture)."


def as_rows(model: Model, inputs: Any) -> tuple[Array, bool]:
    """A row for each example, and whether it was given one example rather than a stack."""
    require_usable(model)
    values = as_numbers(in_order(inputs, model.columns, "the inputs"), "The inputs")
    shape, size = model.shape, math.prod(model.shape)
    forms = [shape, (size,), (*shape, 1), (1, *shape)] if len(shape) == 2 else [shape]
    is_one = values.shape[1:] not in forms
    if is_one and values.shape not in forms:
        wanted = f"an example of shape {shape} or a stack of them"
        raise Problem(f"The model needs {wanted}, not {values.shape}. {PHOTO}")
    rows = values.reshape(-1, size)
    if len(shape) == 1:
        return rows.astype(model.scaling.dtype), is_one  # as exact as its training was
    return on_training_scale(model, rows) if rows.size else rows, is_one


def on_training_scale(model: Model, pixels: Array) -> Array:
    """Pixels come as 0 to 255 or as 0 to 1, and the model must get the kind that it learned on."""
    top, low, high = model.brightest, float(pixels.min()), float(pixels.max())
    is_small = top > OVERSHOOT and (high <= 1 or (high < math.sqrt(top) and (pixels % 1).any()))
    white = 255 if top > 127 and model.paper[0] > 0 else top  # grey paper is darker than white
    factor = white if is_small else 1
    found = f"The model learned from pixels of 0 to {top:g}, and these run from {low:g} to {high:g}"
    if max(-low, high) * factor > OVERSHOOT * top:
        raise Problem(f"{found}. Scale them as its training images were.")
    pixels = pixels * np.float32(factor) if factor != 1 else pixels
    paper = paper_shades(pixels, model.shape)
    distances = np.maximum(model.paper[0] - paper, paper - model.paper[1])
    if distances.max() > PAPER_MARGIN * top:
        shades = f"{paper[distances.argmax()]:g} on that scale, not {model.paper.mean():g}"
        place = f"the background of image {distances.argmax()} is {shades}"
        raise Problem(f"{found}: {place}. They may be inverted, or shifted. {PHOTO}")
    return pixels
