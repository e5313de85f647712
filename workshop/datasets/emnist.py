"""EMNIST, in any form, stores its pictures transposed and its letters as numbers."""

from pathlib import Path

import numpy as np

from neural_network import Examples
from workshop.datasets.dataset import Dataset, as_labels, unusable


def undo_emnist_quirks(path: Path, dataset: Dataset) -> Dataset:
    """Return EMNIST upright, and with letters for its classes. Other data stays as it is."""
    if not path.name.lower().startswith("emnist"):
        return dataset
    dataset = dataset._replace(training=upright(dataset.training), test=upright(dataset.test))
    set_name = "-".join(path.name.split("-")[:2])  # such as emnist-letters
    mapping = path.with_name(f"{set_name}-mapping.txt")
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
