"""Presets, and the checks on settings, wherever they come from: the script, a flag or fit()."""

import os
import textwrap
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import neural_network as nn
from neural_network import Problem, Settings

POINT_CLOUDS = ("moons", "spirals")
BUILT_IN = ("mnist", "handwriting", "digits", *POINT_CLOUDS)
ARRAYS = "arrays"  # the data setting of a model that fit() trained on arrays
LARGEST_AMOUNT = 1e30  # a larger setting is as good as infinite in float32

# `--preset NAME` replaces the settings that it names, and keeps the rest from the script.
# fmt: off
PRESETS: dict[str, dict[str, Any]] = {
    "tutorial": dict(train_size=1000, test_size=1000, validation=0, loss="squared", dropout=0.5,
                     init_scale=0.1, learning_rate=0.005, decay=False, epochs=20),
    "digits": dict(data="digits", hidden=[128], dropout=0.4, optimizer="momentum",
                   learning_rate=1.0, batch_size=32, epochs=150),
    "moons": dict(data="moons", noise=0.08, hidden=[16, 8], activation="relu", dropout=0,
                  optimizer="momentum", learning_rate=0.3, batch_size=32, epochs=100),
    "spirals": dict(data="spirals", noise=0.04, train_size=400, validation=0.2, hidden=[16],
                    activation="tanh", dropout=0, l2=0.0001, optimizer="adam", learning_rate=0.1,
                    batch_size=32, epochs=1000),
    "fast": dict(hidden=[256], dropout=0, optimizer="momentum", learning_rate=4.0,
                 batch_size=256, epochs=4, validation=0.02),
    "best": dict(hidden=[512, 256], dropout=0, distort=True, optimizer="adam", learning_rate=0.003,
                 batch_size=512, epochs=50, l2=0.00001, validation=0.02),
}
# fmt: on
PRESETS["handwriting"] = {"data": "handwriting", **PRESETS["best"]}


def require_types() -> None:
    """A line of Settings without its type is no setting at all, and Python would not say so."""
    for name, value in vars(Settings).items():
        if not name.startswith("_") and name not in Settings._fields:
            line = f"{name}: {type(value).__name__} = {value!r}"
            raise Problem(f"In Settings, {name} lacks its `: type`, or is misspelt. Try `{line}`.")


def choose_settings(
    script_settings: Settings, preset: str | None, given: dict[str, Any]
) -> Settings:
    """Return checked settings. What is given beats the preset, which beats the script's."""
    require_types()
    for name in given:
        if name not in Settings._fields:
            raise Problem(f"There is no setting {name}. There are: {', '.join(Settings._fields)}.")
    values = script_settings._asdict()
    if preset is not None:
        if preset not in PRESETS:
            raise Problem(f"preset must be {' or '.join(PRESETS)}, not {preset!r}.")
        values |= PRESETS[preset]
    values |= given
    values = {name: as_plain_value(value) for name, value in values.items()}
    if not isinstance(values.get("hidden", []), list):  # 100 stands for [100]
        values["hidden"] = [values["hidden"]]
    check_values(values)
    return Settings(**values)


def as_plain_value(value: Any) -> Any:
    """Tuples, paths and NumPy's numbers as lists, text and numbers, which a model file can hold."""
    if isinstance(value, (np.generic, np.ndarray)):
        return value.tolist()
    if isinstance(value, (list, tuple)):
        return [as_plain_value(item) for item in value]
    if isinstance(value, os.PathLike):
        return absolute(value)
    return value


def is_count(value: Any, least: int = 1) -> bool:
    return type(value) is int and value >= least


def is_amount(value: Any, below: float = LARGEST_AMOUNT) -> bool:
    return type(value) in (int, float) and 0 <= value < below


def check_values(values: dict[str, Any]) -> None:
    """Refuse the first setting that is missing or makes no sense."""

    def require(names: list[str], wanted: str, is_allowed: Callable[[Any], bool]) -> None:
        for name in names:
            if name not in values:
                raise Problem(f"Settings has lost its line for {name}. Check the spelling.")
            value = values[name]
            if not is_allowed(value):
                raise Problem(f"{name} must be {wanted}, not {value!r}.")

    def require_entry(name: str, table: dict[str, Any]) -> None:
        require([name], " or ".join(table), lambda value: value in list(table))

    data_names = f"{', '.join(BUILT_IN)} or a path"
    require(["data"], data_names, lambda data: isinstance(data, str) and data != "")
    size = "None or a whole number above 0"
    require(["train_size", "test_size"], size, lambda count: count is None or is_count(count))
    require(["epochs", "batch_size"], "a whole number above 0", is_count)
    hidden = "sizes above 0, as in --hidden 128 64"
    require(["hidden"], hidden, lambda sizes: all(map(is_count, sizes)))
    require(["seed"], "a whole number, 0 or more", partial(is_count, least=0))
    require(["validation", "dropout"], "0 or more, and below 1", partial(is_amount, below=1))
    amount = "a finite number, 0 or more"
    require(["noise", "l2"], amount, is_amount)
    require(["init_scale"], f"None or {amount}", lambda scale: scale is None or is_amount(scale))
    require(["learning_rate"], "a finite number above 0", lambda rate: is_amount(rate) and rate > 0)
    require(["normalize", "distort", "decay"], "True or False", lambda on: on in (True, False))
    require(["crop"], "True, False or None", lambda crop: crop in (True, False, None))
    require_entry("activation", nn.ACTIVATIONS)
    require_entry("loss", nn.LOSSES)
    require_entry("optimizer", nn.OPTIMIZERS)
    for name, default in Settings._field_defaults.items():  # the learner's own settings too
        if type(default) in (int, float):
            require([name], "a number", lambda value: not isinstance(value, str))


def explain_preset(preset: str | None, given: dict[str, Any]) -> None:
    """Print which settings the preset decides: typing over those would seem to do nothing."""
    if preset is None:
        return
    decided = [name for name in PRESETS[preset] if name not in given]
    if decided:
        text = f"The preset {preset} decides {', '.join(decided)}, whatever Settings says."
        advice = "Change them with flags, or in workshop/settings.py."
        print(textwrap.fill(f"{text} {advice}", width=100))


def absolute(path: str | os.PathLike[str]) -> str:
    return os.path.abspath(os.path.expanduser(path))


def full_path(data: str) -> str:
    """Return a built-in name as it is, and a path in a form that holds in any folder."""
    return data if data in BUILT_IN else absolute(data)


def differences(old: Settings, new: Settings) -> dict[str, str]:
    """Return text such as "epochs 3 -> 5" for each setting that differs, under its name."""
    old = old._replace(data=full_path(old.data))
    new = new._replace(data=full_path(new.data))
    changes = {}
    for name, old_value, new_value in zip(Settings._fields, old, new):
        if as_plain_value(old_value) != as_plain_value(new_value):
            changes[name] = f"{name} {old_value} -> {new_value}"
    return changes
