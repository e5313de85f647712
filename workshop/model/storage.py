"""Saves and loads models. Saving never destroys one: what was there moves to earlier/."""

import math
import os
from contextlib import suppress
from pathlib import Path

import numpy as np

import neural_network as nn
from neural_network import Problem
from workshop.disk.saving import locked
from workshop.model.file_format import FORMAT_VERSION, pack, unpack
from workshop.model.trained import Model, probe_alone, require_same_maths, same_weights

EARLIER = "earlier"


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    if not isinstance(model, Model):
        raise Problem("save_model() needs a model, and then a path.")
    contents = pack(for_its_weights(model))
    path = Path(os.path.expanduser(path))
    with nn.draft_of(path) as draft, draft.open("wb") as file:
        np.savez(file, **contents)
    with locked(path):
        place = nn.move_into_place(draft, make_room(path))
    print(f"Saved {place}")
    if place != path:
        print(f"To use the new model, rename it to {path}")


def for_its_weights(model: Model) -> Model:
    """Return the model with nothing that holds only for weights that have since been changed."""
    if same_weights(model.network, model.scored_network):
        return model
    require_same_maths(model)  # or a new probe would hide the edit
    new_probe = probe_alone(model)
    return model._replace(probe=new_probe, validation_accuracy=math.nan, test_accuracy=math.nan)


def make_room(path: Path) -> Path:
    """Move any model at `path` to earlier/, and return where the new one can go."""
    if not path.is_file():
        return path
    folder = path.parent / EARLIER
    try:
        folder.mkdir(exist_ok=True)
        kept = path.replace(nn.numbered(folder / path.name))
    except OSError as error:
        print(f"Cannot move {path} ({error.strerror}): it may be open in another program.")
        return nn.numbered(path)
    with suppress(OSError):  # a closed pipe must not keep the new model from its name
        print(f"Moved the earlier model to {kept}")
    return path


def load_model(path: str | os.PathLike[str]) -> Model:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            contents = dict(np.load(file))
        if contents["format_version"] <= FORMAT_VERSION:
            return unpack(contents)
        cause = "it has a newer format. Get the newer project, or train a new one"
    except Exception as error:  # a damaged zip file can fail in a dozen ways
        cause = "it is damaged, or is not a model. Train a new one"
        if getattr(error, "filename", None):  # the file did not even open
            cause = f"{error}. Check the path"
    raise Problem(f"Cannot read {path}: {cause}.")
