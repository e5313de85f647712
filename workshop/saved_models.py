"""The model file. Saving never destroys one: what was there moves to earlier/."""

import itertools
import json
import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import neural_network as nn
from neural_network import Array, Layer, Problem, Settings
from workshop.models import Model

FORMAT_VERSION = 2  # docs/reference.md describes it
EARLIER = "earlier"


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    path = Path(os.path.expanduser(path))
    arrays: dict[str, Any] = model._asdict()
    arrays["settings"] = json.dumps(model.settings._asdict(), default=repr)
    arrays["fingerprints"] = json.dumps(model.fingerprints)
    for i, layer in enumerate(arrays.pop("network")):
        arrays |= {f"weights_{i}": layer.weights, f"biases_{i}": layer.biases[0]}
    with nn.whole_file(path) as file:
        np.savez(file, format_version=FORMAT_VERSION, **arrays)
        file.flush()  # if the disk is full, find out while the old model is still in its place
        kept = move_to_earlier(path) if path.is_file() else None
    if kept:
        print(f"Moved the earlier model to {kept}")
    print(f"Saved {path}")


def move_to_earlier(path: Path) -> Path:
    (path.parent / EARLIER).mkdir(exist_ok=True)
    for number in itertools.count(1):
        place = path.parent / EARLIER / f"{path.stem}-{number}{path.suffix}"
        with suppress(FileExistsError):
            place.touch(exist_ok=False)  # claim the name, even against another run
            break
    return path.replace(place)


def load_model(path: str | os.PathLike[str]) -> Model:
    try:
        file = open(os.path.expanduser(path), "rb")  # noqa: SIM115 (closed just below)
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    cause = "it is damaged, or is not a model. Train a new one"
    with file, suppress(Exception):  # a damaged zip file can fail in a dozen ways
        saved = np.load(file)
        if saved["format_version"] <= FORMAT_VERSION:
            return unpack(dict(saved))
        cause = "it has a newer format. Get the newer project, or train a new one"
    raise Problem(f"Cannot read {path}: {cause}.")


def unpack(saved: dict[str, Array]) -> Model:
    """Each reshape also checks that a part has the size that the others imply."""
    chosen = json.loads(str(saved["settings"]))
    settings = Settings(**{name: chosen[name] for name in chosen if name in Settings._fields})
    shape, network = tuple(saved["shape"].tolist()), []
    fan_in = math.prod(shape)
    for i in range(len(settings.hidden) + 1):
        biases = np.asarray_chkfinite(saved[f"biases_{i}"]).reshape(1, -1)
        weights = np.asarray_chkfinite(saved[f"weights_{i}"]).reshape(fan_in, biases.size)
        network.append(Layer(weights, biases))
        fan_in = biases.size
    if saved["format_version"] == 1:
        saved |= new_in_version_2(saved["scaling"], settings, classes=biases.size)
    return Model(
        network=network,
        settings=settings,
        shape=shape,
        scaling=saved["scaling"],
        classes=saved["classes"].reshape(biases.size),
        curves=saved["curves"].reshape(max(1, len(saved["curves"])), 5),
        test_accuracy=float(saved["test_accuracy"]),
        brightest=float(saved["brightest"]),
        from_folders=bool(saved["from_folders"]),
        probe=saved["probe"],
        fingerprints=json.loads(str(saved["fingerprints"])),
    )


def new_in_version_2(scaling: Array, settings: Settings, classes: int) -> dict[str, Array]:
    """What a version 1 file implies for the parts that it lacks."""
    unscaled = 16 if settings.data == "digits" else 255
    return {
        "classes": np.arange(classes),
        "brightest": np.array(scaling[1].max() if settings.normalize else unscaled),
        "from_folders": np.array(False),
        "probe": np.zeros(0),
        "fingerprints": np.array("{}"),
    }
