"""The figures of a run that the script does not draw. Each fills the figure that it is given."""

import math
from typing import Any

import numpy as np

import neural_network as nn
from neural_network import Array, Run
from workshop.model.comparison import same_examples
from workshop.model.trained import Model

MOST_LEGIBLE_CLASSES = 30  # in the table of mistakes; with more, it has only colours


def scores_for(run: Run, inputs: Array) -> Array:
    outputs = nn.outputs_for(run.network, inputs, run.data.scaling, run.settings)
    return nn.LOSSES[run.settings.loss].scores(outputs)


def plot_with_previous(plot: Any, previous: Model, model: Model, figure: Any, run: Run) -> None:
    """Have the script plot both runs, and lay the previous run's lines in grey under the new."""
    plot(figure, run)
    plot(scrap := type(figure)(), run._replace(settings=previous.settings, curves=previous.curves))
    name = nn.held_out_name(previous.settings)
    is_same = name == nn.held_out_name(model.settings) and same_examples(previous, model, name)
    for axes, old in zip(figure.axes, scrap.axes):
        if old.lines and old.get_ylabel() == axes.get_ylabel():  # not if it is another loss
            for line in old.lines:
                label = line.get_label().replace(name, name + " (other examples)" * (not is_same))
                style = {"ls": line.get_linestyle(), "ms": line.get_markersize(), "zorder": 1}
                axes.plot(*line.get_data(), ".", c="#aaaaaa", label=f"previous {label}", **style)
            axes.set_xlim(0, max(axes.get_xlim()[1], old.get_xlim()[1]))
            axes.legend()


def plot_mistakes(figure: Any, run: Run) -> None:
    (inputs, labels), names = run.data.test, run.data.names
    scores = scores_for(run, inputs)
    answers, sureness = scores.argmax(axis=1), scores.max(axis=1)
    wrong = np.flatnonzero(answers != labels)
    title = f"The confusion matrix, and the surest of the {len(wrong)} test mistakes"
    figure.suptitle(title, weight="bold")
    if surest := wrong[np.argsort(-sureness[wrong])][:20].tolist():
        captions = [nn.verdict(names[answers[i]], names[labels[i]]) for i in surest]
        nn.plot_grid(figure, inputs[surest].reshape(-1, *run.data.shape), captions, 5)
        figure.axes[-1].set_position((0.52, 0.01, 0.47, 0.9))
    plot_confusion(figure, np.histogram2d(labels, answers, np.arange(len(names) + 1))[0], names)


def plot_confusion(figure: Any, counts: Array, names: list[str]) -> None:
    ticks = [name if len(name) <= 12 else f"{name[:11]}…" for name in names]
    longest = max(map(len, ticks))
    margin = 0.06 + 0.006 * longest  # of the figure's width
    place = (margin, 1.7 * margin, 0.5 - margin, 0.91 - 1.7 * margin)
    axes = figure.add_axes(place, xlabel="answer", ylabel="truth", anchor="N")
    mistakes = counts - np.diag(counts.diagonal())
    axes.imshow(mistakes, "Reds", vmin=0, vmax=1.6 * mistakes.max() + 1)
    if len(names) > MOST_LEGIBLE_CLASSES:
        return axes.set(xticks=[], yticks=[])
    size, turn = min(8, 130 / len(names)), 90 if longest > 2 else 0
    axes.set_xticks(range(len(names)), ticks, size=size + 1, parse_math=False, rotation=turn)
    axes.set_yticks(range(len(names)), ticks, size=size + 1, parse_math=False)
    for truth, answer in np.argwhere(counts).tolist():
        axes.text(answer, truth, int(counts[truth, answer]), ha="center", va="center", size=size)


def plot_weights(figure: Any, run: Run) -> None:
    title = "The weights of the strongest first-layer units: red is positive, and blue is negative"
    figure.suptitle(title, weight="bold")
    weights = run.network[0].weights.T * np.sign(run.data.scaling[1])  # dark ink has a divisor < 0
    side = math.isqrt(weights.shape[1])  # if a unit sees only a patch, as in a convolution
    shape = run.data.shape if weights.shape[1] == math.prod(run.data.shape) else (side, side)
    units = np.sort(np.argsort(-np.linalg.norm(weights, axis=1))[:40])
    images = weights[units] / (np.abs(weights[units]).max(axis=1, keepdims=True) + 1e-12)
    nn.plot_grid(figure, images.reshape(len(units), *shape), [f"unit {unit}" for unit in units])
    for image in figure.axes[-1].images:
        image.set(cmap="RdBu_r", clim=(-1, 1))


def plot_regions(figure: Any, run: Run) -> None:
    figure.suptitle(f"Decision regions (test accuracy {run.test_accuracy:.2%})", weight="bold")
    training, validation = run.data.training, run.data.validation
    low, high = training.inputs.min(axis=0) - 0.3, training.inputs.max(axis=0) + 0.3
    x, y = np.meshgrid(np.linspace(low[0], high[0], 250), np.linspace(low[1], high[1], 250))
    scores = scores_for(run, np.column_stack([x.ravel(), y.ravel()]))
    lead = (scores[:, 1] - scores[:, 0]).reshape(x.shape)  # above 0 where class 1 wins
    figure.set_size_inches(7, 1.2 + 5.5 * min(1, np.ptp(y) / np.ptp(x)))
    axes = figure.add_axes((0.1, 0.16, 0.86, 0.75), xlabel="x", ylabel="y", aspect="equal")
    axes.contourf(x, y, lead, [-2, 0, 2], colors=["C0", "C1"], alpha=0.18)
    for name, part, fill in (("training", training, None), ("validation", validation, "w")):
        for label, marker in enumerate("o^"):
            x, y = part.inputs[part.labels == label].T
            axes.plot(x, y, marker, c=f"C{label}", mfc=fill, ms=4, label=f"class {label}, {name}")
    figure.legend(loc="lower center", ncols=4, frameon=False, fontsize=9, handletextpad=0)
