"""A folder of pictures for each class."""

import re
import unicodedata
from pathlib import Path

import numpy as np
from PIL import Image

import neural_network as nn
from neural_network import Array, Examples, Problem
from workshop.datasets.arrays import SIZE_LIMIT, TOO_LARGE, Dataset, as_labels, assemble
from workshop.datasets.files import two_data_sets
from workshop.reader.files import decode, on_paper

TRAINING, TEST = ("train", "training"), ("test", "testing")
VALIDATION = ("val", "valid", "validation")
SHAPE = (28, 28)
LONGEST_KEPT_SIDE = 32  # pixels: pictures of one size up to this stay as they are


def grey(picture: Image.Image) -> Image.Image:
    return (on_paper(picture) if picture.mode == "RGBA" else picture).convert("L")


def prepare(picture: Image.Image, shape: tuple[int, ...]) -> Array:
    """The whole picture, grey and of this shape. --predict uses it too, and so sees the same."""
    return np.asarray(grey(picture).resize((shape[1], shape[0]), Image.Resampling.BICUBIC))


def class_folders(root: Path, pictures: list[Path]) -> list[Path]:
    """The innermost folders with pictures in them, if they could be named for a class."""
    folders = {path.parent for path in pictures}
    outer = {root, *(parent for folder in folders for parent in folder.parents)}
    return sorted(each for each in folders - outer if each.name.lower() not in TRAINING + TEST)


def read_folders(root: Path, pictures: list[Path]) -> Dataset:
    folders = set(class_folders(root, pictures))
    parts = find_parts(root, sorted({folder.parent for folder in folders}))
    used = [path for path in pictures if path.parent in folders and path.parent.parent in parts]
    if left_out := sorted(set(pictures) - set(used)):
        reason = "in no class's training or test folder"
        print(f"Left out {len(left_out)} of the pictures, {reason}, such as {left_out[0]}")
    if len(used) * LONGEST_KEPT_SIDE**2 > SIZE_LIMIT:
        raise Problem(f"Cannot use {root}: {TOO_LARGE}.")
    used.sort(key=natural_order)
    names = [unicodedata.normalize("NFC", path.parent.name) for path in used]  # macOS splits é
    everything = Examples(read_pictures(used), as_labels(names))
    is_training = np.array([path.parent.parent == parts[0] for path in used])
    test = nn.select(everything, ~is_training) if len(parts) == 2 else None
    return assemble(root, nn.select(everything, is_training), test)._replace(from_folders=True)


def find_parts(root: Path, parents: list[Path]) -> list[Path]:
    """Among the folders that hold class folders, the training one, and the test one if any."""
    if len(parents) == 1:
        return parents
    training, test, validation = (
        [parent for parent in parents if parent.name.lower() in names]
        for names in (TRAINING, TEST, VALIDATION)
    )
    known = training[:1] + test[:1] + validation[:1]
    strangers = [each for each in parents if each not in known or each.parent != known[0].parent]
    if strangers or not training:
        other = (strangers or parents)[-1]
        raise two_data_sets(root, next(each for each in parents if each != other), other)
    return known[:2]  # without a test folder, the validation folder serves as one


def natural_order(path: Path) -> list[int | str]:
    """2.png comes before 10.png."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", str(path)))]


def read_pictures(paths: list[Path]) -> Array:
    images = []
    for number, path in enumerate(paths):
        if number % 50 == 0:
            nn.show_counter(f"Picture {number} of {len(paths)}")
        try:
            picture = decode(path)
        except Problem as problem:
            raise Problem(f"Cannot use {path}: {problem}") from problem
        is_large = max(picture.size) > LONGEST_KEPT_SIDE
        images.append(prepare(picture, SHAPE) if is_large else np.asarray(grey(picture)))
    nn.show_counter("")
    if len({image.shape for image in images}) > 1:
        images = [prepare(Image.fromarray(image), SHAPE) for image in images]
    return np.array(images)
