"""Saves and loads models. Saving never destroys one: what was there moves to earlier/."""

import math
import os
from pathlib import Path

import numpy as np

import neural_network as nn
from neural_network import Problem
from workshop.disk.saving import locked, numbered
from workshop.model.file_format import FORMAT_VERSION, pack, unpack
from workshop.model.trained import Model, probe_alone, require_same_maths, same_weights

EARLIER = "earlier"


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    if not isinstance(model, Model):
        raise Problem("save_model() needs a model, and then a path.")
    contents = pack(for_its_weights(model))
    path = Path(os.path.expanduser(path))
    with nn.draft_of(path) as draft:
        with draft.open("wb") as file:
            np.savez(file, **contents)
        with locked(path):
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
    """Return where the new model can go, and a line on what became of the old one."""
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
            contents = dict(np.load(file))
        if contents["format_version"] <= FORMAT_VERSION:
            return unpack(contents)
        cause = "it has a newer format. Get the newer project, or train a new one"
    except Exception as error:  # a damaged zip file can fail in a dozen ways
        cause = "it is damaged, or is not a model. Train a new one"
        if getattr(error, "filename", None):  # the file did not even open
            cause = f"{error}. Check the path"
    raise Problem(f"Cannot read {path}: {cause}.")
