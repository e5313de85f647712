"""What the script computes as it ships, with ReLU and cross-entropy. It calls none of its code.

It draws the same random numbers in the same order, so only rounding sets the two apart.
"""

import math

import numpy as np


def trained_layers(data, settings):
    """The weights and biases of each layer, after a run with sgd or momentum, and with decay."""
    rng = np.random.default_rng(settings.seed)
    inputs = (data.training.inputs - data.scaling[0]) / data.scaling[1]
    targets = np.eye(len(data.names))[data.training.labels]
    sizes = [inputs.shape[1], *settings.hidden, targets.shape[1]]
    weights = []
    for fan_in, units in zip(sizes, sizes[1:]):
        weights.append(rng.normal(0, math.sqrt(2 / fan_in), (fan_in, units)))
    biases = [np.zeros(units) for units in sizes[1:]]

    arrays = weights + biases
    averages = [np.zeros_like(values) for values in arrays]
    beta = 0.9 if settings.optimizer == "momentum" else 0
    starts = range(0, len(inputs), settings.batch_size)
    steps = settings.epochs * len(starts)
    step = 0
    for _ in range(settings.epochs):
        order = rng.permutation(len(inputs))
        for first in starts:
            rows = order[first : first + settings.batch_size]
            rate = settings.learning_rate * (1 - step / steps)
            gradients = gradients_of(weights, biases, inputs[rows], targets[rows], settings, rng)
            for values, average, gradient in zip(arrays, averages, gradients):
                average += (1 - beta) * (gradient - average)
                values -= rate * average
            step += 1
    return list(zip(weights, biases))


def gradients_of(weights, biases, inputs, targets, settings, rng):
    """The slopes of every layer's weights, and then those of every layer's biases."""
    keep = np.float32(1 - settings.dropout)
    activations = [inputs]
    gates = []  # the ReLU and the mask, as one factor for each unit
    for i in range(len(settings.hidden)):
        sums = activations[i] @ weights[i] + biases[i]
        kept = rng.random(sums.shape, np.float32) < keep
        gates.append((sums > 0) * kept / keep)
        activations.append(sums * gates[i])
    powers = np.exp(activations[-1] @ weights[-1] + biases[-1])
    probabilities = powers / powers.sum(axis=1, keepdims=True)

    error = (probabilities - targets) / len(targets)
    weight_slopes = []
    bias_slopes = []
    for i in reversed(range(len(weights))):
        weight_slopes.insert(0, activations[i].T @ error + settings.l2 * weights[i])
        bias_slopes.insert(0, error.sum(axis=0))
        if i > 0:
            error = error @ weights[i].T * gates[i - 1]
    return weight_slopes + bias_slopes
