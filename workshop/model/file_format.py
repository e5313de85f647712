"""From a model to the named arrays of its file, and back. docs/model-format.md describes them."""

import copy
import json
import math
from collections import namedtuple
from types import SimpleNamespace
from typing import Any

import numpy as np

import neural_network as nn
from neural_network import Array, Settings
from workshop.datasets.arrays import white_for
from workshop.ink.placing import NO_LOOK, Look
from workshop.model.trained import WHOLE, Model

FORMAT_VERSION = 5
CURVE_COLUMNS = 5


def pack(model: Model) -> dict[str, Any]:
    contents = model._asdict()
    del contents["network"], contents["scored_network"]
    layouts = []  # for each layer, the name of its class and then those of its arrays
    for i, layer in enumerate(model.network):
        layouts.append([type(layer).__name__, *layer._fields])
        for name, values in zip(layer._fields, layer):
            if values is not None:
                contents[f"{name}_{i}"] = values
    contents.update(
        format_version=FORMAT_VERSION,
        layers=json.dumps(layouts),
        settings=json.dumps(model.settings._asdict(), default=repr),
        fingerprints=json.dumps(model.fingerprints),
    )
    return contents


def unpack(arrays: dict[str, Array]) -> Model:
    """Return the model in a file of any released version. A damaged one raises some error."""
    # NumPy stores a single number or text as an array with no dimensions.
    contents = {key: array if array.ndim else array.item() for key, array in arrays.items()}
    file = SimpleNamespace(contents)
    chosen = json.loads(file.settings)
    still_in_use = {name: value for name, value in chosen.items() if name in Settings._fields}
    file.settings = Settings(**still_in_use)
    if file.format_version < 2:
        upgrade_to_version_2(file, arrays)
    if file.format_version < 3:
        upgrade_to_version_3(file, arrays)
    if file.format_version < 4:
        file.dimmest = file.brightest
    if file.format_version < 5:
        upgrade_to_version_5(file)

    file.network = []
    for i, (class_name, *array_names) in enumerate(json.loads(file.layers)):
        file.network.append(unpack_layer(arrays, i, class_name, array_names))
    if file.curves[-1].size != CURVE_COLUMNS:
        raise ValueError("the curves are damaged")
    file.scored_network = copy.deepcopy(file.network)
    file.shape = tuple(file.shape.tolist())
    file.columns = tuple(file.columns.tolist())
    file.look = Look._make(file.look)
    file.fingerprints = json.loads(file.fingerprints)
    return Model._make(getattr(file, name) for name in Model._fields)


def unpack_layer(arrays: dict[str, Array], i: int, class_name: str, array_names: list[str]) -> Any:
    """Return layer i in the script's own class or, if that has changed, in one like the old."""
    parts = dict.fromkeys(array_names)  # an array that was not saved was None
    for name in array_names:
        if f"{name}_{i}" in arrays:
            parts[name] = np.asarray_chkfinite(arrays[f"{name}_{i}"])
    layer_class: Any = getattr(nn, class_name, None)
    if set(getattr(layer_class, "_fields", ())) == set(array_names):
        return layer_class(**parts)
    return namedtuple(class_name, array_names)(**parts)


def upgrade_to_version_2(file: SimpleNamespace, arrays: dict[str, Array]) -> None:
    """Fill in what a version 1 file implies."""
    _, divisor = file.scaling
    if file.settings.normalize:
        file.brightest = float(divisor.max())
    else:
        file.brightest = 16.0 if file.settings.data == "digits" else 255.0
    last_biases = arrays[f"biases_{len(file.settings.hidden)}"]
    file.classes = np.arange(last_biases.size)
    file.probe = np.zeros(0)
    file.from_folders = False
    file.fingerprints = "{}"


def upgrade_to_version_3(file: SimpleNamespace, arrays: dict[str, Array]) -> None:
    """Fill in what a version 2 file implies. Each reshape also checks that an array is whole."""
    layer_count = len(file.settings.hidden) + 1
    fan_in = math.prod(file.shape)
    for i in range(layer_count):
        biases = arrays[f"biases_{i}"].reshape(1, -1)
        weights = arrays[f"weights_{i}"].reshape(fan_in, biases.size)
        arrays |= {f"weights_{i}": weights, f"biases_{i}": biases}
        fan_in = biases.size
    class_count = fan_in
    file.layers = json.dumps([["Layer", "weights", "biases"]] * layer_count)
    file.classes = file.classes.reshape(class_count)
    file.probe = file.probe.reshape(-1, class_count)
    is_on_black = file.settings.data in ("mnist", "digits")  # of other data, any paper is possible
    lightest_paper = 0 if is_on_black else file.brightest
    file.paper = np.array([0, lightest_paper])
    file.columns = np.zeros(0)
    file.validation_accuracy = float(file.curves[-1, nn.HELD_OUT_ACCURACY])


def upgrade_to_version_5(file: SimpleNamespace) -> None:
    """Fill in what a version 4 file implies: it never cropped, so it takes pictures whole."""
    if file.from_folders:  # so that they load as they did
        file.settings = file.settings._replace(crop=False)
    file.is_from_old_release = True
    file.method = WHOLE
    file.has_blank_class = False
    file.look = NO_LOOK
    has_one_paper = np.ptp(file.paper) < file.brightest / 2  # photographs' borders vary
    if file.shape.size == 2 and has_one_paper and file.settings.normalize:
        # normalize() makes the paper 0 and the ink 1, so its offset and divisor are those two.
        paper, contrast = file.scaling * 255 / white_for(file.brightest)
        file.look = NO_LOOK._replace(paper=paper, contrast=contrast)
