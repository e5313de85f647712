"""--draw, driven by synthetic mouse events."""

import gc
import os
from pathlib import Path

import numpy as np
import pytest
from conftest import flags, start
from matplotlib.backend_bases import KeyEvent, MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from workshop import save_model
from workshop.reader.readings import checked_reader
from workshop.reader.sketchpad import INVITATION, Sketchpad

SEVEN = [(100, 60), (200, 60), (140, 220)]
FOUR = [(300, 60), (280, 150), (390, 150)], [(360, 60), (355, 220)]


@pytest.fixture
def figure(model):
    figure = Figure(figsize=(8, 6))
    FigureCanvasAgg(figure)
    Sketchpad(figure, checked_reader(model, Path()))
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


def test_no_display_is_told_before_any_training(tmp_path):
    process = start("--draw", *flags(), cwd=tmp_path, env=os.environ | {"MPLBACKEND": "agg"})
    out, err = process.communicate()
    assert process.returncode and not out and "needs a display" in err and err.count("\n") == 1


def test_with_a_display_the_command_checks_the_saved_model_and_opens_it(run, model, monkeypatch):
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", "pretended")
    monkeypatch.setattr(plt, "show", lambda: print("It reads", drag(plt.gcf(), SEVEN)))
    save_model(model, "model-mnist.npz")
    out = run("--draw", "--data", "mnist").out
    plt.close("all")
    assert "right on 1,000" in out and "It reads 7 (" in out and "Epoch" not in out
