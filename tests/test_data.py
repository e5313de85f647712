"""IDX files as people have them, the split, and the point clouds."""

import gzip
import os
import struct

import numpy as np
import pytest
from conftest import (
    IMAGES,
    LABELS,
    NAMES,
    TEST_IMAGES,
    TEST_LABELS,
    flags,
    idx,
    settings,
    write_folder,
)

import neural_network as nn
from workshop.datasets import handwriting, load_data, read_dataset
from workshop.datasets.idx import read_idx


def load(folder, **changes):
    return load_data(settings(data=str(folder), **changes))[0]


def assert_holds(folder, files):
    training, test, *_ = read_dataset(settings(data=str(folder)))
    for loaded, name in zip([*training, *test], NAMES):
        assert np.array_equal(loaded, files[name])


def test_mnist_is_as_published(mnist):
    assert mnist[IMAGES].shape == (60000, 28, 28) and mnist[TEST_IMAGES].shape == (10000, 28, 28)
    assert mnist[LABELS][:5].tolist() == [5, 0, 4, 1, 9]


LAYOUTS = {
    "archives": [("{}.gz".format, gzip.compress)],
    "unzipped": [(str, bytes)],
    "unzipped but named .gz": [("{}.gz".format, bytes)],
    "dotted": [(lambda name: name.replace("-idx", ".idx"), bytes)],
    "test- for t10k-": [(lambda name: name.replace("t10k", "test"), bytes)],
    "upper case": [(lambda name: f"{name}.gz".upper(), gzip.compress)],
    "Kaggle": [("{0}/{0}".format, bytes), (lambda name: name.replace("-idx", ".idx"), bytes)],
    "torchvision": [("MNIST/raw/{}".format, bytes), ("MNIST/raw/{}.gz".format, gzip.compress)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_same_data(tmp_path, monkeypatch, small, layout):
    for rename, pack in LAYOUTS[layout]:
        write_folder(tmp_path / "mes données [1]", small, rename, pack)
    before = sorted(tmp_path.rglob("*"))
    for home in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(home, str(tmp_path))
    assert_holds("~/mes données [1]", small)
    assert sorted(tmp_path.rglob("*")) == before


def test_the_shipped_folder_can_be_named(mnist):
    assert_holds(nn.DATA_FOLDER, mnist)


def test_random_files_parse_whole_and_never_when_cut(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "file"
    for pack in [bytes, gzip.compress] * 50:
        values = rng.integers(256, size=rng.integers(1, 9, 3))
        content = pack(idx(values))
        path.write_bytes(content)
        assert np.array_equal(read_idx(path, "images"), values)
        path.write_bytes(content[: rng.integers(len(content))])
        with pytest.raises(nn.Problem):
            read_idx(path, "images")


@pytest.mark.parametrize(
    "name, spoil, cause",
    [
        (LABELS, lambda files: idx(files[IMAGES]), "other than IDX labels"),
        (IMAGES, lambda files: idx(files[LABELS]), "other than IDX images"),
        (IMAGES, lambda files: b"<!DOCTYPE html><p>Log in", "web page"),
        (
            IMAGES,
            lambda files: struct.pack(">4I", 0xD03, 1, 28, 28),
            "unsupported IDX type, floats",
        ),
        (IMAGES, lambda files: idx(np.stack([files[IMAGES]] * 3, axis=3)), "colour IDX"),
        (LABELS, lambda files: idx(files[LABELS][:-1]), "do not match"),
        (TEST_LABELS, lambda files: idx(files[LABELS][:-1]), "do not match"),
        (TEST_IMAGES, lambda files: idx(files[IMAGES][:, :20]), "do not match"),
        (IMAGES, lambda files: idx(files[IMAGES][:0]), "no examples"),
        (IMAGES, lambda files: idx(files[IMAGES])[:-1], "cut short"),
        (IMAGES, lambda files: idx(files[IMAGES]) + b"\0", "too long"),
        (IMAGES, lambda files: gzip.compress(idx(files[IMAGES]))[:-4], "ended before"),
        (IMAGES, lambda files: struct.pack(">4I", 0x803, 2**21 + 1, 32, 32), "2 GiB"),
    ],
)
def test_a_wrong_file_is_refused_by_name(run, tmp_path, small, name, spoil, cause):
    folder = write_folder(tmp_path / "data", small)
    (folder / f"{name}.gz").write_bytes(spoil(small))
    error = run(*flags(data=folder), fails=True).error
    assert name in error and cause in error


def test_a_missing_file_is_named_and_not_downloaded(run, tmp_path, small):
    (write_folder(tmp_path / "data", small) / f"{TEST_LABELS}.gz").unlink()
    result = run(*flags(data="data"), fails=True)
    assert f"has no {TEST_LABELS}" in result.error and "Download" not in result.out


def test_two_data_sets_are_refused(run, tmp_path, small):
    write_folder(tmp_path / "data/MNIST", small)
    write_folder(tmp_path / "data/Other", {name: values[::-1] for name, values in small.items()})
    assert "two data sets" in run(*flags(data="data"), fails=True).error


def test_size_classes_and_scale_come_from_the_files(run, tmp_path, small):
    files = {name: v[:, 4:24, 8:20] // 8 if v.ndim == 3 else v % 3 for name, v in small.items()}
    data = load(write_folder(tmp_path / "narrow", files))
    assert (data.shape, data.names) == ((20, 12), ["0", "1", "2"])
    assert nn.normalize(data.training.inputs, data.scaling).max() == 1
    run(*flags(data="narrow", distort=True))
    assert (tmp_path / "model-narrow.npz").exists()


def test_validation_comes_out_of_the_first_n(tmp_path, small):
    data = load(write_folder(tmp_path, small), train_size=150, test_size=20)
    assert (len(data.training.labels), len(data.validation.labels)) == (135, 15)
    used = [*data.training.inputs, *data.validation.inputs]
    assert sorted(map(bytes, used)) == sorted(map(bytes, small[IMAGES][:150]))
    assert np.array_equal(data.test.labels, small[TEST_LABELS][:20])


@pytest.mark.parametrize("direction", [1, -1])
def test_files_sorted_by_class_are_shuffled_the_same_way_each_time(tmp_path, small, direction):
    orders = [np.argsort(small[name])[::direction] for name in (LABELS, LABELS, *[TEST_LABELS] * 2)]
    write_folder(tmp_path, {name: small[name][order] for name, order in zip(NAMES, orders)})
    data, again = (load(tmp_path, train_size=60, test_size=40, seed=seed) for seed in (0, 1))
    assert len(set(data.training.labels)) >= 9 and len(set(data.test.labels)) >= 9
    assert np.array_equal(data.test.inputs, again.test.inputs)
    label_of = dict(zip(map(bytes, small[IMAGES]), small[LABELS]))
    assert [label_of[bytes(row)] for row in data.training.inputs] == data.training.labels.tolist()


def test_emnist_is_turned_upright_and_its_letters_are_26_classes(run, tmp_path, small):
    letters = np.arange(200) % 26 + 1
    files = {name: v.transpose(0, 2, 1) if v.ndim == 3 else letters for name, v in small.items()}
    for prefix in ("emnist-letters-", "emnist-digits-"):
        write_folder(tmp_path, files, lambda name, p=prefix: p + name.replace("t10k", "test"))
    assert "two data sets" in run(*flags(data=tmp_path), fails=True).error
    data = load(tmp_path / f"emnist-letters-{IMAGES}")
    assert data.names == [str(number) for number in range(1, 27)]
    assert np.array_equal(data.test.inputs, small[TEST_IMAGES].reshape(200, -1))


@pytest.mark.skipif(os.name != "posix", reason="Windows needs a privilege to make links")
def test_links_are_followed_but_not_in_circles(tmp_path, small):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/raw").symlink_to(write_folder(tmp_path / "elsewhere", small))
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "data")
    assert_holds(tmp_path / "data", small)


def test_spirals_follow_their_formula_and_are_standardized():
    data = load("spirals", noise=0, train_size=400, validation=0.2)
    assert [len(part.labels) for part in data[:3]] == [320, 80, 1000]
    points = data.test.inputs @ [1, 1j] * (1 - 2 * data.test.labels)
    assert points == pytest.approx(abs(points) * np.exp(3j * np.pi * abs(points)))
    inputs = nn.normalize(data.training.inputs, data.scaling)
    assert [*inputs.mean(axis=0), *inputs.std(axis=0)] == pytest.approx([0, 0, 1, 1], abs=1e-4)


def test_the_number_of_test_points_leaves_the_training_points_alone():
    assert np.array_equal(load("moons").training.inputs, load("moons", test_size=5).training.inputs)


def test_each_continental_style_goes_onto_its_own_digit(monkeypatch):
    monkeypatch.setattr(handwriting, "SHARE", 1)
    sticks, labels = np.zeros((120, 28, 28), np.uint8), np.tile([1, 7, 9, 4], 30)
    sticks[:, 4:24, 13:15] = 255
    styled = sticks.copy()
    handwriting.restyle(styled, labels, np.random.default_rng(0))
    assert np.array_equal(styled[labels == 4], sticks[labels == 4])
    added = {}  # the depth of the row with the most ink, from 0 to 1
    for label in (1, 7, 9):
        rows = [each.sum(axis=1)[each.any(axis=1)] for each in styled[labels == label].astype(int)]
        added[label] = np.median([np.argmax(row) / len(row) for row in rows])
    assert added[1] < 0.5 < added[7] < 0.75 < added[9]
