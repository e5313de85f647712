"""Presets, and the checks on settings, wherever they come from: the script, a flag or fit()."""

import os
import textwrap
from typing import Any

import numpy as np

import neural_network as nn
from neural_network import Problem, Settings

POINT_CLOUDS = ("moons", "spirals")
BUILT_IN = ("mnist", "handwriting", "digits", *POINT_CLOUDS)
ARRAYS = "arrays"  # the data setting of a model that fit() trained on arrays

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
    if preset is not None and preset not in PRESETS:
        raise Problem(f"preset must be {' or '.join(PRESETS)}, not {preset!r}.")
    values = script_settings._asdict() | (PRESETS[preset] if preset else {}) | given
    values = {name: plain(value) for name, value in values.items()}
    if type(values.get("hidden", [])) is not list:
        values["hidden"] = [values["hidden"]]
    check(values)
    return Settings(**values)


def plain(value: Any) -> Any:
    """Tuples, paths and NumPy's numbers as lists, text and numbers, which a model file can hold."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return os.path.abspath(os.path.expanduser(value)) if isinstance(value, os.PathLike) else value


def whole(value: Any, least: int = 1) -> bool:
    return type(value) is int and value >= least


def amount(value: Any, below: float = 1e30) -> bool:
    return type(value) in (int, float) and 0 <= value < below


def check(values: dict[str, Any]) -> None:
    rules: dict[str, Any] = {
        "data": (f"{', '.join(BUILT_IN)} or a path", lambda v: type(v) is str and v != ""),
        "train_size test_size": ("None or a whole number above 0", lambda v: v is None or whole(v)),
        "epochs batch_size": ("a whole number above 0", whole),
        "hidden": ("sizes above 0, as in --hidden 128 64", lambda v: all(map(whole, v))),
        "seed": ("a whole number, 0 or more", lambda v: whole(v, least=0)),
        "validation dropout": ("0 or more, and below 1", lambda v: amount(v, below=1)),
        "noise l2": ("a finite number, 0 or more", amount),
        "init_scale": ("None or a finite number, 0 or more", lambda v: v is None or amount(v)),
        "learning_rate": ("a finite number above 0", lambda v: amount(v) and v > 0),
        "normalize distort decay": ("True or False", lambda v: v in (True, False)),
        "activation": (" or ".join(nn.ACTIVATIONS), lambda v: v in list(nn.ACTIVATIONS)),
        "loss": (" or ".join(nn.LOSSES), lambda v: v in list(nn.LOSSES)),
        "optimizer": (" or ".join(nn.OPTIMIZERS), lambda v: v in list(nn.OPTIMIZERS)),
    }
    for names, (wanted, allowed) in rules.items():
        for name in names.split():
            if name not in values:
                raise Problem(f"Settings has lost its line for {name}. Check the spelling.")
            if not allowed(values[name]):
                raise Problem(f"{name} must be {wanted}, not {values[name]!r}.")
    for name, default in Settings._field_defaults.items():  # the learner's own settings too
        if type(default) in (int, float) and type(values[name]) is str:
            raise Problem(f"{name} must be a number, not {values[name]!r}.")


def explain_preset(preset: str | None, given: dict[str, Any]) -> None:
    """Otherwise a value just typed into Settings would seem to do nothing."""
    if preset and (decided := [name for name in PRESETS[preset] if name not in given]):
        text = f"The preset {preset} decides {', '.join(decided)}, whatever Settings says."
        print(textwrap.fill(f"{text} Change them with flags, or in workshop/settings.py.", 100))


def full_path(data: str) -> str:
    """Many data folders share a name, and a relative path changes its meaning with the folder."""
    return data if data in BUILT_IN else os.path.abspath(os.path.expanduser(data))


def differences(old: Settings, new: Settings) -> dict[str, str]:
    """For each setting that differs, `name old -> new`."""
    old, new = (each._replace(data=full_path(each.data)) for each in (old, new))
    values = zip(Settings._fields, old, new)
    return {name: f"{name} {was} -> {now}" for name, was, now in values if plain(was) != plain(now)}
