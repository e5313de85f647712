"""Moons and spirals: two classes of points in a plane, where the network's work can be seen."""

import numpy as np

from neural_network import Examples, Problem, Settings
from workshop.datasets.dataset import Dataset

DEFAULT_COUNT = 1000  # points, in each of the training and test parts
MOST_POINTS = 1_000_000


def make_point_cloud(settings: Settings) -> Dataset:
    training = make_points(settings, settings.train_size or DEFAULT_COUNT, stream=1)
    test = make_points(settings, settings.test_size or DEFAULT_COUNT, stream=2)
    return Dataset(training, test, classes=np.arange(2))


def make_points(settings: Settings, count: int, stream: int) -> Examples:
    """Return points scattered along two curves. Each `stream` has its own random numbers."""
    if count > MOST_POINTS:
        raise Problem("The limit is a million points. Lower train_size or test_size.")
    rng = np.random.default_rng([settings.seed, stream])
    along = rng.random(count)  # from 0 at a curve's start to 1 at its end
    if settings.data == "moons":
        angle = np.pi * along
        x = np.cos(angle) - 0.5
        y = np.sin(angle) - 0.25
    else:
        radius = np.sqrt(along)
        angle = 3 * np.pi * radius
        x = radius * np.cos(angle)
        y = radius * np.sin(angle)
    points = np.column_stack([x, y])
    labels = np.arange(count) % 2
    points[labels == 1] *= -1  # class 1 is the curve of class 0, turned half a circle
    points += rng.normal(scale=settings.noise, size=points.shape)
    return Examples(points, labels)
