"""Inputs and labels in the shapes that people keep them in, in Python or in an .npz file."""

import math
from typing import Any

import numpy as np
from PIL import Image

from neural_network import Array, Problem
from workshop.datasets.dataset import OTHER_DATA, Dataset, Part, assemble, check_size, counted
from workshop.datasets.labels import MISSING
from workshop.datasets.numerals import DECIMAL_COMMA
from workshop.ink.cropping import cropped
from workshop.ink.placing import MNIST_SHAPE

SHORTEST_SIDE = 5  # pixels: a row of 4, 9 or 16 numbers is likelier a table's than a picture's
MNIST_PIXELS = 784
USUAL_WHITES = (1, 16, 255)  # images are mostly kept on a scale that ends at one of these
SOURCE = "the arrays"  # what messages call the data that fit() was given
TRANSPOSE_ADVICE = "The examples seem to be columns. Make them rows: np.moveaxis(inputs, -1, 0)."
ORDER_ADVICE = (
    "The arrays are in the order of train_test_split(), with the test inputs second. "
    "Give them as fit(X_train, y_train, X_test, y_test)."
)


def picture_side(pixels: int) -> int | None:
    """Return the side of the square picture that has this many pixels, if there is one."""
    if pixels < SHORTEST_SIDE**2:
        return None
    side = math.isqrt(pixels)
    return side if side**2 == pixels else None


def as_numbers(inputs: Any, name: str) -> Array:
    """Return an array of finite numbers. Messages call the inputs by `name`."""
    try:
        cells = np.asarray(inputs)
    except (TypeError, ValueError) as error:
        raise Problem(f"{name} must be numbers, in rows of one length: {error}.") from error
    if cells.dtype.kind in "ui":  # unsigned or signed integers
        return cells
    try:
        values = cells if cells.dtype.kind == "f" else cells.astype(float)
    except TypeError, ValueError:
        values = np.vectorize(number_or_nan)(cells)
    is_finite = np.isfinite(values)
    if is_finite.all():
        return values

    index = np.unravel_index(is_finite.argmin(), values.shape)
    place = f"the value at {np.array(index).tolist()}"
    columns = list(column_names(inputs))
    if len(columns) in values.shape[-1:]:
        place += f", in the column '{columns[index[-1]]}',"
    raise Problem(f"{name} must be numbers, but {place} {cell_fault(str(cells[index]))}")


def number_or_nan(cell: Any) -> float:
    try:
        return float(cell)
    except TypeError, ValueError:
        return math.nan


def cell_fault(text: str) -> str:
    """Return what is wrong with a value that is no finite number, as the end of a message."""
    if MISSING.fullmatch(text):
        return f"is missing or infinite: '{text}'. Fill it in, or delete that example."
    if DECIMAL_COMMA.fullmatch(text):
        return f"has a decimal comma: '{text}'. With pandas, read the file with decimal=','."
    return f"is '{text:.20}'. Leave that column out, or make it numbers, as pd.get_dummies() does."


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


def white_for(brightest: float) -> int:
    """Return the top of the scale that images with this brightest pixel are on."""
    return min((white for white in USUAL_WHITES if white >= brightest), default=255)


def as_picture(image: Array, white: int) -> Image.Image:
    shades = np.rint(image * (255 / white))
    return Image.fromarray(shades.astype(np.uint8))


def cropped_stack(images: Array) -> Array:
    white = white_for(images.max(initial=0))
    stack = [cropped(as_picture(image, white)) for image in counted(images)]
    return np.array(stack, np.uint8).reshape(-1, *MNIST_SHAPE)  # even if there are none


def as_label_column(labels: Any, name: str) -> Array:
    """Return one number or text for each example, from a list, a column or one-hot rows."""
    try:
        column = np.array(np.asarray(labels).tolist())  # from Python's objects to numbers or text
    except ValueError as error:
        raise Problem(f"{name} must hold one label for each example, and is ragged.") from error
    if column.dtype.kind == "S":  # bytes
        try:
            column = np.strings.decode(column, "utf-8")
        except UnicodeError as error:
            raise Problem(f"{name} holds bytes that are not UTF-8. Save it as text.") from error
    elif column.dtype.kind not in "buif":  # boolean, unsigned, integer or float
        column = column.astype(str)
    elif is_one_hot(column):
        column = column.argmax(axis=1)
    if column.shape[1:] == (1,):
        column = column.ravel()
    if column.ndim != 1:
        raise Problem(f"{name} must hold one label for each example, not the shape {column.shape}.")
    if column.dtype.kind == "f" and all(map(float.is_integer, column.tolist())):
        return column.astype(np.int64)  # 7.0 is the class 7
    return column


def is_one_hot(labels: Array) -> bool:
    has_several_columns = labels.ndim == 2 and labels.shape[1] > 1
    if not has_several_columns or not np.isin(labels, (0, 1)).all():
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
    example_shape = values.shape[1:]
    if test_inputs is not None and shape_of(test_inputs)[1:] != example_shape:
        are_labels_inputs = shape_of(labels)[1:] == example_shape
        if are_labels_inputs:
            raise Problem(ORDER_ADVICE)
    width = values.shape[1]
    columns = tuple(column_names(inputs))
    if columns and len(columns) < width:
        raise Problem("Two columns of inputs have the same name. Rename one.")
    are_images = values.ndim > 2
    if width == MNIST_PIXELS and 0 <= values.min() <= values.max() <= 255:
        are_images = True

    parts = [as_part(SOURCE, {"inputs": values, "labels": labels}, are_images)]
    if test_inputs is not None:
        test_inputs = with_columns(test_inputs, columns, "test_inputs")
        test = {"test_inputs": test_inputs, "test_labels": test_labels}
        parts.append(as_part(SOURCE, test, are_images))
    return assemble(*parts)._replace(columns=columns)


def as_part(source: str, arrays: dict[str, Any], are_images: bool) -> Part:
    """Return a checked part. `arrays` has its inputs and then its labels, under their names."""
    (inputs_name, inputs), (labels_name, labels) = arrays.items()
    name = f"{inputs_name} in {source}"
    inputs = as_numbers(inputs, name)
    check_size(name, inputs.nbytes)
    if are_in_columns(inputs, labels):
        raise Problem(f"{name} has the shape {inputs.shape}. {TRANSPOSE_ADVICE}")
    if are_images:
        inputs = as_images(inputs, name)
    labels = as_label_column(labels, f"{labels_name} in {source}")
    return Part(source, inputs, labels, lambda i: f"{labels_name}[{i}]")


def shape_of(given: Any) -> tuple[int, ...]:
    """Return it even if the rows differ in length, which is for a later check to say."""
    return getattr(given, "shape", None) or np.asarray(given, object).shape


def are_in_columns(inputs: Array, labels: Any) -> bool:
    """Whether there is a label for each column of the inputs, and not for each row."""
    if inputs.ndim < 2:
        return False
    rows, *_, columns = inputs.shape
    label_shape = shape_of(labels)
    return columns in label_shape and rows not in label_shape
