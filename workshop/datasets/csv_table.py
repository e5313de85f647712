"""CSV files with one square grey picture, and its label, on each row."""

import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from neural_network import Array, Examples, Problem
from workshop.datasets.arrays import OTHER_DATA, Dataset, as_labels, assemble, compact
from workshop.datasets.csv_layout import Layout, Line, blocks_of, cells_of, number_in
from workshop.datasets.whole_numbers import read_whole_numbers

SAMPLE_ROWS = 200  # enough to show the background's shade, and which end has words
MISSING = re.compile(r"nan?|n/a|null|none|-?inf|#.+", re.IGNORECASE)  # as programs write it
BLANK_SHARE = 0.8  # a picture's corner shows the background at least this often

Parsed = tuple[Iterable[str], Array, Iterable[str]]  # first cells, those between, and last cells


def read_csv_set(tables: dict[Path, Layout]) -> Dataset:
    """From a training file and perhaps a test file, in that order."""
    images, names = zip(*(read_csv(path, layout) for path, layout in tables.items()))
    labels = np.split(as_labels(list(itertools.chain(*names))), [len(names[0])])
    training, *test = map(Examples, images, labels)
    return assemble(" and ".join(map(str, tables)), training, test[0] if test else None)


def read_csv(path: Path, layout: Layout) -> tuple[Array, list[str]]:
    values, ends, line_numbers = read_rows(path, layout)

    def check(end: int, is_pixel: bool) -> None:
        for cell in dict.fromkeys(ends[end]):
            if fault := cell_fault(cell, is_pixel):
                raise bad_cell(path, line_numbers[ends[end].index(cell)], layout.used[end], fault)

    for end in ends:
        check(end, is_pixel=False)
    label_end = find_label_end(path, layout, ends, values)
    pixel_end = -1 - label_end
    check(pixel_end, is_pixel=True)
    corners = np.array(ends[pixel_end], np.float32)
    values = values.astype(np.float32, copy=False) if (corners % 1).any() else values
    values[:, pixel_end] = corners
    pixels = values[:, 1:] if label_end == 0 else values[:, :-1]

    names = {cell: label_name(cell) for cell in set(ends[label_end])}
    labels = [names[cell] for cell in ends[label_end]]
    if stray := stray_label(labels):
        fault = f"holds {stray[:20]!r}, unlike the other labels. Correct it, or delete that line."
        raise bad_cell(path, line_numbers[labels.index(stray)], layout.used[label_end], fault)
    side = math.isqrt(pixels.shape[1])
    return pixels.reshape(-1, side, side), labels


def read_rows(path: Path, layout: Layout) -> tuple[Array, dict[int, list[str]], list[int]]:
    """Either end of a row may be the label, so both stay text, and are 0 among the values."""
    # Once it has freed one large array, Linux's allocator keeps the memory of each block's
    # temporary arrays for the next. That halves the time.
    np.empty(2**24, np.uint8)
    blocks, line_numbers = [], []
    ends: dict[int, list[str]] = {0: [], -1: []}
    for block in blocks_of(path, layout.first_line):
        firsts, middles, lasts = parse_plain(block, layout) or parse_any(path, block, layout)
        blocks.append(np.zeros((len(block), len(layout.used)), middles.dtype))
        blocks[-1][:, 1:-1] = middles
        ends[0] += map(str.strip, firsts)
        ends[-1] += map(str.strip, lasts)
        line_numbers += [number for number, _ in block]
    return np.concatenate(blocks), ends, line_numbers


def parse_plain(block: list[Line], layout: Layout) -> Parsed | None:
    """Quickly, if there are no quotes, no fractions and no faults."""
    separator = layout.separator or " "
    before, after = layout.used.start + 1, layout.columns - layout.used.stop + 1
    firsts, middles, lasts = [], [], []
    for _, line in block:
        *start, rest = line.split(separator, before)
        middle, *end = rest.rsplit(separator, after)
        if len(end) < after or '"' in line:
            return None
        firsts.append(start[-1])
        middles.append(middle)
        lasts.append(end[0])
    pixels = read_whole_numbers(middles, separator, len(layout.used) - 2)
    return None if pixels is None else (firsts, pixels, lasts)


def parse_any(path: Path, block: list[Line], layout: Layout) -> Parsed:
    before, middle = layout.used.start + 1, len(layout.used) - 2
    fields = [("before", "O", (before,)), ("middle", "f4", (middle,))]
    fields += [("after", "O", (layout.columns - before - middle,))]
    text = [line for _, line in block]
    with suppress(ValueError):
        rows = np.loadtxt(text, fields, None, layout.separator, quotechar='"', ndmin=1)
        pixels = rows["middle"]
        if len(rows) == len(text) and 0 <= pixels.min() <= pixels.max() <= 255:
            return rows["before"][:, -1], compact(pixels), rows["after"][:, 0]
    raise first_fault(path, block, layout)


def first_fault(path: Path, block: list[Line], layout: Layout) -> Problem:
    for number, line in block:
        cells = cells_of(line, layout.separator)
        if len(cells) != layout.columns:
            fault = f"line {number} has {len(cells)} cells, and the others have {layout.columns}"
            return Problem(f"Cannot use {path}: {fault}. Mend or delete that line.")
        for column in layout.used[1:-1]:
            if cause := cell_fault(cells[column], is_pixel=True):
                return bad_cell(path, number, column, cause)
    place = f"lines {block[0][0]} to {block[-1][0]}"
    return Problem(f"Cannot use {path}: {place} are not valid CSV. Look for a stray quote.")


def cell_fault(cell: str, is_pixel: bool) -> str | None:
    number = number_in(cell)
    if not cell:
        return "is empty. Fill it in, or delete that line."
    if is_pixel and number is None:
        return f"holds {cell[:20]!r}, not a plain number such as 128 or 0.5. Correct it."
    if is_pixel and number is not None and not 0 <= number <= 255:
        return f"holds {cell[:20]}, and a pixel runs from 0 to 255. Correct it. {OTHER_DATA}"
    return None


def bad_cell(path: Path, line: int, column: int, fault: str) -> Problem:
    return Problem(f"Cannot use {path}: line {line}, column {column + 1} {fault}")


def find_label_end(path: Path, layout: Layout, ends: dict[int, list[str]], values: Array) -> int:
    """0 if the label comes first, or -1 if last. The first clue that points one way decides."""
    background = np.median(values[:SAMPLE_ROWS, 1:-1])

    def is_named_apart(end: int) -> bool:
        names = [layout.header[layout.used[i]] for i in (end, 2)] if layout.header else []
        return len({re.sub("[0-9]+", "", name) for name in names}) == 2

    def is_words(end: int) -> bool:
        return (
            sum(number_in(cell) is None for cell in ends[end][:SAMPLE_ROWS])
            > len(values[:SAMPLE_ROWS]) / 2
        )

    def leaves_blank_corners(end: int) -> bool:
        shades = {cell: number_in(cell) for cell in set(ends[-1 - end])}
        far = np.mean([shades[cell] == background for cell in ends[-1 - end]])
        near = np.mean(values[:, 1 if end == 0 else -2] == background)
        return bool(min(near, far) >= BLANK_SHARE)

    for clue in (is_named_apart, is_words, leaves_blank_corners):
        if clue(0) != clue(-1):
            return 0 if clue(0) else -1
    if len(set(ends[0])) == len(set(ends[-1])) == 1:
        raise Problem(
            f"Cannot use {path}: its first and last columns never change, so it has a single "
            "class or no label column. Telling classes apart takes examples of two or more."
        )
    raise Problem(
        f"Cannot use {path}: it cannot be told whether the label is first or last. "
        "Add a header line that calls that column label, and the others pixel0, pixel1, ..."
    )


def label_name(cell: str) -> str:
    """One spelling for each label: a program that writes floats saves 7 as 7.0 or 7e+00."""
    number = number_in(cell)
    if number is not None and number % 1 == 0 and not cell.isdigit():
        return str(int(number))
    return unicodedata.normalize("NFC", cell)


def stray_label(labels: list[str]) -> str | None:
    """A label that is a slip rather than a class: n/a among numbers, or one Cat among cats."""
    counts = Counter(labels)
    are_numbers = (
        sum(n for label, n in counts.items() if number_in(label) is not None) > len(labels) / 2
    )
    spellings = Counter(label.casefold().rstrip(".") for label in counts)
    for label, count in counts.items():
        if are_numbers and number_in(label) is None and (count == 1 or MISSING.fullmatch(label)):
            return label
        if count == 1 and len(label) > 1 and spellings[label.casefold().rstrip(".")] > 1:
            return label
    return None
