"""Where every form of data meets: inputs and labels are checked, and become a Dataset."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

import neural_network as nn
from neural_network import Array, Examples, Problem

SIZE_LIMIT = 2**31  # bytes
TOO_LARGE = "it is over the limit of 2 GiB. Use a part of it"
OTHER_DATA = "For any other data, use workshop.fit(inputs, labels) in Python."
SHORTEST_SIDE = 5  # a row of 4, 9 or 16 numbers is far likelier a table's than a picture's


class Dataset(NamedTuple):
    training: Examples  # each label is a place in `classes`
    test: Examples
    classes: Array
    from_folders: bool = False


def assemble(source: object, training: Examples, test: Examples | None) -> Dataset:
    """From examples whose labels are as the user wrote them. Messages name the `source`."""
    parts = [training, test] if test else [training]
    shape = training.inputs.shape[1:]
    for name, (inputs, labels) in zip(("training", "test"), parts):
        if inputs.shape != (len(labels), *shape) or not len(labels):
            raise Problem(
                f"Cannot use {source}: the shapes do not match. The {name} part has {len(labels)} "
                f"labels for inputs of shape {inputs.shape}, and needs one for each {shape} input."
            )
    if test and len(shape) == 2 and (test.inputs.max() > 1) != (training.inputs.max() > 1):
        raise Problem(f"In {source}, only one part has pixels of 0 to 1. Scale both parts alike.")
    classes, places = np.unique(
        np.concatenate([part.labels for part in parts]), return_inverse=True
    )
    count = len(training.labels)
    training = Examples(training.inputs, places[:count])
    check_classes(source, classes[np.unique(training.labels)], count)
    if test:
        test = Examples(test.inputs, places[count:])
    else:
        training, test = hold_out_test(training)
    return Dataset(shuffled_if_sorted(training), shuffled_if_sorted(test), classes)


def check_classes(source: object, classes: Array, examples: int) -> None:
    if len(classes) == 1:
        raise Problem(
            f"Cannot use {source}: every training example is of the class '{classes[0]}'. "
            "Telling classes apart takes examples of two or more."
        )
    if len(classes) == examples or len(classes) > max(100, examples / 2):
        raise Problem(
            f"Cannot use {source}: its {examples} examples have {len(classes)} different labels, "
            "like names or measurements. Label each with a class that it shares with others."
        )


def hold_out_test(examples: Examples) -> tuple[Examples, Examples]:
    count = len(examples.labels)
    is_test = np.random.default_rng(1).permutation(count) < max(1, round(count / 6))
    print(f"There is no test part, so a fixed random sixth is held out: {is_test.sum()} examples")
    return nn.select(examples, ~is_test), nn.select(examples, is_test)


def shuffled_if_sorted(examples: Examples) -> Examples:
    """The first N of examples that are sorted by class would leave most classes out."""
    changes = np.count_nonzero(np.diff(examples.labels))
    if changes >= len(np.unique(examples.labels)):
        return examples
    return nn.select(examples, np.random.default_rng(2).permutation(len(examples.labels)))


def as_labels(names: Sequence[str]) -> Array:
    """Whole numbers if that is all they are, so that 10 sorts after 9; otherwise text."""
    numbers = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in set(names))
    return np.array([int(name) for name in names] if numbers else names)


def picture_side(pixels: int) -> int | None:
    side = math.isqrt(max(0, pixels))
    return side if side * side == pixels and side >= SHORTEST_SIDE else None


def as_numbers(inputs: Any, name: str) -> Array:
    try:
        values = np.asarray(inputs)
        values = values if values.dtype.kind in "uif" else values.astype(np.float32)
    except (TypeError, ValueError) as error:
        raise Problem(f"{name} must be numbers, in rows of one length: {error}.") from error
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        place = np.argwhere(~np.isfinite(values))[0].tolist()
        raise Problem(f"{name}: the value at {place} is missing or infinite. Fill it in.")
    return values


def as_images(values: Array, name: str) -> Array:
    """(examples, height, width), from any of the shapes in which people keep images."""
    if values.ndim == 2 and (side := picture_side(values.shape[1])):
        values = values.reshape(-1, side, side)
    if values.ndim == 4 and 1 in (values.shape[1], values.shape[3]):  # a single channel
        values = values.squeeze(axis=3 if values.shape[3] == 1 else 1)
    if values.ndim == 4:
        raise Problem(
            f"{name}, {values.shape}, is in colour. Average its channels to make it grey."
        )
    if values.ndim != 3 or not values.size:
        raise Problem(f"{name}, {values.shape}, is not a stack of images. {OTHER_DATA}")
    if values.min() < 0 or values.max() > 255:
        worst = values.argmin() if values.min() < 0 else values.argmax()
        raise Problem(
            f"{name}: image {worst // values[0].size} has the value {values.flat[worst]:g}. "
            "Scale the pixels to run from 0 to 255, or from 0 to 1."
        )
    return compact(values)


def compact(pixels: Array) -> Array:
    """As bytes, a quarter of the memory, unless they have fractions."""
    as_bytes = pixels.astype(np.uint8, copy=False)
    is_same = as_bytes is pixels or np.array_equal(as_bytes, pixels)
    return as_bytes if is_same else pixels.astype(np.float32, copy=False)


def as_label_column(labels: Any, name: str) -> Array:
    column = np.asarray(labels)
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim == 2 and np.isin(column, (0, 1)).all() and (column.sum(axis=1) == 1).all():
        column = column.argmax(axis=1)  # they were one-hot
    if column.ndim != 1:
        raise Problem(f"{name} must hold one label for each example, not the shape {column.shape}.")
    if column.dtype.kind in "Of":
        for place, label in enumerate(column.tolist()):
            if str(label) in ("None", "nan", "<NA>") and not isinstance(label, str):
                raise Problem(f"{name}: label {place} is missing. Fill it in.")
        column = np.array(column.tolist())  # from Python's objects to numbers or text
    if column.dtype.kind == "f" and (column % 1 == 0).all():
        return column.astype(np.int64)
    return column if column.dtype.kind in "buif" else column.astype(str)


def from_python(inputs: Any, labels: Any, test_inputs: Any, test_labels: Any) -> Dataset:
    """What fit() was given. Rows are a table's, unless they are 784 pixels as MNIST's are."""
    if inputs is None or labels is None or (test_inputs is None) != (test_labels is None):
        raise Problem("fit() needs inputs with labels, and test_inputs with test_labels.")
    values = as_numbers(inputs, "inputs")
    if values.ndim < 2 or not values.size:
        raise Problem(f"inputs must have a row or an image for each example, not {values.shape}.")
    are_pixels = values.shape[1] == 784 and values.min() >= 0 and values.max() <= 255

    def examples(prefix: str, inputs: Any, labels: Any) -> Examples:
        inputs = as_numbers(inputs, f"{prefix}inputs")
        if inputs.nbytes > SIZE_LIMIT:
            raise Problem(f"Cannot use {prefix}inputs: {TOO_LARGE}.")
        if values.ndim > 2 or are_pixels:
            inputs = as_images(inputs, f"{prefix}inputs")
        return Examples(inputs, as_label_column(labels, f"{prefix}labels"))

    test = None if test_inputs is None else examples("test_", test_inputs, test_labels)
    return assemble("the arrays", examples("", values, labels), test)
