"""From a model to the named arrays of its file, and back. docs/reference.md describes them."""

import copy
import json
import math
from collections import namedtuple
from typing import Any

import numpy as np

import neural_network as nn
from neural_network import Settings
from workshop.model.appearance import NO_RANGES, Appearance
from workshop.model.trained import Model

FORMAT_VERSION = 4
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


def unpack(arrays: dict[str, Any]) -> Model:
    """Return the model in a file of any released version. A damaged one raises some error."""
    # NumPy stores a single number or text as an array with no dimensions.
    contents = {key: array if array.ndim else array.item() for key, array in arrays.items()}
    chosen = json.loads(contents["settings"])
    still_in_use = {name: value for name, value in chosen.items() if name in Settings._fields}
    settings = Settings(**still_in_use)
    version = contents["format_version"]
    if version < 2:
        upgrade_to_version_2(contents, settings)
    if version < 3:
        upgrade_to_version_3(contents, settings)
    if version < 4:
        upgrade_to_version_4(contents, settings)

    network = []
    for i, (class_name, *array_names) in enumerate(json.loads(contents["layers"])):
        network.append(unpack_layer(contents, i, class_name, array_names))
    if contents["curves"][-1].size != CURVE_COLUMNS:
        raise ValueError("the curves are damaged")
    for name in ("shape", "columns"):
        contents[name] = tuple(contents[name].tolist())
    contents.update(
        network=network,
        scored_network=copy.deepcopy(network),
        settings=settings,
        fingerprints=json.loads(contents["fingerprints"]),
    )
    return Model._make(contents[name] for name in Model._fields)


def unpack_layer(contents: dict[str, Any], i: int, class_name: str, array_names: list[str]) -> Any:
    """Return layer i in the script's own class or, if that has changed, in one like the old."""
    arrays = dict.fromkeys(array_names)  # an array that was not saved was None
    for name in array_names:
        if f"{name}_{i}" in contents:
            arrays[name] = np.asarray_chkfinite(contents[f"{name}_{i}"])
    layer_class: Any = getattr(nn, class_name, None)
    if set(getattr(layer_class, "_fields", ())) == set(array_names):
        return layer_class(**arrays)
    return namedtuple(class_name, array_names)(**arrays)


def upgrade_to_version_2(contents: dict[str, Any], settings: Settings) -> None:
    """Fill in what a version 1 file implies."""
    _, divisor = contents["scaling"]
    if settings.normalize:
        brightest = float(divisor.max())
    else:
        brightest = 16.0 if settings.data == "digits" else 255.0
    last_biases = contents[f"biases_{len(settings.hidden)}"]
    contents.update(
        brightest=brightest,
        classes=np.arange(last_biases.size),
        probe=np.zeros(0),
        from_folders=False,
        fingerprints="{}",
    )


def upgrade_to_version_3(contents: dict[str, Any], settings: Settings) -> None:
    """Fill in what a version 2 file implies. Each reshape also checks that an array is whole."""
    layer_count = len(settings.hidden) + 1
    fan_in = math.prod(contents["shape"])
    for i in range(layer_count):
        biases = contents[f"biases_{i}"].reshape(1, -1)
        weights = contents[f"weights_{i}"].reshape(fan_in, biases.size)
        contents |= {f"weights_{i}": weights, f"biases_{i}": biases}
        fan_in = biases.size
    class_count = fan_in
    is_on_black = settings.data in ("mnist", "digits")  # of other data, any paper is possible
    lightest_paper = 0 if is_on_black else contents["brightest"]
    layouts = [["Layer", "weights", "biases"]] * layer_count
    validation_accuracy = float(contents["curves"][-1, nn.HELD_OUT_ACCURACY])
    contents.update(
        layers=json.dumps(layouts),
        classes=contents["classes"].reshape(class_count),
        probe=contents["probe"].reshape(-1, class_count),
        paper=np.array([0, lightest_paper]),
        columns=np.zeros(0),
        validation_accuracy=validation_accuracy,
    )


def upgrade_to_version_4(contents: dict[str, Any], settings: Settings) -> None:
    """Version 3 has no ranges. Make some from its paper and ink, and allow any size and place."""
    brightest = contents["brightest"]
    contents.update(dimmest=brightest, ranges=NO_RANGES)
    darkest_paper, lightest_paper = contents["paper"]
    has_one_paper = lightest_paper - darkest_paper < brightest / 2  # photographs' borders vary
    if len(contents["shape"]) == 1 or not has_one_paper:
        return
    if settings.normalize:
        paper, contrast = contents["scaling"]  # normalize() makes the paper 0 and the ink 1
    elif darkest_paper < brightest / 2:
        paper = darkest_paper
        contrast = brightest - paper
    else:
        paper = lightest_paper
        contrast = -paper
    least = {"shading_down": -brightest, "shading_across": -brightest}
    most = {"shading_down": brightest, "shading_across": brightest}
    for name in ("roughness", "size", "y", "x", "boldness"):  # each is a share
        least[name] = 0
        most[name] = 1
    lowest = Appearance(darkest_paper, min(0, contrast), **least)
    highest = Appearance(lightest_paper, max(0, contrast), **most)
    usual_low = lowest._replace(paper=paper, contrast=contrast)
    usual_high = highest._replace(paper=paper, contrast=contrast)
    contents["ranges"] = np.array([lowest, usual_low, usual_high, highest])
