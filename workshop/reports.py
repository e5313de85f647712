"""What a finished run is told: how it compares with guessing, and with the previous run."""

import numpy as np

from neural_network import Run
from workshop.models import Model
from workshop.settings import POINT_CLOUDS, differences


def warn_if_guessing(run: Run) -> None:
    labels = run.data.training.labels
    commonest = np.bincount(labels).max() / len(labels)
    learned_nothing = run.curves[-1, 2] < 0.95 * commonest + 0.05
    if learned_nothing or run.test_accuracy < 1 / len(run.data.names) + 0.05:
        print("That is no better than guessing. The likely causes are a learning rate that is far")
        print("too high or too low, inputs that were not normalized, or too simple a network.")
        print("If you changed the maths, run --gradcheck.")


def same_examples(previous: Model, model: Model, part: str) -> bool:
    """Whether both runs had the same "validation" or "test" examples."""
    if part in previous.fingerprints:
        return previous.fingerprints[part] == model.fingerprints[part]
    # A version 1 file does not record its examples, so go by the settings that choose them.
    deciding = {"data", "test_size"} if part == "test" else {"data", "train_size", "validation"}
    if model.settings.data in POINT_CLOUDS:
        deciding |= {"noise", "seed"}
    return deciding.isdisjoint(differences(previous.settings, model.settings))


def compare(previous: Model, model: Model) -> None:
    """Validation comes first, because it is the figure to choose settings by."""
    changes = ", ".join(differences(previous.settings, model.settings).values()) or "same settings"
    if "code" not in previous.fingerprints:
        changes += ", and the code may differ"
    elif previous.fingerprints["code"] != model.fingerprints["code"]:
        changes += ", and the code was edited"
    print(f"Since the previous run: {changes}")
    figures = {"test": (previous.test_accuracy, model.test_accuracy)}
    if model.settings.validation:
        figures = {"validation": (previous.curves[-1, 4], model.curves[-1, 4])} | figures
    for part, (was, now) in figures.items():
        if same_examples(previous, model, part):
            print(f"  {part} accuracy {was:.2%} -> {now:.2%}")
        else:
            print(f"  {part} accuracy is not compared: it was not scored on the same examples")
