"""Saves the figures in --out, never over a picture of the user's, and opens them for --show."""

import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import Image

import neural_network as nn
from workshop.disk.saving import is_held_open, numbered


def drawn_by_matplotlib(path: Path) -> bool:
    with suppress(Exception), Image.open(path) as picture:
        return str(picture.info["Software"]).startswith("Matplotlib")
    return False


class FigureSaver:
    def __init__(self, folder: Path, show: bool) -> None:
        self.folder = folder
        self.pictures_in_use: list[Path] = []  # those that --predict is reading
        self.in_windows = show and "ipykernel" not in sys.modules  # a notebook shows them anyway

    def save(self, name: str, plot: Any, *subject: Any) -> None:
        path = self.folder / name
        if is_held_open(path):
            print(f"{path} is open in another program, so the new one gets another name.")
        if self.is_taken(path):
            path = numbered(path, self.is_taken)
        try:
            with warnings.catch_warnings():
                # It would warn of each character in a name that its font lacks.
                warnings.filterwarnings("ignore", message="Glyph|Matplotlib currently")
                nn.save_picture(path, plot, *subject)
        except Exception as error:  # after an edit, a plot can fail in any way
            print(f"Skipped {name}, which cannot be drawn: {type(error).__name__}: {error}")
            return
        if self.in_windows:
            import matplotlib.pyplot as plt  # only pyplot opens windows, and it needs a display

            plot(plt.figure(name, figsize=(9.5, 5.4)), *subject)

    def is_taken(self, path: Path) -> bool:
        """Whether there is a file at `path` that a figure must not replace."""
        if not drawn_by_matplotlib(path):
            return path.exists()
        return any(map(path.samefile, self.pictures_in_use)) or is_held_open(path)

    def show(self) -> None:
        if self.in_windows:
            import matplotlib.pyplot as plt

            plt.show()
