"""Data as people have it gives the right result, or a refusal that names the cause."""

import re
from pathlib import Path

import numpy as np
import pytest
from conftest import (
    IMAGES,
    LABELS,
    QUICK,
    TEST_IMAGES,
    TEST_LABELS,
    flags,
    trained,
    weights_of,
    write_folder,
)
from PIL import Image
from scipy import ndimage
from test_own_data import in_an_empty_folder, read, table, text, write, write_pictures  # noqa: F401

import neural_network as nn
from workshop import Problem, load_model, predict, predict_proba, save_model


@pytest.fixture
def digits(mnist):
    return mnist[IMAGES][:2000], mnist[LABELS][:2000]


@pytest.fixture
def few(small):
    return small[IMAGES][:90], small[LABELS][:90]


def test_dark_ink_on_white_trains_the_very_same_network(digits):
    images, labels = digits
    expected = weights_of(trained(images, labels, **QUICK))
    assert np.array_equal(weights_of(trained(255 - images, labels, **QUICK)), expected)


def test_pencil_on_uneven_paper_trains_nearly_as_well(digits):
    images, labels = digits
    light = np.random.default_rng(0).uniform(190, 215, (2000, 1, 1)) + np.linspace(-8, 8, 28)
    pencil = np.uint8(light - images * 0.4)
    clean, model = (trained(inputs, labels, epochs=2) for inputs in (images, pencil))
    assert model.test_accuracy > clean.test_accuracy - 0.04 > 0.8
    assert np.array_equal(predict(model, pencil[:99] / 255), predict(model, pencil[:99]))
    with pytest.raises(Problem, match="inverted"):
        predict(model, images[0])


def test_release_2s_model_of_dark_on_white_keeps_its_answers():
    model = load_model(Path(__file__).with_name("version-2-on-white.npz"))
    inputs, labels = read("digits").test
    assert np.mean(predict(model, 16 - inputs) == labels) == model.test_accuracy > 0.8


@pytest.mark.parametrize("mode, said", [("RGB", False), ("HSV", True)])
def test_it_says_when_it_made_colours_grey(few, capsys, mode, said):
    def tint(picture):
        return Image.merge(mode, [picture] * 3).convert("RGB")

    read(write_pictures("data", *few, tint))
    assert ("Made 90 colour pictures grey" in capsys.readouterr().out) == said


def test_a_class_that_is_scored_but_never_trained_on_is_named(few, small, capsys):
    others = small[TEST_IMAGES][:90]
    images, names = few[0], np.array(["one", "two", "six"] * 30)
    trained(images, names, others, np.where(names == "one", "One", names))
    assert re.search("30 of the 90 test .* never trained on: 'One'", capsys.readouterr().out)
    with pytest.raises(Problem, match="never trained on: 'ONE', 'SIX', 'TWO'"):
        trained(images, names, others, np.char.upper(names))


@pytest.mark.parametrize("placeholder", [-1, 0])
def test_placeholder_test_labels_are_refused(few, placeholder):
    with pytest.raises(Problem, match=f"every test label is '{placeholder}'"):
        trained(*few, few[0], [placeholder] * 90)


def test_the_start_of_two_sorted_files_is_refused(small):
    order = np.tile(np.argsort(small[LABELS]), 2)
    with pytest.raises(Problem, match="never trained on.*'9'.*raise train_size"):
        trained(
            small[IMAGES][order],
            small[LABELS][order],
            small[TEST_IMAGES],
            small[TEST_LABELS],
            train_size=70,
        )


def test_a_class_may_be_called_train(few):
    names = ["bus", "car", "train"] * 30
    write_pictures("parts/train", few[0], names)
    write_pictures("parts/test", few[0], names)
    for folder in (write_pictures("plain", few[0], names), "parts"):
        assert read(folder).classes.tolist() == ["bus", "car", "train"]
    with pytest.raises(Problem, match="test: it may be a class"):
        read(write_pictures("unclear", few[0], ["bus", "car", "test"] * 30))


@pytest.mark.parametrize("name", ["val", "valid", "validation"])
def test_a_validation_folder_serves_as_the_test_part(few, small, name, capsys):
    write_pictures("data/train", *few)
    write_pictures(f"data/{name}", small[TEST_IMAGES][:20], few[1])
    write_pictures("data", few[0][:7], ["test"] * 7)  # as Kaggle has it, with no labels
    assert [len(part.labels) for part in read("data")[:2]] == [90, 20]
    assert "Left out 7 of the pictures" in capsys.readouterr().out


def test_a_long_sorted_csv_with_no_header(digits):
    order = np.argsort(digits[1], kind="stable")
    rows = table(digits[0][order], digits[1][order])
    label_of = dict(zip(map(bytes, digits[0]), digits[1]))
    for saved in (rows, [row[1:] + row[:1] for row in rows]):
        training, test, classes, *_ = read(write("sorted.csv", text(saved)))
        assert classes.tolist() == list(range(10)) == sorted(set(training.labels[:100]))
        assert [label_of[bytes(image)] for image in training.inputs] == training.labels.tolist()
        assert len(training.labels) + len(test.labels) == 2000


def test_a_folder_with_a_built_in_name_is_pointed_out(run, few):
    write_pictures("digits", *few)
    assert re.search(r"(?s)built-in digits.*\./digits.*64-32-10", run(*flags(data="digits")).out)
    assert "784-32-10" in run(*flags(data="./digits")).out


def test_emnist_is_upright_with_letters_for_names_in_either_form(small, capsys):
    labels = np.arange(200) % 3 + 23
    stored = {name: v.transpose(0, 2, 1) if v.ndim == 3 else labels for name, v in small.items()}
    write_folder(Path("idx"), stored, "emnist-balanced-{}".format)
    for part, name in (("train", IMAGES), ("test", TEST_IMAGES)):
        write(f"csv/emnist-balanced-{part}.csv", text(table(stored[name], labels)))
    for folder in ("idx", "csv"):
        write(f"{folder}/emnist-balanced-mapping.txt", "23 78\r\n24 79\r\n25 97\r\n")
        found = read(folder)
        assert found.classes.tolist() == ["N", "O", "a"]
        assert np.array_equal(found.test.inputs, small[TEST_IMAGES])
        assert "Turned the pictures upright" in capsys.readouterr().out
    write("csv/emnist-balanced-mapping.txt", "23 78\n")
    with pytest.raises(Problem, match="mapping.txt: it must give each label"):
        read("csv")


@pytest.mark.parametrize("kind", [int, float, object])
def test_a_column_of_times_keeps_its_seconds(kind, tmp_path):
    labels = np.arange(300) % 3
    times = (1_700_000_000 + 20 * labels + np.arange(300) % 7).astype(kind)[:, None]
    save_model(trained(times, labels, epochs=10), tmp_path / "times.npz")
    assert np.array_equal(predict(load_model(tmp_path / "times.npz"), times), labels)


@pytest.mark.parametrize(
    "labels, message",
    [
        (["cat", "dog", np.nan] * 30, r"labels\[2\] .*missing"),
        ([[1], [1, 2]] * 45, "ragged"),
    ],
)
def test_bad_labels_are_refused(few, labels, message):
    with pytest.raises(Problem, match=message):
        trained(few[0], labels)


def test_prices_are_not_classes():
    prices = np.random.default_rng(0).integers(30_000, size=100_000) / 100
    with pytest.raises(Problem, match=r"\d{5} different labels.*limit is 1,000"):
        trained(np.ones((100_000, 2)), prices)


# ---- Answering


@pytest.mark.parametrize(
    "spoil", [lambda x: 255 - x, lambda x: 1 - x / 255, lambda x: (x / 255 - 0.13) / 0.31]
)
def test_inverted_or_standardized_images_are_refused(model, few, spoil):
    for images in (few[0], few[0][0]):
        with pytest.raises(Problem, match="read_picture"):
            predict(model, spoil(images))


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x * 1.0000001,
        lambda x: x + np.random.default_rng(0).normal(0, 0.1, x.shape),
        lambda x: ndimage.rotate(x, 5, (1, 2), reshape=False),
        lambda x: ndimage.gaussian_filter(x, (0, 0.6, 0.6)),
    ],
)
def test_pixels_that_stray_a_little_keep_their_scale(model, small, change):
    images = change(small[TEST_IMAGES] / 255)
    assert np.mean(predict(model, images) == small[TEST_LABELS]) > 0.93
    assert np.array_equal(predict(model, images), predict(model, images * 255))


def test_predict_takes_every_shape_that_fit_takes_and_only_a_model(model, few):
    images, expected = few[0], predict(model, few[0])
    for inputs in (images[..., None], images[:, None], images.reshape(90, 784), list(images)):
        assert np.array_equal(predict(model, inputs), expected)
        assert predict(model, inputs[0]) == expected[0]
    with pytest.raises(Problem, match="load_model"):
        predict("model-mnist.npz", images)


def test_predict_proba_is_softmax_in_the_order_of_the_classes(model, few):
    (w0, b0), (w1, b1) = model.network
    powers = np.exp(np.maximum(few[0].reshape(90, 784) / 255 @ w0 + b0, 0) @ w1 + b1)
    scores = predict_proba(model, few[0])
    assert scores == pytest.approx(powers / powers.sum(axis=1, keepdims=True), abs=1e-5)
    assert np.array_equal(model.classes[scores.argmax(axis=1)], predict(model, few[0]))
    assert predict_proba(model, few[0][0]).shape == (10,)


def test_under_squared_loss_a_score_is_the_clipped_output(few):
    scores = nn.LOSSES["squared"].scores(np.array([[-0.5, 0.1, 0.6, 1.2]]))
    assert scores.tolist() == [[0, 0.1, 0.6, 1]]
    scores = predict_proba(trained(*few, loss="squared"), few[0])
    assert scores.min() >= 0 and scores.sum(axis=1) == pytest.approx(1, abs=1e-5)
