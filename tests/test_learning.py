"""Sections 3 to 5: the maths, and the check that proves it."""

import itertools
import math
import re

import numpy as np
import pytest
from conftest import flags, settings

import neural_network as nn


def worst_error(result):
    return float(re.search(r"Worst relative error: (\S+)", result.out)[1])


@pytest.mark.parametrize(
    "activation, loss, hidden",
    list(itertools.product(nn.ACTIVATIONS, nn.LOSSES, [[], [20], [20, 12], [16, 12, 8, 8]])),
)
def test_gradients_are_right(run, activation, loss, hidden):
    chosen = {"activation": activation, "loss": loss, "hidden": hidden}
    result = run("--gradcheck", *flags(data="digits", dropout=0.3, l2=0.01, **chosen))
    assert result.error is None and worst_error(result) < 1e-6
    assert result.out.count("steepest") == 2 * (len(hidden) + 1)


@pytest.mark.parametrize(
    "awkward",
    [
        {"init_scale": 0},  # every sum would sit on ReLU's kink
        {"init_scale": 1e-5},
        {"hidden": [2, 2, 2], "dropout": 0.9},
        {"hidden": [8] * 8, "activation": "sigmoid"},  # slopes near zero
        {"normalize": False, "activation": "tanh", "init_scale": 1},
        {"normalize": False, "loss": "squared", "init_scale": 3},
    ],
)
def test_no_false_alarm(run, awkward):
    for seed in range(4):
        assert run("--gradcheck", *flags(data="digits", seed=seed, **awkward)).error is None


def test_catches_relu_slope_tested_after_the_relu(run, monkeypatch):
    relu = nn.ACTIVATIONS["relu"].function
    monkeypatch.setitem(nn.ACTIVATIONS, "relu", nn.Activation(relu, lambda x: relu(x) >= 0))
    error = run("--gradcheck", *flags()).error
    assert "layer 0" in error and "layer 1" not in error and "slope of relu" in error


def test_catches_dropout_scale_left_out_of_backward(run, monkeypatch):
    backward = nn.backward

    def unscaled(network, trace, targets, masks, settings):
        return backward(network, trace, targets, [mask > 0 for mask in masks], settings)

    monkeypatch.setattr(nn, "backward", unscaled)
    assert "layer 0" in run("--gradcheck", *flags(dropout=0.01)).error


def test_catches_a_slope_that_is_not_a_number(run, monkeypatch):
    monkeypatch.setitem(nn.ACTIVATIONS, "tanh", nn.Activation(np.tanh, lambda x: x * np.nan))
    assert "layer 0" in run("--gradcheck", *flags(data="moons", activation="tanh")).error


def test_a_new_activation_is_one_entry(run, monkeypatch):
    leaky = nn.Activation(lambda x: np.maximum(x, 0.1 * x), lambda x: np.where(x > 0, 1, 0.1))
    monkeypatch.setitem(nn.ACTIVATIONS, "leaky", leaky)
    words = flags(data="digits", activation="leaky", hidden=[16, 16, 16])
    assert worst_error(run("--gradcheck", *words)) < 1e-6
    assert run(*words).error is None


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
    memories = [nn.Memory(np.zeros((1, 1)), np.zeros((1, 1))) for _ in range(2)]
    for pair in slopes:
        nn.update(network, [nn.Layer(*pair.reshape(2, 1, 1).copy())], memories, 0.1, optimizer)
    expected = [by_hand(optimizer, list(column), 0.1) for column in slopes.T]
    assert np.ravel(network[0]) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("activation, variance", [("relu", 2 / 400), ("tanh", 2 / 700)])
def test_he_and_xavier(activation, variance):
    (layer,) = nn.new_network([400, 300], settings(activation=activation), np.random.default_rng(0))
    assert layer.weights.var() == pytest.approx(variance, rel=0.02) and not layer.biases.any()


def test_init_scale():
    (layer,) = nn.new_network([400, 300], settings(init_scale=0.1), np.random.default_rng(0))
    assert (layer.weights.min(), layer.weights.max()) == pytest.approx((-0.1, 0.1), abs=1e-4)
