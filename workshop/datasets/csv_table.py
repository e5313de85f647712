"""CSV files with one square grey picture, and its label, on each row."""

import math
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neural_network import Array, Problem
from workshop.datasets.arrays import compact
from workshop.datasets.csv_layout import Layout
from workshop.datasets.csv_text import Block, blocks_of, cells_of
from workshop.datasets.dataset import OTHER_DATA, Part, unusable
from workshop.datasets.numerals import DECIMAL_COMMA, as_labels, count_words, number_in

FIRST = 0  # the index of a row's first cell
LAST = -1  # the index of a row's last cell
OTHER_END = {FIRST: LAST, LAST: FIRST}
CLUE_SAMPLE = 200  # this many rows show the background's shade, and which end has words
BLANK_SHARE = 0.8  # a picture's corner shows the background in at least this share of the rows


class Rows(NamedTuple):  # either end of a row may be its label, so both are still text
    middles: Array  # (rows, pixels - 1): the numbers between the ends
    ends: dict[int, list[str]]  # each row's FIRST cell, and each row's LAST
    line_numbers: list[int]


def read_csv(path: Path, layout: Layout) -> Part:
    rows = read_rows(path, layout)
    label_end = find_label_end(path, layout, rows)
    pixel_end = OTHER_END[label_end]

    corner_cells = rows.ends[pixel_end]
    for cell in dict.fromkeys(corner_cells):  # each different one, in order
        fault = pixel_fault(cell)
        if fault:
            line = rows.line_numbers[corner_cells.index(cell)]
            raise unusable(path, f"{place(line, layout.used[pixel_end])} {fault}")
    corners = compact(np.array(corner_cells, np.float32))
    if label_end == FIRST:
        pixels = np.column_stack([rows.middles, corners])
    else:
        pixels = np.column_stack([corners, rows.middles])
    side = math.isqrt(len(layout.used) - 1)
    images = pixels.reshape(-1, side, side)

    label_cells = rows.ends[label_end]
    names = {cell: label_name(cell) for cell in set(label_cells)}
    labels = as_labels([names[cell] for cell in label_cells])
    line_numbers = rows.line_numbers
    label_column = layout.used[label_end]
    return Part(str(path), images, labels, lambda i: place(line_numbers[i], label_column))


def read_rows(path: Path, layout: Layout) -> Rows:
    middles = []
    firsts: list[str] = []
    lasts: list[str] = []
    line_numbers: list[int] = []
    for block in blocks_of(path, layout.first_line):
        try:
            before, middle, after = parse_block(block, layout)
        except ValueError:
            raise first_fault(path, block, layout) from None
        middles.append(compact(middle))
        firsts += map(str.strip, before[:, -1])
        lasts += map(str.strip, after[:, 0])
        line_numbers += block.keys()
    return Rows(np.concatenate(middles), {FIRST: firsts, LAST: lasts}, line_numbers)


def parse_block(block: Block, layout: Layout) -> tuple[Array, Array, Array]:
    """Return three groups of columns: text up to the FIRST cell, pixels, and text from the LAST.

    Any fault in the block is a ValueError, which first_fault() can explain.
    """
    lines = list(block.values())
    text = "".join(lines)
    # Whole numbers are faster to parse. But asked for one, NumPy may turn nan or inf into any.
    may_hold_floats = any(sign in text for sign in ".eEnN")
    pixel_type = np.float32 if may_hold_floats else np.int32
    columns_before = layout.used.start + 1
    pixel_columns = len(layout.used) - 2
    columns_after = layout.columns - columns_before - pixel_columns
    row_type = [
        ("before", object, (columns_before,)),
        ("pixels", pixel_type, (pixel_columns,)),
        ("after", object, (columns_after,)),
    ]
    rows = np.loadtxt(
        lines, dtype=row_type, comments=None, delimiter=layout.separator, quotechar='"', ndmin=1
    )
    pixels = rows["pixels"]
    if rows.size != len(lines):
        raise ValueError("a stray quote has joined two lines")
    if not 0 <= pixels.min() <= pixels.max() <= 255:
        raise ValueError("a pixel is out of range")
    return rows["before"], pixels, rows["after"]


def first_fault(path: Path, block: Block, layout: Layout) -> Problem:
    """Return the message for the first bad line or cell of a block that did not parse."""
    for number, line in block.items():
        cells = cells_of(line, layout.separator)
        if len(cells) != layout.columns:
            counts = f"line {number} has {len(cells)} cells, and the others have {layout.columns}"
            return unusable(path, f"{counts}. Mend or delete that line.")
        for column in layout.used[1:-1]:
            fault = pixel_fault(cells[column])
            if fault:
                return unusable(path, f"{place(number, column)} {fault}")
    advice = "Look for a stray quote."
    return unusable(path, f"lines {min(block)} to {max(block)} are not CSV. {advice}")


def pixel_fault(cell: str) -> str | None:
    """Return what is wrong with the cell, if anything, as the end of a message."""
    if not cell:
        return "is empty. Fill it in, or delete that line."
    if DECIMAL_COMMA.fullmatch(cell):
        return f"holds '{cell:.20}', with a decimal comma. Save the file with decimal points."
    number = number_in(cell)
    if number is None or not 0 <= number <= 255:
        return f"holds '{cell:.20}', not a pixel from 0 to 255. Correct it. {OTHER_DATA}"
    return None


def place(line: int, column: int) -> str:
    return f"line {line}, column {column + 1}"


def find_label_end(path: Path, layout: Layout, rows: Rows) -> int:
    """Return FIRST or LAST. The first clue that holds for one end, and not the other, decides."""
    background = np.median(rows.middles[:CLUE_SAMPLE])

    def name_of(column: int) -> str:  # without its number: pixel12 is just pixel
        return re.sub("[0-9]+", "", layout.header[layout.used[column]])

    def is_named_unlike_the_pixels(end: int) -> bool:
        has_name = layout.header and layout.header[layout.used[end]]
        return bool(has_name) and name_of(end) != name_of(2)

    def holds_words(end: int) -> bool:
        cells = rows.ends[end][:CLUE_SAMPLE]
        return count_words(cells) > len(cells) / 2

    def leaves_blank_corners(end: int) -> bool:
        """Whether the cell beside this end, and the far end, are as blank as corners are."""
        near_share = np.mean(rows.middles[:, end] == background)
        far_cells = Counter(rows.ends[OTHER_END[end]])
        blanks = sum(count for cell, count in far_cells.items() if number_in(cell) == background)
        far_share = blanks / far_cells.total()
        return min(float(near_share), far_share) >= BLANK_SHARE

    for clue in (is_named_unlike_the_pixels, holds_words, leaves_blank_corners):
        ends = [end for end in (FIRST, LAST) if clue(end)]
        if len(ends) == 1:
            return ends[0]
    firsts, lasts = rows.ends.values()
    if len(set(firsts)) == len(set(lasts)) == 1:
        fault = "its first and last columns never change, so it has a single class or no labels"
        raise unusable(path, f"{fault}. Telling classes apart takes examples of two or more.")
    advice = "Add a header line that calls that column label, and the others pixel0, pixel1, ..."
    raise unusable(path, f"it cannot be told whether the label is first or last. {advice}")


def label_name(cell: str) -> str:
    """Return one spelling for each label: a program that writes floats saves 7 as 7.0 or 7e+00."""
    number = number_in(cell)
    if number is not None and number.is_integer() and not cell.isdigit():
        return str(int(number))
    return cell
