"""A neural network that learns to read handwritten digits, written out in NumPy.

    python neural_network.py

It studies 54,000 pictures of digits for some 10 seconds, and then reads about 97.8% of 10,000
others correctly. Read it from here down to the appendix. Then type over a setting, or change the
maths, and run it again. With workshop/ beside it, --gradcheck checks your maths; see also --help.
New to neural networks? Start with docs/how-it-works.md, which has the whole idea in 20 lines.

    1 Settings    2 Data    3 Network    4 Learning    5 Training    6 The whole run
"""

import gzip
import hashlib
import itertools
import math
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

if sys.version_info < (3, 15):
    sys.exit("This needs Python 3.15 or newer. Install one, delete .venv, and then make it again.")

Array = np.ndarray  # `x: Array` and `-> Array` note what goes in and comes out; nothing checks it

# ==== 1 Settings ====
# These are the hyperparameters: what you choose, as opposed to what the network learns.
# The sections below explain them, so do not stop here for long. If the lesson uses a name that
# it never defines, such as fetch or Progress, that is a helper in the appendix.
# A NamedTuple is a tuple whose parts have names: Settings().epochs is the number of epochs.


class Settings(NamedTuple):
    # The data
    data: str = "mnist"  # with workshop/: handwriting, digits, moons, spirals, or a path
    train_size: int | None = None  # use the first N examples; None: all (moons, spirals: 1,000)
    test_size: int | None = None  # the same for the test examples
    validation: float = 0.1  # part of the training examples that is held out to judge by
    noise: float = 0.08  # how widely the points of moons and spirals scatter
    normalize: bool = True  # bring the inputs to a size of about 1
    crop: bool | None = None  # crop your own pictures to their ink; None: if folders of drawings
    distort: bool = False  # warp the training images anew each epoch; pays off in long runs
    # The network
    hidden: Sequence[int] = [100]  # units in each hidden layer: try [128, 64], or [] for none
    activation: str = "relu"  # relu, tanh, sigmoid, or one that you add to ACTIVATIONS
    loss: str = "cross-entropy"  # cross-entropy (on softmax) or squared
    init_scale: float | None = None  # start with weights in -X..X; None: sized to each layer
    dropout: float = 0.05  # chance that a hidden unit sits out a training example
    l2: float = 0.0  # penalty on large weights, so that it memorizes less: try 0.0001
    # The training
    optimizer: str = "sgd"  # sgd, momentum or adam; for adam, lower the learning rate to 0.001
    learning_rate: float = 0.02  # step size; at batch 128 try 0.5 (sgd), 2 (momentum), 0.01 (adam)
    decay: bool = True  # let the rate fall to zero over the run
    batch_size: int = 1  # examples for each update; raise the learning rate with it
    epochs: int = 3  # passes through the training examples
    seed: int = 0  # the same seed gives the same numbers


# ==== 2 Data ====
# MNIST is 60,000 training and 10,000 test pictures of 28 x 28 pixels, from 0 (paper) to 255 (ink).
# An example is one picture, as a row of 784 numbers, and its label: which class, 0 to 9, it shows.


class Examples(NamedTuple):
    inputs: Array  # (examples, features), once split() has flattened them; a feature is a pixel
    labels: Array  # (examples,)


class Data(NamedTuple):
    training: Examples  # the network learns from these
    validation: Examples  # it never learns from these: they guide your choice of settings
    test: Examples  # nor from these, which give the final mark
    shape: tuple[int, ...]  # of one picture: (28, 28)
    names: list[str]  # of the classes
    scaling: Array  # an offset and a divisor for normalize(): [0, 255] for MNIST


def parse_idx(content: bytes) -> Array:
    """An IDX file is the bytes 0, 0, 8, the number of dimensions, their sizes, then the values."""
    dimensions = content[3]
    # ">u4" is a whole number in 4 bytes, the largest part first: 0, 0, 39, 16 is 39 * 256 + 16.
    shape: Array = np.frombuffer(content, ">u4", count=dimensions, offset=4)
    values = np.frombuffer(content, np.uint8, offset=4 + 4 * dimensions)  # one byte each
    return values.reshape(shape)


def read_mnist(name: str) -> Array:
    archive = fetch(name)  # a file in mnist_data/, which is downloaded if it is not there yet
    return parse_idx(gzip.decompress(archive))


def load_mnist(settings: Settings) -> Data:
    training = Examples(read_mnist("train-images-idx3"), read_mnist("train-labels-idx1"))
    test = Examples(read_mnist("t10k-images-idx3"), read_mnist("t10k-labels-idx1"))
    return split(training, test, list("0123456789"), settings)


def split(training: Examples, test: Examples, names: list[str], settings: Settings) -> Data:
    """Flatten the pictures into rows, and hold out some training examples for validation."""
    shape = training.inputs.shape[1:]
    print(f"Read inputs of shape {training.inputs.shape} and {test.inputs.shape}")
    training = Examples(training.inputs.reshape(len(training.labels), -1), training.labels)
    test = Examples(test.inputs.reshape(len(test.labels), -1), test.labels)

    count = len(training.labels[: settings.train_size])  # [:None] takes all
    held_out = max(1, round(count * settings.validation)) if settings.validation else 0
    rows = np.random.default_rng(0).permutation(count)  # shuffled, the same way in every run
    validation = select(training, rows[:held_out])
    training = select(training, rows[held_out:])
    test = select(test, slice(settings.test_size))

    divisor = training.inputs.max(initial=1) if settings.normalize else 1  # never below 1
    return Data(training, validation, test, shape, names, np.array([0, divisor], np.float32))


def select(examples: Examples, rows: Array | slice) -> Examples:
    return Examples(examples.inputs[rows], examples.labels[rows])


def normalize(inputs: Array, scaling: Array) -> Array:
    """Pixels of 0..255 become 0..1, the size that the initial weights and the rate expect."""
    values = np.asarray(inputs - scaling[0], np.float32)  # faster than float64, and exact enough
    values /= scaling[1]
    return values


def one_hot(labels: Array, classes: int) -> Array:
    """The targets, the outputs that we want: label 3 becomes [0, 0, 0, 1, 0, 0, 0, 0, 0, 0]."""
    return np.eye(classes, dtype=np.float32)[labels]


# ==== 3 Network ====
# A network is a list of layers, each made of units, or neurons. A unit multiplies each input by a
# weight, adds them up, and adds one more number, its bias. Every layer but the last is "hidden",
# and bends its sums with an activation function; unbent, many layers could do no more than one.
# Ours is the ReLU, or rectified linear unit: it keeps a positive sum, and makes a negative one 0.
# The last layer's sums are the outputs, or logits, one for each class. The largest is the answer,
# and a loss is a number that says how wrong they are.


class Layer(NamedTuple):
    weights: Array  # (inputs, units)
    biases: Array  # (1, units)


Network = list[Layer]


def layer_sizes(data: Data, settings: Settings) -> list[int]:
    return [math.prod(data.shape), *settings.hidden, len(data.names)]  # [784, 100, 10]


def new_network(sizes: list[int], settings: Settings, rng: Generator) -> Network:
    """Random weights make the units differ. The more inputs (fan_in), the smaller each weight."""
    network = []
    for fan_in, units in zip(sizes, sizes[1:]):  # 784 to 100, and then 100 to 10
        if settings.init_scale is not None:
            weights = settings.init_scale * rng.uniform(-1, 1, (fan_in, units))
        elif "relu" in settings.activation.lower():  # He's rule, for any name with relu in it
            weights = rng.normal(0, math.sqrt(2 / fan_in), (fan_in, units))
        else:  # Xavier's rule; both keep the sums about the same size from layer to layer
            weights = rng.normal(0, math.sqrt(2 / (fan_in + units)), (fan_in, units))
        network.append(Layer(weights.astype(np.float32), np.zeros((1, units), np.float32)))
    return network


class Activation(NamedTuple):
    function: Callable[[Array], Array]
    slope: Callable[[Array], Array]  # the derivative: how fast the function rises at the sums x


def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))  # between 0 and 1


# `lambda x: x > 0` is a function without a name: it takes x, and returns x > 0.
# To add your own, add a line here. x is a whole array, so choose with np.where, not `if`.
ACTIVATIONS = {
    "relu": Activation(lambda x: np.maximum(x, 0), slope=lambda x: x > 0),  # True counts as 1
    "tanh": Activation(np.tanh, slope=lambda x: 1 - np.tanh(x) ** 2),
    "sigmoid": Activation(sigmoid, slope=lambda x: sigmoid(x) * (1 - sigmoid(x))),
}


def log_sum_exp(outputs: Array) -> Array:
    """log(sum(exp(outputs))) for each row. Typed like that, exp(100) would overflow float32."""
    return np.logaddexp.reduce(outputs, axis=1, keepdims=True)  # (examples, 1)


def softmax(outputs: Array) -> Array:
    """Turn each row into probabilities: exp(outputs) / sum(exp(outputs)), which add up to 1."""
    return np.exp(outputs - log_sum_exp(outputs))  # exp(a - log b) = exp(a) / b


def cross_entropy(outputs: Array, targets: Array) -> Array:
    """-log(the probability of the right class): 0 if that is certain, huge if it is unlikely."""
    log_probabilities = outputs - log_sum_exp(outputs)  # the log of softmax, but never log(0)
    return -(targets * log_probabilities).sum(axis=1)


class Loss(NamedTuple):
    value: Callable[[Array, Array], Array]  # (outputs, targets) -> one number for each example
    slope: Callable[[Array, Array], Array]  # (outputs, targets) -> d value / d outputs
    scores: Callable[[Array], Array]  # outputs -> how sure it is of each class, for reports


LOSSES = {
    "cross-entropy": Loss(
        value=cross_entropy,
        # The value is log(sum(exp(outputs))) - the right output. The first part's slope is
        # exp(outputs) / sum(exp(outputs)), which is softmax. The second part's is 1 for the right
        # class and 0 for the rest, which is the targets.
        slope=lambda outputs, targets: softmax(outputs) - targets,
        scores=softmax,
    ),
    "squared": Loss(
        value=lambda outputs, targets: ((outputs - targets) ** 2).sum(axis=1) / 2,
        slope=lambda outputs, targets: outputs - targets,
        scores=lambda outputs: outputs.clip(0, 1),
    ),
}

# ==== 4 Learning ====
# One step has three parts. forward() computes the outputs. backward() finds the gradient: the
# slope of the loss for every weight and bias, which is how fast the loss rises if that one grows.
# update() moves each a little the other way, downhill. Repeating such steps is gradient descent.
# A step learns from a batch of examples, a row for each; by default the batch is a single row.
# a.dot(b) is the matrix product a @ b, and is several times faster for a single row.


def dropout_masks(count: int, settings: Settings, rng: Generator) -> list[Array]:
    """Dropout silences random hidden units for one step, so that none can lean on its neighbours.

    A mask is 0 for a silenced unit and 1 / keep for the others, so on average nothing changes.
    """
    masks = []  # one for each hidden layer, with a row for each of `count` examples
    if settings.dropout:
        keep = np.float32(1 - settings.dropout)
        for units in settings.hidden:
            kept = rng.random((count, units), np.float32) < keep  # (examples, units)
            masks.append(kept / keep)
    return masks


class Trace(NamedTuple):  # what forward() works out on its way, and backward() needs again
    inputs: list[Array]  # what went into each layer
    sums: list[Array]  # each layer's weighted sums; sums[-1] is the network's outputs


def forward(network: Network, inputs: Array, masks: list[Array], settings: Settings) -> Trace:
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
    """What learning makes small. A step needs only its slopes, so only --gradcheck computes it."""
    loss = LOSSES[settings.loss].value(outputs, targets).mean()
    for layer in network:
        loss += settings.l2 / 2 * (layer.weights**2).sum()  # the L2 penalty
    return loss


def backward(
    network: Network, trace: Trace, targets: Array, masks: list[Array], settings: Settings
) -> Network:
    """Backpropagation: the gradient of total_loss(), by the chain rule, from last layer to first.

    `error`, often called delta, is a slope too: d loss / d sums for layer i, (examples, units).
    To follow it with a pencil, see "One step in numbers" in docs/how-it-works.md.
    """
    error = LOSSES[settings.loss].slope(trace.sums[-1], targets) / len(targets)  # loss is a mean
    gradients: Network = []  # shaped like the network, with a slope for each weight and bias
    for i in reversed(range(len(network))):
        # The chain rule: a weight's slope is its input times its unit's error. A bias's input is 1.
        weight_slopes = trace.inputs[i].T.dot(error)  # (inputs, examples) @ (examples, units)
        bias_slopes = error.sum(axis=0, keepdims=True)  # both are added up over the examples
        if settings.l2:
            weight_slopes += settings.l2 * network[i].weights
        gradients.insert(0, Layer(weight_slopes, bias_slopes))
        if i > 0:
            # Retrace forward() in reverse: weights, mask, activation. A unit of layer i - 1
            # collects the error of every unit that it feeds, each times the weight between them.
            error = error.dot(network[i].weights.T)  # d loss / d (what layer i - 1 put out)
            if masks:
                error *= masks[i - 1]  # a silenced unit had no effect on the loss
            error *= ACTIVATIONS[settings.activation].slope(trace.sums[i - 1])  # d loss / d sums
    return gradients


def parameters(layers: Network) -> list[Array]:
    """Everything that is learned, in one list: weights, biases, weights, biases, ..."""
    arrays: list[Array] = []
    for layer in layers:
        arrays.extend(layer)  # a Layer is a tuple, so this adds each of its arrays
    return arrays


def update(
    network: Network, gradients: Network, memories: list["Memory"], rate: float, settings: Settings
) -> None:
    """The gradient points uphill, so subtract a little of it.

    A Memory, from the appendix, is where momentum and Adam keep earlier gradients. sgd needs none.
    """
    optimizer = OPTIMIZERS[settings.optimizer]  # picks the direction; by default sgd, just below
    for values, gradient, memory in zip(parameters(network), parameters(gradients), memories):
        values -= rate * optimizer(gradient, memory, settings)  # -= changes the network itself


def sgd(gradient: Array, memory: "Memory", settings: Settings) -> Array:
    """Stochastic gradient descent: go by the gradient of this one random batch alone."""
    return gradient


# ==== 5 Training ====
# An epoch shuffles the training examples and takes one step for each batch of them. Now and then
# the network is evaluated, also on examples it never learns from: only those show what it can do.


def batches(data: Data, settings: Settings, rng: Generator) -> Iterator[tuple[Array, Array]]:
    """One epoch's inputs and targets. Each `yield` hands one batch to the loop in train()."""
    order = rng.permutation(len(data.training.labels))
    targets = one_hot(data.training.labels, len(data.names))
    warps = make_warps(data.shape, rng) if settings.distort else None
    for first in range(0, len(order), settings.batch_size):
        rows = order[first : first + settings.batch_size]
        inputs = data.training.inputs.take(rows, axis=0)  # the same as inputs[rows], but faster
        if warps is not None:
            inputs = distort(inputs, warps, rng)
        yield normalize(inputs, data.scaling), targets.take(rows, axis=0)


def train(network: Network, data: Data, settings: Settings, rng: Generator) -> Array:
    """Change the network, step by step, and return its learning curves."""
    memories = [Memory(values) for values in parameters(network)]  # for the optimizer
    progress = Progress(network, data, settings)
    steps = settings.epochs * math.ceil(len(data.training.labels) / settings.batch_size)
    step = 0
    for epoch in range(1, settings.epochs + 1):
        for inputs, targets in batches(data, settings, rng):
            rate = settings.learning_rate
            if settings.decay:  # long strides at first, and short ones to settle in
                rate *= 1 - step / steps

            masks = dropout_masks(len(inputs), settings, rng)
            trace = forward(network, inputs, masks, settings)
            gradients = backward(network, trace, targets, masks, settings)
            update(network, gradients, memories, rate, settings)

            step += 1
            flush_denormals(network, memories, step)  # only for speed
            progress.after_step(step)
        progress.after_epoch(epoch)
    return progress.finish()


def outputs_for(network: Network, inputs: Array, scaling: Array, settings: Settings) -> Array:
    """Run raw examples forward, with no dropout, and 500 at a time to save memory."""
    outputs = []
    for first in range(0, len(inputs), 500):
        block = normalize(inputs[first : first + 500], scaling)
        outputs.append(forward(network, block, [], settings).sums[-1])
    return np.concatenate(outputs)


def evaluate(network: Network, examples: Examples, data: Data, settings: Settings) -> list[float]:
    """The mean loss (without the penalty, so that runs compare) and the share of right answers."""
    outputs = outputs_for(network, examples.inputs, data.scaling, settings)
    losses = LOSSES[settings.loss].value(outputs, one_hot(examples.labels, len(data.names)))
    answers = outputs.argmax(axis=1)
    return [losses.mean(), np.mean(answers == examples.labels)]


# ==== 6 The whole run ====
# A run has three stages: data = load_mnist(settings), then run = main(settings, data), and then
# each of the pictures() is drawn from that run. To change what a run does, edit main().
# The data's settings, such as normalize, act in load_mnist(): if you change one, load it again.
# The last lines of the file start the run. To look at its results, add your own code after them.


class Run(NamedTuple):
    settings: Settings
    data: Data
    network: Network
    curves: Array  # rows of: epoch, training loss and accuracy, validation loss and accuracy
    test_accuracy: float


def main(settings: Settings, data: Data) -> Run:
    # Build a network that knows nothing, and train it.
    rng = np.random.default_rng(settings.seed)
    network = new_network(layer_sizes(data, settings), settings, rng)
    print_summary(network, data, settings)
    curves = train(network, data, settings, rng)

    # Test it, once, on examples that played no part in training or in choosing the settings.
    _, accuracy = evaluate(network, data.test, data, settings)
    count = len(data.test.labels)
    print(f"Test accuracy: {accuracy:.2%} ({round(accuracy * count)} of {count})")
    return Run(settings, data, network, curves, accuracy)


def pictures() -> dict[str, Callable[..., None]]:
    """Each file, and the function that plots it. Yours takes a matplotlib figure and the run."""
    return {
        "sample_digits.png": plot_samples,
        "training_results.png": plot_curves,
        "predictions.png": plot_predictions,
    }


# ==== Appendix: the lesson ends here. Read whichever of its helpers interest you ====


# ---- The progress report ----
# The columns of the learning curves. "Held out" is validation or, if there is none, the test set.
EPOCH, TRAINING_LOSS, TRAINING_ACCURACY, HELD_OUT_LOSS, HELD_OUT_ACCURACY = range(5)
CURVE_POINTS = 15  # a short run is also evaluated inside its epochs, to get about this many points
STEPS_PER_POINT = 250  # an epoch gets no more than one point for each such number of steps
MOST_EPOCH_LINES = 20  # a longer run prints only some of its epochs


class Problem(Exception):
    """Bad input rather than a bug: the user gets this message and no traceback."""


class Progress:
    """Evaluates the network as it trains, prints how it does, and collects the learning curves."""

    def __init__(self, network: Network, data: Data, settings: Settings) -> None:
        self.network = network
        self.data = data
        self.settings = settings
        self.training = select(data.training, slice(5000))  # enough to judge by, and quicker
        self.held_out = data.validation if settings.validation else data.test
        self.held_out_name = held_out_name(settings)
        self.steps_per_epoch = math.ceil(len(data.training.labels) / settings.batch_size)
        self.steps_per_counter = math.ceil(1000 / settings.batch_size)  # every 1,000 examples
        self.steps_to_evaluate = steps_to_evaluate(self.steps_per_epoch, settings.epochs)
        self.curves: list[list[float]] = []
        self.unprinted_line = ""
        _, accuracy = evaluate(network, self.held_out, data, settings)
        print(f"Before training: {self.held_out_name} accuracy {accuracy:.2%}")
        self.start_time = time.perf_counter()

    def after_step(self, step: int) -> None:
        if step % self.steps_per_counter == 0:
            show_counter(f"Step {step} of {self.steps_per_epoch * self.settings.epochs}")
        if step % self.steps_per_epoch in self.steps_to_evaluate:
            self.add_point(epoch=step / self.steps_per_epoch)

    def add_point(self, epoch: float) -> None:
        point = [epoch]
        for examples in (self.training, self.held_out):
            point += evaluate(self.network, examples, self.data, self.settings)  # loss, accuracy
        if not np.isfinite(point).all():
            advice = "Lower the learning rate or, if you changed the maths, run --gradcheck."
            raise Problem(f"Training blew up: the loss is no longer finite. {advice}")
        self.curves.append(point)

    def after_epoch(self, epoch: int) -> None:
        point = self.curves[-1]  # after_step() has just added it
        training = f"loss {point[TRAINING_LOSS]:.4f}, accuracy {point[TRAINING_ACCURACY]:7.2%}"
        held_out = f"loss {point[HELD_OUT_LOSS]:.4f}, accuracy {point[HELD_OUT_ACCURACY]:7.2%}"
        line = f"Epoch {epoch:<4} training {training} | {self.held_out_name} {held_out}"
        epochs_per_line = math.ceil(self.settings.epochs / MOST_EPOCH_LINES)
        if epoch % epochs_per_line == 0:
            print(line)
            self.unprinted_line = ""
        else:
            self.unprinted_line = line  # finish() prints it, if this epoch is the last

    def finish(self) -> Array:
        """Print the closing lines, and return the learning curves: a row for each point."""
        if self.unprinted_line:
            print(self.unprinted_line)
        print(f"Trained in {time.perf_counter() - self.start_time:.2f} s")
        best = min(self.curves, key=lambda point: point[HELD_OUT_LOSS])
        epoch = round(best[EPOCH], 2)
        print(f"Lowest {self.held_out_name} loss: {best[HELD_OUT_LOSS]:.4f}, after epoch {epoch:g}")
        return np.array(self.curves)


def steps_to_evaluate(steps_per_epoch: int, epochs: int) -> set[int]:
    """The steps within an epoch after which the network is evaluated. 0 stands for its end."""
    wanted = math.ceil(CURVE_POINTS / epochs)
    allowed = math.ceil(steps_per_epoch / STEPS_PER_POINT)
    points = min(wanted, allowed)
    return {steps_per_epoch * i // points for i in range(points)}


def held_out_name(settings: Settings) -> str:
    return "validation" if settings.validation else "test"


def show_counter(text: str) -> None:
    """Write over the current line of the terminal."""
    if sys.stdout.isatty() and "idlelib" not in sys.modules:  # IDLE cannot rewrite a line
        print(f"\r{text:60}\r", end="", flush=True)


def describe(network: Network, shape: tuple[int, ...]) -> str:
    """Text such as "784-100-10, with 79,510 weights and biases"."""
    sizes = f"{math.prod(shape)}"
    for layer in network:
        sizes += f"-{layer.weights.shape[-1]}"
    count = sum(values.size for values in parameters(network))
    return f"{sizes}, with {count:,} weights and biases"


def print_summary(network: Network, data: Data, settings: Settings) -> None:
    items = [f"{name}={value}" for name, value in settings._asdict().items()]
    lines = []
    for first in range(0, len(items), 5):  # five to a line
        lines.append(", ".join(items[first : first + 5]))
    print("Settings:", "\n  ".join(lines))
    counts = [len(part.labels) for part in (data.training, data.validation, data.test)]
    print("Examples: {} training, {} validation, {} test".format(*counts))
    label = data.training.labels[0]
    (target,) = one_hot(np.array([label]), len(data.names))
    target_text = " ".join(f"{value:g}" for value in target)
    print(f"One-hot: label {data.names[label]} becomes [{target_text}]")
    print("Network:", describe(network, data.shape))


# ---- Momentum and Adam ----
class Memory:  # what an optimizer remembers about one array of weights or biases
    def __init__(self, values: Array) -> None:
        self.mean = np.zeros_like(values)  # a running average of its gradients
        self.square = np.zeros_like(values)  # a running average of their squares
        self.steps = 0


def momentum(gradient: Array, memory: Memory, settings: Settings) -> Array:
    """Follow the recent average: zigzags cancel, so a higher learning rate stays stable."""
    beta = 0.9  # the share of the old average that stays
    memory.mean *= beta
    memory.mean += (1 - beta) * gradient
    return memory.mean


def adam(gradient: Array, memory: Memory, settings: Settings) -> Array:
    """The recent average, divided by each slope's usual size: all weights move at a like pace."""
    beta1 = 0.9  # the share of the old mean that stays
    beta2 = 0.999  # the share of the old square that stays
    memory.steps += 1
    memory.mean *= beta1
    memory.mean += (1 - beta1) * gradient
    memory.square *= beta2
    memory.square += (1 - beta2) * gradient**2
    # Both averages began at zero, so at first they are too small. These divisions make up for it.
    mean = memory.mean / (1 - beta1**memory.steps)
    square = memory.square / (1 - beta2**memory.steps)
    mean /= np.sqrt(square) + 1e-8  # the tiny number keeps it from dividing by 0
    return mean


OPTIMIZERS = {"sgd": sgd, "momentum": momentum, "adam": adam}


def flush_denormals(network: Network, memories: list[Memory], step: int) -> None:
    """Now and then, set the numbers that have all but faded away to 0.

    They would soon be "denormal": so near to 0 that many processors take far longer over them.
    """
    if step % 300 == 0:
        for values, memory in zip(parameters(network), memories):
            for array in (values, memory.mean, memory.square):
                is_kept = np.abs(array) > 1e-20
                array *= is_kept  # False counts as 0


# ---- Warps ----
def make_warps(shape: tuple[int, ...], rng: Generator) -> Array:
    """A row for each random warp. For each place in an image, it says which pixel to copy."""
    count = min(1000, 1 + 10**6 // math.prod(shape))  # images share them: making one is slow
    side = max(shape)
    centre = (np.reshape(shape, (2, 1)) - 1) / 2
    places = np.indices(shape).reshape(2, -1)  # (2, pixels): each pixel's row and column
    places = (places - centre) / side  # now from -0.5 to 0.5

    # Rotate, scale and shear with a random matrix near the identity, and then shift.
    matrices = np.eye(2) + rng.normal(0, 0.08, (count, 2, 2))
    shifts = rng.normal(0, 0.02, (count, 2, 1))
    moved = matrices @ places + shifts  # (count, 2, pixels)

    # Stretch like rubber: each point of a 5 x 5 grid drags what is near it in a random direction.
    anchors = np.indices((5, 5)).reshape(2, 25, 1) / 4 - 0.5  # also from -0.5 to 0.5
    offsets = places[:, np.newaxis] - anchors  # (2, 25, pixels)
    reach = 0.2  # of the side: at this distance, a drag has about a third of its strength
    nearness = np.exp(-(offsets**2).sum(axis=0) / reach**2)  # 1 at an anchor, and 0 far from it
    drags = rng.normal(0, 0.028, (count, 2, 25))
    moved += drags @ nearness  # (count, 2, 25) @ (25, pixels)

    pixels = np.rint(moved * side + centre).astype(np.intp)
    rows, columns = pixels.swapaxes(0, 1)
    # Each row and column becomes a place in a flat image. "clip" moves outer ones onto the edge.
    return np.ravel_multi_index((rows, columns), shape, mode="clip")


def distort(images: Array, warps: Array, rng: Generator) -> Array:
    """Each row of `images`, under one of the warps."""
    count, pixels = images.shape
    sources = warps[rng.integers(len(warps), size=count)]  # (images, pixels)
    image_starts = np.arange(count) * pixels  # take() counts through all the images as one row
    sources += image_starts[:, np.newaxis]
    return images.take(sources)


# ---- Pictures ----
CELL_WIDTH = 1.15  # in a grid, the room for an image and its margin, in image widths
CELL_HEIGHT = 1.55  # in a grid, the room for an image and its caption, in image heights
CAPTION_COLOURS = {"✓": "#00795a", "✗": "#c4122f"}  # green and red, by a caption's first sign


def plot_grid(figure: Any, images: Array, captions: list[str], columns: int = 10) -> None:
    """Captioned images, all on one set of axes: an axes for each would take seconds."""
    axes = figure.add_axes((0.02, 0.01, 0.96, 0.9), anchor="N", frameon=False, xticks=[], yticks=[])
    caption_lines = "\n".join(captions).split("\n")
    longest = max(map(len, caption_lines))
    size = min(9, 110 / longest)  # of the font, so that long names fit
    for i, (image, caption) in enumerate(zip(images, captions)):
        row, column = divmod(i, columns)
        x = column * CELL_WIDTH
        y = row * CELL_HEIGHT
        axes.imshow(image, cmap="gray", extent=(x, x + 1, y + 1, y), interpolation="none", vmin=0)
        colour = CAPTION_COLOURS.get(caption[0], "black")
        text = axes.text(x + 0.5, y + 1.05, caption, ha="center", va="top", size=size, color=colour)
        text.set_parse_math(False)  # a $ in a name is only a $
    rows = math.ceil(len(captions) / columns)
    axes.set(xlim=(-0.1, columns * CELL_WIDTH), ylim=(rows * CELL_HEIGHT, -0.05))


def plot_samples(figure: Any, run: Run) -> None:
    figure.suptitle("Training examples and their labels", weight="bold")
    data = run.data
    count = 10 if run.settings.distort else 40
    inputs, labels = select(data.training, slice(count))
    captions = [data.names[label] for label in labels]
    if run.settings.distort:  # one row as it is, and three rows of its warps
        rng = np.random.default_rng(run.settings.seed)
        warped = distort(np.tile(inputs, (3, 1)), make_warps(data.shape, rng), rng)
        inputs = np.concatenate([inputs, warped])
        captions += [f"{name}, warped" for name in captions] * 3
    plot_grid(figure, inputs.reshape(-1, *data.shape), captions, columns=min(10, len(labels)))


def plot_curves(figure: Any, run: Run) -> None:
    figure.suptitle(f"Learning curves (test accuracy {run.test_accuracy:.2%})", weight="bold")
    left, right = figure.subplots(ncols=2, gridspec_kw={"left": 0.08, "right": 0.98})
    columns = run.curves.T
    epochs = columns[EPOCH]
    dot_size = 6 if len(epochs) <= 40 else 0
    for name, style, loss, accuracy in [
        ("training", ".--", columns[TRAINING_LOSS], columns[TRAINING_ACCURACY]),
        (held_out_name(run.settings), ".-", columns[HELD_OUT_LOSS], columns[HELD_OUT_ACCURACY]),
    ]:
        left.plot(epochs, loss, style, markersize=dot_size, label=f"{name}: {loss[-1]:.3g}")
        label = f"{name}: {accuracy[-1]:.2%}"
        right.plot(epochs, 100 * accuracy, style, markersize=dot_size, label=label)
    if left.dataLim.ymax > 50 * left.dataLim.ymin > 0:  # small losses would all look like 0
        left.set_yscale("log")
    for axes, label in ((left, f"{run.settings.loss} loss"), (right, "accuracy (%)")):
        axes.set(xlabel="epochs", ylabel=label, xlim=(0, None))
        axes.grid(alpha=0.25)
        axes.legend()


def verdict(answer: str, truth: str) -> str:
    return f"✓ {answer}" if answer == truth else f"✗ answer: {answer}\ntruth: {truth}"


def plot_predictions(figure: Any, run: Run) -> None:
    figure.suptitle("Answers on the test set, picked to include up to five mistakes", weight="bold")
    inputs, labels = run.data.test
    names = run.data.names
    answers = outputs_for(run.network, inputs, run.data.scaling, run.settings).argmax(axis=1)
    wrong = np.flatnonzero(answers != labels)
    right = np.flatnonzero(answers == labels)
    shown = np.union1d(wrong[:5], right[:35])
    captions = []
    for answer, label in zip(answers[shown], labels[shown]):
        captions.append(verdict(names[answer], names[label]))
    plot_grid(figure, inputs[shown].reshape(-1, *run.data.shape), captions)


def drop_notebook_backend() -> None:
    """Jupyter tells each command that it starts to draw inline, which only a notebook can do."""
    if "inline" in os.environ.get("MPLBACKEND", "") and "ipykernel" not in sys.modules:
        del os.environ["MPLBACKEND"]


def save_picture(path: Path, plot: Callable[..., None], *subject: Any) -> None:
    drop_notebook_backend()
    from matplotlib.figure import Figure  # slow to load, so it waits until there is a picture

    figure = Figure(figsize=(9.5, 5.4), dpi=110)
    plot(figure, *subject)
    with draft_of(path) as draft:
        figure.savefig(draft, format="png", pil_kwargs={"compress_level": 2})
    path = move_into_place(draft, path)
    print(f"Saved {path}")
    if "ipykernel" in sys.modules:  # in a notebook, show it too
        sys.modules["IPython.display"].display_png(path.read_bytes(), raw=True)


# ---- Files, and the checked download ----
# Pasted into a notebook, the script has no file, and then the data goes in the current folder.
SCRIPT = Path(globals().get("__file__", "cell")).resolve()
DATA_FOLDER = SCRIPT.parent / "mnist_data"
MIRRORS = [
    "https://ossci-datasets.s3.amazonaws.com/mnist",
    "https://storage.googleapis.com/cvdf-datasets/mnist",
]
HASHES = {  # how the SHA-256 hash of each archive begins
    "train-images-idx3": "440fcabf73cc546fa21475e81ea37026",
    "train-labels-idx1": "3552534a0a558bbed6aed32b30c495cc",
    "t10k-images-idx3": "8d422c7b0a1c1c79245a5bcf07fe86e3",
    "t10k-labels-idx1": "f7ae60f92e00ec6debd23a6088c31dbd",
}


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A file to write in place of `path`, so that the one at `path` is never half written."""
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}.part")
    try:
        path.parent.mkdir(exist_ok=True)
        yield draft
    except BaseException as error:  # even after Ctrl-C, half a file is of no use
        with suppress(OSError):
            draft.unlink()
        if not isinstance(error, OSError):
            raise
        raise Problem(f"Cannot write {path}: {error.strerror}. Check it and its folder.") from None


def move_into_place(draft: Path, path: Path) -> Path:
    """Rename a finished draft to `path` or, if that is refused, to another. Return its name."""
    try:
        return draft.replace(path)
    except OSError as error:
        print(f"Cannot write {path} ({error.strerror}): it may be open in another program.")
    time.sleep(0.5)  # a virus scanner may hold the draft itself for a moment
    with suppress(OSError):
        return draft.replace(numbered(path))
    return draft


def numbered(path: Path, is_taken: Callable[[Path], bool] = os.path.lexists) -> Path:
    """The first of name-1, name-2, ... that is free."""
    names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(1))
    return next(name for name in names if not is_taken(name))


def is_intact(archive: bytes, expected_hash: str) -> bool:
    return hashlib.sha256(archive).hexdigest().startswith(expected_hash)


def fetch(name: str) -> bytes:
    """One of MNIST's gzipped files, from the disk or else from the internet."""
    path = DATA_FOLDER / f"{name}-ubyte.gz"
    expected_hash = HASHES[name]
    if not path.exists():
        return download(path, expected_hash)
    archive = path.read_bytes()
    if not is_intact(archive, expected_hash):
        raise Problem(f"Cannot use {path}: it is damaged or not MNIST's. Delete it, or use --data.")
    return archive


def download(path: Path, expected_hash: str, timeout: float = 15) -> bytes:
    """Save and return the file from the first mirror that delivers it intact."""
    import requests  # slow to load, and seldom needed

    headers = {"Accept-Encoding": "identity"}  # the file as it is stored, not zipped again
    causes = ""
    for mirror in MIRRORS:
        url = f"{mirror}/{path.name}"
        print(f"Downloading {url}")
        try:
            with requests.get(url, headers=headers, stream=True, timeout=timeout) as response:
                response.raise_for_status()
                archive = response.raw.read()
            if not is_intact(archive, expected_hash):
                raise ValueError("it is not MNIST's file: cut short, or perhaps a web page")
        except Exception as error:  # a network, or an address, can be wrong in a dozen ways
            causes += f"\n  {url}: {error}"
            continue
        if not path.exists():  # another run may have been faster
            with draft_of(path) as draft:
                draft.write_bytes(archive)
            move_into_place(draft, path)
        return archive
    raise Problem(f"Download failed:{causes}\nTry again, or put MNIST's files in {DATA_FOLDER}.")


# ---- The start ----
def is_command() -> bool:
    """Whether this file was run as a program, as opposed to pasted into a notebook."""
    return Path(sys.argv[0]).resolve() == Path(main.__code__.co_filename).resolve()


def has_workshop() -> bool:
    return is_command() and (SCRIPT.parent / "workshop/api.py").exists()


def run_in_workshop(settings: Settings) -> Run:
    """The workshop has the same three stages as run_alone(), and adds flags, checks and more."""
    sys.path.insert(0, str(SCRIPT.parent))  # some editors leave this folder out
    from workshop import launch

    return launch(globals(), settings)


def run_alone(settings: Settings) -> Run:
    has_flags = is_command() and len(sys.argv) > 1
    if has_flags or settings.data != "mnist":
        sys.exit("Flags and other data need the project's workshop/ folder beside this script.")
    try:
        with np.errstate(all="ignore"):  # Progress reports an overflow, in plain words
            data = load_mnist(settings)
            run = main(settings, data)
            for name, plot in pictures().items():
                save_picture(Path(name), plot, run)
    except (Problem, MemoryError) as problem:
        sys.exit(str(problem))
    return run


if __name__ == "__main__":
    start = run_in_workshop if has_workshop() else run_alone
    run = start(Settings())  # or, for example, Settings(epochs=1)
    # Your own code can follow here. Try: print(run.network[0].weights.shape)
    # Indent it like this, or it also runs when a test or your program imports this file. An import
    # skips this block, so there would be no `run`, and your line would fail with a NameError.
