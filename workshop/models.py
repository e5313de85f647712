"""A trained network, with all that it needs to answer once its data is gone."""

import hashlib
import math
from typing import NamedTuple

import numpy as np

import neural_network as nn
from neural_network import Array, Examples, Network, Problem, Run, Settings
from workshop.datasets.arrays import as_labels
from workshop.settings import ARRAYS, with_full_path
from workshop.source import code_fingerprint


class Model(NamedTuple):
    """docs/reference.md describes each part, under "The model format"."""

    network: Network
    settings: Settings
    shape: tuple[int, ...]
    scaling: Array
    classes: Array
    curves: Array
    test_accuracy: float
    brightest: float
    from_folders: bool
    probe: Array
    fingerprints: dict[str, str]

    def __repr__(self) -> str:
        sizes = [math.prod(self.shape), *(layer.biases.size for layer in self.network)]
        return f"<Model {'-'.join(map(str, sizes))}, test accuracy {self.test_accuracy:.2%}>"


def model_of(run: Run, from_folders: bool) -> Model:
    data = run.data
    fingerprints = {"validation": fingerprint(data.validation), "test": fingerprint(data.test)}
    return Model(
        network=run.network,
        settings=run.settings if run.settings.data == ARRAYS else with_full_path(run.settings),
        shape=data.shape,
        scaling=data.scaling,
        classes=as_labels(data.names),
        curves=run.curves,
        test_accuracy=float(run.test_accuracy),
        brightest=float(data.training.inputs.max()),
        from_folders=from_folders,
        probe=probe(run.network, run.settings),
        fingerprints=fingerprints | {"code": code_fingerprint()},
    )


def fingerprint(examples: Examples) -> str:
    digest = hashlib.sha256(np.ascontiguousarray(examples.inputs).data)
    digest.update(examples.labels.astype(np.int64).tobytes())
    return digest.hexdigest()[:16]


def probe(network: Network, settings: Settings) -> Array:
    """The outputs for one fixed input. If they change, so has the maths that uses the weights."""
    ramp = np.linspace(0, 1, len(network[0].weights)).reshape(1, -1)
    return nn.outputs_for(network, ramp, np.array([0, 1]), settings).ravel()


def class_scores(model: Model, inputs: Array) -> Array:
    """(examples, classes): how sure the model is of each class, from 0 to 1."""
    outputs = outputs_for(model, inputs)
    return nn.LOSSES[model.settings.loss].scores(outputs)


def answers(model: Model, inputs: Array) -> Array:
    labels: Array = model.classes[outputs_for(model, inputs).argmax(axis=1)]
    return labels


def outputs_for(model: Model, inputs: Array) -> Array:
    activation, loss = model.settings.activation, model.settings.loss
    if activation not in nn.ACTIVATIONS or loss not in nn.LOSSES:
        raise Problem(
            f"The model needs {activation} in ACTIVATIONS and {loss} in LOSSES. "
            "Put back the one that is missing, or train a new model."
        )
    rows = inputs.reshape(len(inputs), -1)
    return nn.outputs_for(model.network, rows, model.scaling, model.settings)
