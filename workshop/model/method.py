"""Chooses how a model of uncropped images will take new pictures, from what it learned from."""

import numpy as np
from PIL import Image

import neural_network as nn
from neural_network import Array, Data
from workshop.datasets.arrays import as_picture
from workshop.datasets.dataset import joined
from workshop.ink.cropping import box_around
from workshop.ink.drawings import are_drawings, sample_of
from workshop.ink.paper import MIN_CONTRAST, ink_shades, paper_and_contrast
from workshop.ink.placing import Look, centre_of_mass, size_in
from workshop.ink.thickness import FAINTEST_INK, stroke_thickness
from workshop.model.new_pictures import scores_of
from workshop.model.trained import PLACED, SAME_SIZE, Model

MEASURED = 200  # this many of the shuffled training images show how they usually look
TRIED = 500  # placing is tried on this many of the held-out images
MAX_ACCURACY_LOST = 0.05  # placing may lower their accuracy by this much
MIN_SAME_PAPER = 0.9  # with a smaller share of the images on the usual paper, none is matched


def with_method(model: Model, data: Data) -> Model:
    """Return the model with its method and its look. For photographs, it stays as it is."""
    pictures = pictures_of(data.training.inputs[:MEASURED], model)
    if not are_drawings(sample_of(pictures)):
        return model
    looks = [look for look in map(look_of, pictures) if look]
    usual = Look._make(np.median(looks, axis=0))

    if not model.from_folders and model.settings.crop is None:  # nobody asked for whole pictures
        candidate = model._replace(method=PLACED, look=usual)
        if accuracy_lost(candidate, data) <= MAX_ACCURACY_LOST:
            return candidate
        model = model._replace(method=SAME_SIZE)

    # A whole picture is given the usual paper, unless the paper varies and so may tell the class.
    papers, contrasts, *_ = np.transpose(looks)
    is_same_paper = abs(papers - usual.paper) < MIN_CONTRAST
    is_same_ink = contrasts * usual.contrast > 0  # both are light, or both are dark
    if np.mean(is_same_paper & is_same_ink) < MIN_SAME_PAPER:
        return model
    return model._replace(look=usual)


def pictures_of(rows: Array, model: Model) -> list[Image.Image]:
    return [as_picture(row.reshape(model.shape), model.white) for row in rows]


def look_of(picture: Image.Image) -> Look | None:
    """Return None if it is blank."""
    shades = ink_shades(picture)
    if not shades.any():
        return None
    ink = np.where(shades > FAINTEST_INK, shades, 0)
    paper, contrast = paper_and_contrast(picture)
    y, x = centre_of_mass(ink)
    box = box_around(ink)
    boldness = stroke_thickness(box) / max(box.shape)
    return Look(paper, contrast, size_in(ink.shape, box.shape), y, x, boldness)


def accuracy_lost(model: Model, data: Data) -> float:
    """Return how much accuracy the held-out images lose, when they are read as new pictures."""
    held_out = nn.select(joined(data.validation, data.test), slice(TRIED))
    _, accuracy = nn.evaluate(model.network, held_out, data, model.settings)
    answers = []
    for picture in pictures_of(held_out.inputs, model):
        scores, _ = scores_of(model, picture)
        answers.append(scores.argmax())
    return accuracy - np.mean(answers == held_out.labels)
