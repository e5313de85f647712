"""Works out how a CSV file is laid out: its separator, title, header and index column."""

import itertools
import re
import statistics
from pathlib import Path
from typing import NamedTuple

from neural_network import Problem
from workshop.datasets.arrays import picture_side
from workshop.datasets.csv_text import SEPARATORS, Block, blocks_of, cells_of
from workshop.datasets.dataset import OTHER_DATA, unusable
from workshop.datasets.numerals import count_words, number_in

LAYOUT_SAMPLE = 50  # this many lines are enough to outvote a title and a ragged row
SHORTEST_COUNT = 11  # fewer cells than this may count up by chance
INDEX_NAMES = ("", "unnamed: 0", "index", "id", "imageid")


class Layout(NamedTuple):
    separator: str | None  # None for spaces
    first_line: int  # of the examples
    header: list[str]  # a name for each column, or none at all
    columns: int
    used: range  # the columns of the label and the pixels


class Unlabelled(Problem):
    """A file has pictures but no labels, as a competition's test file does."""


def find_layout(path: Path) -> Layout:
    lines = first_lines(path)
    separator = find_separator(list(lines.values()))
    rows = [(number, cells_of(line, separator)) for number, line in lines.items()]
    commonest_lengths = statistics.multimode(len(cells) for _, cells in rows)
    columns = max(commonest_lengths, default=0)

    header: list[str] = []
    table = []  # the rows of examples
    first_line = 0
    for number, cells in rows:
        is_at_top = not (header or first_line)
        if is_at_top and is_title(cells, columns):
            continue
        if is_at_top and is_header(cells):
            header = cells_of(lines[number].removeprefix("#"), separator)  # np.savetxt adds a #
            continue
        first_line = first_line or number
        if len(cells) == columns:
            table.append(cells)
    if not table:
        raise unusable(path, f"it has no rows of numbers. {OTHER_DATA}")

    if len(header) > columns and any(header[columns:]):
        fault = f"its header has {len(header)} names, for {columns} columns"
        raise unusable(path, f"{fault}. Give each column one name.")
    if header:
        header = padded_header(header, table, columns)
    used = used_columns(header, table)
    check_columns(path, header, used)
    return Layout(separator, first_line, header, columns, used)


def first_lines(path: Path) -> Block:
    lines = {}
    for block in blocks_of(path):
        for number, line in block.items():
            lines[number] = line
            if len(lines) == LAYOUT_SAMPLE:
                return lines
    return lines


def find_separator(lines: list[str]) -> str | None:
    """Return what separates the cells of the examples, or None if only spaces do."""
    if not lines:
        return None
    # A line of middling length is neither a title nor a header, which may have another separator.
    line = sorted(lines, key=len)[len(lines) // 2]
    most = max(map(line.count, SEPARATORS))
    if most < len(line.split()) / 2:
        return None
    for separator in SEPARATORS:
        if line.count(separator) > most / 2:  # decimal commas can outnumber it, but only just
            return separator
    return None


def is_title(cells: list[str], columns: int) -> bool:
    """Whether it is a few words. A few numbers are a ragged row, which must not be skipped."""
    filled = len(cells) - cells.count("")
    is_short = filled < columns / 2
    return is_short and count_words(cells) > filled / 4


def is_header(cells: list[str]) -> bool:
    """Whether it has names, or the columns' own numbers, where there should be pixels."""
    middle = cells[2:-2] or cells  # the ends may hold an index and a label
    is_mostly_words = count_words(middle) > len(middle) / 2
    return is_mostly_words or counts_up(middle)


def counts_up(cells: list[str]) -> bool:
    """Whether each cell holds one more than the one before, for too long to be chance."""
    start = number_in(cells[0])
    if start is None or len(cells) < SHORTEST_COUNT:
        return False
    counter = itertools.count(start)
    return all(number_in(cell) == next(counter) for cell in cells)


def padded_header(header: list[str], table: list[list[str]], columns: int) -> list[str]:
    """Return the header with an empty name for each column that it lacks."""
    unnamed = [""] * (columns - len(header))
    if any(cells[-1] for cells in table):  # R gives its index no name, nor even an empty cell
        return unnamed + header
    return header + unnamed  # the rows end in a separator


def used_columns(header: list[str], table: list[list[str]]) -> range:
    """Return the columns that remain without empty ones at either side, and without an index."""
    columns = [list(column) for column in zip(*table)]
    filled = []
    for i, column in enumerate(columns):
        is_named = header and header[i]
        if is_named or any(column):
            filled.append(i)
    first = min(filled, default=0)
    last = max(filled, default=0)
    while first < last:  # a file that was saved twice has two indexes
        name = header[first] if header else None
        if not is_index(name, columns[first], columns_after=last - first):
            break
        first += 1
    return range(first, last + 1)


def is_index(name: str | None, cells: list[str], columns_after: int) -> bool:
    """Whether a first column only numbers the rows, as one from pandas or R does.

    `name` is None if there is no header.
    """
    is_named_so = name is not None and name.lower() in INDEX_NAMES
    has_repeats = len(set(cells)) < len(cells)
    if has_repeats:  # these are likelier labels, but the index of two joined tables repeats too
        is_only_label = picture_side(columns_after) is not None  # the rest are all pixels
        return is_named_so and not is_only_label
    rest_is_label_and_picture = picture_side(columns_after - 1) is not None
    if is_named_so or rest_is_label_and_picture:
        return True
    return name is None and counts_up(cells)


def check_columns(path: Path, header: list[str], used: range) -> None:
    """Refuse a file whose used columns are not a label and a square picture's pixels, in order."""
    count = len(used)
    if picture_side(count):
        fault = f"its {count} columns make a picture, with no label column"
        advice = "Use a file that has each picture's label first or last in its row."
        raise Unlabelled(f"Cannot use {path}: {fault}. {advice}")
    if not picture_side(count - 1):
        fault = f"its {count} columns are not a label and a square picture"
        advice = "Give each example a row, and delete any other column, such as an index."
        raise unusable(path, f"{fault}, as 1 + 28 x 28 = 785 are. {advice} {OTHER_DATA}")
    numbers = []
    for name in header[used.start + 1 : used.stop - 1]:  # either end may be the label's
        match = re.fullmatch(r"\D*(\d+)", name)  # as in pixel12
        if not match:
            return
        numbers.append(int(match[1]))
    are_distinct = len(set(numbers)) == len(numbers)
    if are_distinct and numbers != sorted(numbers):
        raise unusable(path, "its pixel columns are out of order. Sort them by number.")
