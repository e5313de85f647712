"""Runs the script's main() for the command and for fit(), with advice before and after."""

import math

import numpy as np

import neural_network as nn
from neural_network import Data, Problem, Run, Settings
from workshop.datasets import Origin
from workshop.model.record import model_of
from workshop.model.threads import threads_for
from workshop.model.trained import Model, require_usable
from workshop.settings import BUILT_IN, PRESETS

# The learning rates that suit MNIST at these batch sizes. Between them, the rate is interpolated.
BATCH_SIZES = (1, 16, 128)
RATES = {"sgd": (0.02, 0.2, 0.5), "momentum": (0.02, 0.4, 2), "adam": (0.001, 0.005, 0.01)}
RATE_MARGIN = 4.5  # a rate this many times too high or too low costs whole points of accuracy
FEW_STEPS = 1000  # a run with fewer updates than this may not have finished learning
WELL_LEARNED = 0.95  # a network that gets this share of its training examples right needs no advice
GUESSING_MARGIN = 0.05  # an accuracy must beat guessing by this share, to count as learning
TESTED_ON_TRAINING = "The test was on the training examples, so it says nothing about new ones."


def train_model(
    settings: Settings, preset: str | None, data: Data, origin: Origin
) -> tuple[Run, Model]:
    has_own_preset = settings.data in PRESETS and settings.data in BUILT_IN
    if has_own_preset and preset != settings.data:
        print(f"For settings that suit this data, use --preset {settings.data}.")
    elif settings.optimizer in RATES and settings.normalize:
        advise_on_rate(settings, preset)
    # The script reports an overflow, once and in plain words, so NumPy need not.
    with threads_for(settings.batch_size), np.errstate(all="ignore"):
        run = nn.main(settings, data)
        return run, model_of(run, origin)


def usual_rate(optimizer: str, batch_size: int) -> float:
    """Return the rate that suits MNIST. Rates grow by factors, so this works on logarithms."""
    log_rates = np.log(RATES[optimizer])
    log_rate = np.interp(math.log(batch_size), np.log(BATCH_SIZES), log_rates)
    return math.exp(log_rate)


def advise_on_rate(settings: Settings, preset: str | None) -> None:
    """Print a rate to try, if this one is far from both MNIST's and the preset's."""
    for_mnist = usual_rate(settings.optimizer, settings.batch_size)
    advised = for_mnist
    tuned = PRESETS[preset] if preset else {}
    if tuned.get("optimizer") == settings.optimizer:  # its data may want more or less than MNIST
        advised *= tuned["learning_rate"] / usual_rate(settings.optimizer, tuned["batch_size"])
    lowest, highest = sorted([for_mnist, advised])
    case = f"{settings.optimizer} at batch size {settings.batch_size}"
    if settings.learning_rate <= lowest / RATE_MARGIN:
        print(f"The learning rate is likely too low for {case}: try {advised:.1g}.")
    if settings.learning_rate >= highest * RATE_MARGIN:
        print(f"The learning rate is likely too high for {case}: try {advised:.1g}.")


def is_guessing(run: Run) -> bool:
    """Whether it hardly beats the commonest class in training, or a blind guess in the test."""
    labels = run.data.training.labels
    commonest_share = np.bincount(labels).max() / labels.size
    least_in_training = commonest_share + GUESSING_MARGIN * (1 - commonest_share)
    least_in_test = 1 / len(run.data.names) + GUESSING_MARGIN
    training_accuracy = run.curves[-1, nn.TRAINING_ACCURACY]
    return training_accuracy < least_in_training or run.test_accuracy < least_in_test


def warn_if_poor(run: Run, model: Model) -> None:
    """Print why the test accuracy is low or means little, or why the model cannot predict."""
    if model.is_tested_on_training:
        print(TESTED_ON_TRAINING)
    steps_per_epoch = math.ceil(run.data.training.labels.size / run.settings.batch_size)
    steps = run.settings.epochs * steps_per_epoch
    has_more_to_learn = run.curves[-1, nn.TRAINING_ACCURACY] < WELL_LEARNED
    if has_more_to_learn and run.settings.init_scale == 0 and run.settings.hidden:
        print("With init_scale 0 all the weights start equal, and equal weights cannot learn to")
        print("differ. Raise init_scale, or set it to None.")
    elif has_more_to_learn and steps < FEW_STEPS:
        print(f"The weights were updated only {steps} times, which is seldom enough. Raise epochs.")
    elif is_guessing(run):
        print("That is no better than guessing. The likely causes are inputs that do not show the")
        print("class or were not normalized, a learning rate that is far too high or too low, or")
        print("too simple a network. If you changed the maths, run --gradcheck.")
    try:
        require_usable(model, "This model cannot be used to predict. It")
    except Problem as problem:
        print(problem)
