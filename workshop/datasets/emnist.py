"""EMNIST stores its pictures transposed and its letters as numbers."""

import re
from pathlib import Path

import numpy as np

from neural_network import Examples
from workshop.datasets.dataset import Dataset, unusable
from workshop.datasets.numerals import as_labels


def mapping_file(path: Path) -> Path | None:
    """Return where this file's table of letters belongs, or None if it is not named as EMNIST."""
    set_name = re.match(r"emnist[-_]?[a-z]*", path.name.lower())  # such as emnist-letters
    if not set_name:
        return None
    return path.with_name(f"{set_name[0].replace('_', '-')}-mapping.txt")


def undo_emnist_quirks(path: Path, dataset: Dataset) -> Dataset:
    """Return EMNIST upright, and with letters for its classes. Other data stays as it is."""
    mapping = mapping_file(path)
    if not mapping:
        return dataset
    if path.suffix.lower() != ".npz":  # EMNIST is not published as one, so that is home-made
        print(f"Turned the pictures upright, as {path.name} is named like EMNIST's files.")
        dataset = dataset._replace(training=upright(dataset.training), test=upright(dataset.test))
    if not mapping.is_file():
        print(f"The classes keep EMNIST's numbers. For its letters, put {mapping.name} beside it.")
        return dataset
    try:
        table = np.loadtxt(mapping, dtype=int, usecols=(0, 1), encoding="utf-8-sig")
        codes = dict(table.tolist())  # each label's character, as its number in Unicode
        characters = [chr(codes[label]) for label in dataset.classes]
    except (ValueError, KeyError, TypeError) as error:
        raise unusable(mapping, "it must give each label a code. Get a good copy.") from error
    return dataset._replace(classes=as_labels(characters))


def upright(examples: Examples) -> Examples:
    return Examples(examples.inputs.swapaxes(1, 2), examples.labels)
