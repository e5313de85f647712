"""A folder of pictures for each class."""

import re
import unicodedata
from collections import Counter
from itertools import chain
from pathlib import Path, PurePath

import numpy as np
from PIL import Image, ImageStat

from neural_network import Array, Problem
from workshop.datasets.dataset import Dataset, Part, assemble, check_size, counted, unusable
from workshop.datasets.numerals import as_labels
from workshop.datasets.parts import TRAINING, choose_parts, part_named, part_of
from workshop.disk.pictures import decode, squeezed
from workshop.ink.cropping import cropped
from workshop.ink.drawings import are_drawings, sample_of
from workshop.ink.placing import MNIST_SHAPE

LONGEST_KEPT_SIDE = 32  # pixels: uncropped pictures of one size up to this stay as they are
# Beside class folders, one with such a name may be a class or the test part. test_tube is a class.
AMBIGUOUS_NAME = re.compile(r"(?i)test(ing)?[-_ ]?(set|data|images)?")


def class_folders(root: Path, pictures: list[Path]) -> list[Path]:
    """Return the innermost folders with pictures.

    A folder named train is a class beside bus and car. Alone, or beside test, it is not.
    """
    folders = {path.parent for path in pictures}
    innermost = folders - {root}
    for folder in folders:
        innermost.difference_update(folder.parents)
    parents = {folder.parent for folder in innermost if not part_named(folder.name)}
    return sorted(folder for folder in innermost if folder.parent in parents)


def read_folders(root: Path, pictures: list[Path], crop: bool | None) -> Dataset:
    folders = class_folders(root, pictures)
    for folder in folders:
        is_in_a_part = part_named(folder.parent.name)
        if AMBIGUOUS_NAME.fullmatch(folder.name) and not is_in_a_part:
            advice = "If it is a class, rename it. If its pictures have no labels, move it away."
            raise unusable(folder, f"it may be a class, or the test part. {advice}")

    paths_by_part: dict[Path, list[Path]] = {part: [] for part in part_folders(root, folders)}
    used_folders = {folder for folder in folders if folder.parent in paths_by_part}
    left_out = []
    for path in sorted(pictures, key=natural_order):
        folder = path.parent
        if folder in used_folders:
            paths_by_part[folder.parent].append(path)
        else:
            left_out.append(path)
    if left_out:
        reason = "in no class's training or test folder"
        print(f"Left out {len(left_out)} of the pictures, {reason}, such as {left_out[0]}")

    used = list(chain.from_iterable(paths_by_part.values()))
    check_size(root, len(used) * LONGEST_KEPT_SIDE**2)
    if crop is None:
        crop = are_drawings(map(open_picture, sample_of(used)))
    images = read_pictures(used, crop)  # both parts together, so that they get the same size
    parts = []
    for folder, paths in paths_by_part.items():
        own_images, images = np.split(images, [len(paths)])  # the rest are the next part's
        parts.append(as_part(folder, paths, own_images))
    return assemble(*parts)._replace(files=used, is_cropped=crop)


def part_folders(root: Path, class_folders: list[Path]) -> list[Path]:
    """Return the folder that holds the training classes, and then any that holds the test ones."""
    class_counts = Counter(folder.parent.relative_to(root) for folder in class_folders)
    names = list(class_counts)
    if TRAINING in map(part_of, names):
        # Beside it, a lone folder of pictures such as to_predict/images has no labels.
        names = [name for name in names if part_of(name) or class_counts[name] > 1]
    return [root / name for name in choose_parts(root, names)]


def as_part(folder: Path, paths: list[Path], images: Array) -> Part:
    labels = as_labels([path.parent.name for path in paths])
    return Part(str(folder), images, labels, lambda i: f"the name of {paths[i].parent}")


def natural_order(path: PurePath) -> list[int | str]:
    """Return a key to sort by, under which 2.png comes before 10.png."""
    text = unicodedata.normalize("NFC", path.as_posix())  # as it is spelt on every system
    pieces = re.split(r"(\d+)", text)  # text, number, text, and so on
    return [int(piece) if piece.isdecimal() else piece for piece in pieces]


def open_picture(path: Path) -> Image.Image:
    try:
        return decode(path)
    except Problem as problem:
        raise unusable(path, str(problem)) from problem


def read_pictures(paths: list[Path], crop: bool) -> Array:
    """Return a stack of grey images, all of one size."""
    images = []
    coloured = 0
    for path in counted(paths):
        picture = open_picture(path)
        images.append(cropped(picture) if crop else whole(picture))
        if has_colour(picture):
            coloured += 1
    if coloured:
        print(f"Made {coloured} colour pictures grey: the network cannot go by their colour.")
    if len({image.shape for image in images}) > 1:
        images = [squeezed(Image.fromarray(image), MNIST_SHAPE) for image in images]
    return np.array(images)


def whole(picture: Image.Image) -> Array:
    is_large = max(picture.size) > LONGEST_KEPT_SIDE
    return squeezed(picture, MNIST_SHAPE if is_large else (picture.height, picture.width))


def has_colour(picture: Image.Image) -> bool:
    if picture.mode == "L":
        return False
    red, green, blue, *_ = ImageStat.Stat(picture).sum
    return not red == green == blue
