"""The model file. Saving never destroys one: what was there moves to earlier/."""

import copy
import json
import math
import os
from collections import namedtuple
from pathlib import Path
from typing import Any

import numpy as np

import neural_network as nn
from neural_network import Array, Problem, Settings
from workshop.disk.saving import numbered, turn_at
from workshop.model.trained import Model, probe_alone, require_same_maths, same_weights

FORMAT_VERSION = 3  # docs/reference.md describes it
EARLIER = "earlier"


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    if not isinstance(model, Model):
        raise Problem("save_model() needs a model, and then a path.")
    saved: dict[str, Any] = for_its_weights(model)._asdict()
    del saved["scored_network"]
    layers = saved.pop("network")
    for i, layer in enumerate(layers):
        saved |= {f"{name}_{i}": part for name, part in layer._asdict().items() if part is not None}
    saved["layers"] = json.dumps([[type(layer).__name__, *layer._fields] for layer in layers])
    saved["settings"] = json.dumps(model.settings._asdict(), default=repr)
    saved["fingerprints"] = json.dumps(model.fingerprints)
    with nn.draft_of(path := Path(os.path.expanduser(path))) as draft:
        with draft.open("wb") as file:
            np.savez(file, format_version=FORMAT_VERSION, **saved)
        with turn_at(path):
            place, note = make_room(path)
            draft.replace(place)
    print(f"{note}Saved {place}")


def for_its_weights(model: Model) -> Model:
    """Return the model with nothing that holds only for weights that have since been changed."""
    if same_weights(model.network, model.scored_network):
        return model
    require_same_maths(model)  # or a new probe would hide the edit
    new_probe = probe_alone(model)
    return model._replace(probe=new_probe, validation_accuracy=math.nan, test_accuracy=math.nan)


def make_room(path: Path) -> tuple[Path, str]:
    """Where the new model can go, and a line on what became of the old one."""
    if not path.is_file():
        return path, ""
    try:
        (path.parent / EARLIER).mkdir(exist_ok=True)
        kept = path.replace(numbered(path.parent / EARLIER / path.name))
    except OSError as error:  # on Windows, most likely because it is open
        cause = f"{path} cannot be moved, and may be open in another program ({error.strerror})"
        return numbered(path), f"{cause}. To use the new model, give it that name later.\n"
    return path, f"Moved the earlier model to {kept}\n"


def load_model(path: str | os.PathLike[str]) -> Model:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            saved = dict(np.load(file))
        if saved["format_version"] <= FORMAT_VERSION:
            return unpack(saved)
        cause = "it has a newer format. Get the newer project, or train a new one"
    except Exception as error:  # a damaged zip file can fail in a dozen ways
        cause = "it is damaged, or is not a model. Train a new one"
        cause = f"{error}. Check the path" if getattr(error, "filename", None) else cause
    raise Problem(f"Cannot read {path}: {cause}.")


def unpack(saved: dict[str, Any]) -> Model:
    chosen = json.loads(str(saved["settings"]))
    settings = Settings(**{name: chosen[name] for name in chosen if name in Settings._fields})
    if saved["format_version"] < 3:
        upgrade(saved, settings)
    layers = enumerate(json.loads(str(saved["layers"])))
    saved |= {"network": [layer_of(saved, i, *names) for i, names in layers], "settings": settings}
    saved["scored_network"] = copy.deepcopy(saved["network"])
    saved["curves"] = saved["curves"].reshape(max(1, len(saved["curves"])), 5)
    saved["fingerprints"] = json.loads(str(saved["fingerprints"]))
    saved |= {name: tuple(saved[name].tolist()) for name in ("shape", "columns")}
    parts = (saved[name] for name in Model._fields)
    return Model(*(part.item() if getattr(part, "ndim", 1) == 0 else part for part in parts))


def layer_of(saved: dict[str, Array], i: int, kind: str, *names: str) -> Any:
    """In the script's own class or, if that has changed, in one like the class that it had."""
    keys = {name: f"{name}_{i}" for name in names if f"{name}_{i}" in saved}  # the rest were None
    arrays = dict.fromkeys(names) | {n: np.asarray_chkfinite(saved[key]) for n, key in keys.items()}
    current: Any = getattr(nn, kind, None)
    is_same = set(getattr(current, "_fields", ())) == set(names)
    return (current if is_same else namedtuple(kind, names))(**arrays)


def upgrade(saved: dict[str, Any], settings: Settings) -> None:
    """Fill in what versions 1 and 2 imply. Each reshape also checks that a part is whole."""
    depth, units = len(settings.hidden) + 1, math.prod(saved["shape"])
    for i in range(depth):
        saved[f"biases_{i}"] = biases = saved[f"biases_{i}"].reshape(1, -1)
        saved[f"weights_{i}"] = saved[f"weights_{i}"].reshape(units, units := biases.size)
    if saved["format_version"] == 1:
        unscaled = 16 if settings.data == "digits" else 255
        saved["brightest"] = float(saved["scaling"][1].max() if settings.normalize else unscaled)
        saved |= {"classes": np.arange(units), "probe": np.zeros(0)}
        saved |= {"from_folders": False, "fingerprints": "{}"}
    is_on_black = settings.data in ("mnist", "digits")  # of other data, any paper is possible
    saved["paper"] = np.array([0, 0 if is_on_black else saved["brightest"]])
    saved["layers"] = json.dumps([["Layer", "weights", "biases"]] * depth)
    saved |= {"classes": saved["classes"].reshape(units), "columns": np.zeros(0)}
    saved["probe"] = saved["probe"].reshape(-1, units)
    saved["validation_accuracy"] = float(saved["curves"][-1, 4])
