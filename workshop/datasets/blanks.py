"""Blank pictures are left out of training, unless their class is mostly blank."""

import numpy as np

import neural_network as nn
from neural_network import Array
from workshop.datasets.dataset import Dataset, joined


def blank_classes(is_blank: Array, labels: Array) -> Array:
    """Return True for each class whose images are mostly blank."""
    return np.bincount(labels, weights=is_blank) > np.bincount(labels) / 2


def without_stray_blanks(dataset: Dataset) -> Dataset:
    """Return cropped data without the blank pictures of its other classes, and name those."""
    images, labels = joined(dataset.training, dataset.test)
    is_blank = ~images.any(axis=(1, 2))
    del images  # this copy is as large as the data
    is_blank_class = blank_classes(is_blank, labels)
    for name in dataset.classes[is_blank_class]:
        print(f"No ink was found in most pictures of '{name}', so it is the answer for any blank.")
    is_kept = ~is_blank | is_blank_class[labels]
    strays: Array = np.flatnonzero(~is_kept)
    for i in strays:
        name = dataset.files[i] if dataset.files else f"example {i + 1}"
        print(f"Left out {name}, in which no ink was found")
    in_training, in_test = np.split(is_kept, [dataset.training.labels.size])
    training = nn.select(dataset.training, in_training)
    return dataset._replace(training=training, test=nn.select(dataset.test, in_test))
