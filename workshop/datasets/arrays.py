"""Inputs and labels in the shapes that people keep them in, in Python or in an .npz file."""

import math
from typing import Any

import numpy as np

from neural_network import Array, Examples, Problem
from workshop.datasets.dataset import OTHER_DATA, Dataset, assemble, check_size

SHORTEST_SIDE = 5  # pixels: a row of 4, 9 or 16 numbers is likelier a table's than a picture's
MNIST_PIXELS = 784
MISSING_AS_TEXT = ("nan", "NaN", "NaT", "<NA>", "")  # what a missing label becomes as text


def picture_side(pixels: int) -> int | None:
    """Return the side of the square picture that has this many pixels, if there is one."""
    if pixels < SHORTEST_SIDE**2:
        return None
    side = math.isqrt(pixels)
    return side if side**2 == pixels else None


def as_numbers(inputs: Any, name: str) -> Array:
    """Return an array of finite numbers. Messages call the inputs by `name`."""
    try:
        values = np.asarray(inputs)
        if values.dtype.kind not in "uif":  # unsigned, integer or float
            values = values.astype(float)
    except (TypeError, ValueError) as error:
        raise Problem(f"{name} must be numbers, in rows of one length: {error}.") from error
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        place = np.argwhere(~np.isfinite(values))[0].tolist()
        raise Problem(f"{name}: the value at {place} is missing or infinite. Fill it in.")
    return values


def as_images(values: Array, name: str) -> Array:
    """Return (examples, height, width), from any of the shapes in which people keep images."""
    match values.shape:
        case (count, pixels):
            side = picture_side(pixels)
            if side:
                values = values.reshape(count, side, side)
        case (count, height, width, 1) | (count, 1, height, width):  # a single channel
            values = values.reshape(count, height, width)
        case (_, _, _, _):
            raise Problem(f"{name}, {values.shape}, is in colour. Average its channels, for grey.")
    if values.ndim != 3 or not values.size:
        raise Problem(f"{name}, {values.shape}, is not a stack of images. {OTHER_DATA}")
    for place in (values.argmin(), values.argmax()):
        value = values.flat[place]
        if not 0 <= value <= 255:
            image, _, _ = np.unravel_index(place, values.shape)
            advice = "Scale the pixels to run from 0 to 255, or from 0 to 1."
            raise Problem(f"{name}: image {image} has the value {value:g}. {advice}")
    return compact(values)


def compact(pixels: Array) -> Array:
    """Return them as bytes, which take a quarter of the memory, or as float32 if they must."""
    as_bytes = pixels.astype(np.uint8, copy=False)
    if as_bytes is pixels or np.array_equal(as_bytes, pixels):
        return as_bytes
    return pixels.astype(np.float32, copy=False)


def border_shades(rows: Array, shape: tuple[int, ...]) -> Array:
    """Return the mean shade of each image's outermost pixels, or a single 0 for a table."""
    if len(shape) == 1:
        return np.zeros(1)
    is_border = np.ones(shape, bool)
    is_border[1:-1, 1:-1] = False
    return rows[:, is_border.ravel()].mean(axis=1)


def as_label_column(labels: Any, name: str) -> Array:
    """Return one number or text for each example, from a list, a column or one-hot rows."""
    try:
        column = np.asarray(labels)
        missing = [each is None or str(each) in MISSING_AS_TEXT for each in column.flat]
        column = np.array(column.tolist())  # from Python's objects to numbers or text
    except ValueError as error:
        raise Problem(f"{name} must hold one label for each example, and is ragged.") from error
    if any(missing):
        raise Problem(f"{name}: label {missing.index(True)} is missing. Fill it in.")
    if column.shape[1:] == (1,):
        column = column.ravel()
    if is_one_hot(column):
        column = column.argmax(axis=1)
    if column.ndim != 1:
        raise Problem(f"{name} must hold one label for each example, not the shape {column.shape}.")
    if column.dtype.kind not in "buif":  # boolean, unsigned, integer or float
        return column.astype(str)
    if column.dtype.kind == "f" and not np.any(column % 1):  # 7.0 is the class 7
        return column.astype(np.int64)
    return column


def is_one_hot(labels: Array) -> bool:
    if labels.ndim != 2 or not np.isin(labels, (0, 1)).all():
        return False
    return bool(np.all(labels.sum(axis=1) == 1))


def column_names(inputs: Any) -> dict[str, Any]:
    """Return the column names of a DataFrame or of one of its rows, each under its text."""
    is_pandas = hasattr(inputs, "iloc")
    names = inputs.keys() if is_pandas else getattr(inputs, "columns", [])
    return {str(name): name for name in names}


def with_columns(inputs: Any, columns: tuple[str, ...], name: str) -> Any:
    """Return these columns of a DataFrame, in this order. Unnamed inputs stay as they are."""
    given = column_names(inputs)
    if not given or not columns:
        return inputs
    missing = [column for column in columns if column not in given]
    if not missing:
        return inputs[[given[column] for column in columns]]
    unnamed = tuple(map(str, range(len(columns))))  # pandas calls such columns 0, 1, 2, ...
    if unnamed in (tuple(given), columns):
        return inputs
    raise Problem(f"The column {missing[0]!r} is not in {name}. Name them as in training.")


def from_python(inputs: Any, labels: Any, test_inputs: Any, test_labels: Any) -> Dataset:
    """Return what fit() was given. Rows are a table's, unless they are 784 pixels as in MNIST."""
    has_half_a_test = (test_inputs is None) != (test_labels is None)
    if inputs is None or labels is None or has_half_a_test:
        raise Problem("fit() needs inputs with labels, and test_inputs with test_labels.")
    values = as_numbers(inputs, "inputs")
    if values.ndim < 2 or not values.size:
        raise Problem(f"inputs must have a row or an image for each example, not {values.shape}.")
    width = values.shape[1]
    columns = tuple(column_names(inputs))
    if columns and len(columns) < width:
        raise Problem("Two columns of inputs have the same name. Rename one.")
    are_images = values.ndim > 2
    if width == MNIST_PIXELS and 0 <= values.min() <= values.max() <= 255:
        are_images = True

    training = as_examples(values, labels, ("inputs", "labels"), are_images)
    test = None
    if test_inputs is not None:
        test_inputs = with_columns(test_inputs, columns, "test_inputs")
        test = as_examples(test_inputs, test_labels, ("test_inputs", "test_labels"), are_images)
    return assemble("the arrays", training, test)._replace(columns=columns)


def as_examples(inputs: Any, labels: Any, names: tuple[str, str], are_images: bool) -> Examples:
    """Return checked inputs and labels. Messages call the two by these `names`."""
    inputs_name, labels_name = names
    inputs = as_numbers(inputs, inputs_name)
    check_size(inputs_name, inputs.nbytes)
    if are_images:
        inputs = as_images(inputs, inputs_name)
    return Examples(inputs, as_label_column(labels, labels_name))
