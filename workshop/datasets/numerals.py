"""Tells numbers from words, in the text of a cell or a label."""

import re

import numpy as np

from neural_network import Array

NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")  # as Python prints one, and within 64 bits
DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,[0-9]+([eE][-+]?[0-9]+)?")


def number_in(cell: str) -> float | None:
    """Return the number that the cell holds. Words that float() takes, such as nan, are none."""
    return float(cell) if NUMBER.fullmatch(cell) else None


def count_words(cells: list[str]) -> int:
    """Return how many of the cells hold something that is not a number."""
    return sum(1 for cell in cells if cell and not NUMBER.fullmatch(cell))


def as_labels(names: list[str]) -> Array:
    """Return whole numbers if that is all they are, so that 10 sorts after 9; otherwise text."""
    labels = np.array(names)
    if all(map(WHOLE_NUMBER.fullmatch, set(names))):
        return labels.astype(np.int64)
    return labels
