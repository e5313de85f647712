"""The figures of a run that the script does not draw. Each fills the figure that it is given."""

import math
from typing import Any

import numpy as np
lazy from matplotlib.figure import Figure  # slow to load, so it waits until there is a picture

import neural_network as nn
from neural_network import Array, Run
from workshop.model.comparison import same_examples
from workshop.model.trained import Model

MOST_LEGIBLE_CLASSES = 30  # an axis has no room for more names than this
MISTAKES_SHOWN = 20
UNITS_SHOWN = 40
GREY = "#aaaaaa"


def scores_for(run: Run, inputs: Array) -> Array:
    outputs = nn.outputs_for(run.network, inputs, run.data.scaling, run.settings)
    return nn.LOSSES[run.settings.loss].scores(outputs)


def plot_with_previous(plot: Any, previous: Model, model: Model, figure: Any, run: Run) -> None:
    """Have the script's `plot` draw both runs, and copy the previous run's lines over in grey."""
    plot(figure, run)
    old_figure = Figure()
    plot(old_figure, run._replace(settings=previous.settings, curves=previous.curves))

    held_out = nn.held_out_name(previous.settings)
    in_legend = f"{held_out} (other examples)"
    if held_out == nn.held_out_name(model.settings) and same_examples(previous, model, held_out):
        in_legend = held_out
    for axes, old_axes in zip(figure.axes, old_figure.axes):
        is_other_loss = old_axes.get_ylabel() != axes.get_ylabel()
        if is_other_loss or not old_axes.lines:
            continue
        for old_line in old_axes.lines:
            label = str(old_line.get_label()).replace(held_out, in_legend)
            (line,) = axes.plot(*old_line.get_data(), ".", color=GREY, label=f"previous {label}")
            line.set(linestyle=old_line.get_linestyle(), markersize=old_line.get_markersize())
            line.set(zorder=1)  # under the new lines
        _, last_epoch = axes.get_xlim()
        _, old_last_epoch = old_axes.get_xlim()
        axes.set_xlim(0, max(last_epoch, old_last_epoch))
        axes.legend()


def plot_with_footnote(plot: Any, footnote: str, figure: Any, run: Run) -> None:
    plot(figure, run)
    figure.text(0.99, 0.005, footnote, ha="right", va="bottom", size=9, style="italic")


def plot_mistakes(figure: Any, run: Run) -> None:
    inputs, labels = run.data.test
    names = run.data.names
    scores = scores_for(run, inputs)
    answers = scores.argmax(axis=1)
    wrong = np.flatnonzero(answers != labels)
    title = "The confusion matrix: the test has no mistakes"
    if wrong.size:
        title = f"The confusion matrix, and the surest of the {wrong.size} test mistakes"
        surest_first = np.argsort(-scores[wrong].max(axis=1))
        shown = wrong[surest_first[:MISTAKES_SHOWN]]
        captions = []
        for answer, label in zip(answers[shown], labels[shown]):
            captions.append(nn.verdict(names[answer], names[label]))
        nn.plot_grid(figure, inputs[shown].reshape(-1, *run.data.shape), captions, columns=5)
        figure.axes[-1].set_position((0.52, 0.01, 0.47, 0.9))  # the right half
    figure.suptitle(title, weight="bold")
    classes = len(names)
    counts = np.zeros((classes, classes), int)
    np.add.at(counts, (labels, answers), 1)
    plot_confusion(figure, counts, names)


def plot_confusion(figure: Any, counts: Array, names: list[str]) -> None:
    """In the left half of the figure, how often each true class got each answer."""
    short_names = [name if len(name) <= 12 else f"{name:.11}…" for name in names]
    longest = max(map(len, short_names))
    left = 0.06 + 0.006 * longest  # the room for the names, as a share of the figure's width
    bottom = 1.7 * left  # the same room, as a share of its height
    place = (left, bottom, 0.5 - left, 0.91 - bottom)
    axes = figure.add_axes(place, xlabel="answer", ylabel="truth", anchor="N", xticks=[], yticks=[])
    mistakes = counts - np.diag(counts.diagonal())
    darkest = 1.6 * mistakes.max() + 1  # beyond any count, so that black numbers stay legible
    axes.imshow(mistakes, cmap="Reds", vmin=0, vmax=darkest)
    classes = len(names)
    if classes > MOST_LEGIBLE_CLASSES:
        return
    size = min(8, 130 / classes)
    style = {"size": size + 1, "parse_math": False}
    axes.set_xticks(range(classes), short_names, rotation=90 if longest > 2 else 0, **style)
    axes.set_yticks(range(classes), short_names, **style)
    for truth, answer in np.argwhere(counts):
        axes.text(answer, truth, counts[truth, answer], ha="center", va="center", size=size)


def plot_weights(figure: Any, run: Run) -> None:
    title = "The weights of the strongest first-layer units: red is positive, and blue is negative"
    figure.suptitle(title, weight="bold")
    weights = run.network[0].weights.T  # a row for each unit
    _, inputs_per_unit = weights.shape
    shape = run.data.shape
    if inputs_per_unit != math.prod(shape):  # a unit sees only a patch, as in a convolution
        side = math.isqrt(inputs_per_unit)
        shape = (side, side)
    strongest_first = np.argsort(-np.linalg.norm(weights, axis=1))
    units = np.sort(strongest_first[:UNITS_SHOWN])
    images = weights[units]
    images /= np.abs(images).max(axis=1, keepdims=True) + 1e-12  # each from -1 to 1
    nn.plot_grid(figure, images.reshape(-1, *shape), [f"unit {unit}" for unit in units])
    for image in figure.axes[-1].images:
        image.set(cmap="RdBu_r", clim=(-1, 1))


def plot_regions(figure: Any, run: Run) -> None:
    """The points of two classes, on a ground that has the colour of the network's answer."""
    figure.suptitle(f"Decision regions (test accuracy {run.test_accuracy:.2%})", weight="bold")
    training = run.data.training
    left, bottom = training.inputs.min(axis=0) - 0.3
    right, top = training.inputs.max(axis=0) + 0.3
    aspect = (top - bottom) / (right - left)
    figure.set_size_inches(7, 1.2 + 5.5 * min(1, aspect))
    axes = figure.add_axes((0.1, 0.16, 0.86, 0.75), xlabel="x", ylabel="y", aspect="equal")

    x, y = np.meshgrid(np.linspace(left, right, num=250), np.linspace(bottom, top, num=250))
    grid_points = np.column_stack([x.ravel(), y.ravel()])
    score_of_0, score_of_1 = scores_for(run, grid_points).T
    lead = (score_of_1 - score_of_0).reshape(x.shape)  # above 0 where class 1 wins
    axes.contourf(x, y, lead, levels=[-2, 0, 2], colors=["C0", "C1"], alpha=0.18)

    for name, part, fill in (
        ("training", training, None),
        ("validation", run.data.validation, "w"),
    ):
        for label, marker in enumerate("o^"):
            x, y = part.inputs[part.labels == label].T
            style = {"color": f"C{label}", "markerfacecolor": fill, "markersize": 4}
            axes.plot(x, y, marker, label=f"class {label}, {name}", **style)
    figure.legend(loc="lower center", ncols=4, frameon=False, fontsize=9, handletextpad=0)
