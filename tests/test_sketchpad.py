"""--draw, driven by synthetic mouse events."""

import gc
import os
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from conftest import finish, flags
from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from workshop import save_model
from workshop.command.sketchpad import INVITATION, Sketchpad
from workshop.reader.readings import checked_reader

SEVEN = [(100, 60), (200, 60), (140, 220)]
FOUR = [(300, 60), (280, 150), (390, 150)], [(360, 60), (355, 220)]


@pytest.fixture
def figure(model):
    figure = Figure(figsize=(8, 6))
    FigureCanvasAgg(figure)
    Sketchpad(figure, checked_reader(model))
    gc.collect()  # nothing but the window holds on to the pad
    figure.canvas.draw()
    return figure


def drag(figure, corners, button=1, axes=0):
    points = np.vstack([np.linspace(*pair, 6) for pair in zip(corners, corners[1:] or corners)])
    names = ["button_press_event", *["motion_notify_event"] * len(points), "button_release_event"]
    for name, point in zip(names, [points[0], *points, points[-1]]):
        x, y = figure.axes[axes].transData.transform(point)
        figure.canvas.callbacks.process(name, MouseEvent(name, figure.canvas, x, y, button))
    return figure.texts[0].get_text()


def screen(figure):
    return np.array(figure.canvas.buffer_rgba())


def test_it_answers_after_each_stroke(figure):
    empty = screen(figure)
    assert drag(figure, SEVEN).startswith("7 (")
    assert np.argmax([bar.get_height() for bar in figure.axes[3].patches]) == 7
    drag(figure, FOUR[0])
    assert drag(figure, FOUR[1]).startswith("74 (")
    assert figure.axes[2].images[0].get_array().shape == (30, 60)
    blitted = screen(figure)
    figure.canvas.draw()
    assert np.array_equal(blitted, screen(figure)) and not np.array_equal(blitted, empty)


def test_the_key_and_the_button_clear_it(figure):
    empty = screen(figure)
    drag(figure, SEVEN)
    figure.canvas.callbacks.process(
        "key_press_event", KeyEvent("key_press_event", figure.canvas, "c")
    )
    assert np.array_equal(screen(figure), empty)
    assert drag(figure, SEVEN).startswith("7 (")
    assert drag(figure, [(0.5, 0.5)], axes=1) == INVITATION


def test_stray_clicks_and_strokes_off_the_page(figure):
    assert drag(figure, SEVEN, button=3) == drag(figure, [(-20, 50), (50, 50)]) == INVITATION
    assert drag(figure, [(600, 30)]) == "No digit yet"
    assert drag(figure, [*SEVEN, (110, 300)]).startswith("7 (")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_told_before_any_training(tmp_path):
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    env["MPLBACKEND"] = "inline, which this Python lacks"  # as in a notebook's shell
    out, err = finish("--draw", *flags(), cwd=tmp_path, env=env, fails=True)
    assert not out and "needs a display" in err and err.count("\n") == 1


@pytest.fixture
def editor(monkeypatch):
    """A backend that opens no windows. editor(function) has the function stand in for Tk."""
    plt.switch_backend("agg")
    monkeypatch.setenv("DISPLAY", ":99")

    def with_tk(start_tk):
        def switch(backend):
            monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", None)
            if backend == "tkagg":
                monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", start_tk())
            elif backend != "agg":
                raise ImportError(backend)

        monkeypatch.setattr(plt, "switch_backend", switch)

    yield with_tk
    plt.close("all")


def test_a_broken_tk_is_named(run, editor):
    def broken():
        raise RuntimeError("Can't find a usable init.tcl\nin the following directories")

    editor(broken)
    result = run("--draw", *flags(), fails=True)
    assert "init.tcl. Install" in result.error and "display" not in result.error and not result.out


def test_only_our_keys_act(model):
    plt.switch_backend("agg")
    Sketchpad(figure := plt.figure(figsize=(8, 6)), checked_reader(model))
    figure.canvas.draw()
    x, y = figure.axes[0].transData.transform((300, 100))
    for key in "lkgq":
        event = KeyEvent("key_press_event", figure.canvas, key, x, y)
        figure.canvas.callbacks.process("key_press_event", event)
    assert plt.fignum_exists(figure.number) and drag(figure, SEVEN).startswith("7 (")
    assert figure.axes[0].get_xscale() == figure.axes[0].get_yscale() == "linear"
    plt.close(figure)


def test_it_says_what_a_question_mark_means(figure):
    note = figure.texts[1]
    assert drag(figure, SEVEN).startswith("7 (") and not note.get_visible()
    assert drag(figure, [(300, 220), (300, 60), (360, 160), (420, 60), (420, 220)]).startswith("7?")
    assert note.get_visible() and "not one digit" in note.get_text()


def test_in_an_editor_it_takes_a_window_and_gives_the_backend_back(run, model, editor, monkeypatch):
    editor(lambda: "tk")
    monkeypatch.setattr(plt, "show", lambda block: print("It reads", drag(plt.gcf(), SEVEN)))
    save_model(model, "mine.npz")
    out = run("--draw", "--model", "mine.npz").out
    assert FigureCanvasAgg.required_interactive_framework is None
    assert "right on 1,000" in out and "It reads 7 (" in out and "Epoch" not in out
