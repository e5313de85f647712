"""A blank picture is a slip, unless blank is what its class is."""

import numpy as np

import neural_network as nn
from neural_network import Array
from workshop.datasets.dataset import Dataset, joined

MOST_NAMED = 10  # of the blank pictures that are left out


def blank_classes(is_blank: Array, labels: Array) -> Array:
    """Return True for each class whose images are mostly blank."""
    return np.bincount(labels, weights=is_blank) > np.bincount(labels) / 2


def without_stray_blanks(dataset: Dataset) -> Dataset:
    """Return cropped data without the blank pictures of its other classes, and name those."""
    both = joined(dataset.training, dataset.test)
    is_blank = ~both.inputs.any(axis=(1, 2))
    is_kept = ~is_blank | blank_classes(is_blank, both.labels)[both.labels]
    strays: Array = np.flatnonzero(~is_kept)
    if not strays.size:
        return dataset
    print(f"Left out {strays.size} of the pictures, in which no ink was found:")
    for i in strays[:MOST_NAMED]:
        print(" ", dataset.files[i] if dataset.files else f"example {i + 1}")
    in_training, in_test = np.split(is_kept, [dataset.training.labels.size])
    training = nn.select(dataset.training, in_training)
    return dataset._replace(training=training, test=nn.select(dataset.test, in_test))
