"""Sees to it that the examples that score a network are not among those that it learns from."""

import zlib

import numpy as np

import neural_network as nn
from neural_network import Array, Data, Examples
from workshop.datasets.dataset import Dataset

FEWEST_TO_SPLIT = 20  # of fewer training examples than this, none can be spared for scoring
FEWEST_FOR_A_TEST = 24  # of fewer than this, a sixth held out would leave too few
BUCKETS = 601  # each image is hashed into one of this many. With an even number, some stay empty
FIRST_TEST_BUCKET = 501  # the last sixth of them are the test part; a blank image is in bucket 0


def with_test_part(dataset: Dataset) -> Dataset:
    """Return it with a test part. That is the training part itself, if none can be spared."""
    training = dataset.training
    test = dataset.test
    if dataset.has_images:  # in a table, equal rows are normal
        test = without_copies(test, training, part="test")
    if not test.labels.size and training.labels.size >= FEWEST_FOR_A_TEST:
        is_test = choose_a_sixth(dataset)
        test = nn.select(training, is_test)
        training = nn.select(training, ~is_test)
        print(f"There is no test part, so about a sixth is held out: {test.labels.size} examples")
    training = shuffled_if_sorted(training)
    test = shuffled_if_sorted(test) if test.labels.size else training
    return dataset._replace(training=training, test=test)


def choose_a_sixth(dataset: Dataset) -> Array:
    """Return True for each training example that is to be a test example instead."""
    inputs, labels = dataset.training
    if not dataset.has_images:
        return np.random.default_rng(1).permutation(labels.size) < round(labels.size / 6)
    is_test = np.array([bucket_of(image) >= FIRST_TEST_BUCKET for image in inputs])
    return is_test & np.isin(labels, labels[~is_test])  # no class may lose all of its images


def bucket_of(image: Array) -> int:
    """Return a number that the image alone decides, so that copies and old images keep their part.

    It goes by where the shades rise and fall, and so is the same on any scale and for a negative.
    """
    pixels = image.ravel()
    before = pixels[:-1]
    after = pixels[1:]
    hash_of_rises = zlib.crc32(after > before)
    hash_of_falls = zlib.crc32(after < before)
    return abs(hash_of_rises - hash_of_falls) % BUCKETS


def with_unseen_validation(data: Data) -> Data:
    """Return it without the validation images that are also trained on, if that leaves any."""
    if data.validation is data.training:
        return data
    unseen = without_copies(data.validation, data.training, part="validation")
    if unseen.labels.size:
        return data._replace(validation=unseen)
    if data.validation.labels.size:
        print("That leaves none, so the validation score is on the training examples.")
        return data._replace(validation=data.training)
    return data


def without_copies(examples: Examples, training: Examples, part: str) -> Examples:
    trained_on = {hash(image.tobytes()) for image in training.inputs}  # a hash saves memory
    is_copy = np.array([hash(image.tobytes()) in trained_on for image in examples.inputs], bool)
    copies = is_copy.sum()
    if copies:
        print(f"Left out {copies} of the {is_copy.size} {part} images: they equal training images.")
    return nn.select(examples, ~is_copy)


def shuffled_if_sorted(examples: Examples) -> Examples:
    """Return them shuffled if they are sorted by class: the first N would leave classes out."""
    class_changes = np.count_nonzero(np.diff(examples.labels))
    if class_changes >= np.unique(examples.labels).size:
        return examples
    order = np.random.default_rng(2).permutation(examples.labels.size)
    return nn.select(examples, order)
