"""Runs the script's main() for the command and for fit(), with advice before and after."""

from typing import Any

import numpy as np

import neural_network as nn
from neural_network import Data, Problem, Run, Settings
from workshop.model.threads import threads_for
from workshop.model.trained import Model, model_of, require_usable
from workshop.settings import BUILT_IN, PRESETS

# The learning rates that suit MNIST at these batch sizes. Between them, the rate is interpolated.
BATCH_SIZES = (1, 16, 128)
RATES = {"sgd": (0.02, 0.2, 0.5), "momentum": (0.02, 0.4, 2), "adam": (0.001, 0.005, 0.01)}
FAR = 4.5  # a rate this many times too high or too low costs whole points of accuracy


def train_model(settings: Settings, preset: Any, data: Data, in_folders: bool) -> tuple[Run, Model]:
    if settings.data in PRESETS and settings.data in BUILT_IN and preset != settings.data:
        print(f"For settings that suit this data, use --preset {settings.data}.")
    elif settings.optimizer in RATES and settings.normalize:
        advise_on_rate(settings, PRESETS.get(preset, {}))
    # The script reports an overflow, once and in plain words, so NumPy need not.
    with threads_for(settings.batch_size), np.errstate(all="ignore"):
        run = nn.main(settings, data)
        return run, model_of(run, in_folders)


def advise_on_rate(settings: Settings, preset: dict[str, Any]) -> None:
    def usual(batch_size: float) -> float:
        logs = np.log(RATES[settings.optimizer])
        return float(np.exp(np.interp(np.log(batch_size), np.log(BATCH_SIZES), logs)))

    rates = [usual(settings.batch_size)]
    if preset.get("optimizer") == settings.optimizer:  # it was tuned for its own data
        rates.append(rates[0] * preset["learning_rate"] / usual(preset["batch_size"]))
    if not min(rates) / FAR < settings.learning_rate < max(rates) * FAR:
        way = "high" if settings.learning_rate > rates[-1] else "low"
        case = f"{settings.optimizer} at batch size {settings.batch_size}"
        print(f"The learning rate is likely too {way} for {case}: try {rates[-1]:.1g}.")


def warn_if_poor(run: Run, model: Model) -> None:
    commonest = np.bincount(run.data.training.labels).max() / len(run.data.training.labels)
    learned_nothing = run.curves[-1, 2] < 0.95 * commonest + 0.05
    if learned_nothing or run.test_accuracy < 1 / len(run.data.names) + 0.05:
        print("That is no better than guessing. The likely causes are inputs that do not show the")
        print("class or were not normalized, a learning rate that is far too high or too low, or")
        print("too simple a network. If you changed the maths, run --gradcheck.")
    try:
        require_usable(model, "This model cannot be used to predict. It")
    except Problem as problem:
        print(problem)
