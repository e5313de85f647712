"""Everything that the data setting can name, made into the script's Data."""

import os
import textwrap
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

import neural_network as nn
from neural_network import Array, Data, Examples, Problem, Settings
from workshop.datasets.arrays import cropped_stack
from workshop.datasets.blanks import without_stray_blanks
from workshop.datasets.dataset import Dataset
from workshop.datasets.handwriting import load_handwriting
from workshop.datasets.holding_out import FEWEST_TO_SPLIT, with_test_part, with_unseen_validation
from workshop.datasets.points import make_point_cloud
from workshop.datasets.search import read_path
from workshop.datasets.stamp import files_stamp
from workshop.settings import BUILT_IN, POINT_CLOUDS, absolute

DIGITS_FOLDER = Path(__file__).resolve().parents[2] / "mnist_data" / "digits8x8"
CLASSES_SHOWN = 12  # a run names this many classes, and sums up the rest
PAPER_SAMPLE = 2000  # the paper's shade is taken from this many of the shuffled training images
MEMORY_LIMIT = 8e9  # bytes: a run that would need more is refused
BYTES_PER_WEIGHT = 28  # seven float32s: itself, its slope, the optimizer's memory, and copies
BYTES_PER_SUM = 16  # four float32s for each unit and example: sum, output, mask and error
EVALUATED_AT_ONCE = 500  # the script scores this many examples together, whatever the batch size
CROPPED = "Cropped each picture to its ink. If size, place or shade tells the class, use --no-crop."
NOT_CROPPED = "Took each picture whole. To crop each to its ink, use --crop."


class Origin(NamedTuple):  # what a model remembers of where its data came from
    from_folders: bool  # of pictures
    is_cropped: bool
    stamp: str  # of the user's files; empty for arrays and for built-in data


def load_data(settings: Settings, arrays: Dataset | None = None) -> tuple[Data, Origin]:
    """Return the data, checked against the settings, and its origin."""
    is_own = settings.data not in BUILT_IN
    if not is_own and os.path.exists(settings.data):
        print(f"Using the built-in {settings.data}. For yours, give --data ./{settings.data}")
    stamp = ""
    if is_own and not arrays:  # first, so that a file that changes meanwhile is noticed later
        stamp = files_stamp(absolute(settings.data))
    from_folders = False
    is_cropped = False
    if settings.data == "mnist":
        data = nn.load_mnist(settings)
    elif settings.data == "handwriting":
        data = load_handwriting(settings)
    else:
        dataset = read_dataset(settings, arrays)
        from_folders = bool(dataset.files)
        is_cropped = dataset.is_cropped
        data = split_dataset(dataset, settings)
    check_counts(data, settings)
    check_memory(data, settings)
    check_untrained_classes(data, is_own)
    is_table = len(data.shape) == 1
    if is_table and (settings.distort or settings.crop):
        raise Problem(f"distort and crop need images, and {settings.data} has none. Turn them off.")
    if is_own and not is_table:
        print(CROPPED if is_cropped else NOT_CROPPED)
        data = with_unseen_validation(data)
    if settings.normalize and is_table:
        data = data._replace(scaling=table_scaling(data))
    elif settings.normalize and is_own:
        data = data._replace(scaling=image_scaling(data))
    return data, Origin(from_folders, is_cropped, stamp)


def split_dataset(dataset: Dataset, settings: Settings) -> Data:
    """Return what the script's split() does, unless the examples are too few to hold any out."""
    names = [str(label) for label in dataset.classes]
    if settings.data in BUILT_IN:
        return nn.split(dataset.training, dataset.test, names, settings)
    count = dataset.training.labels.size
    has_no_test = dataset.test is dataset.training
    if count >= FEWEST_TO_SPLIT and not has_no_test:
        return nn.split(dataset.training, dataset.test, names, settings)
    data = nn.split(dataset.training, dataset.test, names, settings._replace(validation=0))
    scores = "validation score is"
    if has_no_test:
        data = data._replace(test=data.training)
        scores = "validation and test scores are"
    print(
        f"{count} examples are too few to spare any. It trains on all, and the {scores} on those."
    )
    return data._replace(validation=data.training)


def print_classes(dataset: Dataset) -> None:
    """Print how many examples each class has, in the training and test parts together."""
    counts = np.bincount(np.append(dataset.training.labels, dataset.test.labels))
    shown = zip(dataset.classes[:CLASSES_SHOWN], counts)
    listing = ", ".join(f"{label} ({count})" for label, count in shown)
    rest = counts[CLASSES_SHOWN:]
    if rest.size:
        listing += f", and {rest.size} more ({rest.min()} to {rest.max()} each)"
    print(f"Classes, with their examples: {listing}")


def read_dataset(settings: Settings, arrays: Dataset | None = None) -> Dataset:
    """Return the examples, cropped if they are to be, in a training part and a test part."""
    if settings.data in POINT_CLOUDS:
        return make_point_cloud(settings)
    dataset = arrays or read_path(path_of(settings.data), settings.crop)
    if settings.crop and dataset.has_images and not dataset.is_cropped:
        training = Examples(cropped_stack(dataset.training.inputs), dataset.training.labels)
        test = Examples(cropped_stack(dataset.test.inputs), dataset.test.labels)
        dataset = dataset._replace(training=training, test=test, is_cropped=True)
    if dataset.is_cropped:
        dataset = without_stray_blanks(dataset)
    if settings.data not in BUILT_IN:
        print_classes(dataset)
    return with_test_part(dataset)


def path_of(data: str) -> Path:
    if data == "digits":
        return DIGITS_FOLDER
    path = os.path.expanduser(data)
    if not os.path.exists(path):
        fault = f"data must be {', '.join(BUILT_IN)} or a path that exists, not {path}"
        raise Problem(f"{fault}. To read with a model whose data is gone, give --model FILE.")
    return Path(path)


def table_scaling(data: Data) -> Array:
    """Return the offsets and divisors that give each column a mean of 0 and a spread of 1."""
    inputs = data.training.inputs
    means = inputs.mean(axis=0, dtype=float)  # in float32, a column of times would lose its seconds
    spreads = inputs.std(axis=0, dtype=float)
    is_constant = inputs.max(axis=0) == inputs.min(axis=0)
    spreads[is_constant] = 1
    return np.array([means, spreads])


def image_scaling(data: Data) -> Array:
    """Return the offset and divisor that make the paper 0, and the strongest ink 1."""
    inputs = data.training.inputs
    paper = float(np.median(inputs[:PAPER_SAMPLE]))
    if paper == 0:  # as in MNIST, so the script's own scaling is right
        return data.scaling
    lighter_by = float(inputs.max()) - paper
    darker_by = paper - float(inputs.min())
    divisor = lighter_by if lighter_by >= darker_by else -darker_by
    return np.array([paper, divisor or 1], np.float32)


def check_untrained_classes(data: Data, is_own: bool) -> None:
    """Name any class that is scored but never trained on, since the network cannot get it right."""
    for part, labels in (("test", data.test.labels), ("validation", data.validation.labels)):
        untrained = labels[~np.isin(labels, data.training.labels)]
        if not untrained.size:
            continue
        names = ", ".join(f"{data.names[label]!r}" for label in np.unique(untrained))
        names = textwrap.shorten(names, width=100, placeholder=" ...")
        found = f"{untrained.size} of the {labels.size} {part} examples"
        advice = "Check their spelling, or raise train_size."
        message = f"{found} are of classes that are never trained on: {names}. {advice}"
        if is_own and part == "test" and untrained.size >= labels.size / 2:
            raise Problem(message)
        print(message)


def check_counts(data: Data, settings: Settings) -> None:
    """Refuse settings that ask for more examples than there are, or leave none to train on."""
    available = data.training.labels.size
    if data.validation is not data.training:
        available += data.validation.labels.size
    if settings.train_size and settings.train_size > available:
        raise Problem(f"There are only {available} such examples. Lower train_size.")
    if settings.test_size and settings.test_size > data.test.labels.size:
        raise Problem(f"There are only {data.test.labels.size} such examples. Lower test_size.")
    if not data.training.labels.size:
        raise Problem("No examples are left to train on. Lower validation or raise train_size.")


def check_memory(data: Data, settings: Settings) -> None:
    sizes = nn.layer_sizes(data, settings)
    weights = sum(fan_in * units for fan_in, units in pairwise(sizes))
    batch_size = min(settings.batch_size, data.training.labels.size)
    sums = max(batch_size, EVALUATED_AT_ONCE) * sum(sizes)
    if BYTES_PER_WEIGHT * weights + BYTES_PER_SUM * sums > MEMORY_LIMIT:
        raise Problem("This would need over 8 GB of memory. Lower hidden or batch_size.")
