"""Where every form of data meets: inputs and labels are checked, and become a Dataset."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import neural_network as nn
from neural_network import Array, Examples, Problem
from workshop.datasets.labels import find_slip, tidied

SIZE_LIMIT = 2**31  # bytes: larger data is refused
MOST_CLASSES = 1000  # data with more classes is refused
MANY_CLASSES = 100  # with more classes than this, each needs two examples on average
SCALE_MISMATCH = 5  # if one part is this many times as bright as another, their scales differ
TOO_UNLIKELY = 1e-6  # what has a smaller chance than this is no accident
OTHER_DATA = "For any other data, use workshop.fit(inputs, labels) in Python."


class Part(NamedTuple):  # the training or the test examples, as a file, folder or array has them
    source: str  # what messages call it
    inputs: Array
    labels: Array  # as the user wrote them
    place_of: Callable[[int], str] = "label {}".format  # where the user can find the i-th label


class Dataset(NamedTuple):
    training: Examples  # each label is an index into `classes`
    test: Examples  # there may be none, until with_test_part() has held some out
    classes: Array
    files: Sequence[Path] = ()  # of each training and then each test picture, if from folders
    is_cropped: bool = False
    columns: tuple[str, ...] = ()  # the features' names, if they have any

    @property
    def has_images(self) -> bool:  # as opposed to the rows of a table
        return self.training.inputs.ndim == 3


def unusable(source: object, fault: str) -> Problem:
    return Problem(f"Cannot use {source}: {fault}")


def joined(one: Examples, other: Examples) -> Examples:
    return Examples._make(map(np.concatenate, zip(one, other)))


def counted[Item](pictures: Collection[Item]) -> Iterator[Item]:
    """Give each in turn, and show the progress."""
    for number, picture in enumerate(pictures, start=1):
        nn.show_counter(f"Picture {number} of {len(pictures)}")
        yield picture
    nn.show_counter("")


def check_size(source: object, size: float) -> None:
    if size > SIZE_LIMIT:
        raise unusable(source, "it is over the limit of 2 GiB. Use a part of it.")


def assemble(*parts: Part) -> Dataset:
    """Return checked data, from a training part and perhaps a test part."""
    source = " and ".join(dict.fromkeys(part.source for part in parts))  # each name once
    check_inputs(source, parts)
    parts = tuple(part._replace(labels=tidied(part.labels)) for part in parts)
    labels = np.concatenate([part.labels for part in parts])
    classes, indices, counts = np.unique(labels, return_inverse=True, return_counts=True)
    check_labels(parts, classes, counts)

    training_part, *test_parts = parts
    training_labels, test_labels = np.split(indices, [training_part.labels.size])
    check_classes(source, classes, training_labels, test_labels)
    training = Examples(training_part.inputs, training_labels)
    test_inputs = test_parts[0].inputs if test_parts else training.inputs[:0]
    return Dataset(training, Examples(test_inputs, test_labels), classes)


def check_labels(parts: tuple[Part, ...], classes: Array, counts: Array) -> None:
    """Refuse a missing or stray label, and say where the first of its kind is."""
    slip = find_slip(dict(zip(classes.astype(str).tolist(), counts)))
    if not slip:
        return
    label, fault = slip
    advice = "Correct it, or delete that example. If it is a class, give it another name."
    for part in parts:
        is_slip = part.labels.astype(str) == label
        if is_slip.any():
            place = part.place_of(is_slip.argmax())
            raise unusable(part.source, f"{place} holds '{label:.20}', {fault}. {advice}")


def check_inputs(source: object, parts: tuple[Part, ...]) -> None:
    """Refuse parts that differ in shape or scale, or that lack a label for each example."""
    shape = parts[0].inputs.shape[1:]
    for name, (_, inputs, labels, _) in zip(("training", "test"), parts):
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
        advice = f"Give each class several examples. The limit is {MOST_CLASSES:,} classes."
        raise unusable(source, f"{fault}. {advice}")
    if np.unique(test).size == 1:
        only_class = test[0]
        chance = np.mean(training == only_class) ** test.size  # if the test were like the training
        if chance < TOO_UNLIKELY:
            fault = f"every test label is '{classes[only_class]}', like a placeholder"
            raise unusable(source, f"{fault}. Give the true labels, or leave the test part out.")
