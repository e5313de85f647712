"""--draw: finds a way to open a window, and shows the sketchpad in it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import matplotlib.pyplot as plt

from neural_network import Problem
from workshop.command.sketchpad import Sketchpad
from workshop.model.new_pictures import same_size_only
from workshop.model.trained import SAME_SIZE
from workshop.reader.readings import Reader

# A backend is what matplotlib shows its figures with. These use a browser, and need no display.
BROWSER_BACKENDS = ("webagg", "nbagg", "ipympl", "widget")


def draw(reader: Reader) -> None:
    if reader.model.method == SAME_SIZE:
        raise Problem(f"Cannot use --draw: {same_size_only(reader.model)}")
    with window_backend():
        with plt.rc_context({"toolbar": "None"}):  # its zoom and pan would take the mouse
            figure = plt.figure("Sketchpad", figsize=(8, 6))
            Sketchpad(figure, reader)
        is_on_desktop = figure.canvas.required_interactive_framework is not None
        plt.show(block=is_on_desktop)


@contextmanager
def window_backend() -> Iterator[None]:
    """Use a backend that takes the mouse, for as long as the `with` block lasts."""
    before = plt.get_backend()
    try:
        switch_to_window_backend()
        yield
    finally:
        with suppress(Exception):  # a notebook lives on, and wants its own back
            plt.switch_backend(before)


def switch_to_window_backend() -> None:
    """Jupyter, Spyder and PyCharm set a backend that only shows finished pictures. Find another."""
    causes = {}
    for backend in (plt.get_backend(), "macosx", "tkagg", "qtagg"):
        try:
            plt.switch_backend(backend)
            is_on_desktop = plt.figure().canvas.required_interactive_framework
            plt.close()
        except Exception as error:  # each toolkit fails in its own way
            causes[backend], _, _ = str(error).partition("\n")
            continue
        is_in_browser = any(name in backend.lower() for name in BROWSER_BACKENDS)
        if is_on_desktop or is_in_browser:
            return
    has_display = "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if sys.platform == "linux" and not has_display:
        raise Problem("--draw needs a display, and there is none. Use --predict on a picture.")
    advice = "Install Python's Tk, run `pip install PySide6`, or use --predict on a picture."
    raise Problem(f"--draw cannot open a window: {causes['tkagg']}. {advice}")
