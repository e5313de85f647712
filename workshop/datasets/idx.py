"""IDX files, MNIST's own form, under the names that its relatives give them."""

import math
import re
from pathlib import Path

import numpy as np

import neural_network as nn
from neural_network import Array, Examples, Problem
from workshop.datasets.dataset import Dataset, assemble, check_size, two_data_sets, unusable
from workshop.datasets.emnist import undo_emnist_quirks
from workshop.disk.unzipping import open_data_file

NAME = re.compile(r"(.*)(train|t10k|test)[-_.](images|labels)[-_.]idx\d[-_.][a-z]+(\.gz)?")
UNSIGNED_BYTES = 8  # the third byte of an IDX file gives the type of its values
DIMENSIONS = {"images": 3, "labels": 1}
OTHER_TYPES = {9: "signed bytes", 11: "shorts", 12: "integers", 13: "floats", 14: "doubles"}


def name_parts(path: Path) -> tuple[str, str, str] | None:
    """A prefix such as emnist-letters-, train or t10k, and images or labels."""
    match = NAME.fullmatch(path.name.lower())
    return (match[1], match[2].replace("test", "t10k"), match[3]) if match else None


def idx_set_of(path: Path) -> list[Path]:
    """Return the IDX files in its folder that have the same prefix, itself among them."""
    prefixes = {}
    for file in sorted(path.parent.iterdir()):
        name = name_parts(file)
        if name and file.is_file():
            prefixes[file], _, _ = name
    return [file for file, prefix in prefixes.items() if prefix == prefixes[path]]


def read_idx_set(folder: Path, paths: list[Path]) -> Dataset:
    files: dict[tuple[str, str], tuple[Path, Array]] = {}
    named = [(path, name) for path in paths if (name := name_parts(path))]
    first, (prefix, _, _) = named[0]
    for path, (other_prefix, _, _) in named:
        if other_prefix != prefix:
            raise two_data_sets(folder, first, path)
    for path, (_, part, kind) in named:  # a file is often kept both zipped and unzipped
        values = read_idx(path, kind)
        twin, twin_values = files.setdefault((part, kind), (path, values))
        if twin != path and not np.array_equal(values, twin_values):
            raise two_data_sets(folder, twin, path)
    parts = []
    for part in sorted({"train", *(part for part, _ in files)}, reverse=True):  # train, then t10k
        for kind, dimensions in (("images", 3), ("labels", 1)):
            if (part, kind) not in files:
                wanted = f"{prefix}{part}-{kind}-idx{dimensions}-ubyte"
                raise Problem(f"{folder} has no {wanted}. Put it with the other IDX files.")
        parts.append(Examples(files[part, "images"][1], files[part, "labels"][1]))
    source = ", ".join(str(path) for path, _ in files.values())
    return undo_emnist_quirks(first, assemble(source, *parts))


def read_idx(path: Path, kind: str) -> Array:
    """Return the file's "images" or "labels", after the checks that the lesson leaves out."""
    with open_data_file(path) as (file, _):
        check_start(path, file.read(4), kind)
        shape = [int.from_bytes(file.read(4), "big") for _ in range(DIMENSIONS[kind])]
        count = math.prod(shape)
        check_size(path, count)
        if not count:
            raise unusable(path, "it has no examples. Get a good copy.")
        expected_size = 4 + 4 * len(shape) + count
        file.seek(0)
        content = file.read(expected_size)
        if len(content) < expected_size:
            raise unusable(path, "it is cut short. Get a good copy.")
        if file.read(1):
            raise unusable(path, "it is too long. Get a good copy.")
    return nn.parse_idx(content)


def check_start(path: Path, start: bytes, kind: str) -> None:
    """The first four bytes must be 0, 0, the type of the values, and the number of dimensions."""
    match list(start):
        case [0, 0, value_type, _] if value_type in OTHER_TYPES:
            fault = f"it is of an unsupported IDX type, {OTHER_TYPES[value_type]}"
            raise unusable(path, f"{fault}. Use bytes.")
        case [0, 0, value_type, dimensions] if value_type == UNSIGNED_BYTES:
            if kind == "images" and dimensions == 4:
                raise unusable(path, "it is a colour IDX file, with 4 dimensions. Make it grey.")
            if dimensions != DIMENSIONS[kind]:
                raise unusable(path, f"it holds something other than IDX {kind}. Get a good copy.")
        case _:
            raise unusable(path, "it is not an IDX file, but perhaps a web page. Get a good copy.")
