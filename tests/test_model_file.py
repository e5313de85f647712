"""The saved model, earlier/, and the comparison with the previous run."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import QUICK, flags, settings, trained, write_folder

import neural_network as nn
from workshop import load_model, predict, save_model
from workshop.datasets import load_data, read_dataset
from workshop.disk import script_text as source

VERSION_1 = Path(__file__).with_name("version-1.npz")


def lines(result):
    return [len(axes.lines) for axes in result.figures["training_results.png"]().axes]


def test_plain_numpy_can_use_the_file(run):
    run(*flags(data="digits", hidden=[20, 10]))
    with np.load("model-digits.npz") as file:
        inputs, labels = read_dataset(settings(data="digits")).test
        values = (inputs.reshape(360, 64) - file["scaling"][0]) / file["scaling"][1]
        for i in range(3):
            values = np.maximum(values, 0) @ file[f"weights_{i}"] + file[f"biases_{i}"]
        assert np.mean(values.argmax(axis=1) == labels) == file["test_accuracy"] > 0.5
        assert json.loads(str(file["settings"]))["hidden"] == [20, 10]
        assert file["format_version"] == 5 and file["curves"][-1, 0] == 1


@pytest.mark.parametrize("path", [VERSION_1.with_stem(f"version-{n}") for n in (1, 2, 3, 4, 5)])
def test_each_released_format_opens_whole(tmp_path, path):
    save_model(load_model(path), tmp_path / "again.npz")
    inputs, labels = read_dataset(settings(data="digits")).test
    for model in (load_model(path), load_model(tmp_path / "again.npz")):
        assert np.mean(predict(model, inputs) == labels) == model.test_accuracy > 0.9
        assert np.array_equal(predict(model, inputs / 16), predict(model, inputs))
        with pytest.raises(nn.Problem, match="inverted"):
            predict(model, 16 - inputs)
        assert (model.shape, model.settings.hidden, model.curves.shape) == ((8, 8), [12], (20, 5))


def test_a_model_comes_back_as_it_was_saved(tmp_path, small):
    images, labels = list(small.values())[:2]
    model = trained(images, np.where(labels % 2, "odd", "évén"), **QUICK)
    save_model(model, str(tmp_path / "mine.npz"))
    np.testing.assert_equal(load_model(str(tmp_path / "mine.npz")), model)


def test_a_missing_file_is_not_called_damaged():
    with pytest.raises(nn.Problem, match="No such file"):
        load_model("gone.npz")


def test_no_run_destroys_a_model(run):
    saved = []
    for seed in range(3):
        result = run(*flags(data="moons", seed=seed, **QUICK), "--out", "out")
        saved.append(Path("out/model-moons.npz").read_bytes())
    assert f"Moved the earlier model to {Path('out/earlier/model-moons-2.npz')}" in result.out
    assert [path.read_bytes() for path in sorted(Path("out/earlier").iterdir())] == saved[:2]


def test_a_blocked_earlier_folder_is_found_before_training(run):
    shutil.copy(VERSION_1, "model-moons.npz")
    Path("earlier").touch()
    result = run(*flags(data="moons"), fails=True)
    assert "earlier" in result.error and not result.out


@pytest.mark.parametrize(
    "change, compared",
    [
        ({"train_size": 500}, ["test"]),
        ({"test_size": 99}, ["validation"]),
        ({"validation": 0}, ["test"]),
    ],
)
def test_figures_from_other_examples_are_not_compared(run, change, compared):
    run(*flags(data="digits", **QUICK))
    result = run(*flags(data="digits", **QUICK | change))
    assert re.findall(r"  (\w+) accuracy \S+ -> ", result.out) == compared
    legend = result.figures["training_results.png"]().axes[1].get_legend().get_texts()
    assert ("other examples" in legend[-1].get_text()) == (compared == ["test"])


def test_a_version_1_file_names_no_examples_and_so_is_not_compared(run):
    shutil.copy(VERSION_1, "model-digits.npz")
    assert run(*flags(data="digits", **QUICK)).out.count("not known to be the same") == 2


def test_the_same_pictures_with_other_labels_are_other_examples(run, tmp_path, small):
    for shift in (0, 1):
        files = {name: (v + shift) % 10 if v.ndim == 1 else v for name, v in small.items()}
        write_folder(tmp_path / "raw", files)
        out = run(*flags(data="raw", **QUICK)).out
    assert out.count("not compared") == 2


def test_files_that_changed_under_the_same_name_are_other_examples(run, tmp_path, small):
    for step in (1, -1):
        write_folder(
            tmp_path / "raw", {name: values[::step][:99] for name, values in small.items()}
        )
        out = run(*flags(data="raw", **QUICK)).out
    assert "same settings" in out and out.count("not compared") == 2


@pytest.mark.parametrize(
    "addition, said",
    [
        ("# a note", "\n  validation"),
        ("X = 1", ", and the code was edited\n  The weights came out identical"),
    ],
)
def test_an_edit_to_the_code_is_told(run, monkeypatch, addition, said):
    run(*flags(data="moons", **QUICK))
    monkeypatch.setattr(source, "TEXT", source.TEXT + addition)
    assert f"run: same settings{said}" in run(*flags(data="moons", **QUICK)).out


@pytest.mark.parametrize(
    "old, new, is_edit",
    [
        ("int = 3", "int = 4\n\n    more: int = 1", False),
        ("a, b in c:", "a,b  in c :  # why\n\n    # not", False),
        ("    g()", "g()", True),
        ("#1", "#2", True),
    ],
)
def test_the_codes_fingerprint_is_the_same_in_every_python(monkeypatch, old, new, is_edit):
    text = "class Settings(N):\n    epochs: int = 3\n"
    text += "for a, b in c:\n    f(f'{a[\"b\"]:{b}} #1')\n    g()\n"
    plain = "fora,binc:\n    f(f'{a[\"b\"]:{b}}#1')\n    g()\n"
    monkeypatch.setattr(source, "TEXT", text.replace(old, new))
    assert (source.code_fingerprint() != hashlib.sha256(plain.encode()).hexdigest()[:16]) == is_edit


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
    report = r"hidden \[32\] -> \[8\]\n  validation accuracy \S+ -> \S+\n  test accuracy \S+ -> "
    assert re.search(report, second.out) and lines(second) == [4, 4]
    assert lines(run(*flags(data="moons", loss="squared"))) == [2, 4]


@pytest.mark.parametrize("keep", [0, 10, 3000])
def test_an_unreadable_file_does_not_stop_training(run, keep):
    Path("model-moons.npz").write_bytes(VERSION_1.read_bytes()[:keep])
    result = run(*flags(data="moons"))
    assert "No comparison" in result.out
    assert load_model("model-moons.npz").shape == (2,)
    assert Path("earlier/model-moons-1.npz").read_bytes() == VERSION_1.read_bytes()[:keep]


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"format_version": 6}, "newer format"),
        ({"weights_0": np.zeros((3, 3))}, "damaged"),
        ({"biases_1": np.full(10, np.nan)}, "damaged"),
        ({"curves": np.zeros((0, 5))}, "damaged"),
        ({"curves": np.zeros((5, 3))}, "damaged"),
        ({}, "28x28"),
    ],
)
def test_predict_explains_a_model_that_it_cannot_use(run, change, cause):
    with np.load(VERSION_1) as file:
        np.savez("model-digits.npz", **dict(file) | change)
    Path("7.png").touch()
    assert cause in run("--data", "digits", "--predict", "7.png", fails=True).error


def test_an_interrupted_save_keeps_the_earlier_model(run, tmp_path, monkeypatch):
    def interrupted(file, **arrays):
        file.write(b"half")
        raise KeyboardInterrupt

    shutil.copy(VERSION_1, "model-moons.npz")
    monkeypatch.setattr(np, "savez", interrupted)
    assert run(*flags(data="moons"), fails=True).error == 130
    assert [path.read_bytes() for path in tmp_path.rglob("*.*")] == [VERSION_1.read_bytes()]


def test_every_report_agrees_with_the_saved_model(run):
    run(*flags(data="digits", seed=1, **QUICK))
    previous = load_model("model-digits.npz")
    result = run(*flags(data="digits", **QUICK))
    model = load_model("model-digits.npz")
    data = load_data(model.settings)[0]
    training, validation, test = (np.mean(predict(model, x) == y) for x, y in data[:3])
    assert len({training, validation, test}) == 3
    assert re.search(rf"training .* {training:.2%} \| validation .* {validation:.2%}\n", result.out)
    assert previous.test_accuracy != test and previous.validation_accuracy != validation
    assert (
        f"validation accuracy {previous.validation_accuracy:.2%} -> {validation:.2%}" in result.out
    )
    assert f"test accuracy {previous.test_accuracy:.2%} -> {test:.2%}" in result.out
    right = np.sum(predict(model, data.test.inputs) == data.test.labels)
    assert f"Test accuracy: {test:.2%} ({right} of 360)" in result.out
    curves = result.figures["training_results.png"]().axes[1].lines
    assert [line.get_label() for line in curves[:2]] == [
        f"training: {training:.2%}",
        f"validation: {validation:.2%}",
    ]
    truth_of = dict(zip(map(bytes, data.test.inputs), data.test.labels))
    for name in ("predictions.png", "mistakes.png"):
        grid = result.figures[name]().axes[0]
        images = [np.uint8(image.get_array()) for image in grid.images]
        captions = [nn.verdict(str(predict(model, x)), str(truth_of[bytes(x)])) for x in images]
        assert [text.get_text() for text in grid.texts] == captions


@pytest.mark.parametrize("data, is_same", [("raw", True), ("other/raw", False)])
def test_a_version_1_model_knows_its_data_by_the_path_as_it_was_typed(run, data, is_same):
    shutil.copytree(nn.DATA_FOLDER / "digits8x8", data)
    model = load_model(VERSION_1)
    save_model(model._replace(settings=model.settings._replace(data="raw")), "model-raw.npz")
    Path("7.png").touch()
    result = run("--data", data, "--predict", "7.png", fails=True)
    assert "needs 28x28" in result.error and ("anew" in result.out) != is_same
