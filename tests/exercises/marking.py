"""What the markers share: verdicts, settings, small networks, and short runs of the real main()."""

import io
import traceback
from contextlib import contextmanager, redirect_stdout

import numpy as np
import pytest
import shipped_maths
from conftest import BASE

import neural_network as nn
from workshop.datasets import load_data
from workshop.gradcheck.ladder import check_gradients

# The setting that each exercise adds, and its default, at which the script does as it always did.
OFF = {"momentum": 0.9, "l1": 0.0, "clip": 0.0, "patience": 0, "layer_norm": False, "filters": 0}

# A run of a few hundred steps on the 8 x 8 digits, which uses every line of backward().
BRIEF = {
    "data": "digits",
    "train_size": 400,
    "test_size": 200,
    "hidden": [24, 16],
    "dropout": 0.1,
    "l2": 0.001,
    "learning_rate": 0.2,
    "batch_size": 16,
    "epochs": 10,
}
LEAST_ACCURACY = 0.4  # of such a run: guessing gets 0.1, and right solutions get 0.8 or 0.9
ROUNDING = 1e-4  # how far a weight may be from the shipped one; float32 accounts for about 1e-7


# ---- Verdicts ----
def fail(verdict):
    raise pytest.fail.Exception(verdict, pytrace=False) from None


def require(is_right, verdict):
    if not is_right:
        fail(verdict)


def expect(what, found, wanted, hint, within=1e-4):
    require(found is not None, f"{what} should be {shown(wanted)}, not None. Is it returned?")
    is_right = np.shape(found) == np.shape(wanted) and np.allclose(found, wanted, within, within)
    require(is_right, f"{what} should be {shown(wanted)}, not {shown(found)}. {hint}")


def shown(values):
    """Rounded, and with whole numbers as 7, not 7.0."""
    if np.ndim(values):
        return "[" + ", ".join(shown(value) for value in values) + "]"
    rounded = round(float(values), 4)
    return str(int(rounded) if rounded.is_integer() else rounded)


@contextmanager
def crashes_explained(opening="The marker could not finish."):
    """Turn a crash into a verdict that names the script's line."""
    try:
        with np.errstate(all="ignore"):  # a nan gets a verdict of its own
            yield
    except nn.Problem as problem:
        fail(f"{opening}\n{problem}")
    except SystemExit:
        fail(f"{opening}\nYour code ends the whole program, so nothing is tested or saved.")
    except Exception as error:
        fail(f"{opening}\n{place_of(error)}\n{type(error).__name__}: {error}")


def place_of(error):
    """The line that failed and those that led to it, since any of them may be the new one."""
    places = []
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename == nn.main.__code__.co_filename:
            places.insert(0, f"line {frame.lineno}, in {frame.name}: {frame.line}")
    if not places:
        return "Check that your functions take and return the same things as those beside them."
    return "neural_network.py fails at " + "\n  called from ".join(places[:3])


# ---- The names that an exercise asks for ----
def require_field(owner, name, line):
    """Python takes a line without a type for a constant of the class, and not for a field."""
    if name not in owner._fields:
        title = owner.__name__
        is_untyped = name in vars(owner)
        require(not is_untyped, f"In {title}, {name} lacks its `: type`. Write `{line}`.")
        fail(f"{title} has no line for {name} yet.")


def require_setting(name):
    off = OFF[name]
    line = f"{name}: {type(off).__name__} = {off}"
    require_field(nn.Settings, name, line)
    is_switch = nn.Settings.__annotations__[name] is bool  # only then does its flag take no value
    is_right_type = is_switch == isinstance(off, bool)
    require(is_right_type, f"{name} has the wrong type for its flag. Write `{line}`.")
    default = nn.Settings._field_defaults[name]
    verdict = f"A default of {default!r} changes runs that never ask for it. Write `{line}`."
    require(default in (off, None), verdict)


def entry(table, name):
    require(name in getattr(nn, table), f'{table} has no entry "{name}" yet.')
    return getattr(nn, table)[name]


# ---- Small cases ----
def settings(**changes):
    """The same whatever has been typed over the defaults, and with every exercise off."""
    for name in BASE:
        verdict = f"Settings has lost {name}, or its `: type`. `git diff` shows the line as it was."
        require(name in nn.Settings._fields, verdict)
    off = {name: value for name, value in OFF.items() if name in nn.Settings._fields}
    return nn.Settings(**BASE | off | changes)


def examples_of(inputs, labels):
    return nn.Examples(np.array(inputs, np.float32), np.array(labels))


def blank_data(shape, classes):
    """Data with no examples, which is enough to size a network."""
    empty = examples_of([], [])
    names = [str(label) for label in range(classes)]
    return nn.Data(empty, empty, empty, shape, names, np.float32([0, 1]))


def network_for(data, chosen):
    """As main() builds it, so its layers hold whatever else you gave them."""
    rng = np.random.default_rng(chosen.seed)
    return nn.new_network(nn.layer_sizes(data, chosen), chosen, rng)


def fill(layer, **arrays):
    """Put these values in the layer's own arrays."""
    for name, values in arrays.items():
        array = getattr(layer, name)
        array[...] = np.reshape(values, array.shape)


def outputs_of(network, inputs, chosen, masks=()):
    inputs = np.array(inputs, np.float32)
    return nn.forward(network, inputs, list(masks), chosen).sums[-1]


def steps_of(optimizer, slopes, **changes):
    """The direction that an optimizer gives one weight, for each of these slopes in turn."""
    function = entry("OPTIMIZERS", optimizer)
    chosen = settings(optimizer=optimizer, **changes)
    memory = nn.Memory(np.zeros((1, 2)))
    steps = []
    for slope in slopes:
        gradient = np.array([[slope, 3.0]])  # the second weight should not affect the first
        direction = function(gradient, memory, chosen)
        verdict = f"{optimizer}() should return a direction for each weight, shaped like gradient."
        require(np.shape(direction) == (1, 2), verdict)
        steps.append(direction[0][0])
    return steps


# ---- Whole runs ----
def described(changes):
    return ", ".join(f"{name} = {value!r}" for name, value in changes.items()) or "plain settings"


def data_for(chosen):
    with redirect_stdout(io.StringIO()):
        return load_data(chosen)[0]


def run_main(chosen, data, case):
    """The run and what it printed, which would bury the verdict if it were shown."""
    printed = io.StringIO()
    with crashes_explained(f"A run with {case} did not finish."), redirect_stdout(printed):
        run = nn.main(chosen, data)
    has_curves = isinstance(run.curves, np.ndarray) and run.curves.ndim == 2
    hint = "Leave the loop with break, so that the last line of train() still runs."
    require(has_curves, f"With {case}, train() does not return the curves to be drawn. {hint}")
    return run, printed.getvalue()


def expect_to_learn(**changes):
    chosen = settings(**BRIEF | changes)
    case = described(changes)
    run, _ = run_main(chosen, data_for(chosen), case)
    verdict = f"With {case}, a short run hardly learns: it scores {run.test_accuracy:.0%}."
    require(run.test_accuracy > LEAST_ACCURACY, verdict)


def expect_shipped_weights(**changes):
    # In these few steps no sum comes within 5e-5 of 0, so rounding cannot tip a ReLU over.
    chosen = settings(**BRIEF | {"train_size": 60, "epochs": 2} | changes)
    data = data_for(chosen)
    case = described(changes)
    run, _ = run_main(chosen, data, case)
    wanted = shipped_maths.trained_layers(data, chosen)
    verdict = (
        f"With {case}, a run should end with the same weights as the script did before any "
        "exercise, and it does not. What you added, here or for another exercise, must do "
        "nothing while it is off. `git diff` shows your edits."
    )
    require(len(run.network) == len(wanted), verdict)
    for layer, (weights, biases) in zip(run.network, wanted):
        require(is_close(layer.weights, weights) and is_close(layer.biases, biases), verdict)


def is_close(found, wanted):
    if np.size(found) != np.size(wanted):
        return False
    return np.allclose(np.ravel(found), np.ravel(wanted), rtol=0, atol=ROUNDING)


def expect_off_by_default(name, **changes):
    expect_shipped_weights(**{name: OFF[name]}, **changes)
    default = nn.Settings._field_defaults[name]
    if default != OFF[name]:
        expect_shipped_weights(**{name: default}, **changes)


def expect_right_gradients(**changes):
    """--gradcheck, with these settings."""
    chosen = settings(**BRIEF | changes)
    with crashes_explained(f"--gradcheck does not pass with {described(changes)}."):
        check_gradients(chosen)
