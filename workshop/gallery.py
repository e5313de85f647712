"""Saves the figures in --out, never over a picture of the user's, and opens them for --show."""

import itertools
import re
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import Image

import neural_network as nn

FIGURES = "training_results|decision_regions|sample_digits|predictions|mistakes|weights|your_digits"


def drawn_by_matplotlib(path: Path) -> bool:
    with suppress(Exception), Image.open(path) as picture:
        return str(picture.info["Software"]).startswith("Matplotlib")
    return False


def is_our_figure(path: Path) -> bool:
    return bool(re.fullmatch(rf"({FIGURES})(-\d+)?\.png", path.name)) and drawn_by_matplotlib(path)


class Gallery:
    def __init__(self, folder: Path, inputs: list[Path], show: bool) -> None:
        self.folder, self.inputs = folder, inputs
        self.in_windows = show and "ipykernel" not in sys.modules  # a notebook shows them anyway

    def draw(self, name: str, plot: Callable[..., None], *subject: Any) -> None:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the font lacks it
            nn.save_picture(self.place_for(Path(name)), plot, *subject)
        if self.in_windows:
            import matplotlib.pyplot as plt  # only pyplot opens windows, and it needs a display

            plot(plt.figure(name, figsize=(9.5, 5.4)), *subject)

    def place_for(self, name: Path) -> Path:
        """Its own name or, if that must be kept, the same with -1, -2, ..."""
        numbered = (name.with_stem(f"{name.stem}-{number}") for number in itertools.count(1))
        places = (self.folder / each for each in itertools.chain([name], numbered))
        return next(place for place in places if self.is_free(place))

    def is_free(self, path: Path) -> bool:
        if not path.exists():
            return True
        return drawn_by_matplotlib(path) and not any(map(path.samefile, self.inputs))

    def show(self) -> None:
        if self.in_windows:
            import matplotlib.pyplot as plt

            plt.show()
