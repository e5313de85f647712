"""A trained network, with all that it needs to answer once its data is gone."""

import hashlib
import math
from itertools import chain
from typing import NamedTuple

import numpy as np

import neural_network as nn
from neural_network import Array, Data, Examples, Network, Problem, Settings
from workshop.datasets.arrays import white_for
from workshop.ink.placing import Look

DIGITS = list("0123456789")

# The methods by which a model takes a new picture.
CROPPED = "cropped"  # to its ink, as the training pictures were
PLACED = "placed"  # cropped, and given the training pictures' usual look
WHOLE = "whole"  # squeezed to their shape
SAME_SIZE = "same size"  # whole, and only if it has their shape


class Model(NamedTuple):  # docs/model-format.md describes each part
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
    method: str  # by which it takes a new picture
    look: Look  # that the picture is given
    has_blank_class: bool
    from_folders: bool
    probe: Array  # its outputs for made_up_examples(), as they were at the end of training
    fingerprints: dict[str, str]
    scored_network: Network  # a copy of the weights that the accuracies and the probe belong to
    columns: tuple[str, ...] = ()
    is_from_old_release: bool = False  # from one that never cropped

    @property
    def takes_images(self) -> bool:  # as opposed to the rows of a table
        return len(self.shape) == 2

    @property
    def class_names(self) -> list[str]:
        return [str(label) for label in self.classes]

    @property
    def white(self) -> int:  # the top of the scale that its training images were on
        if self.from_folders or self.method == CROPPED:
            return 255
        return white_for(self.brightest)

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


def must_read_digits(class_names: list[str], from_folders: bool) -> bool:
    """Whether the classes are 0 to 9. Folders of anything may be numbered, so they do not count."""
    return sorted(class_names) == DIGITS and not from_folders


def border_shades(rows: Array, shape: tuple[int, ...]) -> Array:
    """Return the mean shade of each image's outermost pixels, or a single 0 for a table."""
    if len(shape) == 1:
        return np.zeros(1)
    is_border = np.ones(shape, bool)
    is_border[1:-1, 1:-1] = False
    return rows[:, is_border.ravel()].mean(axis=1)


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
