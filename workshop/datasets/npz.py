"""An .npz file as Keras keeps its data sets."""

import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from neural_network import Array, Problem
from workshop.datasets.arrays import as_examples
from workshop.datasets.dataset import Dataset, assemble, check_size, unusable

KEYS = ("x_train", "y_train", "x_test", "y_test")
PICKLE = (
    "it holds a pickle, which can run any code and so is never opened here. If you trust it, "
    "load it yourself and give its arrays to workshop.fit(inputs, labels) in Python."
)


def holds_examples(path: Path) -> bool:  # as a saved model does not
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "x_train.npy" in map(str.lower, archive.namelist())
    return False


def read_npz(path: Path) -> Dataset:
    arrays = read_arrays(path)
    parts = []
    for x, y in (KEYS[:2], KEYS[2:]):
        if x in arrays:
            names = (f"{x} in {path}", f"{y} in {path}")
            parts.append(as_examples(arrays[x], arrays[y], names, are_images=True))
    return assemble(path, *parts)


def read_arrays(path: Path) -> dict[str, Array]:
    try:
        with zipfile.ZipFile(path) as archive:
            found = {Path(entry.filename).stem.lower(): entry for entry in archive.infolist()}
            wanted = KEYS if found.keys() & KEYS[2:] else KEYS[:2]
            if missing := [key for key in wanted if key not in found]:
                fault = f"it has no {missing[0]}, only {', '.join(found) or 'nothing'}"
                raise unusable(path, f"{fault}. Name the arrays {', '.join(KEYS)}.")
            check_size(path, sum(found[key].file_size for key in wanted))
            read = np.lib.format.read_array
            return {key: read(archive.open(found[key]), allow_pickle=False) for key in wanted}
    except (Problem, MemoryError):
        raise
    except Exception as error:  # a damaged zip file can fail in a dozen ways
        damaged = f"it is damaged, or is no .npz file ({error}). Get a good copy."
        raise unusable(path, PICKLE if "allow_pickle" in str(error) else damaged) from error
