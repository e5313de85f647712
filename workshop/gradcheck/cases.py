"""A case is a network with a few examples: all that one step of learning needs."""

import copy
import traceback
from typing import Any, NamedTuple

import numpy as np

import neural_network as nn
from neural_network import Array, Data, Network, Settings


class Fault(Exception):
    """Something is wrong with the script's maths. The message says what."""


class Case(NamedTuple):
    network: Network
    inputs: Array
    targets: Array
    masks: list[Array]
    settings: Settings

    def loss(self) -> float:
        outputs = nn.forward(self.network, self.inputs, self.masks, self.settings).sums[-1]
        return nn.total_loss(self.network, outputs, self.targets, self.settings)

    def with_settings(self, **changes: Any) -> Case:
        return self._replace(settings=self.settings._replace(**changes))


def new_case(inputs: Array, labels: Array, data: Data, settings: Settings) -> Case:
    """Return a case with a new network, all in float64.

    Noise is added to each array that starts out constant: zeros would put sums right on ReLU's
    kink, and ones would hide a missing factor.
    """
    rng = np.random.default_rng(settings.seed)
    network = nn.new_network(nn.layer_sizes(data, settings), settings, rng)
    for i, layer in enumerate(network):
        arrays = {}
        for name, values in zip(layer._fields, layer):
            if np.ndim(values):  # a learner's Layer may also hold a plain number, or None
                spread = 0 if np.ptp(values) else 0.1
                arrays[name] = values + rng.normal(scale=spread, size=values.shape)
        network[i] = layer._replace(**arrays)
    masks = nn.dropout_masks(labels.size, settings, rng)
    targets = nn.one_hot(labels, len(data.names)).astype(float)
    return Case(network, inputs.astype(float), targets, masks, settings)


def named_parameters(network: Network) -> dict[tuple[int, str], Array]:
    """Return each array that is learned, under its layer's number and its own name."""
    names = {}
    for i, layer in enumerate(network):
        for name, values in zip(layer._fields, layer):
            names[id(values)] = (i, name)
    return {names[id(values)]: values for values in nn.parameters(network)}


def gradients_of(case: Case) -> Network:
    """Return what backward() gives, once it is known to have the network's shape."""
    network, inputs, targets, masks, settings = copy.deepcopy(case)  # it may change what it gets
    trace = nn.forward(network, inputs, masks, settings)
    wanted = shapes_in(network)
    duty = f"It should return a list with a Layer of slopes for each layer, of shapes {wanted}."
    try:
        gradients = nn.backward(network, trace, targets, masks, settings)
    except Exception as error:
        *_, place = traceback.extract_tb(error.__traceback__, limit=2)  # here, then backward()
        failure = f"backward() fails at line {place.lineno}: {place.line}"
        raise Fault(f"{failure}\n{error!r}\n{duty}") from error
    found = shapes_in(gradients)
    if found != wanted:
        raise Fault(f"backward() returned {found or 'nothing'}. {duty}")
    return gradients


def shapes_in(result: Any) -> Any:
    """Return the same lists and tuples, with each array's shape in place of the array."""
    if isinstance(result, list):
        return [shapes_in(item) for item in result]
    if isinstance(result, tuple):
        return tuple(map(shapes_in, result))
    return getattr(result, "shape", result)
