"""Sections 3 and 4, and the optimizers: the maths gives the published values."""

import math

import numpy as np
import pytest
from conftest import settings

import neural_network as nn


def test_cross_entropy_survives_huge_outputs():
    outputs, targets = np.float32([[1e4, 0, -1e4]] * 2), np.float32([[1, 0, 0], [0, 0, 1]])
    loss = nn.LOSSES["cross-entropy"]
    assert loss.value(outputs, targets).tolist() == [0, 2e4]
    assert loss.slope(outputs, targets).tolist() == [[0, 0, 0], [1, 0, -1]]


def test_squared_loss_is_half_the_sum_and_a_mean_over_the_batch():
    network = [nn.Layer(np.array([[3.0, 4.0]]), np.ones((1, 2)))]
    outputs, targets = np.array([[2.0, 3.0], [1.0, 0.0]]), np.array([[0, 1], [1, 0]])
    assert nn.total_loss(network, outputs, targets, settings(loss="squared", l2=2)) == 2 + 25


def by_hand(optimizer, slopes, rate):
    """One weight's path, from the published formulas written as sums over the whole history."""
    weight = 1.0
    for t in range(1, len(slopes) + 1):
        history = list(enumerate(reversed(slopes[:t])))
        mean = sum(0.1 * 0.9**age * slope for age, slope in history)
        square = sum(0.001 * 0.999**age * slope**2 for age, slope in history)
        adam = mean / (1 - 0.9**t) / (math.sqrt(square / (1 - 0.999**t)) + 1e-8)
        weight -= rate * {"sgd": slopes[t - 1], "momentum": mean, "adam": adam}[optimizer]
    return weight


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
def test_optimizer_steps(optimizer):
    slopes = np.random.default_rng(0).normal(size=(7, 2)) * [1, 1e-7]
    network = [nn.Layer(np.ones((1, 1)), np.ones((1, 1)))]
    memories = [nn.Memory(values) for values in network[0]]
    for pair in slopes:
        gradients = [nn.Layer(*pair.reshape(2, 1, 1).copy())]
        nn.update(network, gradients, memories, 0.1, settings(optimizer=optimizer))
    expected = [by_hand(optimizer, list(column), 0.1) for column in slopes.T]
    assert np.ravel(network[0]) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("activation, variance", [("relu", 2 / 400), ("tanh", 2 / 700)])
def test_he_and_xavier(activation, variance):
    (layer,) = nn.new_network([400, 300], settings(activation=activation), np.random.default_rng(0))
    assert layer.weights.mean() == pytest.approx(0, abs=0.001)
    assert layer.weights.var() == pytest.approx(variance, rel=0.02) and not layer.biases.any()


def test_init_scale():
    (layer,) = nn.new_network([400, 300], settings(init_scale=0.1), np.random.default_rng(0))
    assert (layer.weights.min(), layer.weights.max()) == pytest.approx((-0.1, 0.1), abs=1e-4)
