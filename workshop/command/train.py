"""The script's three steps for the command, with the model saved before anything is drawn."""

from argparse import Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

import neural_network as nn
from neural_network import Problem, Run, Settings
from workshop.command.run_plots import plot_mistakes, plot_regions, plot_weights, plot_with_previous
from workshop.datasets import load_data
from workshop.disk.figures import FigureSaver
from workshop.disk.saving import require_writable
from workshop.model.comparison import compare
from workshop.model.storage import EARLIER, load_model, save_model
from workshop.model.trained import Model
from workshop.model.training import train_model, warn_if_poor
from workshop.settings import explain_preset

CURVES, OF_IMAGES = "training_results.png", ("sample_digits.png", "predictions.png")


def train(
    settings: Settings, options: Namespace, path: Path, figures: FigureSaver
) -> tuple[Run, Model]:
    for folder in [path.parent] + [path.parent / EARLIER] * path.exists():
        require_writable(folder)
    explain_preset(options.preset, vars(options))
    data, from_folders = load_data(settings)
    if (options.predict or options.draw) and not from_folders and data.shape != (28, 28):
        raise Problem(f"Reading digits needs 28x28 images, not {data.shape}. Use --data mnist.")
    run, model = train_model(settings, options.preset, data, from_folders)

    previous, had_one = None, path.exists()
    with suppress(Problem):
        previous = load_model(path)
    save_model(model, path)
    warn_if_poor(run, model)
    if previous:
        compare(previous, model)
    elif had_one:
        print("No comparison with the previous run: its model cannot be read.")

    plots = nn.pictures()
    if previous and CURVES in plots:
        plots[CURVES] = partial(plot_with_previous, plots[CURVES], previous, model)
    if len(data.shape) == 2:
        plots = plots | {"mistakes.png": plot_mistakes, "weights.png": plot_weights}
    else:
        plots = {name: plot for name, plot in plots.items() if name not in OF_IMAGES}
        plots["decision_regions.png"] = plot_regions
    for name, plot in plots.items():
        figures.save(name, plot, run)
    return run, model
