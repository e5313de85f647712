"""Section 5: every setting and every edit takes effect, and a run reports the truth."""

import re

import numpy as np
import pytest
from conftest import NAMES, flags, settings, trained, weights_of, write_folder

import neural_network as nn
from workshop import fit
from workshop.datasets import load_data
from workshop.settings import PRESETS


def accuracy(result):
    return float(re.search(r"^Test accuracy: (\d+\.\d\d)% \(\d+ of \d+\)$", result.out, re.M)[1])


def epoch_lines(result):
    return re.findall(r"^Epoch.*", result.out, re.M)


@pytest.mark.parametrize("size", [1, 7, 128, 600, 10**9])
def test_an_epoch_uses_each_example_once_in_a_new_order(size):
    chosen = settings(data="moons", train_size=1200, validation=0, batch_size=size, normalize=False)
    data, rng = load_data(chosen)[0], np.random.default_rng(0)
    first, second = ([batch[0] for batch in nn.batches(data, chosen, rng)] for _ in range(2))
    assert [len(batch) for batch in first] == [min(size, 1200 - i) for i in range(0, 1200, size)]
    assert sorted(np.vstack(first)[:, 0]) == sorted(np.float32(data.training.inputs[:, 0]))
    assert not np.array_equal(np.vstack(first), np.vstack(second))


def test_dropout_keeps_the_average():
    (mask,) = nn.dropout_masks(5000, settings(dropout=0.2), np.random.default_rng(0))
    assert np.unique(mask) == pytest.approx([0, 1.25]) and mask.dtype == np.float32
    assert mask.mean() == pytest.approx(1, abs=0.01)


CHANGES = {
    **{"data": "spirals", "train_size": 150, "validation": 0.3, "noise": 0.2, "normalize": False},
    **{"distort": True, "hidden": [9], "activation": "tanh", "loss": "squared", "init_scale": 0.1},
    **{"dropout": 0.5, "l2": 0.01, "optimizer": "momentum", "learning_rate": 0.01, "decay": False},
    **{"batch_size": 4, "epochs": 2, "seed": 1, "crop": True},
}


@pytest.mark.parametrize("name", CHANGES)
def test_each_setting_changes_the_weights(name):
    base = {"data": "moons" if name in ("data", "noise") else "digits", "train_size": 100}
    first, again = weights_of(trained(**base)), weights_of(trained(**base))
    changed = weights_of(trained(**base | {name: CHANGES[name]}))
    assert np.array_equal(first, again) and not np.array_equal(first, changed)


def test_the_test_set_has_no_part_in_training():
    models = [trained(data="digits", train_size=100, test_size=size) for size in (7, 360)]
    assert np.array_equal(*map(weights_of, models)) and models[0].test_accuracy * 7 % 1 < 1e-9


@pytest.mark.parametrize("setting", [{"dropout": 0.5}, {"distort": True}])
def test_what_is_drawn_at_random_reaches_the_step(monkeypatch, setting):
    """Weights would differ even if it did not, as drawing alone shifts later random numbers."""
    chosen, steps, backward = settings(data="digits", train_size=100, **setting), [], nn.backward
    monkeypatch.setattr(nn, "backward", lambda *a: steps.append(a) or backward(*a))
    fit(**chosen._asdict())
    data = load_data(chosen)[0]
    originals = {bytes(row) for row in nn.normalize(data.training.inputs, data.scaling)}
    warped = np.mean([bytes(trace.inputs[0]) not in originals for _, trace, *_ in steps])
    assert warped > 0.8 if chosen.distort else warped == 0
    masks = np.vstack([masks[0] for *_, masks, _ in steps])
    assert np.mean(masks == 0) == pytest.approx(chosen.dropout, abs=0.04)
    assert len(np.unique(masks, axis=0)) > 60
    assert not np.vstack([trace.inputs[1] for _, trace, *_ in steps])[masks == 0].any()


def test_forward_sees_the_shapes_in_the_manual(monkeypatch):
    shapes, forward = set(), nn.forward
    monkeypatch.setattr(nn, "forward", lambda *a: shapes.add(a[0][0].weights.shape) or forward(*a))
    trained(train_size=20, test_size=10, hidden=[100])
    assert shapes == {(784, 100)}


def test_an_edit_to_update_reaches_the_weights_of_dark_pixels(edit):
    before = trained(train_size=100, test_size=10).network[0].weights[0]
    edit("update", "values -= ", "values *= 0.998; values -= ")
    after = trained(train_size=100, test_size=10).network[0].weights[0]
    assert after == pytest.approx(before * 0.998**90, rel=1e-4)


def test_sgd_may_use_its_memory(monkeypatch):
    expected = weights_of(trained(train_size=50, test_size=10, optimizer="momentum"))
    monkeypatch.setitem(nn.OPTIMIZERS, "sgd", nn.momentum)
    assert np.array_equal(weights_of(trained(train_size=50, test_size=10)), expected)


def test_an_optimizer_may_keep_the_gradient_that_it_was_given(monkeypatch):
    kept = []
    monkeypatch.setitem(nn.OPTIMIZERS, "sgd", lambda g, *_: kept.append((g, g.copy())) or g)
    trained(data="digits", train_size=20)
    assert kept and all(np.array_equal(*pair) for pair in kept)


def test_evaluate_counts_every_example():
    data = load_data(settings(data="moons", test_size=1001, normalize=False))[0]
    network = [nn.Layer(np.array([[-1.0, 1], [0, 0]]), np.zeros((1, 2)))]
    lead = data.test.inputs[:, 0] * (4 * data.test.labels - 2)  # of the right class's output
    expected = [np.log1p(np.exp(-lead)).mean(), np.mean(lead > 0)]
    assert nn.evaluate(network, data.test, data, settings()) == pytest.approx(expected)


def test_the_curves_have_points_inside_an_epoch_and_the_lowest_is_reported(capsys):
    curves = trained(data="digits", epochs=2, decay=False, learning_rate=0.1, seed=2).curves
    assert curves[:, 0] == pytest.approx(np.arange(1, 13) / 6, abs=0.001)
    epoch, _, _, loss, _ = curves[curves[:, 3].argmin()]
    assert f"loss: {loss:.4f}, after epoch {round(epoch, 2):g}\n" in capsys.readouterr().out


@pytest.mark.parametrize("preset", ["tutorial", "fast", "best"])
def test_large_presets_learn_in_a_tiny_run(run, preset):
    tiny = {"train_size": 1000 if preset == "tutorial" else 5000, "test_size": 300, "epochs": 3}
    assert accuracy(run(*flags(**PRESETS[preset] | tiny), "--preset", preset)) > 60


def test_the_one_preset_of_under_1000_updates_is_not_told_to_raise_epochs(run):
    result = run(*flags(**PRESETS["fast"]))
    assert accuracy(result) > 97 and "Raise epochs" not in result.out


@pytest.mark.parametrize("decay, rates", [(True, [4, 3, 2, 1]), (False, [4, 4, 4, 4])])
def test_decay(monkeypatch, decay, rates):
    used = []
    monkeypatch.setattr(nn, "update", lambda *arguments: used.append(arguments[3]))
    trained(data="moons", batch_size=450, epochs=2, learning_rate=4, decay=decay)
    assert used == rates


def test_warps_change_digits_but_keep_them_whole(small):
    images, rng = small["train-images-idx3-ubyte"].reshape(200, -1), np.random.default_rng(0)
    warped = nn.distort(images, nn.make_warps((28, 28), rng), rng)
    assert (warped != images).any(axis=1).all()
    assert np.median(warped.sum(axis=1) / images.sum(axis=1)) == pytest.approx(1, abs=0.1)
    assert all(set(new) <= set(old) for new, old in zip(warped, images))  # no pixel from another


@pytest.mark.parametrize("preset, least", [("digits", 97), ("moons", 99.5), ("spirals", 98)])
def test_small_presets_learn(run, preset, least):
    result = run(*flags(**PRESETS[preset]))
    assert accuracy(result) >= least and "Raise epochs" not in result.out
    assert 15 <= len(epoch_lines(result)) <= 21 and "Lowest validation loss" in result.out
    assert ("decision_regions.png" in result.figures) == (preset != "digits")


def test_spirals_need_a_hidden_layer(run):
    assert accuracy(run(*flags(**PRESETS["spirals"] | {"hidden": [], "epochs": 100}))) < 70


def test_the_seed_decides_the_numbers(run):
    first, again, other = (run(*flags(data="digits", distort=True, seed=s)) for s in (1, 1, 2))
    assert epoch_lines(first) == epoch_lines(again) != epoch_lines(other)


@pytest.mark.parametrize("validation, name", [(0.1, "validation"), (0, "test")])
def test_the_test_set_is_scored_only_at_the_end(run, monkeypatch, validation, name):
    outputs = nn.outputs_for
    monkeypatch.setattr(nn, "outputs_for", lambda *a: print("scoring", len(a[1])) or outputs(*a))
    result = run(*flags(data="digits", validation=validation, batch_size=32))
    assert ("scoring 360" in result.out.split("Trained in")[0]) == (name == "test")
    assert f"| {name} loss" in epoch_lines(result)[0]


def test_a_run_that_blows_up_stops_and_keeps_the_earlier_model(run, tmp_path):
    run(*flags(data="digits"))
    before = (tmp_path / "model-digits.npz").read_bytes()
    result = run(
        *flags(data="digits", loss="squared", learning_rate=1e6, hidden=[], epochs=50), fails=True
    )
    assert "Lower the learning rate" in result.error and "--gradcheck" in result.error
    assert not epoch_lines(result)
    assert (tmp_path / "model-digits.npz").read_bytes() == before


@pytest.mark.parametrize("rate, said", [(5, True), (0.02, False)])
def test_says_when_it_is_no_better_than_guessing(run, rate, said):
    out = run(*flags(data="digits", learning_rate=rate)).out
    assert ("guessing" in out) == ("--gradcheck" in out) == said


@pytest.mark.parametrize("hidden, said", [([32], True), ([], False)])
def test_weights_that_start_equal_are_blamed_alone(run, hidden, said):
    out = run(*flags(data="digits", init_scale=0, hidden=hidden)).out
    assert ("equal weights cannot learn" in out) == ("Raise init_scale" in out) == said
    assert "likely causes" not in out


@pytest.mark.parametrize("optimizer", ["momentum", "adam"])
def test_memories_do_not_sink_into_denormal_numbers(monkeypatch, optimizer):
    kept, update = {}, nn.update
    monkeypatch.setattr(nn, "update", lambda *a: kept.update(memory=a[2][0]) or update(*a))
    trained(train_size=2000, test_size=10, optimizer=optimizer, learning_rate=0.001)
    sizes = np.abs(kept["memory"].mean)
    assert sizes[sizes > 0].min() >= np.finfo(np.float32).tiny


def test_a_perfect_score_on_lopsided_classes_is_not_guessing(run, tmp_path):
    labels = np.arange(200) % 40 == 0
    images = np.stack([labels, ~labels], axis=1).reshape(200, 1, 2)
    write_folder(tmp_path, dict(zip(NAMES, [images, labels] * 2)))
    result = run(*flags(data=tmp_path, epochs=20))
    assert accuracy(result) == 100 and "guessing" not in result.out


def test_the_summary_counts_weights_and_biases(run):
    assert "Network: 64-32-10, with 2,410 weights" in run(*flags(data="digits", train_size=50)).out


def test_the_rate_stays_above_zero_when_the_last_batch_is_short(monkeypatch):
    used = []
    monkeypatch.setattr(nn, "update", lambda *arguments: used.append(arguments[3]))
    trained(data="moons", batch_size=400, epochs=2, learning_rate=6)  # 400, 400 and 100 examples
    assert used == pytest.approx([6, 5, 4, 3, 2, 1])
