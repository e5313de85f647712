"""The command: its settings, its hand-over to the script, and how it ends."""

import os
import re
import signal
import sys
from pathlib import Path

import pytest
from conftest import QUICK, SCRIPT, copy_of_project, finish, flags, source_with, start

import neural_network as nn
from workshop import load_model
from workshop.settings import choose_settings

PICTURES = ["mistakes", "predictions", "sample_digits", "training_results", "weights"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def edited(tmp_path, pattern, replacement):
    source, count = re.subn(pattern, replacement, source_with(data="digits", **QUICK), count=1)
    assert count == 1
    return copy_of_project(tmp_path, source)


def test_any_folder_name_prints_on_an_old_code_page(tmp_path):
    words = [*flags(data="moons", **QUICK), "--out", "結果"]
    _, err = finish(*words, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp437"})
    assert "Traceback" not in err
    assert (tmp_path / "結果/decision_regions.png").exists()


@pytest.mark.parametrize("changes", [{"train_size": 10, "test_size": 3}, {"hidden": [1]}])
def test_tiny_runs_draw_everything(run, tmp_path, changes):
    run(*flags(data="digits", **changes), draw=True)
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == PICTURES


def test_predictions_show_mistakes_without_colour(run):
    figure = run(*flags(data="digits")).figures["predictions.png"]()
    marks = [text.get_text()[0] for text in figure.axes[0].texts]
    assert marks.count("✗") >= 5 and marks.count("✓") >= 20
    assert "mistakes" in figure.texts[0].get_text()
    assert nn.verdict("7", "2") == "✗ answer: 7\ntruth: 2"


def test_help_shows_each_default_and_hint(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")
    text = run("--help").out
    assert "the same seed gives the same numbers" in text
    for name, default in nn.Settings._field_defaults.items():
        assert f"--{name.replace('_', '-')}" in text and f"(default: {default})" in text


@pytest.mark.parametrize("words, sizes", [(["[9,", "8]"], "2-9-8-2"), (["[]"], "2-2")])
def test_hidden_may_be_typed_as_in_the_script(run, words, sizes):
    assert f"Network: {sizes}," in run(*flags(data="moons", **QUICK), "--hidden", *words).out


def test_a_flag_beats_a_preset_which_beats_the_block():
    chosen = choose_settings(nn.Settings(), "spirals", {"epochs": 7})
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
    result = run(*flags(**{"data": "digits", name: value}), fails=True)
    assert name in result.error and "Epoch" not in result.out and not list(tmp_path.iterdir())


@pytest.mark.parametrize("name, value", [("distort", True), ("train_size", 10**12)])
def test_nonsense_for_points_is_refused(run, name, value):
    assert name in run(*flags(data="moons", **{name: value}), fails=True).error


@pytest.mark.parametrize(
    "line, expected",
    [
        ("hidden: Sequence[int] = 100", "64-100-10"),
        ("hidden: Sequence[int] = [128, 64]", "64-128-64-10"),
        ("hidden: int = 128, 64", "64-128-64-10"),
        ("hidden: Sequence[int] = 0", "hidden must be"),
        ("hidden: Sequence[int] = [9]; hiden = [5]", "hiden lacks its `: type`, or is misspelt"),
        ("hiden: Sequence[int] = [9]", "line for hidden"),
    ],
)
def test_edits(tmp_path, line, expected):
    script = edited(tmp_path, r"hidden: .*", line)
    output = "".join(finish("--gradcheck", script=script, fails="64-" not in expected))
    assert expected in output and "Traceback" not in output


def test_a_bug_keeps_its_traceback(tmp_path):
    script = edited(tmp_path, r"Activation\(np.tanh", "Activation(lambda x: x.reshape(7)")
    _, err = finish("--activation", "tanh", script=script, cwd=tmp_path, fails=True)
    assert re.search("(?s)Traceback.*in forward.*ValueError", err)


def test_an_unwritable_out_is_found_first(run, tmp_path):
    (tmp_path / "file").touch()
    result = run(*flags(), "--out", "file/results", fails=True)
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
        assert process.stderr.read() == "" and process.wait()


def test_a_terminal_gets_a_live_counter_and_idle_does_not(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\rStep 1000 of 1293" in run(*flags(data="digits")).out
    monkeypatch.setitem(sys.modules, "idlelib", sys)
    assert "\r" not in run(*flags(data="digits")).out


def test_curves_of_a_single_point_are_visible(run):
    figure = run(*flags(data="moons", batch_size=1000)).figures["training_results.png"]()
    lines = [line for axes in figure.axes for line in axes.lines]
    assert [(line.get_marker(), line.get_markersize()) for line in lines] == [(".", 6)] * 4


def test_a_preset_names_what_it_decides(run):
    out = " ".join(run("--preset", "moons", "--epochs", 1).out.split())
    decided = re.search(r"preset moons decides (.*), whatever Settings.*workshop/settings.py", out)
    assert "hidden" in decided[1] and "epochs" not in decided[1] and "seed" not in decided[1]


def test_a_new_setting_gets_a_flag_and_an_edit_to_main_takes_effect(tmp_path):
    script = edited(tmp_path, r"(    seed: .*)", r"\1\n    luck: float = 1.0  # 100% new")
    source = script.read_text("utf-8")
    line = "    # Build a network that knows nothing"
    new_line = "    settings = settings._replace(epochs=settings.luck)\n"
    script.write_text(source.replace(line, new_line + line), "utf-8")
    assert "Epoch 2" in finish("--luck", 2, script=script, cwd=tmp_path)[0]
    assert load_model(tmp_path / "model-digits.npz").settings.epochs == 2
    assert "luck must be a number" in finish("--luck", "x", script=script, fails=True)[1]


def test_a_picture_that_cannot_be_drawn_is_skipped_and_the_rest_is_kept(run, monkeypatch):
    monkeypatch.setattr(nn, "plot_curves", lambda *_: 1 / 0)
    result = run(*flags(data="moons", **QUICK), draw=True)
    assert re.search("Skipped training_results.png.*ZeroDivisionError", result.out)
    assert load_model("model-moons.npz").test_accuracy > 0.8
    assert [path.name for path in Path().glob("*.png")] == ["decision_regions.png"]


def test_running_out_of_memory_is_a_message(run, monkeypatch):
    monkeypatch.setattr(nn, "new_network", lambda *_: bytearray(2**60))
    assert "Out of memory. Lower hidden" in run(*flags(data="moons"), fails=True).error


def test_show_opens_each_figure(run, monkeypatch):
    import matplotlib.pyplot as plt

    shown = []
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: shown.extend(plt.get_figlabels()))
    run(*flags(data="moons", **QUICK), "--show")
    plt.close("all")
    assert shown == ["training_results.png", "decision_regions.png"]


def test_under_the_profiler(tmp_path):
    words = ["cProfile", SCRIPT, *flags(data="moons", **QUICK)]
    out, _ = finish(*words, script="-m", cwd=tmp_path)
    assert "Test accuracy" in out and "(backward)" in out
    assert Path(tmp_path, "model-moons.npz").exists()


def test_a_setting_without_its_type_is_told_so_when_its_flag_is_given(tmp_path):
    script = edited(tmp_path, r"(    seed: .*)", r"\1\n    luck = 1.0")
    error = finish("--luck", 2, script=script, fails=True)[1]
    assert "luck lacks its `: type`" in error and "`luck: float = 1.0`" in error
