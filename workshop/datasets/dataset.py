"""Where every form of data meets: inputs and labels are checked, and become a Dataset."""

import re
from typing import NamedTuple

import numpy as np

import neural_network as nn
from neural_network import Array, Examples, Problem

SIZE_LIMIT = 2**31  # bytes: larger data is refused
MOST_CLASSES = 1000  # data with more classes is refused
MANY_CLASSES = 100  # with more classes than this, each needs two examples on average
SCALE_MISMATCH = 5  # if one part is this many times as bright as another, their scales differ
TOO_UNLIKELY = 1e-6  # what has a smaller chance than this is no accident
WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")  # as Python prints one, and within 64 bits
OTHER_DATA = "For any other data, use workshop.fit(inputs, labels) in Python."


class Dataset(NamedTuple):
    training: Examples  # each label is an index into `classes`
    test: Examples
    classes: Array
    from_folders: bool = False
    columns: tuple[str, ...] = ()  # the features' names, if they have any


def unusable(source: object, fault: str) -> Problem:
    return Problem(f"Cannot use {source}: {fault}")


def two_data_sets(folder: object, one: object, another: object) -> Problem:
    advice = "Give --data a folder that holds only one, or one of the files."
    return Problem(f"{folder} holds two data sets: {one} and {another}. {advice}")


def check_size(source: object, size: float) -> None:
    if size > SIZE_LIMIT:
        raise unusable(source, "it is over the limit of 2 GiB. Use a part of it.")


def assemble(source: object, training: Examples, test: Examples | None = None) -> Dataset:
    """Return checked data, from examples with the user's own labels. Messages name `source`."""
    parts = [training, test] if test else [training]
    check_inputs(source, parts)
    count = training.labels.size
    labels = np.concatenate([part.labels for part in parts])
    classes, indices = np.unique(labels, return_inverse=True)
    training_labels, test_labels = np.split(indices, [count])
    check_classes(source, classes, training_labels, test_labels)
    training = Examples(training.inputs, training_labels)
    if test:
        test = Examples(test.inputs, test_labels)
    else:
        sixth = max(1, round(count / 6))
        print(f"There is no test part, so a fixed random sixth is held out: {sixth} examples")
        is_test = np.random.default_rng(1).permutation(count) < sixth
        test = nn.select(training, is_test)
        training = nn.select(training, ~is_test)
    return Dataset(shuffled_if_sorted(training), shuffled_if_sorted(test), classes)


def check_inputs(source: object, parts: list[Examples]) -> None:
    """Refuse parts that differ in shape or scale, or that lack a label for each example."""
    shape = parts[0].inputs.shape[1:]
    for name, (inputs, labels) in zip(("training", "test"), parts):
        if inputs.shape != (labels.size, *shape) or not labels.size:
            found = f"the {name} part has {labels.size} labels for inputs of shape {inputs.shape}"
            raise unusable(source, f"{found}, which do not match. Give one label to each {shape}.")
    brightest = [float(part.inputs.max()) for part in parts]
    are_images = len(shape) == 2
    if are_images and max(brightest) > SCALE_MISMATCH * min(brightest):
        fault = f"its parts' brightest pixels are {brightest}"
        raise unusable(source, f"{fault}. Scale both parts alike.")


def check_classes(source: object, classes: Array, training: Array, test: Array) -> None:
    """Refuse labels that cannot be classes. `training` and `test` hold indices into `classes`."""
    trained_classes = np.unique(training).size
    if trained_classes == 1:
        fault = f"every training example is of the class '{classes[training[0]]}'"
        raise unusable(source, f"{fault}. Telling classes apart takes examples of two or more.")
    are_all_different = trained_classes == training.size
    are_mostly_different = trained_classes > max(MANY_CLASSES, training.size / 2)
    if are_all_different or are_mostly_different or classes.size > MOST_CLASSES:
        fault = f"it has {classes.size} different labels, like names or measurements"
        raise unusable(source, f"{fault}. Group them into classes: the limit is {MOST_CLASSES:,}.")
    if np.unique(test).size == 1:
        only_class = test[0]
        chance = np.mean(training == only_class) ** test.size  # if the test were like the training
        if chance < TOO_UNLIKELY:
            fault = f"every test label is '{classes[only_class]}', like a placeholder"
            raise unusable(source, f"{fault}. Give the true labels, or leave the test part out.")


def shuffled_if_sorted(examples: Examples) -> Examples:
    """Return them shuffled if they are sorted by class: the first N would leave classes out."""
    class_changes = np.count_nonzero(np.diff(examples.labels))
    if class_changes >= np.unique(examples.labels).size:
        return examples
    order = np.random.default_rng(2).permutation(examples.labels.size)
    return nn.select(examples, order)


def as_labels(names: list[str]) -> Array:
    """Return whole numbers if that is all they are, so that 10 sorts after 9; otherwise text."""
    labels = np.array(names)
    if all(map(WHOLE_NUMBER.fullmatch, set(names))):
        return labels.astype(np.int64)
    return labels
