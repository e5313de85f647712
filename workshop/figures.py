"""The figures of a run that the script does not draw. Each fills the figure that it is given."""

from typing import TYPE_CHECKING

import numpy as np

import neural_network as nn
from neural_network import Array, Run
from workshop.models import Model, class_scores
from workshop.reports import same_examples

if TYPE_CHECKING:  # matplotlib waits until the data has loaded, which lowers the peak of memory
    from matplotlib.figure import Figure

GREY = "#aaaaaa"
MOST_LEGIBLE_CLASSES = 30  # in the table of mistakes; with more, it has only colours


def add_previous_curves(figure: "Figure", previous: Model, model: Model) -> None:
    """Lay the previous run, in grey, under the script's curves."""
    if len(figure.axes) < 2:  # the learner has redesigned that picture
        return
    left, right = figure.axes[:2]
    held_out = nn.held_out_name(previous.settings)
    if held_out != nn.held_out_name(model.settings) or not same_examples(previous, model, held_out):
        held_out += " (other examples)"
    for column, name, line in ((1, "training", ".--"), (3, held_out, ".-")):
        epochs, loss, accuracy = previous.curves[:, [0, column, column + 1]].T
        style = {"c": GREY, "zorder": 1, "ms": 6 if len(epochs) <= 40 else 0}
        right.plot(epochs, 100 * accuracy, line, label=f"previous {name}: {accuracy[-1]:.2%}")
        right.lines[-1].set(**style)
        if previous.settings.loss == model.settings.loss:
            left.plot(epochs, loss, line, label=f"previous {name}: {loss[-1]:.3g}")
            left.lines[-1].set(**style)
    for axes in (left, right):
        axes.autoscale(axis="x")
        axes.set_xlim(left=0)
        axes.legend()


def plot_mistakes(figure: "Figure", run: Run, model: Model) -> None:
    (inputs, labels), names = run.data.test, run.data.names
    scores = class_scores(model, inputs)
    answers, sureness = scores.argmax(axis=1), scores.max(axis=1)
    wrong = np.flatnonzero(answers != labels)
    figure.suptitle(f"All {len(wrong)} test mistakes, and the surest of them", weight="bold")
    if surest := wrong[np.argsort(-sureness[wrong])][:20].tolist():
        captions = [nn.verdict(names[answers[i]], names[labels[i]]) for i in surest]
        nn.plot_grid(figure, inputs[surest].reshape(-1, *model.shape), captions, 5)
        figure.axes[-1].set_position((0.52, 0.01, 0.47, 0.9))
    counts = np.zeros((len(names), len(names)), int)
    np.add.at(counts, (labels, answers), 1)
    plot_confusion(figure, counts, names)


def plot_confusion(figure: "Figure", counts: Array, names: list[str]) -> None:
    ticks = [name if len(name) <= 12 else f"{name[:11]}…" for name in names]
    longest = max(map(len, ticks))
    margin = 0.06 + 0.006 * longest  # of the figure's width
    place = (margin, 1.7 * margin, 0.5 - margin, 0.91 - 1.7 * margin)
    axes = figure.add_axes(place, xlabel="answer", ylabel="truth", anchor="N")
    mistakes = counts - np.diag(counts.diagonal())
    axes.imshow(mistakes, "Reds", vmin=0, vmax=1.6 * mistakes.max() + 1)
    if len(names) > MOST_LEGIBLE_CLASSES:
        axes.set(xticks=[], yticks=[])
        return
    size = min(8, 130 / len(names))
    turn = 90 if longest > 2 else 0
    axes.set_xticks(range(len(names)), ticks, size=size + 1, parse_math=False, rotation=turn)
    axes.set_yticks(range(len(names)), ticks, size=size + 1, parse_math=False)
    for truth, answer in np.argwhere(counts).tolist():
        axes.text(answer, truth, str(counts[truth, answer]), ha="center", va="center", size=size)


def plot_weights(figure: "Figure", model: Model) -> None:
    title = "The strongest first-layer units: brightness on red excites, on blue damps"
    figure.suptitle(title, weight="bold")
    weights = model.network[0].weights.T  # (units, pixels)
    units = np.sort(np.argsort(-np.linalg.norm(weights, axis=1))[:40])
    images = weights[units] / (np.abs(weights[units]).max(axis=1, keepdims=True) + 1e-12)
    nn.plot_grid(figure, images.reshape(-1, *model.shape), [f"unit {unit}" for unit in units])
    for image in figure.axes[-1].images:
        image.set(cmap="RdBu_r", clim=(-1, 1))


def plot_regions(figure: "Figure", run: Run, model: Model) -> None:
    figure.suptitle(f"Decision regions (test accuracy {run.test_accuracy:.2%})", weight="bold")
    training, validation = run.data.training, run.data.validation
    low, high = training.inputs.min(axis=0) - 0.3, training.inputs.max(axis=0) + 0.3
    x, y = np.meshgrid(np.linspace(low[0], high[0], 250), np.linspace(low[1], high[1], 250))
    scores = class_scores(model, np.column_stack([x.ravel(), y.ravel()]))
    lead = (scores[:, 1] - scores[:, 0]).reshape(x.shape)  # above 0 where class 1 wins
    figure.set_size_inches(7, 1.2 + 5.5 * min(1, np.ptp(y) / np.ptp(x)))
    axes = figure.add_axes((0.1, 0.16, 0.86, 0.75), xlabel="x", ylabel="y", aspect="equal")
    axes.contourf(x, y, lead, [-2, 0, 2], colors=["C0", "C1"], alpha=0.18)
    for name, part, fill in (("training", training, None), ("validation", validation, "w")):
        for label, marker in enumerate("o^"):
            x, y = part.inputs[part.labels == label].T
            axes.plot(x, y, marker, c=f"C{label}", mfc=fill, ms=4, label=f"class {label}, {name}")
    figure.legend(loc="lower center", ncols=4, frameon=False, fontsize=9, handletextpad=0)
