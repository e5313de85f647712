"""The script for use from Python. docs/reference.md has examples."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from neural_network import Array, Problem, Settings
from workshop.datasets import load_data
from workshop.datasets.arrays import from_python
from workshop.disk.pictures import decode
from workshop.model.inputs import as_rows
from workshop.model.storage import load_model, save_model  # noqa: F401 (users get them from here)
from workshop.model.trained import Model, answers, class_scores
from workshop.model.training import train_model, warn_if_poor
from workshop.settings import ARRAYS, choose_settings, explain_preset
lazy from workshop.reader.readings import checked_reader  # scipy is slow to load


def fit(
    inputs: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    test_inputs: ArrayLike | None = None,
    test_labels: ArrayLike | None = None,
    *,
    preset: str | None = None,
    **settings: Any,
) -> Model:
    """Train and test a network, with any of the script's settings. It writes no files.

    It learns from the arrays if you give any: a stack of grey images, or a table of features.
    """
    arrays = None
    if any(given is not None for given in (inputs, labels, test_inputs, test_labels)):
        arrays = from_python(inputs, labels, test_inputs, test_labels)
        if settings.setdefault("data", ARRAYS) != ARRAYS:
            raise Problem("Give fit() either arrays or data=, not both.")
    chosen = choose_settings(Settings(), preset, settings)
    explain_preset(preset, settings)
    data, origin = load_data(chosen, arrays)
    run, model = train_model(chosen, preset, data, origin)
    warn_if_poor(run, model)
    if arrays:  # it answers with the labels as they were given, such as True and False
        return model._replace(classes=arrays.classes, columns=arrays.columns)
    return model


def predict(model: Model, inputs: ArrayLike) -> Any:
    """The label of one example, or an array of labels for a stack of them."""
    rows, is_one_example = as_rows(model, inputs)
    labels = answers(model, rows)
    return labels.item() if is_one_example else labels


def predict_proba(model: Model, inputs: ArrayLike) -> Array:
    """Like predict(), but with a score for each of model.classes. They add up to 1."""
    rows, is_one_example = as_rows(model, inputs)
    scores = class_scores(model, rows)
    # Softmax's scores add up to 1, but the squared loss's may add up to more or less.
    total = scores.sum(axis=1, keepdims=True)
    shortfall = np.maximum(1 - total, 0)
    scores += shortfall / len(model.classes)
    scores /= np.maximum(total, 1)
    return scores[0] if is_one_example else scores


def read_picture(model: Model, picture: str | os.PathLike[str] | Image.Image) -> tuple[str, float]:
    """The text in a photo or a drawing, as --predict reads it, and its score from 0 to 1."""
    reader = checked_reader(model)
    if isinstance(picture, (str, os.PathLike)):
        picture = Path(picture).expanduser()
    elif not isinstance(picture, Image.Image):
        raise Problem("read_picture() needs a path or an image, such as Image.fromarray(pixels).")
    try:
        reading = reader.read(decode(picture))
    except Problem as problem:
        raise Problem(f"Cannot read {picture}: {problem}") from problem
    return reading.text, reading.least_sure.score
