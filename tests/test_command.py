"""Section 9: the real command, its settings, and how it ends."""

import os
import re
import shutil
import signal
import sys

import numpy as np
import pytest
from conftest import SCRIPT, flags, start
from PIL import Image

import neural_network as nn

PICTURES = ["mistakes", "predictions", "sample_digits", "training_results", "weights"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def edited(tmp_path, pattern, replacement):
    source, count = re.subn(pattern, replacement, SCRIPT.read_text("utf-8"), count=1)
    assert count == 1
    (tmp_path / SCRIPT.name).write_text(source, "utf-8")
    shutil.copytree(nn.DATA_FOLDER / "digits8x8", tmp_path / "mnist_data/digits8x8")
    return tmp_path / SCRIPT.name


def test_smoke(tmp_path):
    """It learns and draws from another folder, on a code page that lacks the folder's letters."""
    words = [*flags(train_size=1500, test_size=500, epochs=2), "--out", "結果"]
    process = start(*words, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp437"})
    out, err = process.communicate()
    assert process.returncode == 0 and "Traceback" not in err and "Warning" not in err
    assert float(re.search(r"Test accuracy: ([\d.]+)%", out)[1]) > 80
    assert re.search(r"^Trained in \d+\.\d\d s$", out, re.M) and "step" not in out
    for name in PICTURES:
        with Image.open(tmp_path / "結果" / f"{name}.png") as image:
            assert image.format == "PNG" and np.asarray(image.convert("L")).std() > 10


@pytest.mark.parametrize("changes", [{"train_size": 10, "test_size": 3}, {"hidden": [1]}])
def test_tiny_runs_draw_everything(run, tmp_path, changes):
    assert run(*flags(data="digits", **changes), draw=True).error is None
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == PICTURES


def test_predictions_show_mistakes_without_colour(run):
    figure = run(*flags(data="digits")).figures["predictions.png"]
    marks = [text.get_text()[0] for text in figure.axes[0].texts]
    assert marks.count("✗") >= 5 and marks.count("✓") >= 20
    assert "mistakes" in figure.texts[0].get_text()


def test_help_shows_each_default_and_hint(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    text = run("--help").out
    assert "the same seed gives the same numbers" in text
    for name, default in nn.Settings._field_defaults.items():
        assert f"--{name.replace('_', '-')}" in text and f"(default: {default})" in text


def test_a_flag_beats_a_preset_which_beats_the_block():
    chosen = nn.choose_settings("spirals", {"epochs": 7})
    assert (chosen.epochs, chosen.data, chosen.seed) == (7, "spirals", nn.Settings().seed)


@pytest.mark.parametrize(
    "name, value",
    [
        *[("epochs", 0), ("epochs", 2.5), ("batch_size", 0), ("seed", -1), ("hidden", [10, 0])],
        *[("dropout", 1), ("validation", 1), ("l2", -1), ("init_scale", -1), ("noise", "nan")],
        *[("learning_rate", -1), ("learning_rate", "nan"), ("learning_rate", "1e999")],
        *[("activation", "rleu"), ("loss", "mse"), ("optimizer", "adma"), ("data", "mnsit")],
        *[("train_size", 0), ("train_size", 1438), ("test_size", 361), ("train_size", 1)],
        ("hidden", [10**6, 10**6]),
    ],
)
def test_nonsense_is_refused(run, tmp_path, name, value):
    result = run(*flags(**{"data": "digits", name: value}))
    assert name in result.error and "Epoch" not in result.out and not list(tmp_path.iterdir())


@pytest.mark.parametrize("name, value", [("distort", True), ("train_size", 10**12)])
def test_nonsense_for_points_is_refused(run, name, value):
    assert name in run(*flags(data="moons", **{name: value})).error


@pytest.mark.parametrize(
    "line, expected",
    [
        ("hidden: Sequence[int] = 100", "64-100-10"),
        ("hidden: Sequence[int] = [128, 64]", "64-128-64-10"),
        ("hidden: int = 128, 64", "64-128-64-10"),
        ("hidden: Sequence[int] = 0", "hidden must be"),
        ("hidden: Sequence[int] = [9]; hiden = [5]", "spelling of hiden"),
        ("hiden: Sequence[int] = [9]", "line for hidden"),
    ],
)
def test_edits(tmp_path, line, expected):
    script = edited(tmp_path, r"hidden: .*", line)
    words = [word for word in flags(data="digits") if word not in ("--hidden", "32")]
    output = "".join(start("--gradcheck", *words, script=script).communicate())
    assert expected in output and "Traceback" not in output


def test_a_bug_keeps_its_traceback(tmp_path):
    script = edited(tmp_path, r"Activation\(np.tanh", "Activation(lambda x: x.reshape(7)")
    process = start("--gradcheck", *flags(data="digits", activation="tanh"), script=script)
    assert re.search("(?s)Traceback.*in forward.*ValueError", process.communicate()[1])


def test_an_unwritable_out_is_found_first(run, tmp_path):
    (tmp_path / "file").touch()
    result = run(*flags(), "--out", "file/results")
    assert "--out" in result.error and not result.out


@posix
def test_ctrl_c(tmp_path):
    def hear_ctrl_c():  # a test run in the background inherits a deaf ear
        signal.signal(signal.SIGINT, signal.default_int_handler)

    process = start(*flags(data="digits", epochs=10**5), cwd=tmp_path, preexec_fn=hear_ctrl_c)
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert len(process.communicate()[1].splitlines()) == 1 and process.returncode == 130


def test_piping_into_head(tmp_path):
    with start(*flags(data="digits", epochs=20), cwd=tmp_path) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == ""


def test_a_terminal_gets_a_live_counter(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\rEpoch 1: step 1000 of 1293" in run(*flags(data="digits")).out


def test_curves_of_a_single_point_are_visible(run):
    figure = run(*flags(data="moons", batch_size=1000)).figures["training_results.png"]
    assert [line.get_marker() for axes in figure.axes for line in axes.lines] == ["."] * 4
