"""The saved model, and the comparison with the previous run."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import flags

import neural_network as nn

VERSION_1 = Path(__file__).with_name("version-1.npz")


def lines(result):
    return [len(axes.lines) for axes in result.figures["training_results.png"].axes]


def test_plain_numpy_can_use_the_file(run):
    run(*flags(data="digits", hidden=[20, 10]))
    with np.load("model-digits.npz") as file:
        inputs, labels = nn.load_images("digits", [])[1]
        values = (inputs.reshape(360, 64) - file["scaling"][0]) / file["scaling"][1]
        for i in range(3):
            values = np.maximum(values, 0) @ file[f"weights_{i}"] + file[f"biases_{i}"]
        assert np.mean(values.argmax(axis=1) == labels) == file["test_accuracy"] > 0.5
        assert json.loads(str(file["settings"]))["hidden"] == [20, 10]
        assert file["format_version"] == 1 and file["curves"][-1, 0] == 1


def test_version_1_opens_whole():
    model = nn.load_model(VERSION_1)
    data = nn.load_data(model.settings, [])
    _, accuracy = nn.score(model.network, data.test, data, model.settings)
    assert accuracy == model.test_accuracy > 0.9
    assert (model.shape, model.settings.hidden, model.curves.shape) == ((8, 8), [12], (20, 5))


@pytest.mark.parametrize(
    "preset, data, name",
    [("moons", "moons", "model-moons.npz"), ("best", "digits", "model-digits-best.npz")],
)
def test_names(run, tmp_path, preset, data, name):
    run(*flags(data=data), "--preset", preset, "--out", "new/folder")
    assert [path.name for path in (tmp_path / "new/folder").iterdir()] == [name]


def test_the_previous_run_is_compared(run):
    assert lines(run(*flags(data="moons"))) == [2, 2]
    second = run(*flags(data="moons", hidden=[8]))
    assert "hidden [32] -> [8]; test accuracy" in second.out and lines(second) == [4, 4]
    assert lines(run(*flags(data="moons", loss="squared"))) == [2, 4]


@pytest.mark.parametrize("keep", [0, 10, 3000])
def test_an_unreadable_file_does_not_stop_training(run, keep):
    Path("model-moons.npz").write_bytes(VERSION_1.read_bytes()[:keep])
    result = run(*flags(data="moons"))
    assert result.error is None and "No comparison" in result.out
    assert nn.load_model(Path("model-moons.npz")).shape == (2,)


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"format_version": 2}, "newer format"),
        ({"weights_0": np.zeros((3, 3))}, "damaged"),
        ({"biases_1": np.full(10, np.nan)}, "damaged"),
        ({"curves": np.zeros((0, 5))}, "damaged"),
        ({"curves": np.zeros((5, 3))}, "damaged"),
        ({"settings": '{"hidden": [12], "activation": "gone"}'}, "gone"),
        ({}, "28x28"),
    ],
)
def test_predict_explains_a_model_that_it_cannot_use(run, change, cause):
    with np.load(VERSION_1) as file:
        np.savez("model-digits.npz", **dict(file) | change)
    Path("7.png").touch()
    assert cause in run("--data", "digits", "--predict", "7.png").error


def test_an_interrupted_save_keeps_the_earlier_model(run, tmp_path, monkeypatch):
    def interrupted(file, **arrays):
        file.write(b"half")
        raise KeyboardInterrupt

    shutil.copy(VERSION_1, "model-moons.npz")
    monkeypatch.setattr(np, "savez", interrupted)
    assert run(*flags(data="moons")).error == 130
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [VERSION_1.read_bytes()]
