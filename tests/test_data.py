"""Section 2: folders as people have them, files that are wrong, and the split."""

import gzip
import struct

import numpy as np
import pytest
from conftest import IMAGES, LABELS, TEST_IMAGES, TEST_LABELS, flags, idx, settings, write_folder

import neural_network as nn


def load(folder, **changes):
    return nn.load_data(settings(data=str(folder), **changes), [])


def assert_holds(folder, files):
    train, test = nn.load_images(str(folder), [])
    for loaded, name in zip([*train, *test], nn.MNIST_FILES):
        assert np.array_equal(loaded, files[name])


def test_mnist_is_as_published(mnist):
    assert mnist[IMAGES].shape == (60000, 28, 28) and mnist[TEST_IMAGES].shape == (10000, 28, 28)
    assert mnist[LABELS][:5].tolist() == [5, 0, 4, 1, 9]


LAYOUTS = {
    "archives": [("{}.gz".format, gzip.compress)],
    "unzipped": [(str, bytes)],
    "unzipped but named .gz": [("{}.gz".format, bytes)],
    "dotted": [(lambda name: name.replace("-idx", ".idx"), bytes)],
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
        assert np.array_equal(nn.read_idx(path, IMAGES, False), values)
        path.write_bytes(content[: rng.integers(len(content))])
        with pytest.raises(nn.Problem):
            nn.read_idx(path, IMAGES, False)


@pytest.mark.parametrize(
    "name, spoil, cause",
    [
        (LABELS, lambda files: idx(files[IMAGES]), "other than IDX labels"),
        (IMAGES, lambda files: idx(files[LABELS]), "other than IDX images"),
        (IMAGES, lambda files: b"<!DOCTYPE html><p>Log in", "web page"),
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
    error = run(*flags(data=folder)).error
    assert name in error and cause in error


def test_a_missing_file_is_named_and_not_downloaded(run, tmp_path, small):
    (write_folder(tmp_path / "data", small) / f"{TEST_LABELS}.gz").unlink()
    result = run(*flags(data="data"))
    assert f"has no {TEST_LABELS}" in result.error and "Download" not in result.out


def test_two_data_sets_are_refused(run, tmp_path, small):
    write_folder(tmp_path / "data/MNIST", small)
    write_folder(tmp_path / "data/Other", {name: values[::-1] for name, values in small.items()})
    assert "two data sets" in run(*flags(data="data")).error


def test_size_classes_and_scale_come_from_the_files(run, tmp_path, small):
    files = {name: v[:, 4:24, 8:20] // 8 if v.ndim == 3 else v % 3 for name, v in small.items()}
    data = load(write_folder(tmp_path / "narrow", files))
    assert (data.shape, data.classes) == ((20, 12), 3)
    assert nn.normalize(data.train.inputs, data.scaling).max() == 1
    assert run(*flags(data="narrow", distort=True)).error is None
    assert (tmp_path / "model-narrow.npz").exists()


def test_validation_comes_out_of_the_first_n_even_if_they_are_sorted(tmp_path, small):
    order = np.argsort(small[LABELS])
    data = load(write_folder(tmp_path, {n: v[order] for n, v in small.items()}), train_size=150)
    assert (len(data.train.labels), len(data.validation.labels)) == (135, 15)
    used = [*data.train.inputs, *data.validation.inputs]
    assert sorted(map(bytes, used)) == sorted(map(bytes, small[IMAGES][order[:150]]))
    assert len(set(data.validation.labels)) > 4


def test_spirals_follow_their_formula_and_are_standardized():
    data = load("spirals", noise=0, train_size=400, validation=0.2)
    assert [len(part.labels) for part in data[:3]] == [320, 80, 1000]
    points = data.test.inputs @ [1, 1j] * (1 - 2 * data.test.labels)
    assert points == pytest.approx(abs(points) * np.exp(3j * np.pi * abs(points)))
    inputs = nn.normalize(data.train.inputs, data.scaling)
    assert [*inputs.mean(axis=0), *inputs.std(axis=0)] == pytest.approx([0, 0, 1, 1], abs=1e-4)


def test_the_number_of_test_points_leaves_the_training_points_alone():
    assert np.array_equal(load("moons").train.inputs, load("moons", test_size=5).train.inputs)
