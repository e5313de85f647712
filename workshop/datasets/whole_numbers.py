"""Reads rows of plain numbers from 0 to 255, as nearly all CSV files of pictures have them.

np.loadtxt goes cell by cell. This works on all the characters at once, in a third of the time.
"""

import numpy as np

from neural_network import Array


def read_whole_numbers(rows: list[str], separator: str, columns: int) -> Array | None:
    """(rows, columns) bytes, or None if the rows hold anything else at all."""
    # Three line ends come first, so that every cell has three characters before its end.
    text = np.frombuffer("\n".join(["\n\n", *rows, ""]).encode(), np.uint8)
    digits = text - np.uint8(ord("0"))  # any other character comes out above 9
    is_digit = digits < 10
    is_end = (text == ord(separator)) | (text == ord("\n"))
    ends = np.flatnonzero(is_end[3:])
    if len(ends) != len(rows) * columns or not (is_digit | is_end).all():
        return None
    has_empty_cell = (is_end[3:] & is_end[2:-1]).any()
    has_four_digits = (is_digit[3:] & is_digit[2:-1] & is_digit[1:-2] & is_digit[:-3]).any()
    is_ragged = (text[3:][ends[columns - 1 :: columns]] != ord("\n")).any()
    if has_empty_cell or has_four_digits or is_ragged:
        return None

    # Work out the number that would end at each character, and keep those at the cells' ends.
    digits *= is_digit.view(np.uint8)
    ones, tens, hundreds = digits[2:-1], digits[1:-2], digits[:-3] * is_digit[1:-2].view(np.uint8)
    numbers = (hundreds * np.uint8(10) + tens).astype(np.uint16) * np.uint16(10) + ones
    cells: Array = numbers.take(ends).reshape(len(rows), columns)
    return cells.astype(np.uint8) if cells.max() <= 255 else None
