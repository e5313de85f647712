"""fit() and predict(), and the script when it is run again and again in one process."""

import runpy
import sys

import numpy as np
import pytest
from conftest import BASE, QUICK, TEST_IMAGES, TEST_LABELS, flags, source_with, trained, weights_of

import neural_network as nn
from workshop import Problem, fit, predict


@pytest.fixture
def table():
    """Three classes, told apart by a tiny feature beside a huge one and a constant one."""
    rng, labels = np.random.default_rng(0), np.arange(300) % 3
    columns = [(labels + rng.normal(0, 0.1, 300)) / 1000, rng.normal(5e4, 1e4, 300), [0.1] * 300]
    return np.column_stack(columns), np.array(["low", "middle", "high"], object)[labels]


def test_fit_takes_a_preset_and_numpy_numbers_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = {"epochs": np.int64(2), "hidden": (5, 4), "learning_rate": np.float32(0.5)}
    model = fit(preset="moons", **{n: v for n, v in BASE.items() if n != "data"} | given)
    assert repr(model).startswith("<Model 2-5-4-2") and model.curves[-1, 0] == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"epochs": 0}, "epochs must be"),
        ({"epoch": 1}, "no setting epoch"),
        ({"preset": "x"}, "fast"),
    ],
)
def test_fit_checks_settings(settings, message):
    with pytest.raises(Problem, match=message):
        fit(**settings)


def test_predict_takes_one_image_or_a_stack_on_either_scale(model, mnist):
    images = mnist[TEST_IMAGES]
    for one in (images[0], images[0].ravel(), images[0].tolist(), images[0] / 255):
        assert repr(predict(model, one)) == "7"
    labels = predict(model, images)
    assert np.mean(labels == mnist[TEST_LABELS]) == model.test_accuracy
    assert np.array_equal(predict(model, images.reshape(-1, 784) / 255), labels)
    assert predict(model, images[:1]).tolist() == [7] and predict(model, images[:0]).size == 0


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda image: image[:20], "shape"),
        (lambda image: image / 127 - 1, "from -1"),
        (lambda image: image * 257.0, "0 to 255"),
        (lambda image: image * np.nan, "missing"),
        (lambda image: "7.png", "numbers"),
    ],
)
def test_predict_refuses_what_it_would_misread(model, mnist, spoil, message):
    with pytest.raises(Problem, match=message):
        predict(model, spoil(mnist[TEST_IMAGES][0]))


def test_images_train_alike_however_they_are_held(small):
    images, labels = list(small.values())[:2]
    expected = weights_of(trained(images, labels, **QUICK))
    for inputs in (images / 255, images.reshape(200, 784), images[..., None], images.tolist()):
        assert np.array_equal(weights_of(trained(inputs, labels, **QUICK)), expected)
    for answers in (np.eye(10)[labels], labels[:, None] + 1.0, labels.tolist()):
        assert np.array_equal(weights_of(trained(images, answers, **QUICK)), expected)


def test_a_table_is_standardized_and_answers_in_its_own_labels(table):
    inputs, labels = table
    model = trained(inputs, labels, epochs=5)
    assert model.test_accuracy > 0.95 and predict(model, inputs[2] + [0, 0, 0.01]) == "high"
    assert predict(trained(inputs, labels == "low"), inputs[0]) is True


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda x, y: (x,), "with labels"),
        (lambda x, y: (x, y[1:]), "299 labels"),
        (lambda x, y: (x, y, x[:, :2], y), "do not match"),
        (lambda x, y: (x[:200], x[200:], y[:200], y[200:]), r"fit\(X_train, y_train, X_test"),
        (lambda x, y: (x[:150], x[150:], list(y[:150]), list(y[150:])), "train_test_split"),
        (lambda x, y: (x, [1] * 300), "two or more"),
        (lambda x, y: (x, x[:, 1]), "measurements"),
        (lambda x, y: (x, [None, *y[1:]]), r"labels\[0\] .*missing"),
        (lambda x, y: (np.where(x > 7e4, np.nan, x), y), r"\[\d+, 1\] is missing"),
        (lambda x, y: (np.column_stack([x, y]), y), "must be numbers"),
        (lambda x, y: (np.ones((300, 8, 8, 3)), y), "colour"),
    ],
)
def test_bad_arrays_are_explained(table, spoil, message):
    with pytest.raises(Problem, match=message):
        trained(*spoil(*table))


def test_each_run_in_one_process_uses_the_latest_edit(tmp_path, monkeypatch, capsys):
    """As in a notebook, where the workshop may have been imported already."""
    (tmp_path / "workshop").mkdir()
    (tmp_path / "workshop/api.py").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["", *flags(data="moons", **QUICK)])
    for word in ("First", "Second"):
        source = source_with().replace("Test accuracy:", f"{word} accuracy:")
        (tmp_path / "mine.py").write_text(source, "utf-8")
        runpy.run_path("mine.py", run_name="__main__")
        assert f"{word} accuracy:" in capsys.readouterr().out
    assert sys.modules["neural_network"] is nn
