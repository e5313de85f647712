"""A learner's edit is carried whole, and what it did is told truly."""

import copy
import re
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest
from conftest import QUICK, TEST_IMAGES, copy_of_project, finish, flags, source_with, trained
from PIL import Image

import neural_network as nn
from workshop import Problem, load_model, predict, predict_proba, read_picture, save_model
from workshop.datasets import load_data
from workshop.settings import PRESETS

TINY = {"train_size": 40, "test_size": 10}


@pytest.mark.parametrize(
    "changes, advice",
    [
        ({"optimizer": "adam"}, "too high for adam at batch size 1: try 0.001."),
        ({"batch_size": 128}, "too low for sgd at batch size 128: try 0.5."),
        ({"learning_rate": 0.5}, "too high for sgd at batch size 1: try 0.02."),
        ({"optimizer": "momentum", "batch_size": 16}, "try 0.4."),
        ({"data": "spirals"}, "use --preset spirals."),
    ],
)
def test_one_changed_value_gets_one_line_before_training(run, changes, advice):
    assert advice in run(*flags(**TINY | changes)).out.split("Settings:")[0]


@pytest.mark.parametrize("preset", [None, *PRESETS])
def test_the_defaults_and_the_presets_get_no_advice(run, preset, monkeypatch):
    monkeypatch.setattr("workshop.datasets.handwriting.SHARE", 0)
    words = flags(**PRESETS.get(preset, {}) | TINY | {"epochs": 1})
    out = run(*words, *["--preset", preset] * bool(preset)).out
    assert "Epoch" in out and "likely too" not in out and "use --preset" not in out


def test_a_change_with_no_effect_is_told(run):
    outs = [run(*flags(data="digits", **QUICK | c)).out for c in ({}, {}, {"noise": 1}, {"l2": 1})]
    assert ["no effect" in out for out in outs] == [False, False, True, False]


def test_a_picture_that_a_learner_adds_is_drawn_alone_and_in_a_clone(tmp_path):
    entry = '"mine.png": lambda figure, run: figure.add_subplot().hist(run.network[0].biases[0]),'
    source = source_with(**TINY).replace('"sample_digits.png":', f'{entry} "sample_digits.png":')
    for workshop in (False, True):
        folder = tmp_path / str(workshop)
        finish(script=copy_of_project(folder, source, workshop), cwd=folder)
        assert (folder / "mine.png").exists()


def test_an_edit_that_mixes_rows_acts_on_the_batch(monkeypatch):
    seen, normalize, masks = [], nn.normalize, nn.dropout_masks
    monkeypatch.setattr(nn, "normalize", lambda x, s: seen.append(len(x)) or normalize(x, s))
    monkeypatch.setattr(nn, "dropout_masks", lambda n, *a: seen.append(-n) or masks(n, *a))
    trained(data="digits", train_size=100, batch_size=30)
    assert seen[1:7] == [30, -30] * 3


class Gained(NamedTuple):
    weights: np.ndarray
    biases: np.ndarray
    gains: np.ndarray


def test_a_third_array_is_saved_and_cannot_be_left_out(monkeypatch, edit, tmp_path, mnist):
    plain, images = trained(**TINY), mnist[TEST_IMAGES][:200]
    with monkeypatch.context() as patch:
        patch.setattr(nn, "Gained", Gained, raising=False)
        patch.setattr(
            nn, "forward", lambda n, *a, f=nn.forward: f([nn.Layer(w * g, b) for w, b, g in n], *a)
        )
        network = [Gained(w / 2, b, np.full_like(b, 2)) for w, b in plain.network]
        save_model(plain._replace(network=network, scored_network=network), tmp_path / "gained.npz")
        loaded = load_model(tmp_path / "gained.npz")
        np.testing.assert_equal(loaded.network, network)
        answers = predict(loaded, images)
        with pytest.raises(Problem, match="does not fit the script"):
            predict(plain, images)
    assert np.array_equal(answers, predict(plain, images))
    loaded = load_model(tmp_path / "gained.npz")  # after the edit was undone
    assert loaded.network[0].gains.min() == 2
    with pytest.raises(Problem, match="no longer gives the outputs"):
        predict(loaded, images)


def test_an_edit_after_training_is_refused_by_every_way_of_asking(run, model, edit, mnist):
    image = mnist[TEST_IMAGES][0]
    save_model(model, "model-mnist.npz")
    Image.fromarray(image).save("7.png")
    edit("normalize", "return values", "return 2 * values - 1")
    assert "maths has been edited" in run("--predict", "7.png", "--data", "mnist", fails=True).error
    for ask, example in ((predict, image), (predict_proba, image), (read_picture, "7.png")):
        with pytest.raises(Problem, match="maths has been edited"):
            ask(model, example)


def test_batch_norm_without_averages_is_saved_but_may_not_answer(run, edit):
    edit(
        "forward", "        trace.inputs", "        sums -= sums.mean(axis=0)\n        trace.inputs"
    )
    assert "alone than in a batch" in run(*flags(data="digits", **QUICK)).out
    with pytest.raises(Problem, match="alone than in a batch"):
        predict(load_model("model-digits.npz"), np.zeros((8, 8)))


def test_a_run_is_saved_even_if_it_cannot_take_one_example(run, edit):
    edit("forward", "    trace = ", "    inputs[1]\n    trace = ")
    assert "IndexError" in run(*flags(data="digits", **QUICK)).out
    assert load_model("model-digits.npz").test_accuracy > 0.7


def test_an_early_stop_prints_its_epoch_and_compares_the_network_that_was_kept(run, edit):
    run(*flags(data="digits", **QUICK))
    stop = "if epoch == 1: kept = [v.copy() for v in parameters(network)]\n        if epoch == 7:"
    stop += "\n            for v, k in zip(parameters(network), kept): v[:] = k\n            break"
    edit("train", "progress.after_epoch(epoch)", f"progress.after_epoch(epoch)\n        {stop}")
    out = run(*flags(data="digits", epochs=100, **QUICK)).out
    curves = load_model("model-digits.npz").curves
    assert re.findall(r"Epoch (\d+)", out) == ["5", "7"] and curves[0, 4] != curves[-1, 4]
    assert re.search(rf"validation accuracy \S+ -> {curves[0, 4]:.2%}", out)


@pytest.mark.parametrize("workshop", [False, True])
def test_the_last_lines_run_and_leave_the_run(tmp_path, workshop):
    source = source_with(**TINY).replace("start(Settings())", "start(Settings(epochs=2))")
    source = (
        source.replace("in pictures().items()", "in []") + "    print('Mine', run.curves[-1, 0])\n"
    )
    script = copy_of_project(tmp_path, source, workshop)
    assert finish(script=script, cwd=tmp_path)[0].endswith("Mine 2.0\n")
    if workshop:
        out, _ = finish("--gradcheck", "--data", "moons", script=script)
        assert "are right" in out and "Mine" not in out


def train_further(model):
    nn.train(model.network, load_data(model.settings)[0], model.settings, np.random.default_rng(1))
    return model


def round_in_place(model):
    for values in nn.parameters(model.network):
        values[:] = values.round(1)
    return model


def drop_units(model):
    (w0, b0), (w1, b1) = model.network
    return model._replace(network=[nn.Layer(w0[:, 4:], b0[:, 4:]), nn.Layer(w1[4:], b1)])


@pytest.mark.parametrize("change", [train_further, round_in_place, drop_units])
def test_changed_weights_predict_save_and_load_but_claim_no_accuracy(run, edit, change):
    run(*flags(data="digits", epochs=3, **QUICK))
    original = load_model("model-digits.npz")
    inputs, labels = load_data(original.settings)[0].test
    model = change(copy.deepcopy(original))
    assert np.mean(predict(model, inputs) == labels) > 0.7
    assert not np.array_equal(predict_proba(model, inputs), predict_proba(original, inputs))

    save_model(model, "model-digits.npz")
    loaded = load_model("model-digits.npz")
    assert np.array_equal(predict_proba(loaded, inputs), predict_proba(model, inputs))
    assert np.isnan([loaded.validation_accuracy, loaded.test_accuracy]).all()
    assert "%" not in repr(model) + repr(loaded) and "%" in repr(original)
    assert run(*flags(data="digits", **QUICK)).out.count("never scored") == 2

    edit("normalize", "return values", "return 2 * values")
    for use in (partial(predict, model, inputs), partial(predict, loaded, inputs)):
        with pytest.raises(Problem, match="maths has been edited"):
            use()
    with pytest.raises(Problem, match="maths has been edited"):
        save_model(model, "hidden-edit.npz")


def test_weights_that_are_not_numbers_give_no_answer(model):
    model = copy.deepcopy(model)
    model.network[1].biases[:] = np.nan
    with pytest.raises(Problem, match="not numbers"):
        predict(model, np.zeros(784))
