"""The script's three stages for the command, with the model saved before anything is drawn."""

from argparse import Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

import neural_network as nn
from neural_network import Data, Problem, Run, Settings
from workshop.command.run_plots import (
    plot_mistakes,
    plot_regions,
    plot_weights,
    plot_with_footnote,
    plot_with_previous,
)
from workshop.datasets import Origin, load_data
from workshop.disk.figures import FigureSaver
from workshop.disk.saving import require_writable
from workshop.model.comparison import compare
from workshop.model.storage import EARLIER, load_model, save_model
from workshop.model.trained import Model
from workshop.model.training import TESTED_ON_TRAINING, train_model, warn_if_poor
from workshop.settings import explain_preset
lazy from workshop.reader.readings import check_shape  # training alone must not need scipy

CURVES = "training_results.png"
FIGURES_OF_IMAGES = ("sample_digits.png", "predictions.png")  # points have no images to show


def train_and_save(
    settings: Settings,
    options: Namespace,
    path: Path,
    figures: FigureSaver,
    loaded: tuple[Data, Origin] | None = None,
) -> tuple[Run, Model]:
    require_writable(path.parent)
    if path.exists():
        require_writable(path.parent / EARLIER)
    explain_preset(options.preset, vars(options))
    data, origin = loaded or load_data(settings)
    if options.predict or options.draw:
        check_shape(data.shape, data.names, origin.from_folders)
    run, model = train_model(settings, options.preset, data, origin)

    had_previous = path.exists()
    previous = None
    with suppress(Problem):
        previous = load_model(path)
    save_model(model, path)
    warn_if_poor(run, model)
    if previous:
        compare(previous, model)
    elif had_previous:
        print("No comparison with the previous run: its model cannot be read.")
    save_figures(run, model, previous, figures)
    return run, model


def save_figures(run: Run, model: Model, previous: Model | None, figures: FigureSaver) -> None:
    """The script's pictures, and those of the workshop that suit the data."""
    plots = nn.pictures()
    if previous and CURVES in plots:
        plots[CURVES] = partial(plot_with_previous, plots[CURVES], previous, model)
    if model.takes_images:
        plots |= {"mistakes.png": plot_mistakes, "weights.png": plot_weights}
    else:
        plots |= {"decision_regions.png": plot_regions}
        for name in FIGURES_OF_IMAGES:
            plots.pop(name, None)
    for name, plot in plots.items():
        if model.is_tested_on_training:  # a figure is often seen without what the run printed
            plot = partial(plot_with_footnote, plot, TESTED_ON_TRAINING)
        figures.save(name, plot, run)
