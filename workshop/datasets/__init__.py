"""Everything that the data setting can name, made into the script's Data."""

import math
import os
from pathlib import Path

import numpy as np

import neural_network as nn
from neural_network import Data, Examples, Problem, Settings
from workshop.datasets.arrays import Dataset
from workshop.datasets.points import make_point_cloud
from workshop.datasets.search import read_path
from workshop.settings import BUILT_IN, POINT_CLOUDS

DIGITS_FOLDER = Path(__file__).resolve().parents[2] / "mnist_data" / "digits8x8"
MEMORY_LIMIT = 8e9  # bytes, for a network with its gradients, optimizer memory and batch


def load_data(settings: Settings, arrays: Dataset | None = None) -> tuple[Data, bool]:
    """The data, checked against the settings, and whether it came from folders of pictures."""
    if settings.data == "mnist":
        data, from_folders = nn.load_mnist(settings), False
    else:
        training, test, classes, from_folders = arrays or read_dataset(settings)
        data = nn.split(training, test, [str(name) for name in classes], settings)
    check_sizes(data, settings)
    if len(data.shape) == 1 and settings.distort:
        raise Problem(f"distort warps images, and {settings.data} has none. Turn it off.")
    if len(data.shape) == 1 and settings.normalize:
        data = data._replace(scaling=standardizing(data.training))
    return data, from_folders


def read_dataset(settings: Settings) -> Dataset:
    if settings.data in POINT_CLOUDS:
        return make_point_cloud(settings)
    path = DIGITS_FOLDER if settings.data == "digits" else Path(os.path.expanduser(settings.data))
    if not os.path.exists(path):
        raise Problem(f"data must be {', '.join(BUILT_IN)} or a path that exists, not {path}.")
    return read_path(path)


def standardizing(examples: Examples) -> nn.Array:
    """The scaling that gives each feature a mean of 0 and, if it varies, a spread of 1."""
    mean = examples.inputs.mean(axis=0, dtype=np.float64)
    spread = examples.inputs.std(axis=0, dtype=np.float64)
    varies = examples.inputs.max(axis=0) > examples.inputs.min(axis=0)
    return np.array([mean, np.where(varies, spread, 1)], np.float32)


def check_sizes(data: Data, settings: Settings) -> None:
    training = len(data.training.labels)
    found = {
        "train_size": training + len(data.validation.labels),
        "test_size": len(data.test.labels),
    }
    for name, count in found.items():
        if (getattr(settings, name) or 0) > count:
            raise Problem(f"There are only {count} such examples. Lower {name}.")
    if not training:
        raise Problem("No examples are left to train on. Lower validation or raise train_size.")
    sizes = [math.prod(data.shape), *settings.hidden, len(data.names)]
    weights = sum((fan_in + 1) * units for fan_in, units in zip(sizes, sizes[1:]))
    rows = max(500, min(settings.batch_size, training))
    if 28 * weights + 16 * rows * sum(sizes) > MEMORY_LIMIT:
        raise Problem("This would need over 8 GB of memory. Lower hidden or batch_size.")
