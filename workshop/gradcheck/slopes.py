"""Measures slopes without calculus: nudge a value up and down, and see how far the result moves."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from neural_network import Array
from workshop.gradcheck.cases import Case

TOLERANCE = 1e-6  # a relative error of this or more fails; a right slope's is under 1e-7
# A large nudge can cross a kink and a small one drowns in rounding, so there are several.
# A right slope matches at one of them, and a wrong slope at none.
NUDGES = (1e-5, 1e-6, 1e-4, 1e-7)
# A result is rounded in its 16th digit. So a slope that is smaller than this share of the result
# cannot be measured well, and its error is taken relative to that share instead.
FAINTEST_SLOPE = 1e-4
NONZERO_SAMPLES = 16  # this many of an array's slopes that are not 0 are checked
ZERO_SAMPLES = 4  # this many of its slopes that are 0 are checked; for a picture, most are


class Comparison(NamedTuple):
    claimed: Array  # the slopes that the script works out
    measured: Array
    errors: Array  # relative to their size; infinite where a slope is not a number

    @property
    def worst_error(self) -> float:
        return self.errors.max()


def compare(claimed: Array, nudged: Callable[[float], Array]) -> Comparison:
    """Return the claimed slopes, each with the measurement that comes nearest to it.

    `nudged(change)` gives, for each slope, the result (such as the loss) with the one value
    that the slope belongs to moved by `change`.
    """
    measured = np.full(claimed.shape, np.nan)
    errors = np.full(claimed.shape, np.inf)
    for nudge in NUDGES:
        up = nudged(nudge)
        down = nudged(-nudge)
        attempt = (up - down) / (2 * nudge)
        faintest = FAINTEST_SLOPE * np.maximum(1, abs(up))
        size = np.max([abs(claimed), abs(attempt), faintest], axis=0)
        new_errors = abs(claimed - attempt) / size
        is_better = (new_errors < errors) | np.isnan(measured)
        measured = np.where(is_better, attempt, measured)
        errors = np.fmin(errors, new_errors)  # fmin ignores NaN
        if errors.max() < TOLERANCE / 10:
            break
    return Comparison(claimed, measured, errors)


def compare_array(case: Case, values: Array, slopes: Array) -> Comparison:
    """Return the comparison for a sample of one array's slopes, with the steepest first."""
    shuffled = np.random.default_rng(0).permutation(values.size)
    is_zero = slopes.flat[shuffled] == 0
    steepest = abs(slopes).argmax()
    nonzero = shuffled[~is_zero][:NONZERO_SAMPLES]
    zero = shuffled[is_zero][:ZERO_SAMPLES]
    places = np.hstack([steepest, nonzero, zero])

    def losses_after(change: float) -> Array:
        losses = []
        for place in places:
            original = values.flat[place]
            values.flat[place] += change
            losses.append(case.loss())
            values.flat[place] = original
        return np.array(losses)

    return compare(slopes.flat[places], losses_after)
