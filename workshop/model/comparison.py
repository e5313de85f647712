"""How a run compares with the previous one."""

import math

from workshop.model.trained import Model, same_weights
from workshop.settings import differences


def same_examples(previous: Model, model: Model, part: str) -> bool:
    """Whether both runs are known to have had the same "validation" or "test" examples."""
    return previous.fingerprints.get(part) == model.fingerprints[part]


def compare(previous: Model, model: Model) -> None:
    """Print what changed since the previous run, and what that did to the accuracy."""
    changes = differences(previous.settings, model.settings)
    summary = ", ".join(changes.values()) or "same settings"
    is_edited = False
    if "code" not in previous.fingerprints:
        summary += ", and the code may differ"
    elif previous.fingerprints["code"] != model.fingerprints["code"]:
        summary += ", and the code was edited"
        is_edited = True
    print(f"Since the previous run: {summary}")
    if (changes or is_edited) and same_weights(previous.network, model.network):
        print("  The weights came out identical, so the change had no effect on training.")
    if model.settings.validation:  # it comes first, as the figure to choose settings by
        compare_accuracy(previous, model, "validation")
    compare_accuracy(previous, model, "test")


def compare_accuracy(previous: Model, model: Model, part: str) -> None:
    old = getattr(previous, f"{part}_accuracy")
    new = getattr(model, f"{part}_accuracy")
    if math.isnan(old):
        print(f"  {part} accuracy is not compared: the previous weights were never scored")
    elif same_examples(previous, model, part):
        print(f"  {part} accuracy {old:.2%} -> {new:.2%}")
    else:
        print(f"  {part} accuracy is not compared: the examples are not known to be the same")
