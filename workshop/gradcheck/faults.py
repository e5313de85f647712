"""Checks of single parts of the script, which can name a cause more exactly than the ladder can."""

import copy

import numpy as np

import neural_network as nn
from neural_network import Array
from workshop.gradcheck.cases import Case, Fault, gradients_of, named_parameters, shapes_in
from workshop.gradcheck.slopes import TOLERANCE, Comparison, compare

PLAIN_ERROR = 0.01  # a relative error this large shows in the digits that a message prints
MASK_ROWS = 20_000  # over this many rows, a right mask's shares are well within 0.01
SMALL_RATE = 1e-4  # at this learning rate, a step in the right direction cannot overshoot


def activation_fault(name: str) -> str | None:
    """Return what is wrong with this activation's slope, if anything."""
    function, slope = nn.ACTIVATIONS[name]
    sizes = np.geomspace(0.003, 60, num=200)  # far beyond usual sums, and never on a kink like 6
    x = np.column_stack([sizes, -sizes])
    claimed = np.asarray(slope(x.copy()), float)
    if claimed.shape not in (x.shape, ()):
        return f"The slope of {name} has the shape {claimed.shape}, and should have x's, {x.shape}."
    claimed = np.broadcast_to(claimed, x.shape)  # a single number holds for every x
    result = compare(claimed, lambda change: function(x + change))
    return slope_fault(name, result, "x", x)


def loss_fault(name: str) -> str | None:
    """Return what is wrong with this loss's slope, if anything."""
    value, slope, _ = nn.LOSSES[name]
    rng = np.random.default_rng(0)
    outputs = rng.normal(size=(40, 3))
    outputs *= np.geomspace([0.1], [4], num=40)  # from rows of small outputs to rows of large ones
    targets = nn.one_hot(rng.integers(3, size=40), 3).astype(float)
    claimed = np.asarray(slope(outputs.copy(), targets), float)
    value_shape = np.shape(value(outputs, targets))
    if value_shape != (40,) or claimed.shape != (40, 3):
        found = f"values of shape {value_shape} and slopes of shape {claimed.shape}"
        return f"For outputs of shape (40, 3), {name} gives {found}, and not (40,) and (40, 3)."

    def values_after(change: float) -> Array:
        nudges = change * np.eye(3)  # each moves one column of the outputs
        return np.column_stack([value(outputs + nudge, targets) for nudge in nudges])

    return slope_fault(name, compare(claimed, values_after), "an output", outputs)


def slope_fault(name: str, result: Comparison, input_name: str, inputs: Array) -> str | None:
    """Return a sentence on the first slope that is plainly wrong, or None if all are right."""
    if result.worst_error < TOLERANCE:
        return None
    is_plainly_wrong = result.errors >= min(PLAIN_ERROR, result.worst_error)
    first = is_plainly_wrong.argmax()
    miss = f"it gives {result.claimed.flat[first]:.6g}, not {result.measured.flat[first]:.6g}"
    return f"The slope of {name} is wrong: where {input_name} is {inputs.flat[first]:.3g}, {miss}."


def check_dropout(case: Case) -> None:
    """The masks must drop the right share, average 1 and be used. A right gradient proves none."""
    dropout = case.settings.dropout
    masks = nn.dropout_masks(MASK_ROWS, case.settings, np.random.default_rng(0))
    row_counts = {np.shape(mask)[:1] for mask in masks or []}
    if row_counts != {(MASK_ROWS,)}:
        raise Fault(
            f"dropout_masks() should give masks of {MASK_ROWS} rows, not {shapes_in(masks)}."
        )
    for mask in masks:
        dropped = np.mean(mask == 0)
        if abs(dropped - dropout) > 0.01:
            raise Fault(f"At dropout {dropout}, dropout_masks() drops {dropped:.0%} of the units.")
        average = mask.mean()
        if abs(average - 1) > 0.02:
            raise Fault(f"A mask should average 1, not {average:.2f}: divide it by the share kept.")
    if case.loss() == case._replace(masks=[]).loss():
        raise Fault("The masks change nothing: forward() should multiply by them.")


def check_l2(case: Case) -> None:
    if case.loss() <= case.with_settings(l2=0).loss():
        raise Fault("The L2 penalty should raise total_loss(), and it does not.")


def check_update(case: Case) -> None:
    """update() must move every array downhill.

    A small step is compared with a step of length 0, in case update() also shrinks the weights.
    """
    names = named_parameters(case.network)
    gradients = nn.parameters(gradients_of(case))
    after_no_step = after_update(case, rate=0.0)
    after_step = after_update(case, rate=SMALL_RATE)
    for (i, name), gradient, unmoved, moved in zip(names, gradients, after_no_step, after_step):
        rise = np.vdot(gradient, moved - unmoved)  # slope times movement: the change in the loss
        is_level = abs(gradient).max() <= TOLERANCE
        if rise < 0 or is_level:
            continue
        start = f"update() moved the {name} of layer {i}"
        if not np.isfinite(rise):
            raise Fault(f"{start} to values that are not numbers. Look for a division by 0.")
        if rise == 0:
            raise Fault(f"{start} nowhere. Change each array in place, as -= does.")
        advice = "Subtract the optimizer's direction."
        raise Fault(f"{start} uphill: the loss should have fallen. {advice}")


def after_update(case: Case, rate: float) -> list[Array]:
    """Return the arrays that a copy of the network has after one update."""
    network = copy.deepcopy(case.network)
    memories = [nn.Memory(values) for values in nn.parameters(network)]
    nn.update(network, gradients_of(case), memories, rate, case.settings)
    return nn.parameters(network)
