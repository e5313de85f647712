"""Makes what predict() is given like what the model learned from, or refuses it."""

import math
from typing import Any

import numpy as np

from neural_network import Array, Problem
from workshop.datasets.arrays import (
    SHORTEST_SIDE,
    TRANSPOSE_ADVICE,
    as_images,
    as_numbers,
    cropped_stack,
    with_columns,
)
from workshop.model.trained import CROPPED, Model, border_shades, require_usable

OVERSHOOT = 4  # noise or a rotation takes pixels past their scale, but not by this factor
PAPER_MARGIN = 1 / 3  # a background may be this share of the scale from any that was trained on
MAX_DIM_SHARE = 0.05  # if more of a stack than this share is far too dim, it is on another scale
PHOTO_ADVICE = "For a photo or a drawing, use read_picture(model, picture)."


def as_rows(model: Model, inputs: Any) -> tuple[Array, bool]:
    """Return the examples, ready for the network, and whether `inputs` is only one."""
    require_usable(model)
    inputs = with_columns(inputs, model.columns, "the inputs")
    values = as_numbers(inputs, "The inputs")
    features = math.prod(model.shape)
    shape = model.shape
    if model.method == CROPPED and values.ndim > 1:
        *_, height, width = values.shape
        if width >= SHORTEST_SIDE and width != features:  # neither channels nor flattened images
            shape = (height, width)  # it takes images of any size
    allowed_shapes = [shape, (features,)]
    if model.takes_images:  # they may have a single channel, first or last
        allowed_shapes += [(*shape, 1), (1, *shape)]
    is_one_example = values.shape[1:] not in allowed_shapes
    if is_one_example and values.shape not in allowed_shapes:
        wanted = f"an example of shape {model.shape} or a stack of them"
        if model.method == CROPPED:
            wanted = "a grey image of shape (height, width), or a stack of them"
        is_transposed = values.T.shape[1:] == (features,)
        advice = TRANSPOSE_ADVICE if is_transposed else PHOTO_ADVICE
        raise Problem(f"The model needs {wanted}, not {values.shape}. {advice}")
    if model.method == CROPPED and values.size:
        return cropped_images(model, values.reshape(-1, *shape)), is_one_example
    rows = values.reshape(-1, features)
    if not model.takes_images:
        rows = rows.astype(model.scaling.dtype)  # as exact as its training was
    elif rows.size:
        rows = on_training_scale(model, rows)
    return rows, is_one_example


def cropped_images(model: Model, images: Array) -> Array:
    """Return them as the training pictures were made, whatever their size and their paper."""
    images = cropped_stack(as_images(images, "The inputs"))
    has_ink = images.any(axis=(1, 2))
    if not has_ink.all() and not model.has_blank_class:
        raise Problem(f"Image {has_ink.argmin()} looks blank, and no class is blank. Leave it out.")
    return images


def on_training_scale(model: Model, pixels: Array) -> Array:
    """Return the pixels on the scale of the training images, or refuse them."""
    top = model.brightest
    lowest = float(pixels.min())
    highest = float(pixels.max())
    found = f"The model learned from pixels of 0 to {top:g}"
    found += f", and these run from {lowest:g} to {highest:g}"
    factor = 1.0
    if top > OVERSHOOT and runs_to_one(pixels, highest, top):
        # Images on black are mostly divided by their brightest value, and photos of paper by 255.
        is_on_paper = model.paper[0] > 0
        factor = 255 if is_on_paper and top > 127 else top
        pixels = pixels * np.float32(factor)
    is_too_large = max(-lowest, highest) * factor > OVERSHOOT * top
    if is_too_large or are_too_dim(model, pixels):
        raise Problem(f"{found}. Scale them all as its training images were.")
    check_paper(model, pixels, found)
    return pixels


def are_too_dim(model: Model, pixels: Array) -> bool:
    """Whether many of the images are far dimmer than those that it learned from."""
    peaks = pixels.max(axis=1)
    is_dim = (peaks > 0) & (peaks < model.dimmest / OVERSHOOT)  # a blank image is on every scale
    return is_dim.mean() > MAX_DIM_SHARE


def runs_to_one(pixels: Array, highest: float, top: float) -> bool:
    """Whether the pixels run from 0 to 1, rather than to the `top` of the training scale."""
    if highest <= 1:
        return True
    is_nearer_to_one = highest < math.sqrt(top)
    return is_nearer_to_one and bool(np.any(pixels % 1))  # whole numbers were never divided


def check_paper(model: Model, pixels: Array, found: str) -> None:
    """Refuse images whose background is unlike any in training. `found` starts the message."""
    darkest, lightest = model.paper
    shades = border_shades(pixels, model.shape)
    distances = np.maximum(darkest - shades, shades - lightest)
    worst = distances.argmax()
    if distances[worst] > PAPER_MARGIN * model.brightest:
        shade = (
            f"{shades[worst]:.3g}, where its training images had {darkest:.3g} to {lightest:.3g}"
        )
        fault = f"the background of image {worst} has the shade {shade}"
        raise Problem(f"{found}: {fault}. They may be inverted, or shifted. {PHOTO_ADVICE}")
