"""The script for use from Python: fit() and predict(). docs/reference.md has examples."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import neural_network as nn
from neural_network import Array, Data, Problem, Settings
from workshop.datasets import load_data
from workshop.datasets.arrays import as_numbers, from_python
from workshop.models import Model, answers, model_of
from workshop.reports import warn_if_guessing
from workshop.saved_models import load_model, save_model
from workshop.settings import ARRAYS, choose_settings, explain_preset

__all__ = ["Problem", "fit", "load_model", "predict", "save_model"]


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
    if any(array is not None for array in (inputs, labels, test_inputs, test_labels)):
        if "data" in settings:
            raise Problem("Give fit() either arrays or data=, not both.")
        arrays = from_python(inputs, labels, test_inputs, test_labels)
        settings["data"] = ARRAYS
    chosen = choose_settings(preset, settings)
    explain_preset(preset, settings)
    from_folders = False

    def load(settings: Settings) -> Data:
        nonlocal from_folders
        data, from_folders = load_data(settings, arrays)
        return data

    with np.errstate(all="ignore"):  # the script reports an overflow, once and in plain words
        run = nn.main(chosen, load, lambda *picture: None)
        model = model_of(run, from_folders)
    warn_if_guessing(run)
    return model._replace(classes=arrays.classes) if arrays else model


def predict(model: Model, inputs: ArrayLike) -> Any:
    """The label of one example, or an array of labels for a stack of them."""
    values = as_numbers(inputs, "predict()'s inputs")
    one_example = (model.shape, (math.prod(model.shape),))
    if values.shape not in one_example and values.shape[1:] not in one_example:
        raise Problem(
            f"predict() needs an example of shape {model.shape} or a stack of them, "
            f"not {values.shape}. For a photo or a drawing, use --predict."
        )
    if values.size == 0:
        return model.classes[:0]
    rows = values.reshape(-1, math.prod(model.shape))
    with np.errstate(all="ignore"):
        labels = answers(model, on_training_scale(model, rows) if len(model.shape) == 2 else rows)
    return labels[0].item() if values.shape in one_example else labels


def on_training_scale(model: Model, pixels: Array) -> Array:
    """Pixels come as 0 to 255 or as 0 to 1, and the model must get the kind that it learned on."""
    low, high = pixels.min(), pixels.max()
    if low >= 0 and high <= 1 < model.brightest:
        return pixels * np.float32(model.brightest)
    if low < 0 or high > 2 * model.brightest:
        raise Problem(
            f"The model learned from pixels of 0 to {model.brightest:g}, and these run from "
            f"{low:g} to {high:g}. Scale them as its training images were."
        )
    return pixels
