"""Section 6: batches, dropout, distortion, and what a run prints."""

import re

import numpy as np
import pytest
from conftest import flags, settings, write_folder

import neural_network as nn


def accuracy(result):
    return float(re.search(r"^Test accuracy: (\d+\.\d\d)% \(\d+ of \d+\)$", result.out, re.M)[1])


def epoch_lines(result):
    return re.findall(r"^Epoch.*", result.out, re.M)


@pytest.mark.parametrize("size", [1, 7, 128, 600, 10**9])
def test_an_epoch_uses_each_example_once_in_a_new_order(size):
    chosen = settings(data="moons", train_size=1200, validation=0, batch_size=size, normalize=False)
    data, rng = nn.load_data(chosen, []), np.random.default_rng(0)
    first, second = ([batch[0] for batch in nn.batches(data, chosen, rng)] for _ in range(2))
    assert [len(batch) for batch in first] == [min(size, 1200 - i) for i in range(0, 1200, size)]
    assert sorted(np.vstack(first)[:, 0]) == sorted(np.float32(data.train.inputs[:, 0]))
    assert not np.array_equal(np.vstack(first), np.vstack(second))


def test_dropout_keeps_the_average():
    (mask,) = nn.dropout_masks(5000, settings(dropout=0.2), np.random.default_rng(0))
    assert np.unique(mask) == pytest.approx([0, 1.25]) and mask.dtype == np.float32
    assert mask.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("changes", [{}, {"hidden": []}, {"l2": 0.1}, {"optimizer": "momentum"}])
def test_leaving_out_dark_pixels_changes_nothing(monkeypatch, changes):
    def trained():
        chosen = settings(data="digits", train_size=50, **changes)
        data, network, rng = nn.prepare(chosen, None)
        nn.train(network, data, chosen, rng)
        return np.concatenate(nn.parameters(network), axis=None)

    with_shortcut = trained()
    monkeypatch.setattr(nn, "learn_from_lit_pixels", nn.learn)
    assert with_shortcut == pytest.approx(trained(), abs=1e-5)


@pytest.mark.parametrize("decay, rates", [(True, [4, 3, 2, 1]), (False, [4, 4, 4, 4])])
def test_decay(monkeypatch, decay, rates):
    used = []
    monkeypatch.setattr(nn, "update", lambda *arguments: used.append(arguments[3]))
    chosen = settings(data="moons", batch_size=450, epochs=2, learning_rate=4, decay=decay)
    data, network, rng = nn.prepare(chosen, None)
    nn.train(network, data, chosen, rng)
    assert used == rates


def test_warps_change_digits_but_keep_them_whole(small):
    images, rng = small["train-images-idx3-ubyte"].reshape(200, -1), np.random.default_rng(0)
    warped = nn.distort(images, nn.make_warps((28, 28), rng), rng)
    assert (warped != images).any(axis=1).all()
    assert np.median(warped.sum(axis=1) / images.sum(axis=1)) == pytest.approx(1, abs=0.1)
    assert all(set(new) <= set(old) for new, old in zip(warped, images))  # no pixel from another


@pytest.mark.parametrize("preset, least", [("digits", 97), ("moons", 99.5), ("spirals", 98)])
def test_small_presets_learn(run, preset, least):
    result = run(*flags(**nn.PRESETS[preset]))
    assert accuracy(result) >= least
    assert 15 <= len(epoch_lines(result)) <= 21 and "Lowest validation loss" in result.out
    assert ("decision_regions.png" in result.figures) == (preset != "digits")


def test_spirals_need_a_hidden_layer(run):
    assert accuracy(run(*flags(**nn.PRESETS["spirals"] | {"hidden": [], "epochs": 100}))) < 70


def test_the_seed_decides_the_numbers(run):
    first, again, other = (run(*flags(data="digits", distort=True, seed=s)) for s in (1, 1, 2))
    assert epoch_lines(first) == epoch_lines(again) != epoch_lines(other)


@pytest.mark.parametrize("validation, name", [(0.1, "validation"), (0, "test")])
def test_the_test_set_is_scored_only_at_the_end(run, monkeypatch, validation, name):
    predict = nn.predict
    monkeypatch.setattr(nn, "predict", lambda *a: print("scoring", len(a[1])) or predict(*a))
    result = run(*flags(data="digits", validation=validation, batch_size=32))
    assert ("scoring 360" in result.out.split("Trained in")[0]) == (name == "test")
    assert f"| {name} loss" in epoch_lines(result)[0]


def test_a_run_that_blows_up_stops_and_keeps_the_earlier_model(run, tmp_path):
    run(*flags(data="digits"))
    before = (tmp_path / "model-digits.npz").read_bytes()
    result = run(*flags(data="digits", loss="squared", learning_rate=1e6, hidden=[], epochs=50))
    assert "Lower the learning rate" in result.error and not epoch_lines(result)
    assert (tmp_path / "model-digits.npz").read_bytes() == before


@pytest.mark.parametrize("rate, said", [(5, True), (0.02, False)])
def test_says_when_it_is_no_better_than_guessing(run, rate, said):
    assert ("guessing" in run(*flags(data="digits", learning_rate=rate)).out) == said


@pytest.mark.parametrize("optimizer", ["momentum", "adam"])
def test_memories_do_not_sink_into_denormal_numbers(monkeypatch, optimizer):
    kept, update = {}, nn.update
    monkeypatch.setattr(nn, "update", lambda *a: kept.update(memory=a[2][0]) or update(*a))
    chosen = settings(train_size=3000, optimizer=optimizer, learning_rate=0.001)
    data, network, rng = nn.prepare(chosen, None)
    nn.train(network, data, chosen, rng)
    sizes = np.abs(kept["memory"].mean)
    assert sizes[sizes > 0].min() >= np.finfo(np.float32).tiny


def test_a_perfect_score_on_lopsided_classes_is_not_guessing(run, tmp_path):
    labels = np.arange(200) % 40 == 0
    images = np.stack([labels, ~labels], axis=1).reshape(200, 1, 2)
    write_folder(tmp_path, dict(zip(nn.MNIST_FILES, [images, labels] * 2)))
    result = run(*flags(data=tmp_path, epochs=20))
    assert accuracy(result) == 100 and "guessing" not in result.out
