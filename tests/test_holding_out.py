"""A score is on images that the network has never learned from."""

import re

import numpy as np
import pytest
from conftest import IMAGES, LABELS, TEST_IMAGES, TEST_LABELS, flags, settings, trained
from test_own_data import in_an_empty_folder, write_pictures  # noqa: F401

from workshop.datasets import load_data
from workshop.datasets.arrays import from_python


def load(*arrays):
    return load_data(settings(data="arrays"), from_python(*arrays, *[None] * (4 - len(arrays))))[0]


def images_in(*parts):
    return {bytes(row) for part in parts for row in part.inputs}


@pytest.mark.parametrize("crop", [True, False])
@pytest.mark.parametrize("copies", [2, 4])
def test_copies_of_an_image_are_never_on_both_sides(small, crop, copies):
    write_pictures("data", [*small[IMAGES][:100]] * copies, [*small[LABELS][:100]] * copies)
    data, _ = load_data(settings(data="data", crop=crop))
    assert data.test.labels.size > 8 * copies
    assert images_in(data.test).isdisjoint(images_in(data.training, data.validation))


def test_validation_images_that_are_trained_on_are_left_out_or_owned_up_to(small, capsys):
    images, labels = small[IMAGES], small[LABELS]
    data = load(np.concatenate([images, images[:100]]), np.concatenate([labels, labels[:100]]))
    assert images_in(data.validation).isdisjoint(images_in(data.training))
    assert re.search(r"Left out \d+ of the \d+ validation images", capsys.readouterr().out)
    load(np.tile(images[:30], (9, 1, 1)), np.tile(labels[:30], 9))
    assert "the validation score is on the training examples" in capsys.readouterr().out


def test_test_images_that_are_trained_on_are_left_out_and_counted(run, small):
    write_pictures("data/train", small[IMAGES], small[LABELS])
    write_pictures("data/test", small[IMAGES][:30], small[LABELS])
    out = run(*flags(data="data")).out
    assert "Left out 30 of the 30 test images" in out and "There is no test part" in out
    write_pictures("data/test", small[TEST_IMAGES][:20], small[TEST_LABELS], first=100)
    out = run(*flags(data="data")).out
    assert "Left out 30 of the 50 test images" in out and " of 20)" in out


def test_adding_pictures_moves_no_old_one_into_the_test_part(small):
    write_pictures("data", small[IMAGES][:120], small[LABELS])
    before, _ = load_data(settings(data="data"))
    write_pictures("data", small[IMAGES][:128], small[LABELS])
    after, _ = load_data(settings(data="data"))
    assert images_in(before.test) <= images_in(after.test)
    assert images_in(after.test).isdisjoint(images_in(before.training, before.validation))


def test_a_sixth_is_held_out_of_drawings_and_of_noise(mnist):
    noise = np.random.default_rng(0).integers(256, size=(6000, 8, 8))
    for images in (mnist[IMAGES][:6000], noise):
        assert load(images, mnist[LABELS][:6000]).test.labels.size == pytest.approx(1000, abs=90)


def test_no_class_is_held_out_whole(small):
    model = trained(np.tile(small[IMAGES][:30], (4, 1, 1)), np.tile(np.arange(30), 4), epochs=5)
    assert model.is_tested_on_training and model.test_accuracy > 0.9


def test_a_table_keeps_its_equal_rows_and_its_random_split():
    rows, labels = np.eye(2)[np.arange(60) % 2], np.arange(60) % 2
    assert load(rows, labels).test.labels.size == 10
    assert load(rows, labels, rows, labels).test.labels.size == 60


def test_built_in_data_stays_as_it_is():
    data, _ = load_data(settings(data="digits"))
    assert [part.labels.size for part in data[:3]] == [1293, 144, 360]
