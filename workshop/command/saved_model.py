"""Where a command's model is kept, and whether the one that is there will do."""

import os
from argparse import Namespace
from pathlib import Path

from neural_network import Settings
from workshop.datasets import load_data
from workshop.model.storage import load_model
from workshop.model.trained import Model, fingerprint
from workshop.settings import BUILT_IN, differences, full_path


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


def reusable_model(path: Path, settings: Settings, flags: Namespace) -> Model | None:
    """Return the model at `path`, unless there is none or a flag asks for another."""
    if not os.path.exists(path):
        return None
    model = load_model(path)
    changes = differences(model.settings, settings)
    if "data" in changes and is_same_data(model, settings.data):
        del changes["data"]
    asked_for = [change for name, change in changes.items() if name in flags]
    if asked_for:
        print(f"Training anew, because the flags differ from {path}: {', '.join(asked_for)}")
        return None
    if changes:
        print(f"The settings have changed since {path} was trained: {', '.join(changes.values())}")
        print("To train with them, run the same command without --predict or --draw.")
    return model


def is_same_data(model: Model, data: str) -> bool:
    """Whether `data` is what the model learned from, under another path."""
    paths = {model.settings.data, full_path(data)}
    for path in paths:
        if path not in BUILT_IN and not os.path.exists(path):  # the data may have moved
            return paths.isdisjoint(BUILT_IN)
    found, _ = load_data(model.settings._replace(data=data, train_size=None))
    return fingerprint(found.test) == model.fingerprints.get("test")
