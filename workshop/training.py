"""One run of the script's main() for the command: compared, saved, and drawn in full."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import neural_network as nn
from neural_network import Data, Problem, Run, Settings
from workshop.datasets import load_data
from workshop.figures import add_previous_curves, plot_mistakes, plot_regions, plot_weights
from workshop.gallery import Gallery
from workshop.models import Model, model_of
from workshop.reports import compare, warn_if_guessing
from workshop.saved_models import EARLIER, load_model, save_model

if TYPE_CHECKING:  # matplotlib waits until the data has loaded, which lowers the peak of memory
    from matplotlib.figure import Figure

PICTURES_OF_IMAGES = ("sample_digits.png", "predictions.png")  # of no use for points


class Training:
    """Lends main() its own load and draw, and saves the model as soon as main() shows it one."""

    def __init__(self, path: Path, gallery: Gallery, for_reading: bool) -> None:
        self.path, self.gallery, self.for_reading = path, gallery, for_reading
        self.model: Model | None = None
        self.previous: Model | None = None

    def run(self, settings: Settings) -> Model:
        require_writable(self.path.parent)
        if self.path.exists():
            require_writable(self.path.parent / EARLIER)
        run = nn.main(settings, self.load, self.draw)
        model = self.model or self.save(run)
        if self.has_images:
            self.gallery.draw("mistakes.png", plot_mistakes, run, model)
            self.gallery.draw("weights.png", plot_weights, model)
        else:
            self.gallery.draw("decision_regions.png", plot_regions, run, model)
        return model

    def load(self, settings: Settings) -> Data:
        data, self.from_folders = load_data(settings)
        self.has_images = len(data.shape) == 2
        if self.for_reading and not self.from_folders:
            require_28_by_28(data.shape)  # now, and not after minutes of training
        return data

    def draw(self, name: str, plot: Callable[..., None], *subject: Any) -> None:
        for item in subject:
            if isinstance(item, Run) and not self.model:
                self.save(item)  # first, so that a fault in a picture cannot lose the run

        def plot_with_previous(figure: "Figure", *subject: Any) -> None:
            plot(figure, *subject)
            if name == "training_results.png" and self.previous and self.model:
                add_previous_curves(figure, self.previous, self.model)

        if self.has_images or name not in PICTURES_OF_IMAGES:
            self.gallery.draw(name, plot_with_previous, *subject)

    def save(self, run: Run) -> Model:
        warn_if_guessing(run)
        self.model = model_of(run, self.from_folders)
        if self.path.exists():
            try:
                self.previous = load_model(self.path)
                compare(self.previous, self.model)
            except Problem:
                print(f"No comparison with the previous run: {self.path} cannot be read.")
        save_model(self.model, self.path)
        return self.model


def require_writable(folder: Path) -> None:
    trial = folder / f"{os.getpid()}.part"  # tempfile would retry for hours on Windows
    try:
        folder.mkdir(parents=True, exist_ok=True)
        trial.open("wb").close()
        trial.unlink()
    except OSError as error:
        raise Problem(
            f"Cannot write in {folder} ({error.strerror}). Give another --out."
        ) from error


def require_28_by_28(shape: tuple[int, ...]) -> None:
    if shape != (28, 28):
        raise Problem(
            f"Reading digits needs a model of 28x28 images, not {shape}. Use --data mnist, "
            "or, for examples like this model's own, workshop.predict() in Python."
        )
