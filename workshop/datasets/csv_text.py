"""From a CSV file to its lines, and from a line to its cells."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

import neural_network as nn
from workshop.datasets.dataset import check_size, unusable
from workshop.disk.unzipping import open_data_file

SEPARATORS = ";\t|,"  # the comma comes last, as it may also be a decimal point
FILLER = f'{SEPARATORS}" '  # a line with nothing but these characters is empty
BLOCK_SIZE = 2**18  # characters are read this many at a time, which fit in the processor's cache
LONGEST_LINE = 2**23  # characters: a file with no line ends must not be read whole

Block = dict[int, str]  # the text of some lines, each under its number in the file


def blocks_of(path: Path, first_line: int = 1) -> Iterator[Block]:
    """Give the lines that are not empty, a block at a time, and show the progress."""
    file_size = path.stat().st_size
    line_number = 0
    with open_data_file(path) as (file, raw), io.TextIOWrapper(file, "utf-8-sig") as reader:
        try:
            while text := reader.read(BLOCK_SIZE):
                text += reader.readline(LONGEST_LINE)  # so that the block ends with a whole line
                share_read = raw.tell() / file_size
                nn.show_counter(f"Reading: {share_read:.0%}")
                size_so_far = file.tell()
                # The rest of a gzipped file may unzip to less than its start promises, so halve it.
                likely_size = size_so_far / share_read / 2
                check_size(path, max(file_size, size_so_far, likely_size))
                block = {}
                for line in text.removesuffix("\n").split("\n"):
                    line_number += 1
                    if line_number >= first_line and line.lstrip(FILLER):
                        block[line_number] = line
                if block:
                    yield block
        except UnicodeError as error:
            raise unusable(path, "it is not UTF-8 text. Save it as CSV UTF-8.") from error
        finally:
            nn.show_counter("")


def cells_of(line: str, separator: str | None) -> list[str]:
    """Return the line's cells, unquoted. With no separator, any run of spaces parts them."""
    if separator is None:
        separator = " "
        line = " ".join(line.split())
    try:
        (cells,) = csv.reader([line], delimiter=separator)
    except csv.Error:  # a cell of enormous length
        cells = [line]
    return [cell.strip() for cell in cells]
