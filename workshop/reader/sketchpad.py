"""--draw: a window to write in with the mouse, read after every stroke."""

from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.widgets import Button
from PIL import Image, ImageDraw

from neural_network import Problem
from workshop.reader.panels import mosaic, set_up_scores, show_scores
from workshop.reader.readings import Reader

WIDTH, HEIGHT, PEN = 700, 280, 9  # pixels of the page that the reader gets
INVITATION = "Write a digit or a number"
IN_A_BROWSER = ("webagg", "nbagg", "ipympl", "widget")  # backends that need no display


def require_display() -> None:
    import matplotlib.pyplot as plt

    with suppress(ImportError, RuntimeError):  # a backend that was asked for and cannot start
        canvas = plt.figure().canvas
        plt.close()
        in_a_browser = any(name in plt.get_backend().lower() for name in IN_A_BROWSER)
        if canvas.required_interactive_framework or in_a_browser:
            return
    raise Problem("--draw needs a display, and Tk or Qt for a window. Use --predict on a picture.")


def open_sketchpad(reader: Reader) -> None:
    import matplotlib.pyplot as plt

    with plt.rc_context({"toolbar": "None"}):  # its zoom and pan would take the mouse
        figure = plt.figure("Sketchpad", figsize=(8, 6))
    Sketchpad(figure, reader)
    plt.show()


class Sketchpad:
    """Drawing a whole figure is too slow for a pen, so only what moves is redrawn: "blitting"."""

    def __init__(self, figure: Figure, reader: Reader) -> None:
        self.reader, self.canvas = reader, figure.canvas
        self.size = (HEIGHT if reader.takes_whole else WIDTH, HEIGHT)
        self.strokes: list[list[tuple[float, float]]] = []
        self.pen_is_down = False
        self.background: Any = None
        self.lay_out(figure)
        self.moving = [self.ink, self.answer, self.seen, self.scores.title, *self.bars]
        for artist in self.moving:
            artist.set_animated(self.canvas.supports_blit)
        # Matplotlib holds a method only weakly. A lambda keeps the pad alive with its window.
        self.canvas.mpl_connect("draw_event", lambda event: self.keep_background())
        self.canvas.mpl_connect("button_press_event", self.press)
        self.canvas.mpl_connect("motion_notify_event", self.move)
        self.canvas.mpl_connect("button_release_event", self.release)
        self.canvas.mpl_connect("key_press_event", self.key)
        self.button.on_clicked(lambda event: self.clear())
        self.clear()

    def lay_out(self, figure: Figure) -> None:
        self.page = figure.add_axes((0.0625, 0.42, 0.875, 0.467), xticks=[], yticks=[])
        self.page.set(xlim=(0, self.size[0]), ylim=(self.size[1], 0), aspect="equal")
        (self.ink,) = self.page.plot([], [], "k", lw=PEN * 0.72, solid_capstyle="round")
        self.answer = figure.text(0.0625, 0.92, "", size=16, weight="bold", parse_math=False)
        place = figure.add_axes((0.8, 0.905, 0.1375, 0.06))
        # A change of colour under the mouse would redraw everything, and hold up the pen.
        self.button = Button(place, "Clear (c)", color="0.9", hovercolor="0.9", useblit=False)
        seen = figure.add_axes((0.0625, 0.07, 0.42, 0.26), title="What the network saw")
        self.seen = seen.imshow([[255]], "gray", vmin=0, vmax=255, interpolation="nearest")
        seen.set(xlim=(-1, 1), ylim=(1, 0))  # twice as wide as it is tall
        seen.set_axis_off()
        self.scores = figure.add_axes((0.57, 0.07, 0.3675, 0.26))
        self.bars = set_up_scores(self.scores, [str(name) for name in self.reader.model.classes])

    def press(self, event: Any) -> None:
        if event.inaxes is self.page and event.button == 1:
            self.pen_is_down = True
            self.strokes.append([])
            self.move(event)

    def move(self, event: Any) -> None:
        if self.pen_is_down:
            x, y = self.page.transData.inverted().transform((event.x, event.y))
            self.strokes[-1].append((x, y))
            points = [point for stroke in self.strokes for point in [*stroke, (np.nan, np.nan)]]
            self.ink.set_data(*np.transpose(points))
            self.redraw(only_ink=True)

    def release(self, event: Any) -> None:
        if self.pen_is_down:
            self.pen_is_down = False
            self.read()

    def key(self, event: Any) -> None:
        if event.key in ("c", "escape", "delete", "backspace"):
            self.clear()

    def clear(self) -> None:
        self.strokes, self.pen_is_down = [], False
        self.ink.set_data([], [])
        self.show_nothing(INVITATION)

    def picture(self) -> Image.Image:
        picture = Image.new("RGB", self.size, "white")
        for stroke in self.strokes:
            ImageDraw.Draw(picture).line(stroke, "black", PEN, joint="curve")
        return picture

    def read(self) -> None:
        try:
            reading = self.reader.read(self.picture())
        except Problem:
            self.show_nothing("No digit yet")
            return
        self.answer.set_text(str(reading))
        sheet = mosaic(reading)
        height, width = np.divide(sheet.shape, max(sheet.shape[0], sheet.shape[1] / 2))
        self.seen.set(data=sheet, extent=(-width / 2, width / 2, height, 0), visible=True)
        show_scores(self.scores, self.bars, reading)
        self.redraw()

    def show_nothing(self, message: str) -> None:
        self.answer.set_text(message)
        self.seen.set_visible(False)
        self.scores.set_title("")
        for bar in self.bars:
            bar.set_height(0)
        self.redraw()

    def keep_background(self) -> None:
        canvas: Any = self.canvas
        if canvas.supports_blit and not canvas.is_saving():
            self.background = canvas.copy_from_bbox(canvas.figure.bbox)
            for artist in self.moving:
                canvas.figure.draw_artist(artist)

    def redraw(self, only_ink: bool = False) -> None:
        canvas: Any = self.canvas
        if self.background is None:
            canvas.draw_idle()
            return
        if not only_ink:  # new ink only adds to what is there
            canvas.restore_region(self.background)
        for artist in [self.ink] if only_ink else self.moving:
            canvas.figure.draw_artist(artist)
        canvas.blit(self.page.bbox if only_ink else canvas.figure.bbox)
