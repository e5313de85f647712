"""A ladder of small cases, each adding one thing. The first to fail names the cause."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

import neural_network as nn
from neural_network import Problem, Settings
from workshop.datasets import load_data
from workshop.gradcheck.cases import Case, Fault, gradients_of, named_parameters, new_case
from workshop.gradcheck.faults import (
    activation_fault,
    check_dropout,
    check_l2,
    check_update,
    loss_fault,
)
from workshop.gradcheck.slopes import TOLERANCE, Comparison, compare_array

# No two sizes in a small case are alike, so that a transposed array cannot fit.
CLASSES = 3
BATCH = 8
REAL_EXAMPLES = 4  # the last rung takes this many from the training data


class Rung(NamedTuple):
    name: str
    settings: Settings
    advice: str  # the likely cause, if its gradient is wrong
    shape_advice: str = ""  # a further line, if backward() fails or returns the wrong shapes
    examples: int = BATCH
    extra_check: Callable[[Case], None] | None = None  # for what a right gradient does not prove


def ladder() -> list[Rung]:
    """Return the rungs from the bottom up. Each keeps the settings of the one below."""
    rungs = layer_rungs()
    rungs += regularization_rungs(rungs[-1].settings)
    rungs += table_rungs(rungs[-1].settings)
    return rungs


def layer_rungs() -> list[Rung]:
    first_activation, *_ = nn.ACTIVATIONS
    first_loss, *_ = nn.LOSSES
    settings = Settings(activation=first_activation, loss=first_loss)
    settings = settings._replace(hidden=[], dropout=0, l2=0, init_scale=None, seed=0)
    advice = "A weight's slope is its input times its unit's error, and a bias's is that error."
    one_example = Rung("one example, no hidden layer", settings, advice, examples=1)

    advice = "The loss is a mean: add the slopes up over the examples, and divide by their number."
    batch = Rung("a batch", settings, advice)

    advice = "In backward(), the error goes back through the weights and the activation's slope."
    one_hidden = Rung("a hidden layer", settings._replace(hidden=[7]), advice)

    advice = "Each layer must use its own weights, inputs and sums: check the indices."
    two_hidden = Rung("a second hidden layer", settings._replace(hidden=[7, 6]), advice)
    return [one_example, batch, one_hidden, two_hidden]


def regularization_rungs(settings: Settings) -> list[Rung]:
    settings = settings._replace(dropout=0.3)
    start = "All is right but for dropout"
    advice = f"{start}: multiply the error by the mask that forward() used there."
    shape_advice = f"\n{start}: a layer's mask has the shape of its sums."
    dropout = Rung("dropout", settings, advice, shape_advice, extra_check=check_dropout)

    advice = "The penalty in total_loss() adds l2 times a weight to its slope, and 0 to a bias's."
    l2 = Rung("L2", settings._replace(l2=0.1), advice, extra_check=check_l2)
    return [dropout, l2]


def table_rungs(settings: Settings) -> list[Rung]:
    """Return a rung for each entry of the script's ACTIVATIONS and LOSSES."""
    advice = "Its own slope is right: check that backward() takes it from the table, at the sums."
    rungs = []
    for name in nn.ACTIVATIONS:
        rungs.append(Rung(f"the activation {name}", settings._replace(activation=name), advice))
    for name in nn.LOSSES:
        rungs.append(Rung(f"the loss {name}", settings._replace(loss=name), advice))
    return rungs


def check_gradients(settings: Settings) -> None:
    """Climb the small cases, then each optimizer, and last the run's own settings and data."""
    data, _ = load_data(settings)
    print("Each rung adds one thing, and compares backward()'s slopes with measured ones.")
    rng = np.random.default_rng(0)
    _, features = data.training.inputs.shape  # an edited first layer may depend on their number
    small_data = data._replace(names=[""] * CLASSES)
    errors = []
    for rung in ladder():
        inputs = rng.normal(size=(rung.examples, features))
        labels = rng.integers(CLASSES, size=rung.examples)
        case = new_case(inputs, labels, small_data, rung.settings)
        with stopping_on(rung.name):
            errors.append(check_rung(rung, case))
        print(f"ok  {rung.name}")

    for optimizer in nn.OPTIMIZERS:  # on the last of the small cases
        name = f"one update, with {optimizer}"
        with stopping_on(name):
            check_update(case.with_settings(optimizer=optimizer))
        print(f"ok  {name}")

    inputs, labels = nn.select(data.training, slice(REAL_EXAMPLES))
    case = new_case(nn.normalize(inputs, data.scaling), labels, data, settings)
    nn.print_summary(case.network, data, settings)
    advice = "The small cases pass, so look at what these settings add, such as one of your own."
    rung = Rung("the settings in force", settings, advice)
    with stopping_on(rung.name):
        errors.append(check_rung(rung, case, show_slopes=True))
    print(f"Worst relative error: {max(errors):.1e}")
    print(f"The gradients are right: every relative error is under {TOLERANCE:.0e}.")


@contextmanager
def stopping_on(rung_name: str) -> Iterator[None]:
    """Make any Fault into a message for the user, which names the rung."""
    try:
        yield
    except Fault as fault:
        raise Problem(f'Stopped on the rung "{rung_name}".\n{fault}') from fault


def check_rung(rung: Rung, case: Case, show_slopes: bool = False) -> float:
    """Return the worst relative error of the case's slopes, or stop with the cause."""
    # A wrong slope in LOSSES or ACTIVATIONS is held back, as the cause of whatever fails below.
    table_fault = loss_fault(case.settings.loss)
    if case.settings.hidden and not table_fault:
        table_fault = activation_fault(case.settings.activation)
    if rung.extra_check:
        rung.extra_check(case)
    try:
        gradients = nn.parameters(gradients_of(case))
    except Fault as fault:
        raise Fault(table_fault or f"{fault}{rung.shape_advice}") from fault

    results = {}
    for (key, values), slopes in zip(named_parameters(case.network).items(), gradients):
        results[key] = compare_array(case, values, slopes)
    worst = max(result.worst_error for result in results.values())
    wrong = {key: result for key, result in results.items() if result.worst_error >= TOLERANCE}
    if wrong or show_slopes:
        print_slopes(results)
    if wrong:
        print(f"Worst relative error: {worst:.1e}")
        layers = ", ".join(sorted({f"layer {i}" for i, _ in wrong}))
        cause = table_fault or f"{common_factor(wrong.values())}{rung.advice}"
        raise Problem(f'Wrong gradient in {layers}, on the rung "{rung.name}".\n{cause}')
    if table_fault:  # it is wrong only for values that this small network never reached
        raise Fault(table_fault)
    return worst


def common_factor(results: Collection[Comparison]) -> str:
    """Return a sentence if all these slopes are off by the same factor, and otherwise no text."""
    claimed = np.concatenate([result.claimed for result in results])
    measured = np.concatenate([result.measured for result in results])
    factor = claimed[0] / measured[0]
    if np.isfinite(factor) and np.allclose(claimed, factor * measured, rtol=1e-4):
        return f"The wrong slopes are all {factor:.4g} times what they should be. "
    return ""


def print_slopes(results: dict[tuple[int, str], Comparison]) -> None:
    print(f"{'':26}{'backward()':>17}{'measured':>17}{'relative error':>16}")
    for (layer, array_name), (claimed, measured, errors) in results.items():
        for which, i in (("steepest", 0), ("worst", errors.argmax())):
            numbers = f"{claimed[i]:17.9g}{measured[i]:17.9g}{errors[i]:16.1e}"
            print(f"layer {layer} {array_name:9}{which:9}{numbers}")
