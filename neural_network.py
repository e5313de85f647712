"""A neural network that learns to read handwritten digits, written out in NumPy.

    python neural_network.py                  train on MNIST: about 97.7% right, in seconds
    python neural_network.py --gradcheck      prove that the gradients are right
    python neural_network.py --predict 7.jpg  read a photo of your own digit
    python neural_network.py --help           every setting is also a flag

To experiment, type over a value in Settings and run it again. The file reads in the order in
which it runs. Start with sections 3 and 4: they are the whole of the mathematics.

    1 Settings      4 Learning           7 Pictures
    2 Data          5 Gradient check     8 Your digit
    3 Network       6 Training           9 Run
"""

import argparse
import ast
import gzip
import hashlib
import inspect
import io
import json
import math
import os
import re
import sys
import tempfile
import time
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageOps

if TYPE_CHECKING:  # matplotlib is slow to load, so it waits until there is something to draw
    from matplotlib.figure import Figure

Array = NDArray[Any]

# ==== 1 Settings ==================================================================================
# These are the hyperparameters: what you choose, as opposed to what the network learns.


class Settings(NamedTuple):
    # The data
    data: str = "mnist"  # mnist, digits, moons, spirals, or a folder of IDX files
    train_size: int | None = None  # use the first N examples; None: all, or 1,000 for points
    test_size: int | None = None  # the same for the test examples
    validation: float = 0.1  # part of the training examples that is held out to judge by
    noise: float = 0.08  # how widely the points of moons and spirals scatter
    normalize: bool = True  # bring the inputs to a size of about 1
    distort: bool = False  # warp the training images anew each epoch; pays off in long runs
    # The network
    hidden: Sequence[int] = [100]  # units in each hidden layer: try 128 and 64, or no layer
    activation: str = "relu"  # relu, tanh, sigmoid, or one that you add to ACTIVATIONS
    loss: str = "cross-entropy"  # cross-entropy (on softmax) or squared
    init_scale: float | None = None  # start with weights in -X..X; None: sized to each layer
    dropout: float = 0.05  # chance that a hidden unit sits out a training example
    l2: float = 0.0  # penalty on large weights, against overfitting: try 0.0001
    # The training
    optimizer: str = "sgd"  # sgd, momentum (same rate as sgd) or adam (far lower rate)
    learning_rate: float = 0.02  # large batches: try 0.5; adam: 0.001, or 0.01 at batch 128
    decay: bool = True  # let the rate fall to zero over the run
    batch_size: int = 1  # examples for each update; raise the learning rate with it
    epochs: int = 3  # passes through the training examples
    seed: int = 0  # the same seed gives the same numbers


# `--preset NAME` replaces the settings that it names, and keeps the rest from above.
# fmt: off
PRESETS: dict[str, dict[str, Any]] = {
    "tutorial": dict(train_size=1000, test_size=1000, validation=0, loss="squared", dropout=0.5,
                     init_scale=0.1, learning_rate=0.005, decay=False, epochs=20),
    "digits": dict(data="digits", hidden=[128], dropout=0.4, optimizer="momentum",
                   learning_rate=1.0, batch_size=32, epochs=150),
    "moons": dict(data="moons", noise=0.08, hidden=[16, 8], activation="relu", dropout=0,
                  optimizer="momentum", learning_rate=0.3, batch_size=32, epochs=100),
    "spirals": dict(data="spirals", noise=0.04, train_size=400, validation=0.2, hidden=[16],
                    activation="tanh", dropout=0, l2=0.0001, optimizer="adam", learning_rate=0.1,
                    batch_size=32, epochs=1000),
    "fast": dict(hidden=[256], dropout=0, optimizer="momentum", learning_rate=4.0,
                 batch_size=256, epochs=4, validation=0.02),
    "best": dict(hidden=[512, 256], dropout=0, distort=True, optimizer="adam", learning_rate=0.003,
                 batch_size=512, epochs=50, l2=0.00001, validation=0.02),
}
# fmt: on

# ==== 2 Data ======================================================================================
# An example is a row of numbers (784 pixels, or a point's x and y) and a label that gives its
# class. Training examples teach the network, validation examples guide your choice of settings,
# and test examples give the final mark. Most of this section guards against bad files: skim it.

POINT_CLOUDS = ("moons", "spirals")
DATA_FOLDER = Path(__file__).resolve().parent / "mnist_data"
MIRRORS = [
    "https://ossci-datasets.s3.amazonaws.com/mnist/",
    "https://storage.googleapis.com/cvdf-datasets/mnist/",
]
TIMEOUT = 15  # seconds of silence before a mirror is given up
MNIST_FILES = {  # each file's name, and the SHA-256 hash of the values in it
    "train-images-idx3-ubyte": "741c988805d008ac6e4c904b69001ba184c24b2c540a4ef403f4c71b676cf757",
    "train-labels-idx1-ubyte": "1feba77c54802fa5339a11837ea4b2866434b83314ec45192930f1df69120c13",
    "t10k-images-idx3-ubyte": "6d87418db22cc8025d05968bec9bd5c3932904b23485740db143a061a2c9d161",
    "t10k-labels-idx1-ubyte": "ddeff807876a9661a1110d45c266c86239a3a1b7d37da0c3716a7a683c852ff5",
}


class Problem(Exception):
    """Bad input rather than a bug: the user gets this message and no traceback."""


class Examples(NamedTuple):
    inputs: Array  # (examples, features); pixels stay bytes until used, a quarter of the memory
    labels: Array  # (examples,)


class Data(NamedTuple):
    train: Examples
    validation: Examples
    test: Examples
    shape: tuple[int, ...]  # of one example: (28, 28) for MNIST, (2,) for a point
    classes: int
    scaling: Array  # the offset and the divisor that normalize() uses


def show_progress(text: str) -> None:
    if sys.stdout.isatty():
        print(f"\r{text:60}\r", end="", flush=True)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Lend a temporary name to write under, so that a file at `path` is never half written."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(exist_ok=True)
        yield partial
        partial.replace(path)
    except OSError as error:
        raise Problem(f"Cannot write {path} ({error.strerror}). Check that folder.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def fingerprint(values: Array) -> str:
    return hashlib.sha256(values.data).hexdigest()


def read_idx(path: Path, name: str, must_be_mnist: bool) -> Array:
    """Parse an IDX file: 0, 0, 8, the number of dimensions, the size of each, then the values."""
    kind, dimensions = ("images", 3) if "images" in name else ("labels", 1)
    try:
        with path.open("rb") as raw:
            file = gzip.GzipFile(fileobj=raw) if raw.peek().startswith(b"\x1f\x8b") else raw
            if file.read(4) != bytes([0, 0, 8, dimensions]):
                raise ValueError(f"it holds something other than IDX {kind}, such as a web page")
            shape = [int.from_bytes(file.read(4), "big") for _ in range(dimensions)]
            count = math.prod(shape)
            if not 0 < count <= 2**31:
                raise ValueError("it is over the limit of 2 GiB" if count else "it has no examples")
            values = np.frombuffer(file.read(count + 1), np.uint8)
        if len(values) != count:
            raise ValueError("it is cut short" if len(values) < count else "it is too long")
        if must_be_mnist and fingerprint(values) != MNIST_FILES[name]:
            raise ValueError("it is not MNIST's")
    except (OSError, EOFError, zlib.error, ValueError) as error:
        advice = "Delete it, or use --data" if must_be_mnist else "Get a good copy"
        raise Problem(f"Cannot use {path}: {error}. {advice}.") from error
    return values.reshape(shape)


def download(name: str, mirrors: list[str]) -> Array:
    import requests  # slow to load, and seldom needed

    causes = ""
    for url in (f"{mirror.rstrip('/')}/{name}.gz" for mirror in mirrors):
        print(f"Downloading {url}")
        try:
            with whole_file(DATA_FOLDER / f"{name}.gz") as partial, partial.open("wb", 0) as file:
                with requests.get(url, stream=True, timeout=TIMEOUT) as response:
                    response.raise_for_status()
                    for chunk in response.iter_content(2**16):
                        file.write(chunk)
                        show_progress(f"{file.tell() / 1e6:.1f} MB")
                return read_idx(partial, name, must_be_mnist=True)
        except Problem as problem:
            cause: BaseException = problem
            while cause.__context__:  # the first error in the chain is the plainest
                cause = cause.__context__
            causes += f"\n  {url}: {cause}"
        finally:
            show_progress("")
    raise Problem(f"Download failed:{causes}\nTry again, or put MNIST's files in {DATA_FOLDER}.")


def read_folder(folder: Path, must_be_mnist: bool) -> dict[str, Array]:
    """Find the four files by name, however they were unzipped, spelt or nested."""
    files: dict[str, Array] = {}
    for path in sorted(folder.glob("*" if folder == DATA_FOLDER else "**/*")):
        name = path.name.lower().removesuffix(".gz").replace(".", "-")
        if name in MNIST_FILES and path.is_file():
            values = read_idx(path, name, must_be_mnist)
            if name in files and fingerprint(values) != fingerprint(files[name]):
                raise Problem(f"{folder} holds two data sets: {path} differs from another {name}. "
                              "Give --data a folder that holds only one.")  # fmt: skip
            files[name] = values
    return files


def load_images(source: str, mirrors: list[str]) -> tuple[Examples, Examples]:
    shipped = {"mnist": DATA_FOLDER, "digits": DATA_FOLDER / "digits8x8"}
    folder = shipped.get(source, Path(os.path.expanduser(source)).resolve())
    files = read_folder(folder, must_be_mnist=source == "mnist")
    for name in MNIST_FILES:
        if name not in files and source != "mnist":
            raise Problem(f"{folder} has no {name}. Give --data a folder with all four IDX files.")
        if name not in files:
            files[name] = download(name, mirrors)
        print(f"Read {name}: shape {files[name].shape}")
    images, labels, test_images, test_labels = (files[name] for name in MNIST_FILES)
    same_counts = len(images) == len(labels) and len(test_images) == len(test_labels)
    if not same_counts or images.shape[1:] != test_images.shape[1:]:
        shapes = ", ".join(f"{name} is {values.shape}" for name, values in files.items())
        raise Problem(f"The files in {folder} do not match: {shapes}. Use four of one data set.")
    return Examples(images, labels), Examples(test_images, test_labels)


def make_points(settings: Settings, count: int, stream: int) -> Examples:
    """Scatter points along a curve; class 1 is the curve of class 0, turned half a circle."""
    rng = np.random.default_rng([settings.seed, stream])
    along = rng.random(count)
    if settings.data == "moons":
        x, y = np.cos(np.pi * along) - 0.5, np.sin(np.pi * along) - 0.25
    else:
        radius = np.sqrt(along)
        x, y = radius * np.cos(3 * np.pi * radius), radius * np.sin(3 * np.pi * radius)
    labels = np.arange(count) % 2
    points = np.column_stack([x, y]) * np.where(labels, -1, 1)[:, None]
    return Examples(points + rng.normal(0, settings.noise, points.shape), labels)


def take(examples: Examples, rows: Array | slice) -> Examples:
    inputs = examples.inputs.reshape(len(examples.labels), -1)  # each image becomes one row
    return Examples(inputs[rows], examples.labels[rows])


def load_data(settings: Settings, mirrors: list[str]) -> Data:
    if settings.data in POINT_CLOUDS:
        train = make_points(settings, settings.train_size or 1000, stream=1)
        test = make_points(settings, settings.test_size or 1000, stream=2)
    else:
        train, test = load_images(settings.data, mirrors)
    shape, classes = train.inputs.shape[1:], int(max(train.labels.max(), test.labels.max())) + 1

    size = settings.train_size or len(train.labels)
    if size > len(train.labels) or (settings.test_size or 0) > len(test.labels):
        raise Problem(f"There are only {len(train.labels)} training and {len(test.labels)} test "
                      "examples. Lower train_size or test_size.")  # fmt: skip
    held_out = max(1, round(size * settings.validation)) if settings.validation else 0
    if held_out == size:
        raise Problem("No examples are left to train on. Lower validation or raise train_size.")
    rows = np.random.default_rng(0).permutation(size)  # in case the file is sorted by class
    train, validation = take(train, rows[held_out:]), take(train, rows[:held_out])

    scaling = np.array([0, 1], np.float32)
    if settings.normalize and settings.data in POINT_CLOUDS:
        scaling = np.array([train.inputs.mean(axis=0), train.inputs.std(axis=0) + 1e-6], np.float32)
    elif settings.normalize:
        scaling[1] = max(train.inputs.max(), 1)
    return Data(train, validation, take(test, slice(settings.test_size)), shape, classes, scaling)


def normalize(inputs: Array, scaling: Array) -> Array:
    """Pixels of 0..255 become 0..1, the size that the initial weights and the rate expect."""
    values = inputs.astype(np.float32)  # twice as fast as float64, and exact enough to learn
    values -= scaling[0]
    values /= scaling[1]
    return values


def one_hot(labels: Array, classes: int) -> Array:
    """The outputs that we want: label 3 becomes [0, 0, 0, 1, 0, 0, 0, 0, 0, 0]."""
    return np.eye(classes, dtype=np.float32)[labels]


# ==== 3 Network ===================================================================================
# A network is a list of layers. Each unit of a layer takes a weighted sum of the layer's inputs
# and adds a bias. A hidden layer then bends its sums with an activation function; without the
# bend, any stack of layers could only draw straight lines. The last layer's sums are the outputs,
# one for each class, and a loss measures in one number how wrong they are.


class Layer(NamedTuple):
    weights: Array  # (inputs, units)
    biases: Array  # (1, units)


Network = list[Layer]


def new_network(sizes: list[int], settings: Settings, rng: Generator) -> Network:
    """Random weights make the units differ. Their size keeps signals level from layer to layer."""
    network = []
    for inputs, units in zip(sizes, sizes[1:]):  # [784, 100, 10]: 784 to 100, then 100 to 10
        if settings.init_scale is not None:
            weights = settings.init_scale * rng.uniform(-1, 1, (inputs, units))
        elif "relu" in settings.activation.lower():  # He's rule: larger, as ReLU zeroes half
            weights = rng.normal(0, math.sqrt(2 / inputs), (inputs, units))
        else:  # Xavier's rule
            weights = rng.normal(0, math.sqrt(2 / (inputs + units)), (inputs, units))
        network.append(Layer(weights.astype(np.float32), np.zeros((1, units), np.float32)))
    return network


class Activation(NamedTuple):
    function: Callable[[Array], Array]
    slope: Callable[[Array], Array]  # the derivative, at the same weighted sums x


def sigmoid(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


# To add your own, add a line here and prove its slope with --activation NAME --gradcheck.
# x is a whole array, so choose with np.where, not `if`. A name with "relu" in it gets He's rule.
ACTIVATIONS = {
    "relu": Activation(lambda x: np.maximum(x, 0), slope=lambda x: x > 0),  # True counts as 1
    "tanh": Activation(np.tanh, slope=lambda x: 1 - np.tanh(x) ** 2),
    "sigmoid": Activation(sigmoid, slope=lambda x: sigmoid(x) * sigmoid(-x)),
}


class Loss(NamedTuple):
    value: Callable[[Array, Array], Array]  # (outputs, targets) -> one number for each example
    slope: Callable[[Array, Array], Array]  # (outputs, targets) -> d value / d outputs
    scores: Callable[[Array], Array]  # outputs -> how sure it is of each class, from 0 to 1


def softmax(outputs: Array) -> Array:
    """Turn each row into probabilities. Taking off its largest value keeps exp from overflowing."""
    powers: Array = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def cross_entropy(outputs: Array, targets: Array) -> Array:
    """-log(the probability that softmax gives the right class), arranged never to take log(0)."""
    shifted = outputs - outputs.max(axis=1, keepdims=True)
    right = (shifted * targets).sum(axis=1)  # targets are one-hot, so this picks the right class
    return np.asarray(np.log(np.exp(shifted).sum(axis=1)) - right)


LOSSES = {
    "cross-entropy": Loss(
        value=cross_entropy,
        # The slope of log(sum(exp)) is softmax, and the slope of `right` is the targets.
        slope=lambda outputs, targets: softmax(outputs) - targets,
        scores=softmax,
    ),
    "squared": Loss(
        value=lambda outputs, targets: ((outputs - targets) ** 2).sum(axis=1) / 2,
        slope=lambda outputs, targets: outputs - targets,
        scores=lambda outputs: outputs.clip(0, 1),
    ),
}

# ==== 4 Learning ==================================================================================
# One step has three parts. forward() computes the outputs. backward() finds the gradient: the
# slope of the loss with respect to every weight and bias. update() moves each a little downhill.
# Arrays have a row for each example, so per-sample training is simply a batch of one row.
# a.dot(b) is the matrix product a @ b, and is several times faster for a single row.


class Trace(NamedTuple):
    """What forward() works out on its way, and backward() needs again."""

    inputs: list[Array]  # what went into each layer
    sums: list[Array]  # each layer's weighted sums; sums[-1] is the network's outputs


def forward(network: Network, inputs: Array, masks: list[Array], settings: Settings) -> Trace:
    """A dropout mask is 0 for dropped units and scales the rest up. No masks: no dropout."""
    trace = Trace([], [])
    for i, layer in enumerate(network):
        sums = inputs.dot(layer.weights) + layer.biases  # (examples, units)
        trace.inputs.append(inputs)
        trace.sums.append(sums)
        if i < len(network) - 1:  # a hidden layer: what it puts out is the next layer's input
            inputs = ACTIVATIONS[settings.activation].function(sums)
            if masks:
                inputs = inputs * masks[i]
    return trace


def total_loss(network: Network, outputs: Array, targets: Array, settings: Settings) -> float:
    """The number that training makes small: the mean loss, plus the L2 penalty."""
    penalty = settings.l2 / 2 * sum(np.vdot(layer.weights, layer.weights) for layer in network)
    return float(LOSSES[settings.loss].value(outputs, targets).mean() + penalty)


def backward(
    network: Network, trace: Trace, targets: Array, masks: list[Array], settings: Settings
) -> list[Layer]:
    """Backpropagation: the gradient of total_loss(), by the chain rule, from last layer to first.

    `error` is the slope of the loss with respect to the current layer's weighted sums.
    """
    error = LOSSES[settings.loss].slope(trace.sums[-1], targets) / len(targets)  # loss is a mean
    gradients: list[Layer] = []
    for i in reversed(range(len(network))):
        # A weight moves its sum in proportion to its input; a bias moves it one for one.
        weight_slopes = trace.inputs[i].T.dot(error)  # (inputs, examples) @ (examples, units)
        bias_slopes = error.sum(axis=0, keepdims=True)  # both are added up over the examples
        if settings.l2:
            weight_slopes += settings.l2 * network[i].weights
        gradients.insert(0, Layer(weight_slopes, bias_slopes))
        if i > 0:
            # Go through forward()'s steps in reverse. A unit of the layer before collects the
            # error of every unit that it feeds, each times the weight between them.
            error = error.dot(network[i].weights.T)  # (examples, units) @ (units, inputs)
            if masks:
                error *= masks[i - 1]  # the same mask, scale included
            error *= ACTIVATIONS[settings.activation].slope(trace.sums[i - 1])
    return gradients


def parameters(layers: list[Layer]) -> list[Array]:
    """Everything that is learned, in one list: weights, biases, weights, biases, ..."""
    return [array for layer in layers for array in layer]


@dataclass
class Memory:
    """What an optimizer remembers about one array of weights or biases."""

    mean: Array  # a running average of its gradients
    square: Array  # a running average of their squares
    steps: int = 0


def sgd(gradient: Array, memory: Memory) -> Array:
    return gradient


def momentum(gradient: Array, memory: Memory) -> Array:
    """Follow the recent average: zigzags cancel, and a steady direction stays."""
    memory.mean *= 0.9
    memory.mean += 0.1 * gradient
    return memory.mean


def adam(gradient: Array, memory: Memory) -> Array:
    """Momentum, divided by each slope's usual size: every weight moves at a similar pace."""
    memory.steps += 1
    memory.square *= 0.999
    memory.square += 0.001 * gradient**2
    mean = momentum(gradient, memory) / (1 - 0.9**memory.steps)  # both averages began at zero,
    square = memory.square / (1 - 0.999**memory.steps)  # and these divisions make up for that
    mean /= np.sqrt(square) + 1e-8
    return mean


OPTIMIZERS = {"sgd": sgd, "momentum": momentum, "adam": adam}


def update(
    network: Network, gradients: list[Layer], memories: list[Memory], rate: float, optimizer: str
) -> None:
    """The gradient points uphill, so subtract it (or what the optimizer makes of it), in place."""
    for values, gradient, memory in zip(parameters(network), parameters(gradients), memories):
        values -= rate * OPTIMIZERS[optimizer](gradient, memory)


# ==== 5 Gradient check ============================================================================
# A network with a wrong gradient still learns, only worse, so accuracy proves nothing. But a slope
# can be measured without calculus: nudge one weight up and down, and see how far the loss moves.


def check_gradients(
    network: Network, inputs: Array, targets: Array, masks: list[Array], settings: Settings
) -> None:
    # Work in float64, with random biases: at zero, they could put a sum right on ReLU's kink.
    rng = np.random.default_rng(settings.seed)
    network = [Layer(w.astype(np.float64), rng.normal(0, 0.1, b.shape)) for w, b in network]
    trace = forward(network, inputs, masks, settings)
    gradients = backward(network, trace, targets, masks, settings)
    # The loss is rounded in its 16th digit, so slopes far below it are judged against this size.
    floor = 1e-4 * max(1, total_loss(network, trace.sums[-1], targets, settings))

    def measure(values: Array, index: np.intp, nudge: float) -> float:
        original, losses = values.flat[index], []
        for change in (nudge, -nudge):
            values.flat[index] = original + change
            outputs = forward(network, inputs, masks, settings).sums[-1]
            losses.append(total_loss(network, outputs, targets, settings))
        values.flat[index] = original
        return (losses[0] - losses[1]) / (2 * nudge)

    def try_slopes(values: Array, slopes: Array) -> Iterator[tuple[float, float, float]]:
        """The relative error, the slope and its measurement: the steepest, then 20 at random."""
        for index in np.append(np.abs(slopes).argmax(), rng.integers(values.size, size=20)):
            # A large nudge can cross a kink and a small one drowns in rounding, so try several.
            # A right slope matches at one of them; a wrong slope matches at none.
            slope = slopes.flat[index]
            tries = np.array([measure(values, index, nudge) for nudge in (1e-4, 1e-5, 1e-6, 1e-7)])
            measured = tries[np.abs(tries - slope).argmin()]
            relative = abs(slope - measured) / max(abs(slope), abs(measured), floor)
            yield np.nan_to_num(relative, nan=np.inf), slope, measured

    print(f"{'':26}{'backward()':>17}{'measured':>17}{'relative error':>16}")
    worst = [0.0] * len(network)
    for i in range(len(network)):
        for part, values, slopes in zip(("weights", "biases"), network[i], gradients[i]):
            rows = list(try_slopes(values, slopes))
            for which, (relative, slope, measured) in (("steepest", rows[0]), ("worst", max(rows))):
                print(f"layer {i} {part:9}{which:9}{slope:17.9g}{measured:17.9g}{relative:16.1e}")
                worst[i] = max(worst[i], relative)
    print(f"Worst relative error: {max(worst):.1e}")
    if wrong := ", ".join(f"layer {i}" for i in range(len(network)) if worst[i] >= 1e-6):
        suspect = f"the slope of {settings.activation if worst[-1] < 1e-6 else settings.loss}"
        raise Problem(f"Wrong gradient in {wrong}. Check {suspect}, then backward().")
    print("The gradients are right: every relative error is under 1e-06.")


# ==== 6 Training ==================================================================================
# An epoch shuffles the training examples and takes one step for each batch of them. Now and then
# the network is scored, also on examples it never trains on: only those show what it has learned.

Batch = tuple[Array, Array, list[Array]]  # inputs, targets and dropout masks


def dropout_masks(count: int, settings: Settings, rng: Generator) -> list[Array]:
    """0 for a dropped unit, 1 / keep for the others: on average, a layer's output is unchanged."""
    keep = np.float32(1 - settings.dropout)
    sizes = settings.hidden if settings.dropout else []
    return [(rng.random((count, size), np.float32) < keep) / keep for size in sizes]


def make_warps(shape: tuple[int, ...], rng: Generator) -> Array:
    """A warp says which pixel to copy to each place. (You can skip the geometry.)"""
    count = min(1000, 1 + 10**6 // math.prod(shape))  # images share them: making one is slow
    centre = (np.reshape(shape, (2, 1)) - 1) / 2
    places = (np.indices(shape).reshape(2, -1) - centre) / max(shape)  # (2, pixels), within ±0.5
    # Rotate, scale and shear with a random matrix near the identity, and then shift.
    matrices = np.eye(2) + rng.normal(0, 0.08, (count, 2, 2))
    moved = matrices @ places + rng.normal(0, 0.02, (count, 2, 1))  # (count, 2, pixels)
    # Elastic: each point of a 5 x 5 grid drags its neighbourhood in a random direction.
    anchors = np.indices((5, 5)).reshape(2, 25, 1) / 4 - 0.5
    reach = np.exp(-((places[:, None] - anchors) ** 2).sum(axis=0) / 0.04)  # (25, pixels)
    moved += rng.normal(0, 0.028, (count, 2, 25)) @ reach
    pixels = np.rint(moved * max(shape) + centre).astype(np.intp)
    return np.asarray(np.ravel_multi_index((pixels[:, 0], pixels[:, 1]), shape, mode="clip"))


def distort(images: Array, warps: Array, rng: Generator) -> Array:
    sources: Array = warps[rng.integers(len(warps), size=len(images))]  # (images, pixels)
    sources += np.arange(len(images))[:, None] * images.shape[1]  # where each image starts
    return images.take(sources)


def batches(data: Data, settings: Settings, rng: Generator) -> Iterator[Batch]:
    """One epoch. Examples are prepared in blocks: far faster than singly, or than all at once."""
    order = rng.permutation(len(data.train.labels))
    warps = make_warps(data.shape, rng) if settings.distort else None
    block = settings.batch_size * math.ceil(256 / settings.batch_size)
    for first in range(0, len(order), block):
        chosen = order[first : first + block]  # .take() gathers rows faster than inputs[chosen]
        inputs, labels = data.train.inputs.take(chosen, axis=0), data.train.labels[chosen]
        inputs = normalize(inputs if warps is None else distort(inputs, warps, rng), data.scaling)
        targets, masks = one_hot(labels, data.classes), dropout_masks(len(labels), settings, rng)
        for start in range(0, len(labels), settings.batch_size):
            rows = slice(start, start + settings.batch_size)
            yield inputs[rows], targets[rows], [mask[rows] for mask in masks]


def learn(
    network: Network, batch: Batch, memories: list[Memory], rate: float, settings: Settings
) -> None:
    """One step of training."""
    inputs, targets, masks = batch
    trace = forward(network, inputs, masks, settings)
    gradients = backward(network, trace, targets, masks, settings)
    update(network, gradients, memories, rate, settings.optimizer)


def learn_from_lit_pixels(
    network: Network, batch: Batch, memories: list[Memory], rate: float, settings: Settings
) -> None:
    """The same step, sooner, for plain SGD on one example: four pixels in five are 0, so their
    weights neither count nor change. Learn on a copy of the first layer that leaves them out."""
    inputs, targets, masks = batch
    lit = (inputs[0] != 0).nonzero()[0]
    first = Layer(network[0].weights.take(lit, axis=0), network[0].biases)
    learn([first, *network[1:]], (inputs.take(lit, 1), targets, masks), memories, rate, settings)
    network[0].weights[lit] = first.weights


def tidy(network: Network, memories: list[Memory]) -> None:
    """Zero what has all but faded away: on such "denormal" numbers, many processors crawl."""
    for values, memory in zip(parameters(network), memories):
        for array in (values, memory.mean, memory.square):
            array *= np.abs(array) > 1e-20


def predict(network: Network, inputs: Array, scaling: Array, settings: Settings) -> Array:
    """The outputs for any number of raw examples, with dropout off, in blocks to save memory."""
    blocks = (normalize(inputs[i : i + 500], scaling) for i in range(0, len(inputs), 500))
    return np.concatenate([forward(network, block, [], settings).sums[-1] for block in blocks])


def score(network: Network, examples: Examples, data: Data, settings: Settings) -> list[float]:
    """The mean loss (without the L2 penalty, so that runs compare) and the accuracy."""
    outputs = predict(network, examples.inputs, data.scaling, settings)
    loss = LOSSES[settings.loss].value(outputs, one_hot(examples.labels, data.classes)).mean()
    if not np.isfinite(loss):
        raise Problem("Training blew up: the loss is no longer finite. Lower the learning rate.")
    return [loss, np.mean(outputs.argmax(axis=1) == examples.labels)]


def held_out_name(settings: Settings) -> str:
    return "validation" if settings.validation else "test"


def train(network: Network, data: Data, settings: Settings, rng: Generator) -> Array:
    """Change the network in place, and return the curves (see Model)."""
    memories = [Memory(np.zeros_like(array), np.zeros_like(array)) for array in parameters(network)]
    plain = settings.batch_size == 1 and settings.optimizer == "sgd" and not settings.l2
    take_step = learn_from_lit_pixels if plain else learn
    held_out = data.validation if settings.validation else data.test
    steps = math.ceil(len(data.train.labels) / settings.batch_size)  # in one epoch
    # Score after each epoch, and within long ones too, so that a short run has about 15 points.
    points = min(math.ceil(15 / settings.epochs), math.ceil(steps / 250))
    checkpoints = {steps * (i + 1) // points for i in range(points)}
    curves, steps_done = [], 0
    for epoch in range(1, settings.epochs + 1):
        for step, batch in enumerate(batches(data, settings, rng), start=1):
            remaining = 1 - steps_done / (settings.epochs * steps)
            rate = settings.learning_rate * (remaining if settings.decay else 1)
            take_step(network, batch, memories, rate, settings)
            steps_done += 1
            if steps_done % 300 == 0:
                tidy(network, memories)
            if step * settings.batch_size % 1000 < settings.batch_size:  # every 1,000 examples
                show_progress(f"Epoch {epoch}: step {step} of {steps}")
            if step in checkpoints:
                seen = score(network, take(data.train, slice(5000)), data, settings)
                unseen = score(network, held_out, data, settings)
                curves.append([steps_done / steps, *seen, *unseen])
        if epoch % math.ceil(settings.epochs / 20) == 0 or epoch == settings.epochs:  # 20 lines
            report = "{} loss {:.4f}, accuracy {:7.2%}".format
            parts = report("training", *seen), report(held_out_name(settings), *unseen)
            print(f"Epoch {epoch:<4}", " | ".join(parts))
    return np.array(curves)


MODEL_FORMAT = 1  # docs/reference.md describes it


class Model(NamedTuple):
    network: Network
    shape: tuple[int, ...]  # shape and scaling are as in Data
    scaling: Array
    settings: Settings
    curves: Array  # rows of: epoch, training loss and accuracy, held-out loss and accuracy
    test_accuracy: float


def class_scores(model: Model, inputs: Array) -> Array:
    outputs = predict(model.network, inputs, model.scaling, model.settings)
    return LOSSES[model.settings.loss].scores(outputs)


def save_model(model: Model, path: Path) -> None:
    arrays: dict[str, Any] = model._asdict() | {"settings": json.dumps(model.settings._asdict())}
    for i, layer in enumerate(arrays.pop("network")):
        arrays |= {f"weights_{i}": layer.weights, f"biases_{i}": layer.biases[0]}
    with whole_file(path) as partial, partial.open("wb") as file:
        np.savez(file, format_version=MODEL_FORMAT, **arrays)
    print(f"Saved {path}")


def load_model(path: Path) -> Model:
    cause = "it is damaged. Delete it to train a new one"
    with suppress(Exception):  # a damaged zip file can fail in a dozen ways
        with path.open("rb") as raw, np.load(raw) as file:
            saved = dict(file)
        if saved["format_version"] <= MODEL_FORMAT:
            chosen = json.loads(str(saved["settings"]))
            settings = Settings(**{k: v for k, v in chosen.items() if k in Settings._fields})
            shape, network = tuple(saved["shape"].tolist()), []
            for i, inputs in enumerate([math.prod(shape), *settings.hidden]):
                biases = np.asarray_chkfinite(saved[f"biases_{i}"]).reshape(1, -1)
                weights = np.asarray_chkfinite(saved[f"weights_{i}"]).reshape(inputs, biases.size)
                network.append(Layer(weights, biases))
            curves, accuracy = saved["curves"], float(saved["test_accuracy"])
            curves = curves.reshape(max(1, len(curves)), 5)
            return Model(network, shape, saved["scaling"], settings, curves, accuracy)
        cause = "it has a newer format. Get the newer script, or delete it"
    raise Problem(f"Cannot read {path}: {cause}.")


# ==== 7 Pictures ==================================================================================
# One function for each figure. Nothing here changes what the network learns.

BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#d55e00", "#00795a", "#c4122f", "#aaaaaa"
Reading = tuple[str, Image.Image, Array, Array]  # a name, the picture, its 28 x 28 image, scores


def new_figure(title: str, width: float, height: float) -> "Figure":
    import matplotlib.pyplot as plt

    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    figure = plt.figure(figsize=(width, height), dpi=110)
    figure.suptitle(title, y=1 - 0.12 / height, fontsize=13, weight="bold")
    return figure


def save_figure(figure: "Figure", path: Path) -> None:
    with whole_file(path) as partial, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # a letter the font lacks
        figure.savefig(partial, format="png", pil_kwargs={"compress_level": 2})
    print(f"Saved {path}")


def draw_grid(
    figure: "Figure", images: Array, captions: list[str], columns: int = 10, left: float = 0.02
) -> "Figure":
    """Captioned images, all on one set of axes: an axes for each would take seconds."""
    axes = figure.add_axes((left, 0.01, 0.98 - left, 0.88), anchor="N")
    shades, limits = ("RdBu_r", (-1, 1)) if images.dtype.kind == "f" else ("gray", (0, None))
    for i, (image, caption) in enumerate(zip(images, captions)):
        x, y = i % columns * 1.15, i // columns * 1.5
        axes.imshow(image, shades, extent=(x, x + 1, y + 1, y), interpolation="none", clim=limits)
        colour = {"✓": GREEN, "✗": RED}.get(caption[0], "black")
        axes.text(x + 0.5, y + 1.06, caption, ha="center", va="top", size=9, color=colour)
    axes.set(xlim=(-0.1, columns * 1.15), ylim=(len(captions[::columns]) * 1.5, -0.05))
    axes.set_axis_off()
    return figure


def draw_samples(data: Data, settings: Settings) -> "Figure":
    inputs, labels = take(data.train, slice(10 if settings.distort else 40))
    title, captions = "Training examples and their labels", [str(label) for label in labels]
    if settings.distort:
        rng = np.random.default_rng(settings.seed)
        warped = distort(np.tile(inputs, (3, 1)), make_warps(data.shape, rng), rng)
        inputs = np.concatenate([inputs, warped])
        title = "Training examples (top row) and three warps of each"
        captions += [f"{label}, warped" for label in labels] * 3
    images = inputs.reshape(-1, *data.shape)
    return draw_grid(new_figure(title, 9, 5), images, captions, min(10, len(labels)))


def draw_curves(model: Model, previous: Model | None) -> "Figure":
    figure = new_figure(f"Learning curves (test accuracy {model.test_accuracy:.2%})", 10, 4.2)
    left, right = figure.subplots(1, 2, gridspec_kw={"left": 0.08, "right": 0.98, "bottom": 0.13})
    runs = [(previous, "previous ", (GREY, GREY))] if previous else []
    for run, prefix, colours in [*runs, (model, "", (BLUE, ORANGE))]:
        names = prefix + "training", prefix + held_out_name(run.settings)
        for column, name, colour, line in zip((1, 3), names, colours, ("--", "-")):
            epochs, loss, accuracy = run.curves[:, [0, column, column + 1]].T
            style = "." + line if len(epochs) <= 40 else line
            right.plot(epochs, 100 * accuracy, style, c=colour, label=f"{name}: {accuracy[-1]:.2%}")
            if run.settings.loss == model.settings.loss:
                left.plot(epochs, loss, style, c=colour, label=f"{name}: {loss[-1]:.3g}")
    left.set_yscale("log" if left.dataLim.ymax > 50 * left.dataLim.ymin > 0 else "linear")
    for axes, label in ((left, f"{model.settings.loss} loss"), (right, "accuracy (%)")):
        axes.set(xlabel="epochs", ylabel=label, xlim=(0, None))
        axes.grid(alpha=0.25)
        axes.legend(frameon=False)
    return figure


def draw_predictions(data: Data, scores: Array) -> "Figure":
    guesses, labels = scores.argmax(axis=1), data.test.labels
    wrong = guesses != labels
    shown = np.union1d(np.flatnonzero(wrong)[:5], np.flatnonzero(~wrong)[:35])
    captions = [f"✗ {guesses[i]}, not {labels[i]}" if wrong[i] else f"✓ {labels[i]}" for i in shown]
    figure = new_figure("Answers on the test set, picked to include up to five mistakes", 9, 5)
    return draw_grid(figure, data.test.inputs[shown].reshape(-1, *data.shape), captions)


def draw_mistakes(data: Data, scores: Array) -> "Figure":
    guesses, labels, sureness = scores.argmax(axis=1), data.test.labels, scores.max(axis=1)
    wrong = np.flatnonzero(guesses != labels)
    figure = new_figure(f"All {len(wrong)} test mistakes, and the most confident of them", 10, 5.4)
    axes = figure.add_axes((0.06, 0.1, 0.43, 0.79), xlabel="network's answer", ylabel="true label")
    counts = np.zeros((data.classes, data.classes), int)
    np.add.at(counts, (labels, guesses), 1)
    errors = counts - np.diag(counts.diagonal())
    axes.imshow(errors, "Reds", vmin=0, vmax=1.6 * errors.max() + 1)
    if data.classes <= 20:  # more would not be legible
        axes.set(xticks=range(data.classes), yticks=range(data.classes))
        for label, guess in np.argwhere(counts).tolist():
            axes.text(guess, label, str(counts[label, guess]), ha="center", va="center", size=8)
    surest = wrong[np.argsort(-sureness[wrong])][:20]
    captions = [f"✗ {guesses[i]}, not {labels[i]}\n{sureness[i]:.1%}" for i in surest]
    return draw_grid(figure, data.test.inputs[surest].reshape(-1, *data.shape), captions, 5, 0.51)


def draw_weights(model: Model) -> "Figure":
    weights = model.network[0].weights.T  # (units, pixels)
    units = np.sort(np.argsort(-np.linalg.norm(weights, axis=1))[:40])
    images = weights[units] / (np.abs(weights[units]).max(axis=1, keepdims=True) + 1e-12)
    figure = new_figure("The strongest first-layer units: ink on red excites, on blue damps", 9, 5)
    return draw_grid(figure, images.reshape(-1, *model.shape), [f"unit {unit}" for unit in units])


def draw_regions(model: Model, data: Data) -> "Figure":
    low, high = data.train.inputs.min(axis=0) - 0.3, data.train.inputs.max(axis=0) + 0.3
    x, y = np.meshgrid(np.linspace(low[0], high[0], 250), np.linspace(low[1], high[1], 250))
    scores = class_scores(model, np.column_stack([x.ravel(), y.ravel()]))
    lead = (scores[:, 1] - scores[:, 0]).reshape(x.shape)  # above 0 where class 1 wins
    height = 1.2 + 5.5 * min(1, np.ptp(y) / np.ptp(x))
    figure = new_figure(f"Decision regions (test accuracy {model.test_accuracy:.2%})", 7, height)
    axes = figure.add_axes((0.1, 0.16, 0.86, 0.75), xlabel="x", ylabel="y", aspect="equal")
    axes.contourf(x, y, lead, [-2, 0, 2], colors=[BLUE, ORANGE], alpha=0.18)
    for name, part, fill in (("training", data.train, None), ("validation", data.validation, "w")):
        for label, colour, marker in ((0, BLUE, "o"), (1, ORANGE, "^")):
            x, y = part.inputs[part.labels == label].T
            axes.plot(x, y, marker, c=colour, mfc=fill, ms=4, label=f"class {label}, {name}")
    figure.legend(loc="lower center", ncols=4, frameon=False, fontsize=9, handletextpad=0)
    return figure


def draw_readings(readings: list[Reading]) -> "Figure":
    height = 0.6 + 1.7 * len(readings)
    figure = new_figure("Your picture, what the network saw, and its scores", 8, height)
    figure.subplots_adjust(left=0.03, right=0.98, top=1 - 0.8 / height, bottom=0.35 / height)
    layout = {"width_ratios": [1.4, 1, 2.4], "hspace": 0.55, "wspace": 0.3}
    rows = figure.subplots(len(readings), 3, squeeze=False, gridspec_kw=layout)
    for (left, middle, right), (name, original, seen, scores) in zip(rows, readings):
        name = name[-32:].encode(errors="replace").decode()
        left.set_title(name, size=9, parse_math=False)
        for axes, image in ((left, original), (middle, seen)):
            axes.imshow(image, "gray")
            axes.set_axis_off()
        right.bar(range(len(scores)), 100 * scores, color=BLUE, snap=False)
        right.set(xticks=range(len(scores)), ylim=(0, 100), yticks=(0, 50, 100), ylabel="%")
        right.set_title(f"{scores.argmax()} ({scores.max():.1%})", size=11, weight="bold")
    return figure


# ==== 8 Your digit ================================================================================
# The network has only ever seen bold white digits, 20 pixels tall and centred on black. So the work
# is to make your picture look like that: find the paper, the ink on it, and the digit in the ink.

PICTURE_NAME = re.compile(r".*\.(png|jpe?g|jfif|bmp|gif|tiff?|webp|avif|p[bgp]m|hei[cf])", re.I)
BLANK = "it looks blank. Write one digit, darker or larger."
CLUTTER = "it is blank but for lines or blots, or holds a row of digits. Crop it to one digit."


def open_picture(path: Path) -> Image.Image:
    """Any picture file as upright RGB, with its long side between 112 and 1,000 pixels."""
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # odd metadata does no harm
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            image: Image.Image = Image.open(file)
            image.draft(None, (700, 700))  # a large JPEG decodes far faster at a smaller size
            ImageOps.exif_transpose(image, in_place=True)
        if image.mode[0] in "IF":  # 16 bits or more, which convert() would clip to white
            values = np.asarray(image, np.float32)
            image = Image.fromarray((values * 255 / values.max(initial=1)).astype(np.uint8))
        scale = min(max(*image.size, 112), 1000) / max(image.size)
        size = math.ceil(image.width * scale), math.ceil(image.height * scale)
        image = image.convert("RGBA").resize(size)
    except (Image.DecompressionBombWarning, Image.DecompressionBombError) as error:
        raise Problem("it is past Pillow's pixel limit. Save a smaller copy.") from error
    except Exception as error:  # each of Pillow's decoders fails in its own way
        if path.suffix.lower() in (".heic", ".heif"):
            raise Problem("HEIC cannot be read. Export it from your photo app as JPEG.") from error
        raise Problem("it is not a picture, or is damaged. Save it as PNG or JPEG.") from error
    # What is transparent is paper: like the rest if that is a page, unlike it if it is only ink.
    grey, opacity = np.asarray(image.convert("L")), np.asarray(image.getchannel("A"))
    shade = round(np.average(grey[::2, ::2], weights=opacity[::2, ::2] + 1e-9))
    paper = shade if opacity.mean() > 170 else 255 * (shade < 128)
    return Image.alpha_composite(Image.new("RGBA", size, (paper,) * 3), image).convert("RGB")


def spread(values: Array, width: int) -> Array:
    """The largest value in each width x width window. The result is width - 1 smaller."""
    for _ in ("down", "across"):
        covered = 1
        while covered < width:  # each pass doubles the window, so wide ones cost little
            step = min(covered, width - covered)
            values, covered = np.maximum(values[step:], values[:-step]), covered + step
        values = values.T
    return values


def edges(values: Array) -> int:
    """The total change between neighbours. For a shape of 1s on 0s, the length of its outline."""
    return sum(int(np.abs(np.diff(values.astype(np.int16), axis=axis)).sum()) for axis in (0, 1))


def find_paper(grey: Array) -> tuple[float, Array]:
    """Read it as dark ink on paper. Return how badly that fits, and the paper without the ink."""
    # Spreading the light paints the strokes over, and spreading the dark then puts the edges of
    # shadows back. That leaves the bare paper, however unevenly it is lit.
    misfit, paper = 0.0, np.zeros(grey.shape, np.float32)
    for width in (max(grey.shape) // 3, max(grey.shape) // 10):  # for fat strokes, for thin shadows
        bare = 255 - spread(255 - spread(np.pad(grey, width - 1, "edge"), width), width)
        misfit += edges(bare) + 8 * (bare - grey).sum() / max(grey.shape)  # plain, with little ink?
        paper += bare * np.float32(0.5)
    return misfit, paper


def find_ink(image: Image.Image) -> Array:
    """True where the picture stands out from its paper more than grain and ruled lines do."""
    grey = np.asarray(image.convert("L"))
    (dark_misfit, paper), (light_misfit, negative) = find_paper(grey), find_paper(255 - grey)
    if dark_misfit <= light_misfit:
        ink = (paper - grey) / (paper + 20)  # a ratio, as a shadow dims paper and ink alike
    else:  # light on dark
        ink = (negative - (255 - grey)) / 255
    grain, darkest = np.quantile(ink[::3, ::3], 0.25), ink.max()
    # Ruled lines mark every column, or every row, even those that the digit leaves empty.
    ruling = max(np.quantile(ink.max(axis=axis), 0.05) for axis in (0, 1))
    if ruling > 0.85 * darkest:  # the digit leaves none empty: the picture is cropped to it
        ruling = 0
    marked: Array = ink > max(grain + 0.35 * (darkest - grain), ruling + 0.25 * (darkest - ruling))
    if not marked.any() or np.median(ink[marked]) < 0.07 + 3.5 * grain:
        raise Problem(BLANK)
    return marked


def find_blobs(ink: Array) -> Iterator[Array]:
    """The largest groups of touching ink, largest first, each as rows of (y, x)."""
    points = np.argwhere(ink)
    cell = np.ptp(points, axis=0).max() // 70 + 1  # a coarse grid is quicker than pixels
    cell_y, cell_x = ((points - points.min(axis=0)) // cell).T
    groups, number = np.zeros((70, 70), int), 0
    groups[cell_y, cell_x] = 1
    unseen = {(y, x) for y, x in np.argwhere(groups).tolist()}
    while unseen:
        flood, number = [unseen.pop()], number + 1
        for y, x in flood:  # the list grows as the flood reaches new cells
            groups[y, x] = number
            near = unseen & {(y + down, x + right) for down in (-1, 0, 1) for right in (-1, 0, 1)}
            unseen -= near
            flood += near
    numbers = groups[cell_y, cell_x]
    for largest in np.argsort(-np.bincount(numbers))[: min(number, 30)]:
        yield points[numbers == largest]


def could_be_writing(blob: Array, page: tuple[int, ...]) -> bool:
    """False for what else a page has on it: a line from edge to edge, a frame, a punched hole."""
    box = np.ptp(blob, axis=0) + 1
    length, breadth = np.linalg.svd(blob - blob.mean(axis=0), compute_uv=False)[[0, -1]]
    depth = np.minimum(blob - blob.min(axis=0), blob.max(axis=0) - blob).min(axis=1)  # in its box
    line = max(box / page) > 0.97 and min(box / page) < 0.4 and breadth < 0.12 * length
    ruled = max(box / page) > 0.6 and breadth < 0.005 * length  # straighter than any hand
    frame = min(box / page) > 0.7 and np.quantile(depth, 0.97) < 0.04 * max(box)
    return not (line or ruled or frame or len(blob) > 0.7 * max(box) ** 2)


def find_digit(ink: Array) -> Array:
    """Crop to the largest blob and the strokes near it, leaving out specks."""
    blobs = [blob for blob in find_blobs(ink) if could_be_writing(blob, ink.shape)]
    if not blobs or np.ptp(blobs[0], axis=0).max() < max(10, max(ink.shape) / 50):
        raise Problem(BLANK)
    digit = blobs[0]
    for blob in blobs[1:]:
        # The gaps (down, across) between their boxes: negative where the boxes overlap.
        gaps = np.maximum(blob.min(0) - digit.max(0), digit.min(0) - blob.max(0))
        height, share = max(np.ptp(blob[:, 0]), np.ptp(digit[:, 0])), len(blob) / len(digit)
        if share > 0.15 and gaps[0] < -0.55 * height and gaps[1] > 0.05 * height:
            raise Problem("it holds a row of digits or other marks. Crop it to one digit.")
        if share > 0.03 and gaps.max() < 0.25 * np.ptp(digit, axis=0).max():
            digit = np.concatenate([digit, blob])
    if len(digit) < 0.55 * sum(len(blob) for blob in blobs):
        raise Problem(CLUTTER)
    y, x = (digit - digit.min(axis=0)).T
    crop = np.zeros((y.max() + 1, x.max() + 1), bool)
    crop[y, x] = True
    return crop


def like_mnist(digit: Array) -> Array:
    """As MNIST was made: a bold digit in a 20 x 20 box, its centre of mass at (14, 14)."""
    step = math.ceil(max(digit.shape) / 60)
    # A stroke is as long as half its outline, and as wide as its area over that length.
    while digit.sum() / (length := edges(np.pad(digit, 1)) / 2) < max(digit.shape) / 12:
        digit = spread(np.pad(digit, step), step + 1)
    size = max(digit.shape)
    if length > 5.5 * size or digit.sum() / length > 0.27 * size or size > 2 * len(digit):
        raise Problem(CLUTTER)
    height, width = (max(1, round(20 * side / size)) for side in digit.shape)
    small = Image.fromarray(digit.astype(np.uint8) * 255).resize((width, height))
    y, x = (np.average(places, weights=np.array(small)) for places in np.indices((height, width)))
    page = Image.new("L", (28, 28))
    page.paste(small, (round(14 - x), round(14 - y)))
    return np.asarray(page)


def read_digit(path: Path) -> tuple[Image.Image, Array]:
    original = open_picture(path)
    return original, like_mnist(find_digit(find_ink(original)))


# ==== 9 Run =======================================================================================
# Flags and their checks, then the steps of a run. main(), near the end, tells the whole story.

FIGURES = "training_results|decision_regions|sample_digits|predictions|mistakes|weights|your_digits"


def literal(text: str) -> Any:
    """Read a flag as Python would read an edit, so that one check serves both."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def read_flags() -> tuple[argparse.Namespace, dict[str, Any]]:
    """Return all the options, and those of them that are settings."""
    parser = argparse.ArgumentParser(description="Train a neural network to read digits.")
    add = parser.add_argument
    add("--preset", choices=PRESETS, help="a ready-made group of settings; flags beat it")
    add("--gradcheck", action="store_true", help="check the gradients and exit")
    add("--predict", nargs="+", default=[], metavar="PATH", help="read pictures or folders of them")
    add("--out", default=".", metavar="FOLDER", help="where results go (default: here)")
    add("--mirror", metavar="URL", help="download MNIST from here instead")
    add("--show", action="store_true", help="also open the figures in windows")
    add = parser.add_argument_group("settings", argument_default=argparse.SUPPRESS).add_argument
    hints = dict(re.findall(r"^ +(\w+):.*?# (.*)", inspect.getsource(Settings), re.MULTILINE))
    for name, default in Settings._field_defaults.items():
        kind: dict[str, Any] = {"type": str if type(default) is str else literal, "metavar": "X"}
        if name == "hidden":
            kind["nargs"] = "*"
        if Settings.__annotations__[name] is bool:
            kind = {"action": argparse.BooleanOptionalAction}
        hint = f"{hints.get(name, '')} (default: {default})".replace("%", "%%")
        add(f"--{name.replace('_', '-')}", help=hint, **kind)
    options = parser.parse_args()
    return options, {name: v for name, v in vars(options).items() if name in Settings._fields}


def check_settings(values: dict[str, Any]) -> None:
    def whole(value: Any, least: int = 1) -> bool:
        return type(value) is int and value >= least

    def amount(value: Any, below: float = 1e30) -> bool:
        return type(value) in (int, float) and 0 <= value < below

    def layers(value: Any) -> bool:
        return type(value) is list and all(whole(size) for size in value)

    def source(value: Any) -> bool:
        named = value in ("mnist", "digits", *POINT_CLOUDS)
        return named or (type(value) is str and os.path.isdir(os.path.expanduser(value)))

    rules: dict[str, tuple[str, Callable[[Any], bool]]] = {
        "data": ("mnist, digits, moons, spirals or a folder that exists", source),
        "train_size test_size": ("None or a whole number above 0", lambda v: v is None or whole(v)),
        "epochs batch_size": ("a whole number above 0", whole),
        "hidden": ("whole numbers above 0, as in --hidden 128 64", layers),
        "seed": ("a whole number, 0 or more", lambda v: whole(v, least=0)),
        "validation dropout": ("0 or more, and below 1", lambda v: amount(v, below=1)),
        "noise l2": ("a finite number, 0 or more", amount),
        "init_scale": ("None or a finite number, 0 or more", lambda v: v is None or amount(v)),
        "learning_rate": ("a finite number above 0", lambda v: amount(v) and v > 0),
        "normalize distort decay": ("True or False", lambda v: v in (True, False)),
        "activation": (" or ".join(ACTIVATIONS), lambda v: v in list(ACTIVATIONS)),
        "loss": (" or ".join(LOSSES), lambda v: v in list(LOSSES)),
        "optimizer": (" or ".join(OPTIMIZERS), lambda v: v in list(OPTIMIZERS)),
    }
    for names, (wanted, allowed) in rules.items():
        for name in names.split():
            if name not in Settings._fields:
                raise Problem(f"Settings has lost its line for {name}. Check the spelling.")
            if not allowed(values[name]):
                raise Problem(f"{name} must be {wanted}, not {values[name]!r}.")
    if values["data"] in POINT_CLOUDS:
        if values["distort"]:
            raise Problem(f"distort warps images, and {values['data']} has points. Turn it off.")
        if max(values["train_size"] or 0, values["test_size"] or 0) > 10**6:
            raise Problem("The limit is a million points. Lower train_size or test_size.")


def choose_settings(preset: str | None, flags: dict[str, Any]) -> Settings:
    for name in vars(Settings):
        if not name.startswith("_") and name not in Settings._fields:  # Python would ignore it
            raise Problem(f"In Settings, check the spelling of {name}, and keep its `: type`.")
    values = Settings._field_defaults | (PRESETS[preset] if preset else {}) | flags
    if type(values.get("hidden")) in (int, tuple):  # 100 and (128, 64) will do too
        values["hidden"] = np.ravel(values["hidden"]).tolist()
    check_settings(values)
    return Settings(**values)


def find_pictures(names: list[str]) -> list[Path]:
    """The named files, and the pictures under each named folder that this script did not draw."""
    paths = []
    for path in (Path(os.path.expanduser(name)) for name in names):
        found = [path] if os.path.isfile(path) else []
        for file in sorted(path.rglob("*")) if os.path.isdir(path) else []:
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if PICTURE_NAME.fullmatch(file.name) and not hidden and file.is_file():
                found += [] if re.fullmatch(rf"({FIGURES})\.png", file.name) else [file]
        if not found:
            cause = "has no pictures" if os.path.exists(path) else "does not exist"
            raise Problem(f"{path} {cause}. Give --predict a picture, or a folder of them.")
        paths += found
    return paths


def model_path(options: argparse.Namespace, settings: Settings) -> Path:
    """Where this run's model goes. A folder that cannot be written is found now, not later."""
    out = Path(os.path.expanduser(options.out))
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise Problem(f"Cannot write in {out} ({error.strerror}). Give another --out.") from error
    name = Path(os.path.abspath(os.path.expanduser(settings.data))).name
    suffix = "" if options.preset in (None, name) else f"-{options.preset}"
    return out / f"model-{name}{suffix}.npz"


def prepare(settings: Settings, mirror: str | None) -> tuple[Data, Network, Generator]:
    """Load the data and build an untrained network to fit it."""
    listing = [f"{name}={value}" for name, value in settings._asdict().items()]
    print(
        "Settings:", "\n  ".join(", ".join(listing[i : i + 5]) for i in range(0, len(listing), 5))
    )
    data = load_data(settings, [mirror] if mirror else MIRRORS)
    counts = [len(part.labels) for part in (data.train, data.validation, data.test)]
    print("Examples: {} training, {} validation, {} test".format(*counts))
    label = data.train.labels[0]
    print(f"One-hot: label {label} becomes {one_hot(label, data.classes).astype(int)}")
    sizes = [math.prod(data.shape), *settings.hidden, data.classes]
    count = sum((inputs + 1) * outputs for inputs, outputs in zip(sizes, sizes[1:]))
    rows = max(500, min(settings.batch_size, counts[0]))
    if 28 * count + 16 * rows * sum(sizes) > 8e9:  # bytes, with gradients and optimizer memory
        raise Problem("This would need over 8 GB of memory. Lower hidden or batch_size.")
    print(f"Network: {'-'.join(map(str, sizes))}, with {count:,} weights and biases")
    rng = np.random.default_rng(settings.seed)
    return data, new_network(sizes, settings, rng), rng


def train_and_test(network: Network, data: Data, settings: Settings, rng: Generator) -> Model:
    start = time.perf_counter()
    curves = train(network, data, settings, rng)
    print(f"Trained in {time.perf_counter() - start:.2f} s")
    epoch, _, _, loss, _ = min(curves[curves[:, 0] % 1 == 0], key=lambda row: row[3])
    print(f"Lowest {held_out_name(settings)} loss: {loss:.4f}, after epoch {epoch:.0f}")
    (_, accuracy), count = score(network, data.test, data, settings), len(data.test.labels)
    print(f"Test accuracy: {accuracy:.2%} ({round(accuracy * count)} of {count})")
    commonest = np.bincount(data.train.labels).max() / len(data.train.labels)
    if curves[-1, 2] < 0.95 * commonest + 0.05 or accuracy < 1 / data.classes + 0.05:
        print("That is no better than guessing. The likely causes are a learning rate that is far")
        print("too high or too low, inputs that were not normalized, or too simple a network.")
    return Model(network, data.shape, data.scaling, settings, curves, accuracy)


def compare(model: Model, path: Path) -> Model | None:
    """Tell what has changed since the run that is saved at `path`, and return that run."""
    try:
        previous = load_model(path)
    except Problem:
        print(f"No comparison with the previous run: {path} cannot be read.")
        return None
    pairs = zip(Settings._fields, previous.settings, model.settings)
    changes = ", ".join(f"{name} {old} -> {new}" for name, old, new in pairs if old != new)
    accuracies = f"test accuracy {previous.test_accuracy:.2%} -> {model.test_accuracy:.2%}"
    print(f"Since the previous run: {changes or 'same settings'}; {accuracies}")
    return previous


def save_results(model: Model, data: Data, path: Path) -> None:
    previous = compare(model, path) if os.path.exists(path) else None
    save_model(model, path)
    save_figure(draw_curves(model, previous), path.parent / "training_results.png")
    if model.settings.data in POINT_CLOUDS:
        save_figure(draw_regions(model, data), path.parent / "decision_regions.png")
        return
    scores = class_scores(model, data.test.inputs)
    save_figure(draw_samples(data, model.settings), path.parent / "sample_digits.png")
    save_figure(draw_predictions(data, scores), path.parent / "predictions.png")
    save_figure(draw_mistakes(data, scores), path.parent / "mistakes.png")
    save_figure(draw_weights(model), path.parent / "weights.png")


def require_28_by_28(shape: tuple[int, ...]) -> None:
    if shape != (28, 28):
        raise Problem(f"--predict needs a model of 28x28 images, not {shape}. Use --data mnist.")


def read_pictures(pictures: list[Path], path: Path) -> int:
    """Print what the model saved at `path` reads in each picture. Return how many it could not."""
    model = load_model(path)
    if model.settings.activation not in ACTIVATIONS or model.settings.loss not in LOSSES:
        needs = f"{model.settings.activation} and {model.settings.loss}"
        raise Problem(f"{path} needs {needs} in section 3. Delete it to train a new one.")
    require_28_by_28(model.shape)
    print(f"Reading with {path} (test accuracy {model.test_accuracy:.2%} on {model.settings.data})")
    readings: list[Reading] = []
    failures = 0
    for picture in pictures:
        try:
            original, seen = read_digit(picture)
        except Problem as problem:
            print(f"{picture}: {problem}", file=sys.stderr)
            failures += 1
            continue
        scores = class_scores(model, seen.reshape(1, -1))[0]
        best, *others = (f"{i} ({scores[i]:.1%})" for i in np.argsort(-scores, kind="stable"))
        print(f"{picture}: {best}" + (f", or perhaps {others[0]}" if scores.max() < 0.8 else ""))
        if len(readings) < 6:
            readings.append((picture.name, original, seen, scores))
    if readings:
        save_figure(draw_readings(readings), path.parent / "your_digits.png")
    return failures


def main() -> int:
    options, flags = read_flags()
    settings = choose_settings(options.preset, flags)
    if options.gradcheck:
        data, network, rng = prepare(settings, options.mirror)
        inputs, labels = take(data.train, slice(4))
        inputs, targets = normalize(inputs, data.scaling), one_hot(labels, data.classes)
        masks = dropout_masks(len(labels), settings, rng)
        check_gradients(network, inputs, targets, masks, settings)
        return 0

    pictures, path = find_pictures(options.predict), model_path(options, settings)
    if not options.show:
        os.environ["MPLBACKEND"] = "agg"  # draw into files, with no need for a display
    if not pictures or not os.path.exists(path) or flags.keys() - {"data"}:
        data, network, rng = prepare(settings, options.mirror)
        if pictures:
            require_28_by_28(data.shape)
        model = train_and_test(network, data, settings, rng)
        save_results(model, data, path)
    failures = read_pictures(pictures, path) if pictures else 0
    if options.show:
        import matplotlib.pyplot as plt

        plt.show()
    return 1 if failures else 0


def run() -> int:
    """main(), with a quiet ending for everything that is not a bug. Returns the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # any file name prints, on any code page
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        with np.errstate(all="ignore"):  # score() reports an overflow, once and in plain words
            return main()
    except Problem as problem:
        show_progress("")
        sys.exit(str(problem))
    except KeyboardInterrupt:
        show_progress("")
        print("Stopped. Files saved earlier are whole.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader has left, as `| head` does
        os._exit(141)


if __name__ == "__main__":
    sys.exit(run())
