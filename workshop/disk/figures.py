"""Saves the figures in --out, never over a photo or a drawing, and opens them for --show."""

import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import Image
lazy import matplotlib.pyplot as plt  # only pyplot opens windows, and it needs a display

import neural_network as nn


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
        if self.must_keep(path):
            path = nn.numbered(path, is_taken=self.must_keep)
        try:
            with warnings.catch_warnings():
                # It would warn of each character in a name that its font lacks.
                warnings.filterwarnings("ignore", message="Glyph|Matplotlib currently")
                nn.save_picture(path, plot, *subject)
        except Exception as error:  # after an edit, a plot can fail in any way
            print(
                f"Skipped {name}, which cannot be drawn or saved: {type(error).__name__}: {error}"
            )
            return
        if self.in_windows:
            plot(plt.figure(name, figsize=(9.5, 5.4)), *subject)

    def must_keep(self, path: Path) -> bool:
        """Whether there is a file at `path` that a figure must not replace."""
        if not drawn_by_matplotlib(path):
            return path.exists()
        return any(map(path.samefile, self.pictures_in_use))

    def show(self) -> None:
        if self.in_windows:
            plt.show()
