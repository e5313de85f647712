"""Where a command's model is kept, and whether the one that is there will do."""

import io
import os
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path

from neural_network import Problem, Settings
from workshop.datasets import load_data
from workshop.datasets.stamp import files_stamp
from workshop.model.storage import load_model
from workshop.model.trained import DIGITS, Model, data_fingerprints
from workshop.settings import BUILT_IN, absolute, choose_settings, differences, full_path


def model_path(options: Namespace, settings: Settings) -> Path:
    """Return a path named for the data's folder, or for its file without the suffix."""
    data = Path(full_path(settings.data))
    file_stem = Path(data.name.removesuffix(".gz")).stem
    for_file = path_for_name(file_stem, options)
    if os.path.isfile(data):
        return for_file
    if not os.path.exists(data) and os.path.isfile(for_file):  # it was a file, and is gone
        return for_file
    return path_for_name(data.name, options)


def path_for_name(name: str, options: Namespace) -> Path:
    if options.preset not in (None, name):
        name += f"-{options.preset}"
    return Path(os.path.expanduser(options.out), f"model-{name}.npz")


def model_or_settings(path: Path, settings: Settings, flags: Namespace) -> Model | Settings:
    """Return the model at `path` if it will do, and otherwise the settings to train one with."""
    if not os.path.exists(path):
        return settings
    model = load_model(path)
    changes = differences(model.settings, settings)
    is_own_data = settings.data not in BUILT_IN and model.settings.data not in BUILT_IN
    if is_own_data:  # it may have moved, so its examples count and its path does not
        changes.pop("data", None)
    asked_for = [change for name, change in changes.items() if name in flags]
    if asked_for:
        print(f"Training anew, because the flags differ from {path}: {', '.join(asked_for)}")
        return settings
    has_data = is_own_data and os.path.exists(absolute(settings.data))
    if has_data and model.is_from_old_release and sorted(model.class_names) != DIGITS:
        print(f"Training anew, once: {path} is from a release that read pictures in another way.")
        given = {"data": settings.data, "crop": settings.crop}
        return choose_settings(model.settings, preset=None, given=given)
    if is_own_data:
        checked = model_if_same_data(model, settings.data)
        if not checked:
            print(f"The examples in {settings.data} are not those that {path} learned from.")
            print("Training anew, with that model's settings.")
            return choose_settings(model.settings, preset=None, given={"data": settings.data})
        model = checked
    if changes:
        print(f"The settings have changed since {path} was trained: {', '.join(changes.values())}")
        print("To train with them, run the same command without --predict or --draw.")
    return model


def model_if_same_data(model: Model, data_path: str) -> Model | None:
    """Return the model, or None if the path holds other data than it learned from."""
    stamp = files_stamp(absolute(data_path))
    if not stamp:
        print(f"There is no data at {data_path}. The model learned from {model.settings.data}")
        return model
    if stamp == model.fingerprints.get("files"):
        return model

    # The files may only have been copied or touched. Their examples decide.
    try:
        with redirect_stdout(io.StringIO()):
            data, _ = load_data(model.settings._replace(data=data_path))
    except Problem:  # it does not load as it did, and if it is broken, training will say how
        return None
    if data.names != model.class_names:
        return None
    if not model.fingerprints and absolute(data_path) != absolute(model.settings.data):
        return None  # a version 1 file has only its path to go by
    for part, found in data_fingerprints(data).items():
        if part in model.fingerprints and model.fingerprints[part] != found:
            return None
    return model
