"""A neural network that learns to read handwritten digits, written out in NumPy.

    python neural_network.py                  train on MNIST: about 97.7% right, in seconds
    python neural_network.py --gradcheck      prove that the gradients are right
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
import textwrap
import time
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

if TYPE_CHECKING:  # matplotlib is slow to load, so it waits until there is something to draw
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Array = NDArray[Any]

# ==== 1 Settings ==================================================================================
# These are the hyperparameters: what you choose, as opposed to what the network learns.


class Settings(NamedTuple):
    # The data
    data: str = "mnist"  # mnist, digits, moons, spirals, or a folder of IDX files
    train_size: int | None = None  # use the first N training examples; None: all (1,000 points)
    test_size: int | None = None  # the same for the test examples
    validation: float = 0.1  # part of the training examples that is held out to judge by
    noise: float = 0.08  # how widely the points of moons and spirals scatter
    normalize: bool = True  # bring the inputs to a size of about 1
    distort: bool = False  # warp the training images anew each epoch; pays off in long runs
    # The network
    hidden: Sequence[int] = [100]  # units in each hidden layer: try 128 and 64, or no layer
    activation: str = "relu"  # relu, tanh, sigmoid, or one that you add to ACTIVATIONS
    loss: str = "cross-entropy"  # cross-entropy (on softmax) or squared
    init_scale: float | None = None  # start with weights in -X..X; None: He or Xavier
    dropout: float = 0.1  # chance that a hidden unit sits out a training example
    l2: float = 0.0  # penalty on large weights, against overfitting: try 0.0001
    # The training
    optimizer: str = "sgd"  # sgd, momentum (same rate as sgd) or adam (far lower rate)
    learning_rate: float = 0.02  # batch 128: try 0.5; adam: 0.0005, or 0.005 at batch 128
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
        partial.unlink(missing_ok=True)


def fingerprint(values: Array) -> str:
    return hashlib.sha256(values.data).hexdigest()


def read_idx(path: Path, name: str, must_be_mnist: bool) -> Array:
    """Parse an IDX file: 0, 0, 8, the number of dimensions, the size of each, then the values."""
    kind, dimensions = ("images", 3) if "images" in name else ("labels", 1)
    try:
        with path.open("rb") as raw:
            file = gzip.open(raw) if raw.peek().startswith(b"\x1f\x8b") else raw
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


def make_points(settings: Settings, count: int, rng: Generator) -> Examples:
    """Scatter points along a curve; class 1 is the curve of class 0, turned half a circle."""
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
        rng = np.random.default_rng(settings.seed)
        test = make_points(settings, settings.test_size or 1000, rng)
        train = make_points(settings, settings.train_size or 1000, rng)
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
    weights: Array  # (inputs, outputs)
    biases: Array  # (1, outputs)


Network = list[Layer]


def new_network(sizes: list[int], settings: Settings, rng: Generator) -> Network:
    """Random weights make the units differ. He's and Xavier's sizes keep signals from fading."""
    network = []
    for inputs, outputs in zip(sizes, sizes[1:]):  # [784, 100, 10]: 784 to 100, then 100 to 10
        if settings.init_scale is not None:
            weights = settings.init_scale * rng.uniform(-1, 1, (inputs, outputs))
        elif "relu" in settings.activation:
            weights = rng.normal(0, math.sqrt(2 / inputs), (inputs, outputs))  # He
        else:
            weights = rng.normal(0, math.sqrt(2 / (inputs + outputs)), (inputs, outputs))  # Xavier
        network.append(Layer(weights.astype(np.float32), np.zeros((1, outputs), np.float32)))
    return network


class Activation(NamedTuple):
    function: Callable[[Array], Array]
    slope: Callable[[Array], Array]  # the derivative, at the same weighted sums x


def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


# To add your own, add a line here and prove its slope with --activation NAME --gradcheck.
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
    losses: Array = np.log(np.exp(shifted).sum(axis=1)) - (shifted * targets).sum(axis=1)
    return losses


LOSSES = {
    "cross-entropy": Loss(
        value=cross_entropy,
        slope=lambda outputs, targets: softmax(outputs) - targets,  # exp and log cancel to this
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
    """`masks` has one dropout mask for each hidden layer, or is empty to turn dropout off."""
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
        weight_slopes = trace.inputs[i].T.dot(error)  # (inputs, units), added up over examples
        bias_slopes = error.sum(axis=0, keepdims=True)  # (1, units)
        if settings.l2:
            weight_slopes += settings.l2 * network[i].weights
        gradients.insert(0, Layer(weight_slopes, bias_slopes))
        if i > 0:  # hand the error to the layer before, by forward()'s steps in reverse
            error = error.dot(network[i].weights.T)  # (examples, inputs): back through the weights,
            if masks:
                error *= masks[i - 1]  # through dropout, with the same mask and scale,
            error *= ACTIVATIONS[settings.activation].slope(trace.sums[i - 1])  # and the bend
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

    def measure(values: Array, index: int, nudge: float) -> float:
        original, losses = values.flat[index], []
        for change in (nudge, -nudge):
            values.flat[index] = original + change
            outputs = forward(network, inputs, masks, settings).sums[-1]
            losses.append(total_loss(network, outputs, targets, settings))
        values.flat[index] = original
        return (losses[0] - losses[1]) / (2 * nudge)

    print(f"{'Steepest slope in':20}{'backward()':>17}{'measured':>17}{'worst error':>14}")
    worst = {}
    for i, (values, slopes) in enumerate(zip(parameters(network), parameters(gradients))):
        name, errors = f"layer {i // 2} {Layer._fields[i % 2]}", []
        for index in [*rng.integers(values.size, size=20), np.abs(slopes).argmax()]:
            # A large nudge can cross a kink and a small one drowns in rounding, so try several.
            # A right slope matches at one of them; a wrong slope matches at none.
            slope = slopes.flat[index]
            tries = np.array([measure(values, index, nudge) for nudge in (1e-4, 1e-5, 1e-6, 1e-7)])
            measured = tries[np.abs(tries - slope).argmin()]
            errors.append(abs(slope - measured) / max(abs(slope), abs(measured), floor))
        worst[name] = np.max(errors)
        print(f"{name:20}{slope:17.9g}{measured:17.9g}{worst[name]:14.1e}")
    print(f"Worst relative error: {np.max(list(worst.values())):.1e}")
    if wrong := ", ".join(name for name, error in worst.items() if not error < 1e-6):
        raise Problem(f"Wrong gradient in {wrong}. Check backward() and the slopes in section 3.")
    print("The gradients are right: every error is under 1e-06.")


# ==== 6 Training ==================================================================================
# An epoch shuffles the training examples and takes one step for each batch of them. Now and then
# the network is scored, also on examples it never trains on: only those show what it has learned.

MODEL_FORMAT = 1


class Model(NamedTuple):
    network: Network
    shape: tuple[int, ...]  # as in Data
    scaling: Array
    settings: Settings
    curves: Array  # rows of: epoch, training loss and accuracy, held-out loss and accuracy
    test_accuracy: float


def dropout_masks(count: int, settings: Settings, rng: Generator) -> list[Array]:
    """0 for a dropped unit, 1 / keep for the others: on average, a layer's output is unchanged."""
    keep = np.float32(1 - settings.dropout)
    sizes = settings.hidden if settings.dropout else []
    return [(rng.random((count, size), np.float32) < keep) / keep for size in sizes]


def make_warps(shape: tuple[int, ...], count: int, rng: Generator) -> Array:
    """Each row lists, for every pixel of a warped image, the pixel of the original to copy."""
    height, width = shape
    centre = np.array([[height - 1], [width - 1]]) / 2
    places = (np.indices(shape).reshape(2, -1) - centre) / max(shape)  # (2, pixels), within ±0.5
    # Rotate, scale and shear with a matrix near the identity, and then shift.
    matrices = np.eye(2) + rng.normal(0, A_, (count, 2, 2))
    moved = matrices @ places + rng.normal(0, S_, (count, 2, 1))
    # Elastic: each point of a coarse grid drags its neighbourhood in a random direction.
    anchors = np.indices((G_, G_)).reshape(2, -1, 1) / (G_ - 1) - 0.5
    reach = np.exp(-((places[:, None] - anchors) ** 2).sum(axis=0) / R_)  # (anchors, pixels)
    moved += rng.normal(0, E_, (count, 2, G_ * G_)) @ reach
    pixels = np.rint(moved * max(shape) + centre).astype(np.intp)
    return np.ravel_multi_index((pixels[:, 0], pixels[:, 1]), shape, mode="clip")


A_, S_, G_, R_, E_ = 0.08, 0.025, 5, 0.04, 0.03


def distort(images: Array, warps: Array, rng: Generator) -> Array:
    sources = warps[rng.integers(len(warps), size=len(images))]  # (images, pixels)
    sources += np.arange(len(images))[:, None] * images.shape[1]  # where each image starts
    return images.take(sources)


Batch = tuple[Array, Array, list[Array]]  # inputs, targets and dropout masks


def batches(data: Data, settings: Settings, rng: Generator) -> Iterator[Batch]:
    """One epoch. Examples are prepared some 500 at a time, far faster than singly or all at once."""
    order = rng.permutation(len(data.train.labels))
    warps = make_warps(data.shape, 1000, rng) if settings.distort else None
    block = settings.batch_size * math.ceil(500 / settings.batch_size)
    for first in range(0, len(order), block):
        inputs, labels = take(data.train, order[first : first + block])
        inputs = normalize(inputs if warps is None else distort(inputs, warps, rng), data.scaling)
        targets, masks = one_hot(labels, data.classes), dropout_masks(len(labels), settings, rng)
        for start in range(0, len(labels), settings.batch_size):
            rows = slice(start, start + settings.batch_size)
            yield inputs[rows], targets[rows], [mask[rows] for mask in masks]


def learn(
    network: Network, batch: Batch, memories: list[Memory], rate: float, settings: Settings
) -> None:
    """One step: forward, backward, update."""
    inputs, targets, masks = batch
    # A shortcut with the same result: four pixels in five are 0, and plain SGD leaves their
    # weights as they are. So take the step on a copy of the first layer that omits them.
    shortcut = len(inputs) == 1 and settings.optimizer == "sgd" and not settings.l2
    if shortcut:
        first, lit = network[0], (inputs[0] != 0).nonzero()[0]
        inputs = inputs.take(lit, axis=1)
        network = [Layer(first.weights.take(lit, axis=0), first.biases), *network[1:]]
    trace = forward(network, inputs, masks, settings)
    gradients = backward(network, trace, targets, masks, settings)
    update(network, gradients, memories, rate, settings.optimizer)
    if shortcut:
        first.weights[lit] = network[0].weights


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
    scored = [take(data.train, slice(5000)), data.validation if settings.validation else data.test]
    steps = math.ceil(len(data.train.labels) / settings.batch_size)  # in one epoch
    scorings = min(math.ceil(15 / settings.epochs), math.ceil(steps / 250))  # enough for a curve
    checkpoints = {steps * (i + 1) // scorings for i in range(scorings)}
    curves = []
    for epoch in range(1, settings.epochs + 1):
        for step, batch in enumerate(batches(data, settings, rng), start=1):
            done = (epoch - 1 + (step - 1) / steps) / settings.epochs  # from 0 up to 1
            rate = settings.learning_rate * (1 - done if settings.decay else 1)
            learn(network, batch, memories, rate, settings)
            if step * settings.batch_size % 1000 < settings.batch_size:
                show_progress(f"Epoch {epoch}: step {step} of {steps}")
            if step in checkpoints:
                seen, unseen = (score(network, examples, data, settings) for examples in scored)
                curves.append([epoch - 1 + step / steps, *seen, *unseen])
        if epoch % math.ceil(settings.epochs / 20) == 0 or epoch == settings.epochs:
            print(f"Epoch {epoch:<4} training loss {seen[0]:.4f}, accuracy {seen[1]:7.2%} | "
                  f"{held_out_name(settings)} loss {unseen[0]:.4f}, accuracy {unseen[1]:7.2%}")  # fmt: skip
    return np.array(curves)


def save_model(model: Model, path: Path) -> None:
    arrays = model._asdict() | {"settings": json.dumps(model.settings._asdict())}
    for i, layer in enumerate(arrays.pop("network")):
        arrays |= {f"weights_{i}": layer.weights, f"biases_{i}": layer.biases[0]}
    with whole_file(path) as partial, partial.open("wb") as file:
        np.savez(file, format_version=MODEL_FORMAT, **arrays)
    print(f"Saved {path}")


def load_model(path: Path) -> Model:
    advice = "Delete it to train a new one."
    try:
        with path.open("rb") as raw, np.load(raw) as file:
            if file["format_version"] > MODEL_FORMAT:
                raise ValueError("it has a newer format, and needs a newer version of this script")
            saved = json.loads(str(file["settings"]))
            settings = Settings(**{name: saved[name] for name in Settings._fields if name in saved})
            layers = range(len(settings.hidden) + 1)
            network = [Layer(file[f"weights_{i}"], file[f"biases_{i}"][None]) for i in layers]
            shape, curves = (
                tuple(file["shape"].tolist()),
                file["curves"].reshape(-1, 5).astype(float),
            )
            accuracy = float(file["test_accuracy"])
            return Model(network, shape, file["scaling"], settings, curves, accuracy)
    except Exception as error:  # a damaged zip file can fail in a dozen ways
        raise Problem(f"Cannot read the model {path} ({error}). {advice}") from error


# ==== 7 Pictures ==================================================================================
# One function for each figure. Nothing here changes what the network learns.

BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#d55e00", "#00795a", "#c4122f", "#aaaaaa"


def new_figure(title: str, width: float, height: float) -> "Figure":
    import matplotlib.pyplot as plt

    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    figure = plt.figure(figsize=(width, height), dpi=110)
    figure.suptitle(title, y=1 - 0.12 / height, fontsize=13, weight="bold")
    return figure


def save_figure(figure: "Figure", path: Path) -> None:
    with whole_file(path) as partial:
        figure.savefig(partial, format="png", pil_kwargs={"compress_level": 2})
    print(f"Saved {path}")


def draw_grid(
    axes: "Axes", images: Array, captions: list[str], columns: int, colours: Sequence[str] = ()
) -> None:
    """Captioned images, all on one set of axes: an axes for each would take seconds."""
    shades, limits = ("RdBu_r", (-1, 1)) if images.dtype.kind == "f" else ("gray", (0, None))
    for i, (image, caption) in enumerate(zip(images, captions)):
        x, y = i % columns * 1.12, i // columns * 1.5
        axes.imshow(image, shades, extent=(x, x + 1, y + 1, y), interpolation="none", clim=limits)
        colour = colours[i] if colours else "black"
        axes.text(x + 0.5, y + 1.06, caption, ha="center", va="top", size=9, color=colour)
    rows = max(1, math.ceil(len(captions) / columns))
    axes.set(xlim=(-0.06, columns * 1.12 - 0.06), ylim=(rows * 1.5 - 0.1, -0.05), anchor="N")
    axes.set_axis_off()


def draw_samples(data: Data, settings: Settings) -> "Figure":
    inputs, labels = take(data.train, slice(10 if settings.distort else 40))
    title, captions = "Training examples and their labels", [str(label) for label in labels]
    if settings.distort:
        rng = np.random.default_rng(settings.seed)
        warped = distort(np.tile(inputs, (3, 1)), make_warps(data.shape, 1000, rng), rng)
        inputs = np.concatenate([inputs, warped])
        title = "Training examples (top row) and three warps of each"
        captions += [f"{label}, warped" for label in labels] * 3
    figure = new_figure(title, 9, 5)
    axes = figure.add_axes((0.02, 0.01, 0.96, 0.89))
    draw_grid(axes, inputs.reshape(-1, *data.shape), captions, min(10, len(labels)))
    return figure


def draw_curves(model: Model, previous: Model | None) -> "Figure":
    figure = new_figure(f"Learning curves (test accuracy {model.test_accuracy:.2%})", 10, 4.2)
    left, right = figure.subplots(1, 2, gridspec_kw={"left": 0.08, "right": 0.98, "bottom": 0.13})
    runs = [(previous, "previous ", GREY, GREY)] if previous else []
    for run, prefix, seen, unseen in [*runs, (model, "", BLUE, ORANGE)]:
        names = ["training", held_out_name(run.settings)]
        for column, name, colour, line in zip((1, 3), names, (seen, unseen), ("--", "-")):
            epochs, loss, accuracy = run.curves[:, [0, column, column + 1]].T
            style = {"c": colour, "ls": line, "marker": "." if len(epochs) <= 40 else ""}
            right.plot(epochs, 100 * accuracy, label=f"{prefix}{name}: {accuracy[-1]:.2%}", **style)
            if run.settings.loss == model.settings.loss:
                left.plot(epochs, loss, label=f"{prefix}{name}: {loss[-1]:.4f}", **style)
    if left.dataLim.ymax > 50 * left.dataLim.ymin > 0:
        left.set_yscale("log")
    for axes, label in ((left, f"{model.settings.loss} loss"), (right, "accuracy (%)")):
        axes.set(xlabel="epochs", ylabel=label, xlim=(0, None))
        axes.grid(alpha=0.25)
        axes.legend(frameon=False)
    return figure


def draw_predictions(data: Data, scores: Array) -> "Figure":
    guesses, labels = scores.argmax(axis=1), data.test.labels
    mistakes = np.flatnonzero(guesses != labels)[:5]
    shown = np.sort(
        [*mistakes, *np.setdiff1d(np.arange(len(labels)), mistakes)[: 40 - len(mistakes)]]
    )
    right = guesses[shown] == labels[shown]
    captions = [
        f"✓ {guesses[i]}" if ok else f"✗ {guesses[i]}, not {labels[i]}"
        for i, ok in zip(shown, right)
    ]
    note = f", with {len(mistakes)} of its mistakes put in on purpose" if len(mistakes) else ""
    figure = new_figure(f"The network's answers on test examples{note}", 9, 5)
    images = data.test.inputs[shown].reshape(-1, *data.shape)
    colours = [GREEN if ok else RED for ok in right]
    draw_grid(figure.add_axes((0.02, 0.01, 0.96, 0.89)), images, captions, 10, colours)
    return figure


def draw_mistakes(data: Data, scores: Array) -> "Figure":
    guesses, labels = scores.argmax(axis=1), data.test.labels
    wrong = np.flatnonzero(guesses != labels)
    figure = new_figure(f"Mistakes on the test set: {len(wrong)} of {len(labels)}", 11, 5.4)
    left, right = figure.add_axes((0.05, 0.1, 0.4, 0.76)), figure.add_axes((0.48, 0.02, 0.5, 0.84))
    counts = np.zeros((data.classes, data.classes), int)
    np.add.at(counts, (labels, guesses), 1)
    errors = counts - np.diag(counts.diagonal())
    left.imshow(errors, "Reds", vmin=0, vmax=1.6 * errors.max() + 1)
    left.set(title="Confusion matrix", xlabel="the network's answer", ylabel="true label")
    if data.classes <= 20:  # more would not be legible
        left.set(xticks=range(data.classes), yticks=range(data.classes))
        for label, guess in np.argwhere(counts):
            left.text(guess, label, counts[label, guess], ha="center", va="center", size=8)
    surest = wrong[np.argsort(-scores[wrong].max(axis=1))][:20]
    captions = [f"{guesses[i]}, not {labels[i]}\n{scores[i].max():.1%} sure" for i in surest]
    draw_grid(right, data.test.inputs[surest].reshape(-1, *data.shape), captions, 5)
    right.set_title("The most confident errors")
    return figure


def draw_weights(model: Model) -> "Figure":
    weights = model.network[0].weights.T  # (units, pixels)
    units = np.sort(np.argsort(-np.linalg.norm(weights, axis=1))[:40])
    images = weights[units] / (np.abs(weights[units]).max(axis=1, keepdims=True) + 1e-12)
    figure = new_figure(
        "The strongest first-layer units: ink on red excites, on blue inhibits", 9, 5
    )
    axes = figure.add_axes((0.02, 0.01, 0.96, 0.89))
    draw_grid(axes, images.reshape(-1, *model.shape), [f"unit {unit}" for unit in units], 10)
    return figure


def draw_regions(model: Model, data: Data) -> "Figure":
    points, labels = data.train
    low, high = points.min(axis=0) - 0.3, points.max(axis=0) + 0.3
    x, y = np.meshgrid(np.linspace(low[0], high[0], 250), np.linspace(low[1], high[1], 250))
    grid = np.column_stack([x.ravel(), y.ravel()])
    outputs = predict(model.network, grid, model.scaling, model.settings)
    lead = (outputs[:, 1] - outputs[:, 0]).reshape(x.shape)  # above 0 where class 1 wins
    figure = new_figure(f"Decision regions (test accuracy {model.test_accuracy:.2%})", 7, 6.5)
    axes = figure.add_axes((0.1, 0.13, 0.86, 0.79), xlabel="x", ylabel="y", aspect="equal")
    axes.contourf(x, y, lead, [-1e38, 0, 1e38], colors=[BLUE, ORANGE], alpha=0.18)
    for label, colour, marker in ((0, BLUE, "o"), (1, ORANGE, "^")):
        for name, (points, labels), fill in (
            ("training", data.train, colour),
            ("validation", data.validation, "white"),
        ):
            mine = points[labels == label]
            axes.scatter(
                mine[:, 0],
                mine[:, 1],
                18,
                fill,
                marker=marker,
                edgecolors=colour,
                label=f"class {label}, {name}",
            )
    figure.legend(loc="lower center", ncols=4, frameon=False, fontsize=9, handletextpad=0)
    return figure


# ==== 9 Run =======================================================================================


def literal(text: str) -> Any:
    """Read a flag as Python would read an edit, so that one check serves both."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def read_flags() -> tuple[argparse.Namespace, dict[str, Any]]:
    """Return all the options, and those of them that are settings."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    add = parser.add_argument
    add("--preset", choices=PRESETS, help="a ready-made group of settings; flags beat it")
    add("--gradcheck", action="store_true", help="check the gradients and exit")
    add("--out", default=".", metavar="FOLDER", help="where results go (default: here)")
    add("--mirror", metavar="URL", help="download MNIST from here instead")
    add("--show", action="store_true", help="also open the figures in windows")
    add = parser.add_argument_group("settings", argument_default=argparse.SUPPRESS).add_argument
    hints = dict(re.findall(r"^ +(\w+):.*?# (.*)", inspect.getsource(Settings), re.MULTILINE))
    kinds: dict[Any, dict[str, Any]] = {
        bool: {"action": argparse.BooleanOptionalAction},
        str: {"metavar": "NAME"},
        Sequence[int]: {"type": literal, "metavar": "N", "nargs": "*"},
    }
    for name, default in Settings._field_defaults.items():
        hint = f"{hints.get(name, '')} (default: {default})".replace("%", "%%")
        kind = kinds.get(Settings.__annotations__[name], {"type": literal, "metavar": "X"})
        add(f"--{name.replace('_', '-')}", help=hint, **kind)
    options = parser.parse_args()
    return options, {name: v for name, v in vars(options).items() if name in Settings._fields}


def check_settings(settings: Settings) -> None:
    def whole(value: Any, least: int = 1) -> bool:
        return type(value) is int and value >= least

    def amount(value: Any, below: float = 1e30) -> bool:
        return type(value) in (int, float) and 0 <= value < below

    def source(value: Any) -> bool:
        names = ("mnist", "digits", *POINT_CLOUDS)
        return value in names or os.path.isdir(os.path.expanduser(str(value)))

    rules: dict[str, tuple[str, Callable[[Any], bool]]] = {
        "data": ("mnist, digits, moons, spirals or a folder that exists", source),
        "train_size test_size": ("None or a whole number above 0", lambda v: v is None or whole(v)),
        "epochs batch_size": ("a whole number above 0", whole),
        "hidden": ("whole numbers above 0", lambda sizes: all(whole(size) for size in sizes)),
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
            if not allowed(value := getattr(settings, name)):
                raise Problem(f"{name} must be {wanted}, not {value!r}.")
    if settings.data in POINT_CLOUDS and settings.distort:
        raise Problem(f"distort warps images, and {settings.data} has points. Turn it off.")
    if (
        max(settings.train_size or 0, settings.test_size or 0) > 1e6
        and settings.data in POINT_CLOUDS
    ):
        raise Problem("The limit is a million points. Lower train_size or test_size.")


def choose_settings(preset: str | None, flags: dict[str, Any]) -> Settings:
    for name in vars(Settings):
        if not name.startswith("_") and name not in Settings._fields:  # Python would ignore it
            raise Problem(
                f"Check the spelling of {name} in Settings, and write `name: type = value`."
            )
    settings = Settings(**(PRESETS[preset] if preset else {}) | flags)
    hidden: Any = settings.hidden
    settings = settings._replace(hidden=list(hidden) if type(hidden) in (list, tuple) else [hidden])
    check_settings(settings)
    return settings


def prepare(settings: Settings, mirror: str | None) -> tuple[Data, Network, Generator]:
    """Load the data and build an untrained network to fit it."""
    listing = ", ".join(f"{name}={value}" for name, value in settings._asdict().items())
    print(
        textwrap.fill(
            f"Settings: {listing}",
            96,
            subsequent_indent="  ",
            break_on_hyphens=False,
            break_long_words=False,
        )
    )
    data = load_data(settings, [mirror] if mirror else MIRRORS)
    print(
        "Examples: {} training, {} validation, {} test".format(
            *(len(part.labels) for part in data[:3])
        )
    )
    label = data.train.labels[0]
    print(f"One-hot: label {label} becomes {one_hot(label, data.classes).astype(int)}")
    sizes = [math.prod(data.shape), *settings.hidden, data.classes]
    count = sum((inputs + 1) * outputs for inputs, outputs in zip(sizes, sizes[1:]))
    rows = max(500, min(settings.batch_size, len(data.train.labels)))
    if 24 * count + 16 * rows * sum(sizes) > 8e9:  # bytes, with gradients and optimizer memory
        raise Problem("This would need over 8 GB of memory. Lower hidden or batch_size.")
    print(f"Network: {'-'.join(map(str, sizes))}, with {count:,} weights and biases")
    rng = np.random.default_rng(settings.seed)
    return data, new_network(sizes, settings, rng), rng


def train_and_test(
    network: Network, data: Data, settings: Settings, rng: Generator
) -> tuple[Model, Array]:
    start = time.perf_counter()
    curves = train(network, data, settings, rng)
    print(f"Trained in {time.perf_counter() - start:.2f} s")
    epoch, _, _, loss, _ = min(curves[curves[:, 0] % 1 == 0], key=lambda row: row[3])
    print(f"Lowest {held_out_name(settings)} loss: {loss:.4f}, after epoch {epoch:.0f}")
    outputs = predict(network, data.test.inputs, data.scaling, settings)
    right = outputs.argmax(axis=1) == data.test.labels
    print(f"Test accuracy: {right.mean():.2%} ({right.sum()} of {len(right)})")
    guessing = np.bincount(data.train.labels).max() / len(data.train.labels)
    if curves[-1, 2] < guessing + 0.03 or right.mean() < 1 / data.classes + 0.03:
        print("That is no better than guessing. The likely causes: a learning rate far too high "
              "or too low, inputs that were not normalized, or too small a network.")  # fmt: skip
    model = Model(network, data.shape, data.scaling, settings, curves, float(right.mean()))
    return model, LOSSES[settings.loss].scores(outputs)


def compare(model: Model, path: Path) -> Model | None:
    """Tell what has changed since the run that is saved at `path`, and return that run."""
    try:
        previous = load_model(path)
    except Problem as problem:
        if path.exists():
            print(f"No comparison: cannot read the previous run ({problem.__cause__}).")
        return None
    pairs = zip(Settings._fields, previous.settings, model.settings)
    changes = ", ".join(f"{name} {old} -> {new}" for name, old, new in pairs if old != new)
    print(f"Since the previous run: {changes or 'same settings'}; "
          f"test accuracy {previous.test_accuracy:.2%} -> {model.test_accuracy:.2%}")  # fmt: skip
    return previous


def model_path(options: argparse.Namespace, settings: Settings) -> Path:
    """Where this run's model goes. A folder that cannot be written is found now, not later."""
    out = Path(options.out).expanduser()
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise Problem(f"Cannot write in {out} ({error.strerror}). Give another --out.") from error
    name = Path(os.path.abspath(os.path.expanduser(settings.data))).name
    suffix = "" if options.preset in (None, name) else f"-{options.preset}"
    return out / f"model-{name}{suffix}.npz"


def main() -> None:
    options, flags = read_flags()
    settings = choose_settings(options.preset, flags)
    if options.gradcheck:
        data, network, rng = prepare(settings, options.mirror)
        inputs, labels = take(data.train, slice(4))
        inputs, targets = normalize(inputs, data.scaling), one_hot(labels, data.classes)
        check_gradients(
            network, inputs, targets, dropout_masks(len(labels), settings, rng), settings
        )
        return

    path = model_path(options, settings)
    if not options.show:
        os.environ["MPLBACKEND"] = "agg"  # draw into files, with no need for a display
    data, network, rng = prepare(settings, options.mirror)
    model, scores = train_and_test(network, data, settings, rng)
    previous = compare(model, path)
    save_model(model, path)
    save_figure(draw_curves(model, previous), path.with_name("training_results.png"))
    if settings.data in POINT_CLOUDS:
        save_figure(draw_regions(model, data), path.with_name("decision_regions.png"))
    else:
        save_figure(draw_samples(data, settings), path.with_name("sample_digits.png"))
        save_figure(draw_predictions(data, scores), path.with_name("predictions.png"))
        save_figure(draw_mistakes(data, scores), path.with_name("mistakes.png"))
        save_figure(draw_weights(model), path.with_name("weights.png"))
    if options.show:
        import matplotlib.pyplot as plt

        plt.show()


def run() -> None:
    """main(), with a quiet ending for everything that is not a bug."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # any file name prints, on any code page
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        with np.errstate(all="ignore"):  # score() reports an overflow, once and in plain words
            main()
    except Problem as problem:
        show_progress("")
        sys.exit(str(problem))
    except KeyboardInterrupt:
        show_progress("")
        print("Stopped. Files saved earlier are whole.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:  # the reader has left, as `| head` does
        os._exit(141)


if __name__ == "__main__":
    run()
