"""A trained network, with all that it needs to answer once its data is gone."""

import copy
import hashlib
import math
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

import neural_network as nn
from neural_network import Array, Data, Examples, Network, Problem, Run, Settings
from workshop.datasets import Origin
from workshop.datasets.numerals import as_labels
from workshop.disk.script_text import code_fingerprint
from workshop.model.appearance import NO_RANGES, border_shades, measure_ranges
from workshop.settings import ARRAYS, BUILT_IN, full_path

DIM_SHARE = 0.01  # this share of the training images may be dimmer than the model's `dimmest`
USUAL_WHITES = (1, 16, 255)  # images are mostly kept on a scale that ends at one of these


class Model(NamedTuple):  # docs/reference.md describes each part, under "The model format"
    network: Network
    settings: Settings
    shape: tuple[int, ...]
    scaling: Array
    classes: Array
    curves: Array
    validation_accuracy: float
    test_accuracy: float
    brightest: float  # the largest value in the training examples
    dimmest: float  # nearly every training example has a value this large
    paper: Array  # the lowest and highest mean shade of a training image's border
    ranges: Array  # of how the training images look: see appearance.py
    from_folders: bool
    probe: Array  # its outputs for made_up_examples(), as they were at the end of training
    fingerprints: dict[str, str]
    scored_network: Network  # a copy of the weights that the accuracies and the probe belong to
    columns: tuple[str, ...] = ()

    @property
    def takes_images(self) -> bool:  # as opposed to the rows of a table
        return len(self.shape) == 2

    @property
    def class_names(self) -> list[str]:
        return [str(label) for label in self.classes]

    @property
    def white(self) -> int:  # the top of the scale that its training images were on
        if self.from_folders:
            return 255
        return min((white for white in USUAL_WHITES if white >= self.brightest), default=255)

    @property
    def is_tested_on_training(self) -> bool:  # as when there were too few examples to spare any
        training = self.fingerprints.get("training")
        return training is not None and training == self.fingerprints["test"]

    def __repr__(self) -> str:
        network = nn.describe(self.network, self.shape)
        if math.isnan(self.test_accuracy) or not same_weights(self.network, self.scored_network):
            return f"<Model {network}; changed since it was tested>"
        if self.is_tested_on_training:
            return f"<Model {network}; accuracy {self.test_accuracy:.2%} on its training examples>"
        return f"<Model {network}; test accuracy {self.test_accuracy:.2%}>"


def same_weights(one: Network, other: Network) -> bool:
    """Whether every array of every layer is the same in both."""
    arrays = list(chain(*one))
    other_arrays = list(chain(*other))
    if len(arrays) != len(other_arrays):
        return False
    return all(map(np.array_equal, arrays, other_arrays))


def model_of(run: Run, origin: Origin) -> Model:
    data = run.data
    settings = run.settings
    if settings.data != ARRAYS:
        settings = settings._replace(data=full_path(settings.data))
    held_out = data.validation if settings.validation else data.test
    _, validation_accuracy = nn.evaluate(run.network, held_out, data, settings)
    fingerprints = data_fingerprints(data) | {"code": code_fingerprint(), "files": origin.stamp}
    peaks = data.training.inputs.max(axis=1)  # each example's brightest value
    paper = border_shades(data.training.inputs, data.shape)
    model = Model(
        network=run.network,
        settings=settings,
        shape=data.shape,
        scaling=data.scaling,
        classes=as_labels(data.names),
        curves=run.curves,
        validation_accuracy=float(validation_accuracy),
        test_accuracy=float(run.test_accuracy),
        brightest=float(peaks.max()),
        dimmest=float(np.quantile(peaks, DIM_SHARE)),
        ranges=NO_RANGES,
        paper=np.array([paper.min(), paper.max()]),
        from_folders=origin.from_folders,
        probe=np.zeros((0, len(data.names))),
        fingerprints=fingerprints,
        scored_network=copy.deepcopy(run.network),
    )
    if settings.data not in BUILT_IN:  # those are digits or points, so no picture is taken whole
        model = with_ranges(model, data)
    with suppress(Exception):  # the run must be saved, whatever an edit makes of the probe
        return model._replace(probe=probe_alone(model))
    return model


def with_ranges(model: Model, data: Data) -> Model:
    """Return the model with the ranges of how its training images look."""
    if not model.takes_images:
        return model
    images = data.training.inputs.reshape(-1, *data.shape)
    return model._replace(ranges=measure_ranges(images))


def data_fingerprints(data: Data) -> dict[str, str]:
    return {
        "training": fingerprint(data.training),
        "validation": fingerprint(data.validation),
        "test": fingerprint(data.test),
    }


def fingerprint(examples: Examples) -> str:
    """Return a short hash that changes with any of the inputs or labels."""
    digest = hashlib.sha256(np.ascontiguousarray(examples.inputs).data)
    digest.update(examples.labels.astype(np.int64).tobytes())
    return digest.hexdigest()[:16]


def made_up_examples(model: Model) -> Array:
    """Return four rows of raw inputs: an even ramp, and three that are as irregular as noise."""
    features = math.prod(model.shape)
    ramp = np.linspace(0, 1, features)
    squares = np.arange(1, features + 1) ** 2
    noise = np.sin(np.outer([1, 2, 3], squares))
    if model.takes_images:
        noise = noise.clip(min=0) ** 4  # a picture is mostly paper
        noise *= [[1.0], [0.7], [0.4]]  # its ink may be strong or faint
    else:
        noise *= 3  # a table's features lie within about three standard deviations
    offset, divisor = model.scaling
    return np.vstack([ramp, noise]) * divisor + offset


def probe_alone(model: Model) -> Array:
    """Return the outputs for the made-up examples, given one at a time."""
    return np.vstack([outputs_for(model, row) for row in made_up_examples(model)])


def agree(outputs: Array, expected: Array) -> bool:
    """Whether they are the same, but for the rounding in which processors differ."""
    return np.allclose(outputs, expected, rtol=1e-3, atol=1e-3, equal_nan=True)


def require_same_maths(model: Model, name: str = "The model") -> None:
    """Refuse a model whose maths has been edited: its weights are of no use without it.

    The probe is repeated with scored_network, so a learner is free to change model.network.
    """
    advice = "Undo the edit, or train it again without --predict or --draw."
    activation = model.settings.activation
    loss = model.settings.loss
    if activation not in nn.ACTIVATIONS or loss not in nn.LOSSES:
        raise Problem(f"{name} needs {activation} in ACTIVATIONS and {loss} in LOSSES. {advice}")
    try:
        outputs = probe_alone(model._replace(network=model.scored_network))
    except Exception as error:  # most likely, Layer has gained or lost an array
        raise Problem(f"{name} does not fit the script now: {error!r}. {advice}") from None
    if not agree(outputs[: len(model.probe)], model.probe):  # older files have fewer examples
        fault = "no longer gives the outputs that it was saved with: the maths has been edited"
        raise Problem(f"{name} {fault}, as in normalize() or forward(). {advice}")


def require_usable(model: Model, name: str = "The model") -> None:
    """Refuse a model whose answers could not be trusted."""
    if not isinstance(model, Model):
        raise Problem("Give it a model, from fit() or load_model(path).")
    require_same_maths(model, name)
    in_a_batch = outputs_for(model, made_up_examples(model))
    if not np.isfinite(in_a_batch).all():
        raise Problem(f"{name} gives outputs that are not numbers. Check its weights for nan.")
    if not agree(probe_alone(model), in_a_batch):
        fault = "gives other outputs for an example alone than in a batch, as batch norm may"
        raise Problem(f"{name} {fault}. Outside training, use running averages; then train again.")


def class_scores(model: Model, inputs: Array) -> Array:
    """Return (examples, classes): how sure the model is of each class, from 0 to 1."""
    return nn.LOSSES[model.settings.loss].scores(outputs_for(model, inputs))


def answers(model: Model, inputs: Array) -> Array:
    return model.classes[outputs_for(model, inputs).argmax(axis=1)]


def outputs_for(model: Model, inputs: Array) -> Array:
    rows = inputs.reshape(-1, math.prod(model.shape))
    if not rows.size:
        return np.zeros((0, len(model.classes)))
    with np.errstate(all="ignore"):
        return nn.outputs_for(model.network, rows, model.scaling, model.settings)
