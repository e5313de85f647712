"""An .npz file as Keras keeps its data sets: x_train, y_train, and perhaps x_test and y_test."""

import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from neural_network import Array, Problem
from workshop.datasets.arrays import as_part
from workshop.datasets.dataset import Dataset, assemble, check_size, unusable
from workshop.datasets.parts import TRAINING, choose_parts, part_named, words_in

NAMING_ADVICE = "Name the arrays x_train, y_train, x_test and y_test."
PICKLE = (
    "it holds a pickle, which can run any code and so is never opened here. If you trust it, "
    "load it yourself and give its arrays to workshop.fit(inputs, labels) in Python."
)


def named_arrays(names: list[str], letter: str) -> list[str]:
    """Return the names that have a part and this letter, x or y, among their words."""
    return [name for name in names if letter in words_in(name) and part_named(name)]


def holds_examples(path: Path) -> bool:  # as a saved model does not
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return bool(named_arrays(archive.namelist(), "x"))
    return False


def read_npz(path: Path) -> Dataset:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = {Path(entry.filename).stem: entry for entry in archive.infolist()}
            pairs = choose_arrays(path, list(entries))
            wanted = [*pairs, *pairs.values()]
            check_size(path, sum(entries[name].file_size for name in wanted))
            arrays: dict[str, Array] = {}
            for name in wanted:
                file = archive.open(entries[name])
                arrays[name] = np.lib.format.read_array(file, allow_pickle=False)
    except Problem, MemoryError:
        raise
    except Exception as error:  # a damaged zip file can fail in a dozen ways
        if "allow_pickle" in str(error):  # NumPy has no exception of its own for this
            raise unusable(path, PICKLE) from error
        fault = f"it is damaged, or is no .npz file ({error})"
        raise unusable(path, f"{fault}. Get a good copy.") from error
    parts = []
    for x, y in pairs.items():
        parts.append(as_part(str(path), {x: arrays[x], y: arrays[y]}, are_images=True))
    return assemble(*parts)


def choose_arrays(path: Path, names: list[str]) -> dict[str, str]:
    """Return the name of each part's labels under that of its images, the training part first."""
    x_names = named_arrays(names, "x")
    x_parts = [part_named(name) for name in x_names]
    y_names = {part_named(name): name for name in named_arrays(names, "y")}
    listing = ", ".join(names) or "nothing"
    for part in dict.fromkeys([TRAINING, *x_parts, *y_names]):
        ending = "train" if part == TRAINING else part
        if part not in x_parts:
            raise unusable(path, f"it has no x_{ending}, only {listing}. {NAMING_ADVICE}")
        if part not in y_names:
            raise unusable(path, f"it has no y_{ending}, only {listing}. Give each x its y.")
    others = set(names).difference(x_names, y_names.values())
    if others:
        print(f"Left out {', '.join(sorted(others))} in {path}. {NAMING_ADVICE}")
    chosen = choose_parts(path, [Path(name) for name in x_names])
    return {x.name: y_names[part_named(x.name)] for x in chosen}
