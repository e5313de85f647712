"""--gradcheck: a ladder of small cases, each adding one thing. The first to fail names the cause.

A network with a wrong gradient still learns, only worse, so accuracy proves nothing.
"""

import copy
import math
import traceback
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

import neural_network as nn
from neural_network import Array, Layer, Network, Problem, Settings
from workshop.datasets import load_data
from workshop.slopes import TOLERANCE, Case, Comparison, activation_fault, compare_array, loss_fault

FEATURES, CLASSES, BATCH = 5, 3, 8  # no two sizes are alike, so a transposed array cannot fit


class Rung(NamedTuple):
    name: str
    advice: str  # if it fails although the activation's and the loss's own slopes are right
    examples: int
    settings: Settings


def ladder() -> Iterator[Rung]:
    """Each rung keeps what those below it added."""
    settings = Settings(hidden=[], dropout=0, l2=0, init_scale=None, seed=0)._replace(
        activation=next(iter(nn.ACTIVATIONS)), loss=next(iter(nn.LOSSES))
    )
    advice = "A weight's slope is its input times its unit's error, and a bias's is that error."
    yield Rung("one example, no hidden layer", advice, 1, settings)
    # fmt: off
    steps: list[tuple[str, dict[str, Any], str]] = [
        ("a batch", {},
         "The loss is a mean: add the slopes up over the examples, and divide by their number."),
        ("a hidden layer", {"hidden": [7]},
         "In backward(), the error goes back through the weights and the activation's slope."),
        ("a second hidden layer", {"hidden": [7, 6]},
         "Each layer must use its own weights, inputs and sums: check the indices."),
        ("dropout", {"dropout": 0.3},
         "All is right but for dropout: multiply the error by the mask that forward() used there."),
        ("L2", {"l2": 0.1},
         "The penalty in total_loss() adds l2 times a weight to its slope, and 0 to a bias's."),
    ]
    # fmt: on
    for name, change, advice in steps:
        settings = settings._replace(**change)
        yield Rung(name, advice, BATCH, settings)
    advice = (
        "Its own slope is right, so check that backward() takes it from the table, at the sums."
    )
    for name in nn.ACTIVATIONS:
        yield Rung(f"the activation {name}", advice, BATCH, settings._replace(activation=name))
    for name in nn.LOSSES:
        yield Rung(f"the loss {name}", advice, BATCH, settings._replace(loss=name))


def check_gradients(in_force: Settings) -> None:
    print("Each rung adds one thing, and compares backward()'s slopes with measured ones.")
    worst = 0.0
    for rung in ladder():
        rng = np.random.default_rng(0)
        inputs = rng.normal(size=(rung.examples, FEATURES))
        targets = nn.one_hot(rng.integers(CLASSES, size=rung.examples), CLASSES)
        case = new_case(inputs, targets, rung.settings)
        worst = max(worst, climb(rung, case))
        print(f"ok  {rung.name}")
    for name in nn.OPTIMIZERS:
        check_update(case._replace(settings=case.settings._replace(optimizer=name)))
        print(f"ok  one update, with {name}")

    data, _ = load_data(in_force)
    nn.print_summary(in_force, data, [math.prod(data.shape), *in_force.hidden, len(data.names)])
    inputs, labels = nn.select(data.training, slice(4))
    inputs, targets = nn.normalize(inputs, data.scaling), nn.one_hot(labels, len(data.names))
    advice = "The small cases pass, so look at what these settings add, such as one of your own."
    rung = Rung("the settings in force", advice, len(labels), in_force)
    worst = max(worst, climb(rung, new_case(inputs, targets, in_force), show_slopes=True))
    print(f"Worst relative error: {worst:.1e}")
    print(f"The gradients are right: every relative error is under {TOLERANCE:.0e}.")


def new_case(inputs: Array, targets: Array, settings: Settings) -> Case:
    """In float64, and with random biases: at zero, they could put a sum right on ReLU's kink."""
    rng = np.random.default_rng(settings.seed)
    network = nn.new_network([inputs.shape[1], *settings.hidden, targets.shape[1]], settings, rng)
    network = [Layer(w.astype(float), rng.normal(0, 0.1, (1, b.size))) for w, b in network]
    masks = nn.dropout_masks(len(inputs), settings, rng)
    return Case(network, inputs.astype(float), targets.astype(float), masks, settings)


def climb(rung: Rung, case: Case, show_slopes: bool = False) -> float:
    """Return the worst relative error, or stop with the cause."""
    cause = loss_fault(case.settings.loss)
    if case.settings.hidden:
        cause = cause or activation_fault(case.settings.activation)
    if fault := {"dropout": dropout_fault, "L2": l2_fault}.get(rung.name, lambda _: None)(case):
        raise failure(rung.name, fault)
    gradients = gradients_of(case, rung.name, cause)
    results = {
        (i, part): compare_array(case, values, slopes)
        for i, layer in enumerate(case.network)
        for part, values, slopes in zip(Layer._fields, layer, gradients[i])
    }
    worst = max(float(result.errors.max()) for result in results.values())
    wrong = {key: result for key, result in results.items() if not result.is_right}
    if wrong or show_slopes:
        print_slopes(results)
    if wrong:
        print(f"Worst relative error: {worst:.1e}")
        layers = ", ".join(dict.fromkeys(f"layer {i}" for i, _ in wrong))
        cause = cause or common_factor(list(wrong.values())) + rung.advice
        raise Problem(f'Wrong gradient in {layers}, on the rung "{rung.name}".\n{cause}')
    if cause:  # it is wrong only for values that this small network never reached
        raise failure(rung.name, cause)
    return worst


def failure(rung: str, cause: str) -> Problem:
    return Problem(f'Stopped on the rung "{rung}".\n{cause}')


def gradients_of(case: Case, rung: str, known_cause: str | None = None) -> Network:
    """What backward() returns, once it is known to have the network's shape."""
    network, inputs, targets, masks, settings = copy.deepcopy(case)  # it may change what it gets
    trace = nn.forward(network, inputs, masks, settings)
    wanted = [tuple(values.shape for values in layer) for layer in network]
    want = f"It should return a list with a Layer of slopes for each layer, of shapes {wanted}."
    try:
        gradients = nn.backward(network, trace, targets, masks, settings)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = frames[min(1, len(frames) - 1)]
        place = f"backward() fails at line {frame.lineno}: {frame.line}"
        cause = f"{place}\n{type(error).__name__}: {error}\n{want}"
        if rung == "dropout":
            cause += "\nAll is right but for dropout: a layer's mask has the shape of its sums."
        raise failure(rung, known_cause or cause) from error
    if shapes_in(gradients) != wanted:
        raise failure(rung, f"backward() returned {shapes_in(gradients) or 'nothing'}. {want}")
    return gradients


def shapes_in(result: Any) -> Any:
    if isinstance(result, list | tuple):
        return (list if isinstance(result, list) else tuple)(shapes_in(item) for item in result)
    return getattr(result, "shape", result)


def dropout_fault(case: Case) -> str | None:
    """A gradient can be right for masks that are wrong."""
    settings, count = case.settings, 20_000
    masks = nn.dropout_masks(count, settings, np.random.default_rng(0))
    if shapes_in(list(masks)) != (wanted := [(count, units) for units in settings.hidden]):
        return f"dropout_masks() should give masks of shapes {wanted}, not {shapes_in(masks)}."
    for mask in masks:
        if abs((share := np.mean(mask == 0)) - settings.dropout) > 0.01:
            return f"At dropout {settings.dropout}, dropout_masks() drops {share:.0%} of the units."
        if abs(mask.mean() - 1) > 0.02:
            return f"A mask should average 1, not {mask.mean():.2f}: divide it by the share kept."
    if case.loss() == case._replace(masks=[]).loss():
        return "The dropout masks change nothing: forward() should multiply by them."
    return None


def l2_fault(case: Case) -> str | None:
    if case.loss() <= case._replace(settings=case.settings._replace(l2=0)).loss():
        return "The L2 penalty should raise total_loss(), and it does not."
    return None


def check_update(case: Case) -> None:
    """A small step must beat no step: that leaves room for an update that also shrinks weights."""
    rung = f"one update, with {case.settings.optimizer}"
    losses = []
    for rate in (0.0, 1e-4):
        trial = copy.deepcopy(case)
        memories = [nn.Memory(values) for values in nn.parameters(trial.network)]
        nn.update(trial.network, gradients_of(trial, rung), memories, rate, trial.settings)
        losses.append(trial.loss())
    if losses[1] == losses[0]:
        raise failure(rung, "update() changed nothing. Change each array in place, as -= does.")
    if not losses[1] < losses[0]:
        change = f"The loss went from {losses[0]:.6g} to {losses[1]:.6g}, and should have fallen."
        advice = "The optimizer's direction points uphill, so update() must subtract it."
        raise failure(rung, f"{change} {advice}")


def common_factor(results: list[Comparison]) -> str:
    claimed, measured, _ = map(np.concatenate, zip(*results))
    factor = claimed[0] / measured[0]
    if np.isfinite(factor) and np.allclose(claimed, factor * measured, rtol=1e-4):
        return f"The wrong slopes are all {factor:.4g} times what they should be. "
    return ""


def print_slopes(results: dict[tuple[int, str], Comparison]) -> None:
    print(f"{'':26}{'backward()':>17}{'measured':>17}{'relative error':>16}")
    for (layer, part), (claimed, measured, errors) in results.items():
        for which, i in (("steepest", 0), ("worst", errors.argmax())):
            numbers = f"{claimed[i]:17.9g}{measured[i]:17.9g}{errors[i]:16.1e}"
            print(f"layer {layer} {part:9}{which:9}{numbers}")
