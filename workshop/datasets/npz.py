"""An .npz file as Keras keeps its data sets."""

import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from neural_network import Array, Examples, Problem
from workshop.datasets.arrays import (
    SIZE_LIMIT,
    TOO_LARGE,
    Dataset,
    as_images,
    as_label_column,
    as_numbers,
    assemble,
)

KEYS = ("x_train", "y_train", "x_test", "y_test")
PICKLE = (
    "it holds a pickle, which can run any code and so is never opened here. If you trust it, "
    "load it yourself and give its arrays to workshop.fit(inputs, labels) in Python"
)


def holds_examples(path: Path) -> bool:
    """False for a saved model, say."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "x_train.npy" in map(str.lower, archive.namelist())
    return False


def read_npz(path: Path) -> Dataset:
    arrays = read_arrays(path)

    def examples(part: str) -> Examples:
        x, y = f"x_{part}", f"y_{part}"
        images = as_images(as_numbers(arrays[x], f"{x} in {path}"), f"{x} in {path}")
        return Examples(images, as_label_column(arrays[y], f"{y} in {path}"))

    return assemble(path, examples("train"), examples("test") if "x_test" in arrays else None)


def read_arrays(path: Path) -> dict[str, Array]:
    try:
        with zipfile.ZipFile(path) as archive:
            found = {Path(entry.filename).stem.lower(): entry for entry in archive.infolist()}
            wanted = KEYS if found.keys() & KEYS[2:] else KEYS[:2]
            if missing := [key for key in wanted if key not in found]:
                fault = f"it has no {missing[0]}, only {', '.join(found) or 'nothing'}"
                raise Problem(f"Cannot use {path}: {fault}. Name the arrays {', '.join(KEYS)}.")
            if sum(found[key].file_size for key in wanted) > SIZE_LIMIT:
                raise Problem(f"Cannot use {path}: {TOO_LARGE}.")
            read = np.lib.format.read_array
            return {key: read(archive.open(found[key]), allow_pickle=False) for key in wanted}
    except (Problem, MemoryError):
        raise
    except Exception as error:  # a damaged zip file can fail in a dozen ways
        damaged = f"it is damaged, or is no .npz file ({error}). Get a good copy"
        fault = PICKLE if "allow_pickle" in str(error) else damaged
        raise Problem(f"Cannot use {path}: {fault}.") from error
