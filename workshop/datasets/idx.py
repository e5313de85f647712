"""IDX files, MNIST's own form, under the names that its relatives give them."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

import neural_network as nn
from neural_network import Array, Problem
from workshop.datasets.dataset import Dataset, Part, assemble, check_size, unusable
from workshop.datasets.parts import TRAINING, choose_parts, part_named, two_data_sets
from workshop.disk.unzipping import open_data_file

NAME = re.compile(r"(.*?)(t10k|[a-z]+)[-_.](images|labels)[-_.]idx\d[-_.][a-z]+(\.gz)?")
UNSIGNED_BYTES = 8  # the third byte of an IDX file gives the type of its values
OTHER_TYPES = {9: "signed bytes", 11: "shorts", 12: "integers", 13: "floats", 14: "doubles"}
DIMENSIONS = {"images": 3, "labels": 1}


class IdxName(NamedTuple):
    prefix: str  # such as emnist-letters-
    word: str  # such as train or t10k
    part: str  # what that word stands for
    kind: str  # images or labels


class IdxFile(NamedTuple):
    path: Path
    values: Array


def idx_name(path: Path) -> IdxName | None:
    match = NAME.fullmatch(path.name.lower())
    if not match:
        return None
    prefix, word, kind, _ = match.groups()
    part = part_named(word)
    return IdxName(prefix, word, part, kind) if part else None


def idx_names(paths: list[Path]) -> dict[Path, IdxName]:
    names = {}
    for path in paths:
        name = idx_name(path)
        if name and path.is_file():
            names[path] = name
    return names


def idx_set_of(path: Path) -> list[Path]:
    """Return the IDX files in its folder that have the same prefix, itself among them."""
    names = idx_names(sorted(path.parent.iterdir()))
    prefix = names[path].prefix
    return [file for file, name in names.items() if name.prefix == prefix]


def read_idx_set(folder: Path, paths: list[Path]) -> Dataset:
    names = idx_names(paths)
    prefix = names[paths[0]].prefix
    words = {TRAINING: "train"}  # training, and each part that a file names, with its word
    for path, name in names.items():
        if name.prefix != prefix:
            raise two_data_sets(folder, paths[0], path)
        words[name.part] = name.word

    parts = {}
    for part, word in words.items():
        pair = []
        for kind, dimensions in DIMENSIONS.items():
            copies = [
                path for path, name in names.items() if (name.part, name.kind) == (part, kind)
            ]
            if not copies:
                wanted = f"{prefix}{word}-{kind}-idx{dimensions}-ubyte"
                raise Problem(f"{folder} has no {wanted}. Put it with the other IDX files.")
            pair.append(read_copies(folder, copies, kind))
        images, labels = pair
        source = f"{images.path}, {labels.path}"
        short_name = Path(f"{word}-images")  # for choose_parts(), wherever the files lie
        parts[short_name] = Part(source, images.values, labels.values)
    chosen = choose_parts(folder, list(parts))
    return assemble(*[parts[name] for name in chosen])


def read_copies(folder: Path, paths: list[Path], kind: str) -> IdxFile:
    """Return the first, if all hold the same. A file is often kept both zipped and unzipped."""
    first, *others = paths
    values = read_idx(first, kind)
    for other in others:
        if not np.array_equal(read_idx(other, kind), values):
            raise two_data_sets(folder, first, other)
    return IdxFile(first, values)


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
