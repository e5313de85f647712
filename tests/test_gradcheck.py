"""--gradcheck passes right maths, and names the cause of each fault."""

import itertools
import re

import numpy as np
import pytest
from conftest import flags

import neural_network as nn
from workshop.gradcheck import ladder as gradcheck


def worst_error(result):
    return float(re.search(r"^Worst relative error: (\d\.\de[-+]\d\d)$", result.out, re.M)[1])


@pytest.fixture
def check(run):
    def check(fails=False, **changes):
        return run("--gradcheck", *flags(**{"data": "digits"} | changes), fails=fails)

    return check


@pytest.fixture
def last_rung(check, monkeypatch):
    """The rungs below do not depend on the settings, so climb only one of them."""
    first = gradcheck.ladder()[0]
    monkeypatch.setattr(gradcheck, "ladder", lambda: [first])
    return check


def test_the_script_climbs_every_rung(check):
    result = check(data="mnist")
    assert worst_error(result) < 1e-6
    rungs = [
        "one example",
        "batch",
        "a hidden",
        "second",
        "dropout",
        "L2",
        "tanh",
        "squared",
        "adam",
    ]
    assert re.search("(?s)" + ".*".join([*rungs, "steepest", "are right"]), result.out)


@pytest.mark.parametrize(
    "activation, loss, hidden",
    list(itertools.product(nn.ACTIVATIONS, nn.LOSSES, [[], [20, 12], [16, 12, 8, 8]])),
)
def test_gradients_are_right(last_rung, activation, loss, hidden):
    result = last_rung(dropout=0.3, l2=0.01, activation=activation, loss=loss, hidden=hidden)
    assert worst_error(result) < 1e-6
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
def test_no_false_alarm(last_rung, awkward):
    for seed in range(4):
        assert "are right" in last_rung(seed=seed, **awkward).out


def test_right_additions_pass(check, monkeypatch, edit):
    additions = {
        "relu6": (lambda x: x.clip(0, 6), lambda x: (x > 0) & (x < 6)),
        "elu": (lambda x: np.where(x > 0, x, np.expm1(x)), lambda x: np.exp(x.clip(None, 0))),
        "softplus": (lambda x: np.log(1 + np.exp(x)), nn.sigmoid),
        "linear": (lambda x: x, lambda x: 1),
        "sine": (np.sin, np.cos),
    }
    for name, pair in additions.items():
        monkeypatch.setitem(nn.ACTIVATIONS, name, nn.Activation(*pair))
    absolute = nn.Loss(lambda o, t: abs(o - t).sum(axis=1), lambda o, t: np.sign(o - t), nn.softmax)
    monkeypatch.setitem(nn.LOSSES, "absolute", absolute)
    edit("update", "values -= ", "values *= 0.998; values -= ")
    result = check()
    assert all(name in result.out for name in [*additions, "absolute"])


@pytest.mark.parametrize(
    "function, old, new, message",
    [
        ("backward", "/ len(targets)", "/ 4", "one example.*0.25 times"),
        ("backward", " / len(targets)", "", "a batch.*8 times.*divide"),
        ("backward", "error.sum(", "error.mean(", "a batch"),
        ("backward", "return gradients", "return", r"returned nothing.*\(64, 3\), \(1, 3\)"),
        ("backward", ".T.dot(error)", ".T.dot(error).T", r"returned \[\(\(3, 64\).*\(64, 3\)"),
        ("backward", ", keepdims=True", "", r"\(3,\).*\(1, 3\)"),
        ("backward", "weights.T", "weights", r"a hidden layer.*fails at line.*\(7, 3\)"),
        ("backward", "insert(0, ", "append(", r"a hidden layer.*returned"),
        ("backward", "if i > 0", "if i == len(network) - 1 > 0", "second hidden layer"),
        ("backward", "masks[i - 1]", "masks[0]", "right but for dropout"),
        ("backward", "masks[i - 1]", "1", "right but for dropout"),
        ("backward", "masks[i - 1]", "masks[i - 1] > 0", "right but for dropout"),
        ("backward", "+= settings.l2", "-= settings.l2", "L2.*penalty"),
        ("backward", "slope(trace.sums[i - 1])", "slope(trace.inputs[i])", "tanh.*at the sums"),
        ("update", "values -= ", "values += ", "update.*should have fallen"),
        ("update", "values -= ", "values = values - ", "update.*in place"),
        (
            "update",
            "-= rate",
            "-= (1 - 2 * (values.shape == (1, 6))) * rate",
            "biases of layer 1 up",
        ),
        ("update", "-= rate", "-= (len(values) > 1) * rate", "biases of layer 0 nowhere"),
        ("adam", "return mean", "return -mean", "with adam.*should have fallen"),
        ("adam", "memory.steps += 1", "pass", "with adam.*division by 0"),
        ("dropout_masks", "< keep", "> keep", "drops 70%"),
        ("dropout_masks", "kept / keep", "kept * 1.0", "average 1, not 0.70"),
        ("forward", "inputs * masks[i]", "inputs", "masks change nothing"),
        ("total_loss", "+= settings.l2", "-= settings.l2", "should raise"),
    ],
)
def test_a_fault_is_named(check, edit, function, old, new, message):
    edit(function, old, new)
    result = check(fails=True)
    assert re.search(message, result.error, re.S) and "slope of relu" not in result.error
    assert "are right" not in result.out


@pytest.mark.parametrize(
    "name, function, slope",
    [
        ("relu", lambda x: np.maximum(x, 0), lambda x: np.maximum(x, 0) >= 0),
        ("tanh", np.tanh, lambda x: 1 - x**2),
        ("tanh", np.tanh, lambda x: x * np.nan),
        ("unselected", np.sin, np.sin),
        ("relu6", lambda x: x.clip(0, 6), lambda x: x > 0),
        ("summed", np.sin, lambda x: np.cos(x).sum(axis=0)),
    ],
)
def test_a_wrong_activation_is_named(check, monkeypatch, name, function, slope):
    monkeypatch.setitem(nn.ACTIVATIONS, name, nn.Activation(function, slope))
    assert f"The slope of {name} " in check(fails=True).error


def test_a_wrong_loss_is_named(check, monkeypatch):
    doubled = nn.LOSSES["squared"]._replace(slope=lambda outputs, targets: 2 * (outputs - targets))
    monkeypatch.setitem(nn.LOSSES, "squared", doubled)
    result = check(fails=True)
    assert "The slope of squared is wrong" in result.error and worst_error(result) >= 0.5


def test_a_fault_that_needs_the_settings_in_force(check, edit):
    edit("backward", "if masks:", "if masks and len(network) < 4:")
    assert "are right" in check().out
    assert "the settings in force" in check(hidden=[9, 9, 9], dropout=0.5, fails=True).error


def test_most_of_the_sampled_slopes_are_not_zero(last_rung, monkeypatch):
    shown = {}
    monkeypatch.setattr(gradcheck, "print_slopes", shown.update)
    last_rung(data="mnist")
    assert np.count_nonzero(shown[0, "weights"].claimed) == 17
