"""IDX files, MNIST's own form, under the names that its relatives give them."""

import math
import re
from pathlib import Path

import numpy as np

import neural_network as nn
from neural_network import Array, Examples, Problem
from workshop.datasets.arrays import SIZE_LIMIT, TOO_LARGE, Dataset, assemble
from workshop.datasets.files import opened, two_data_sets

NAME = re.compile(r"(.*)(train|t10k|test)[-_.](images|labels)[-_.]idx\d[-_.][a-z]+(\.gz)?")
TYPES = {
    9: "signed bytes",
    11: "16-bit integers",
    12: "32-bit integers",
    13: "floats",
    14: "doubles",
}


def name_parts(path: Path) -> tuple[str, str, str] | None:
    """A prefix such as emnist-letters-, train or t10k, and images or labels."""
    match = NAME.fullmatch(path.name.lower())
    return (match[1], match[2].replace("test", "t10k"), match[3]) if match else None


def read_idx_set(folder: Path, paths: list[Path]) -> Dataset:
    files: dict[tuple[str, str], tuple[Path, Array]] = {}
    named = [(path, parts) for path in paths if (parts := name_parts(path))]
    first, (prefix, _, _) = named[0]
    for path, (other_prefix, _, _) in named:
        if other_prefix != prefix:
            raise two_data_sets(folder, first, path)
    for path, (_, part, kind) in named:
        values = read_idx(path, kind)
        twin, twin_values = files.setdefault(
            (part, kind), (path, values)
        )  # often kept unzipped too
        if twin != path and not np.array_equal(values, twin_values):
            raise two_data_sets(folder, twin, path)

    def examples(part: str) -> Examples:
        for kind, dimensions in (("images", 3), ("labels", 1)):
            if (part, kind) not in files:
                name = f"{prefix}{part}-{kind}-idx{dimensions}-ubyte"
                raise Problem(f"{folder} has no {name}. Put it with the other IDX files.")
        (path, images), (label_path, labels) = files[part, "images"], files[part, "labels"]
        if len(images) != len(labels):
            counts = f"{len(images)} images and {len(labels)} labels"
            raise Problem(f"{path} and {label_path} do not match: {counts}. Use one data set's.")
        return Examples(
            images.transpose(0, 2, 1) if prefix.startswith("emnist") else images, labels
        )

    has_test = any(part == "t10k" for part, _ in files)
    source = " and ".join(str(path) for (_, kind), (path, _) in files.items() if kind == "images")
    return assemble(source, examples("train"), examples("t10k") if has_test else None)


def read_idx(path: Path, kind: str) -> Array:
    """The script's parser, after the checks that the lesson leaves out."""
    with opened(path) as (file, _):
        start = file.read(4)
        if fault := header_fault(start, kind):
            raise Problem(f"Cannot use {path}: {fault}.")
        shape = [int.from_bytes(file.read(4), "big") for _ in range(start[3])]
        count, header_size = math.prod(shape), 4 + 4 * len(shape)
        if not 0 < count <= SIZE_LIMIT:
            raise Problem(f"Cannot use {path}: {TOO_LARGE if count else 'it has no examples'}.")
        file.seek(0)
        content = file.read(header_size + count + 1)
    if excess := len(content) - header_size - count:
        fault = "it is too long" if excess > 0 else "it is cut short"
        raise Problem(f"Cannot use {path}: {fault}. Get a good copy.")
    return nn.parse_idx(content)


def header_fault(start: bytes, kind: str) -> str | None:
    if len(start) < 4 or start[:2] != bytes(2) or start[2] not in (8, *TYPES):
        return "it is not an IDX file, but perhaps a web page. Get a good copy"
    if start[2] in TYPES:
        return f"it is of an unsupported IDX type, {TYPES[start[2]]}. Save it as unsigned bytes"
    if kind == "images" and start[3] == 4:
        return "it is a colour IDX file, with 4 dimensions. Make the images grey"
    if start[3] != (3 if kind == "images" else 1):
        return f"it holds something other than IDX {kind}. Get a good copy"
    return None
