"""Makes a new picture like those that a model learned from, by the method that suits the model."""

import numpy as np
from PIL import Image

from neural_network import Array, Problem
from workshop.disk.pictures import squeezed
from workshop.ink.cropping import cropped
from workshop.ink.paper import paper_and_contrast
from workshop.model.trained import SAME_SIZE, WHOLE, Model, class_scores

# The score is the mean over these shifts, so an answer that hangs on one pixel is less sure.
SHIFTS = np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)])
SHIFT_LENGTH = 1 / 28  # of the image's width
# Paper counts as at least this many shades from black or white, or its grain would be magnified.
MIN_ROOM = 128


def scores_of(model: Model, picture: Image.Image) -> tuple[Array, Array]:
    """Return the score of each class, and what the network saw, in shades from 0 to 255."""
    if model.method == SAME_SIZE and (picture.height, picture.width) != model.shape:
        raise same_size_only(model)
    if model.method in (WHOLE, SAME_SIZE):
        seen = on_training_paper(model, squeezed(picture, model.shape))
        images = seen
    else:
        ink = cropped(picture, model.shape, model.look)
        seen = model.look.paper + ink * (model.look.contrast / 255)
        _, width = model.shape
        shifts = SHIFTS * round(SHIFT_LENGTH * width)
        images = np.array([np.roll(seen, shift, axis=(0, 1)) for shift in shifts])
    scores = class_scores(model, images * (model.white / 255))
    return scores.mean(axis=0), seen


def same_size_only(model: Model) -> Problem:
    height, width = model.shape
    fault = f"this model takes only pictures of {width}x{height} pixels, like its training ones"
    return Problem(f"{fault}. For any others, train it with --crop.")


def on_training_paper(model: Model, image: Array) -> Array:
    """Return it on the model's paper, and inverted if need be. Faint ink stays faint."""
    if not model.look.contrast:  # its training pictures had no one plain paper
        return image
    paper, contrast = paper_and_contrast(Image.fromarray(image))
    gain = room_for_ink(model.look.paper, model.look.contrast) / room_for_ink(paper, contrast)
    return np.clip(model.look.paper + gain * np.subtract(image, paper, dtype=float), 0, 255)


def room_for_ink(paper: float, contrast: float) -> float:
    """Return the difference from the paper to white for light ink, or to black (< 0) for dark."""
    if contrast > 0:
        return max(255 - paper, MIN_ROOM)
    return -max(paper, MIN_ROOM)
