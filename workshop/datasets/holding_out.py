"""Gives data that has no test part one."""

import numpy as np

import neural_network as nn
from neural_network import Examples
from workshop.datasets.dataset import Dataset

FEWEST_TO_SPLIT = 20  # of fewer training examples than this, none can be spared for scoring


def with_test_part(dataset: Dataset) -> Dataset:
    """Return it with a test part. That is the training part itself, if none can be spared."""
    training = dataset.training
    test = dataset.test
    if not test.labels.size and training.labels.size * 5 / 6 >= FEWEST_TO_SPLIT:
        training, test = hold_out_a_sixth(training)
    training = shuffled_if_sorted(training)
    test = shuffled_if_sorted(test) if test.labels.size else training
    return dataset._replace(training=training, test=test)


def hold_out_a_sixth(examples: Examples) -> tuple[Examples, Examples]:
    """Return a training part and a test part."""
    count = examples.labels.size
    sixth = round(count / 6)
    print(f"There is no test part, so a fixed random sixth is held out: {sixth} examples")
    is_test = np.random.default_rng(1).permutation(count) < sixth
    return nn.select(examples, ~is_test), nn.select(examples, is_test)


def shuffled_if_sorted(examples: Examples) -> Examples:
    """Return them shuffled if they are sorted by class: the first N would leave classes out."""
    class_changes = np.count_nonzero(np.diff(examples.labels))
    if class_changes >= np.unique(examples.labels).size:
        return examples
    order = np.random.default_rng(2).permutation(examples.labels.size)
    return nn.select(examples, order)
