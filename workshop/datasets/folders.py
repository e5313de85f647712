"""A folder of pictures for each class."""

import re
import unicodedata
from pathlib import Path

import numpy as np
from PIL import Image, ImageStat

import neural_network as nn
from neural_network import Array, Examples, Problem
from workshop.datasets import dataset
from workshop.datasets.dataset import Dataset, two_data_sets, unusable
from workshop.disk.pictures import decode, squeezed

TRAINING = ("train", "training")
TEST = ("test", "testing")
VALIDATION = ("val", "valid", "validation")
PARTS = TRAINING + TEST + VALIDATION
USUAL_SHAPE = (28, 28)  # pictures that are large, or of several sizes, are squeezed to this
LONGEST_KEPT_SIDE = 32  # pixels: pictures of one size up to this stay as they are


def class_folders(root: Path, pictures: list[Path]) -> list[Path]:
    """The innermost folders with pictures. One named train or test needs a class beside it."""
    folders = {path.parent for path in pictures}
    inner = folders - {root, *(parent for folder in folders for parent in folder.parents)}
    homes = {each.parent for each in inner if each.name.lower() not in PARTS}
    return sorted(each for each in inner if each.parent in homes)


def read_folders(root: Path, pictures: list[Path]) -> Dataset:
    folders = set(class_folders(root, pictures))
    parts = find_parts(root, sorted({folder.parent for folder in folders}))
    for folder in folders:
        if folder.name.lower() in TEST and folder.parent.name.lower() not in PARTS:
            advice = "If it is a class, rename it. If its pictures have no labels, move it away."
            raise unusable(folder, f"it may be a class, or the test part. {advice}")
    used = [path for path in pictures if path.parent in folders and path.parent.parent in parts]
    if left_out := sorted(set(pictures) - set(used)):
        reason = "in no class's training or test folder"
        print(f"Left out {len(left_out)} of the pictures, {reason}, such as {left_out[0]}")
    dataset.check_size(root, len(used) * LONGEST_KEPT_SIDE**2)
    used.sort(key=natural_order)
    names = [unicodedata.normalize("NFC", path.parent.name) for path in used]  # macOS splits é
    everything = Examples(read_pictures(used), dataset.as_labels(names))
    is_training = np.array([path.parent.parent == parts[0] for path in used])
    test = nn.select(everything, ~is_training) if len(parts) == 2 else None
    found = dataset.assemble(root, nn.select(everything, is_training), test)
    return found._replace(from_folders=True)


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
    """Return a key to sort by, under which 2.png comes before 10.png."""
    pieces = re.split(r"(\d+)", str(path))  # text, number, text, and so on
    return [int(piece) if piece.isdecimal() else piece for piece in pieces]


def read_pictures(paths: list[Path]) -> Array:
    """Return a stack of grey images, all of one size."""
    images = []
    coloured = 0
    for number, path in enumerate(paths):
        if number % 50 == 0:
            nn.show_counter(f"Picture {number} of {len(paths)}")
        try:
            picture = decode(path)
        except Problem as problem:
            raise unusable(path, str(problem)) from problem
        is_large = max(picture.size) > LONGEST_KEPT_SIDE
        shape = USUAL_SHAPE if is_large else (picture.height, picture.width)
        images.append(squeezed(picture, shape))
        if has_colour(picture):
            coloured += 1
    nn.show_counter("")
    if coloured:
        print(f"Made {coloured} colour pictures grey: the network cannot go by their colour.")
    if len({image.shape for image in images}) > 1:
        images = [squeezed(Image.fromarray(image), USUAL_SHAPE) for image in images]
    return np.array(images)


def has_colour(picture: Image.Image) -> bool:
    if picture.mode == "L":
        return False
    red, green, blue, *_ = ImageStat.Stat(picture).sum
    return not red == green == blue
