"""What --draw shows: a page to write on with the mouse, which is read after every stroke."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.backend_bases import MouseButton
from matplotlib.widgets import Button
from PIL import Image, ImageDraw

from neural_network import Problem
from workshop.command.reading_plots import mosaic, set_up_scores, show_scores
from workshop.reader.readings import UNREAD, Reader, Reading

PAGE_WIDTH = 700  # pixels, of the picture that the reader gets
PAGE_HEIGHT = 280  # pixels; a page for a single drawing is a square of this side
PEN_WIDTH = 9  # pixels
POINTS_PER_PIXEL = 0.72  # matplotlib measures lines in points: 72 to an inch of 100 pixels
PEN_UP = (np.nan, np.nan)  # matplotlib breaks a line at such a point
CLEAR_KEYS = ("c", "escape", "delete", "backspace")
INVITATION = "Write a digit or a number"


class Sketchpad:
    """A page to write on, with the answer above it and the scores below.

    Drawing a whole figure is too slow for a pen. So what never changes is kept as a background,
    and only the rest is drawn onto it anew, which matplotlib calls blitting.
    """

    def __init__(self, figure: Any, reader: Reader) -> None:
        self.reader = reader
        self.figure = figure
        self.canvas = figure.canvas
        self.page_width = PAGE_HEIGHT if reader.reads_one_thing else PAGE_WIDTH
        self.strokes: list[list[tuple[float, float]]] = []
        self.pen_is_down = False
        self.background = None
        self.lay_out(figure)
        self.changing = [self.ink, self.answer, self.note, self.seen, self.scores.title, *self.bars]
        plt.setp(self.changing, animated=self.canvas.supports_blit)
        self.connect_events()
        self.clear()

    def lay_out(self, figure: Any) -> None:
        """Each place is (left, bottom, width, height), as shares of the window."""
        self.page = figure.add_axes((0.0625, 0.42, 0.875, 0.467), xticks=[], yticks=[])
        self.page.set(xlim=(0, self.page_width), ylim=(PAGE_HEIGHT, 0), aspect="equal")
        line_width = PEN_WIDTH * POINTS_PER_PIXEL
        (self.ink,) = self.page.plot([], [], "k.-", linewidth=line_width, markersize=12)
        self.answer = figure.text(0.0625, 0.92, "", size=16, weight="bold", parse_math=False)
        self.note = figure.text(0.0625, 0.39, UNREAD, size=9)

        place = figure.add_axes((0.8, 0.905, 0.1375, 0.06))
        # A change of colour under the mouse would redraw everything, and hold up the pen.
        self.button = Button(place, "Clear (c)", color="0.9", hovercolor="0.9", useblit=False)

        seen = figure.add_axes((0.0625, 0.07, 0.42, 0.26), title="What the network saw")
        self.seen = seen.imshow([[255]], cmap="gray", vmin=0, vmax=255, interpolation="nearest")
        seen.set(xlim=(-1, 1), ylim=(1, 0), xticks=[], yticks=[], frame_on=False)  # 2 wide, 1 tall
        self.scores = figure.add_axes((0.57, 0.07, 0.3675, 0.26))
        self.bars = set_up_scores(self.scores, self.reader.model.class_names)

    def connect_events(self) -> None:
        if self.canvas.manager:  # its own keys would change the scales, or close the window
            self.canvas.mpl_disconnect(self.canvas.manager.key_press_handler_id)
        # Matplotlib does not keep the owner of a method alive. A lambda does, until it closes.
        self.canvas.mpl_connect("draw_event", lambda event: self.keep_background())
        self.canvas.mpl_connect("button_press_event", self.start_stroke)
        self.canvas.mpl_connect("motion_notify_event", self.extend_stroke)
        self.canvas.mpl_connect("button_release_event", self.end_stroke)
        self.canvas.mpl_connect("key_press_event", self.press_key)
        self.button.on_clicked(lambda event: self.clear())

    def start_stroke(self, event: Any) -> None:
        if event.inaxes is self.page and event.button == MouseButton.LEFT:
            self.pen_is_down = True
            self.strokes.append([])
            self.extend_stroke(event)

    def extend_stroke(self, event: Any) -> None:
        if not self.pen_is_down:
            return
        x, y = self.page.transData.inverted().transform((event.x, event.y))  # window to page
        self.strokes[-1].append((x, y))
        points = []
        for stroke in self.strokes:
            points += stroke
            points.append(PEN_UP)
        self.ink.set_data(np.transpose(points))
        self.redraw(only_ink=True)

    def end_stroke(self, event: Any) -> None:
        if not self.pen_is_down:
            return
        self.pen_is_down = False
        try:
            self.show_reading(self.reader.read(self.picture()))
        except Problem:
            self.show_nothing("No digit yet")

    def press_key(self, event: Any) -> None:
        if event.key in CLEAR_KEYS:
            self.clear()

    def clear(self) -> None:
        self.strokes = []
        self.pen_is_down = False
        self.ink.set_data([], [])
        self.show_nothing(INVITATION)

    def picture(self) -> Image.Image:
        """The strokes so far, in black on white."""
        picture = Image.new("RGB", (self.page_width, PAGE_HEIGHT), color="white")
        pen = ImageDraw.Draw(picture)
        for stroke in self.strokes:
            pen.line(stroke, fill="black", width=PEN_WIDTH, joint="curve")
            pen.circle(stroke[0], radius=PEN_WIDTH * 0.6, fill="black")  # so a click is a point
        return picture

    def show_reading(self, reading: Reading) -> None:
        self.answer.set_text(str(reading))
        self.note.set_visible(self.reader.is_incomplete(reading))
        sheet = mosaic(reading)
        rows, columns = sheet.shape
        scale = max(rows, columns / 2)  # so that it fits axes that are 2 wide and 1 tall
        half_width = columns / scale / 2
        self.seen.set(data=sheet, extent=(-half_width, half_width, rows / scale, 0), visible=True)
        show_scores(self.scores, self.bars, reading)
        self.redraw()

    def show_nothing(self, message: str) -> None:
        self.answer.set_text(message)
        plt.setp([self.note, self.seen], visible=False)
        plt.setp(self.bars, height=0)
        self.scores.set_title("")
        self.redraw()

    def keep_background(self) -> None:
        """Matplotlib has just drawn all that never changes. Keep that, and draw the rest on it."""
        if self.canvas.supports_blit and not self.canvas.is_saving():
            self.background = self.canvas.copy_from_bbox(self.figure.bbox)
            for artist in self.changing:
                self.figure.draw_artist(artist)

    def redraw(self, only_ink: bool = False) -> None:
        if self.background is None:
            self.canvas.draw_idle()
        elif only_ink:  # new ink only adds to what is there
            self.figure.draw_artist(self.ink)
            self.canvas.blit(self.page.bbox)
        else:
            self.canvas.restore_region(self.background)
            for artist in self.changing:
                self.figure.draw_artist(artist)
            self.canvas.blit(self.figure.bbox)
