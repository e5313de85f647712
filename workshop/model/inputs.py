"""Makes what predict() is given like what the model learned from, or refuses it."""

import math
from typing import Any

import numpy as np

from neural_network import Array, Problem
from workshop.datasets.arrays import as_numbers, border_shades, with_columns
from workshop.model.trained import Model, require_usable

OVERSHOOT = 4  # noise or a rotation takes pixels past their scale, but not this many times past
PAPER_MARGIN = 1 / 3  # a background may be this share of the scale from any that was trained on
PHOTO_ADVICE = "For a photo or a drawing, use read_picture(model, picture)."


def as_rows(model: Model, inputs: Any) -> tuple[Array, bool]:
    """Return a row for each example, and whether `inputs` is one example rather than a stack."""
    require_usable(model)
    inputs = with_columns(inputs, model.columns, "the inputs")
    values = as_numbers(inputs, "The inputs")
    features = math.prod(model.shape)
    allowed_shapes = [model.shape, (features,)]
    if model.takes_images:  # they may have a single channel, first or last
        allowed_shapes += [(*model.shape, 1), (1, *model.shape)]
    is_one_example = values.shape[1:] not in allowed_shapes
    if is_one_example and values.shape not in allowed_shapes:
        wanted = f"an example of shape {model.shape} or a stack of them"
        raise Problem(f"The model needs {wanted}, not {values.shape}. {PHOTO_ADVICE}")
    rows = values.reshape(-1, features)
    if not model.takes_images:
        rows = rows.astype(model.scaling.dtype)  # as exact as its training was
    elif rows.size:
        rows = on_training_scale(model, rows)
    return rows, is_one_example


def on_training_scale(model: Model, pixels: Array) -> Array:
    """Return the pixels on the scale of the training images, or refuse them."""
    top = model.brightest
    low = float(pixels.min())
    high = float(pixels.max())
    found = f"The model learned from pixels of 0 to {top:g}, and these run from {low:g} to {high:g}"
    factor = 1.0
    if top > OVERSHOOT and runs_to_one(pixels, high, top):
        is_on_grey_paper = top > 127 and model.paper[0] > 0  # then no pixel was fully white
        factor = 255 if is_on_grey_paper else top
        pixels = pixels * np.float32(factor)
    if max(-low, high) * factor > OVERSHOOT * top:
        raise Problem(f"{found}. Scale them as its training images were.")
    check_paper(model, pixels, found)
    return pixels


def runs_to_one(pixels: Array, high: float, top: float) -> bool:
    """Whether the pixels, of which `high` is the highest, run from 0 to 1 rather than to `top`."""
    if high <= 1:
        return True
    is_nearer_to_one = high < math.sqrt(top)
    return is_nearer_to_one and bool(np.any(pixels % 1))  # whole numbers were never divided


def check_paper(model: Model, pixels: Array, found: str) -> None:
    """Refuse images whose background is unlike any in training. `found` starts the message."""
    darkest, lightest = model.paper
    shades = border_shades(pixels, model.shape)
    distances = np.maximum(darkest - shades, shades - lightest)
    worst = distances.argmax()
    if distances[worst] > PAPER_MARGIN * model.brightest:
        shade = f"{shades[worst]:g} on that scale, not {model.paper.mean():g}"
        fault = f"the background of image {worst} is {shade}"
        raise Problem(f"{found}: {fault}. They may be inverted, or shifted. {PHOTO_ADVICE}")
