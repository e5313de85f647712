"""Section 8: --predict, on pictures drawn from MNIST test digits."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import TEST_IMAGES, TEST_LABELS, flags, start
from drawings import BLANKS, KINDS, row_of
from PIL import Image

import neural_network as nn


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    out = tmp_path_factory.mktemp("model")
    words = flags(hidden=[128], optimizer="momentum", learning_rate=1, batch_size=128, epochs=3)
    assert start(*words, "--out", out).wait() == 0
    return out / "model-mnist.npz"


@pytest.fixture
def predict(run, model_file):
    shutil.copy(model_file, ".")
    return lambda *paths, **options: run("--data", "mnist", "--predict", *paths, **options)


@pytest.fixture
def seven(mnist):
    return KINDS["shadow"](mnist[TEST_IMAGES][0])


def readings(result):
    return dict(re.findall(r"^(.+): (\d) \(\d+\.\d%\)", result.out, re.M))


def count_right(predict, mnist, kind, count):
    for i, (image, label) in enumerate(zip(mnist[TEST_IMAGES][:count], mnist[TEST_LABELS])):
        KINDS[kind](image).save(f"{label}-{i}.tif")
    return sum(name[0] == digit for name, digit in readings(predict(".")).items())


@pytest.mark.parametrize("kind", KINDS)
def test_kinds_of_picture(predict, mnist, kind):
    assert count_right(predict, mnist, kind, 8) >= 7


def test_mnist_digits_read_as_well_as_in_training(predict, mnist, model_file):
    model, images = nn.load_model(model_file), mnist[TEST_IMAGES][:1000].reshape(1000, -1)
    outputs = nn.predict(model.network, images, model.scaling, model.settings)
    direct = np.sum(outputs.argmax(axis=1) == mnist[TEST_LABELS][:1000])
    assert count_right(predict, mnist, "28x28", 1000) >= direct - 10


def test_formats_give_the_same_image(tmp_path, seven):
    for suffix in ("png", "JPG", "bmp", "gif", "tiff", "webp"):
        seven.save(tmp_path / f"plain.{suffix}")
    seven.quantize().save(tmp_path / "palette.png")
    seven.convert("CMYK").save(tmp_path / "cmyk.jpg")
    for suffix in ("png", "tif"):
        Image.fromarray(np.uint16(seven.convert("L")) * 257).save(tmp_path / f"16-bit.{suffix}")
    exif = Image.Exif()
    exif[0x0112] = 6  # "turn me clockwise"
    for suffix in ("jpg", "png", "webp", "tif"):
        seven.rotate(90, expand=True).save(tmp_path / f"turned.{suffix}", exif=exif)
    expected = nn.read_digit(tmp_path / "plain.png")[1].astype(int)
    for path in tmp_path.iterdir():
        assert np.abs(nn.read_digit(path)[1] - expected).mean() < 6, path.name


def test_it_ends_as_mnist_does(tmp_path, seven):
    seven.save(tmp_path / "7.png")
    image = nn.read_digit(tmp_path / "7.png")[1]
    assert np.ptp(np.argwhere(image), axis=0).max() == 19 and image.max() >= 250
    centre = [np.average(places, weights=image) for places in np.indices((28, 28))]
    assert centre == pytest.approx([14, 14], abs=0.5)


@pytest.mark.parametrize("kind", BLANKS)
def test_a_blank_page_gets_no_digit(predict, kind):
    BLANKS[kind]().save("page.png")
    result = predict("page.png")
    assert result.error and not readings(result) and re.match("page.png: .*blank", result.err)


@pytest.mark.parametrize("count, height", [(2, 300), (2, 50), (3, 160), (6, 160)])
def test_a_row_of_digits_is_refused(predict, mnist, count, height):
    row_of(mnist[TEST_IMAGES][:count], height).save("row.png")
    assert "row of digits" in predict("row.png").err


def test_each_bad_picture_gets_a_line_and_the_rest_are_read(predict, seven, monkeypatch):
    Path("all/deeper").mkdir(parents=True)
    seven.save("all/deeper/7.PNG")
    for name in ("notes.txt", "report.pdf", "._7.png", "text.jpg", "phone.HEIC"):
        Path("all", name).write_text("no picture")
    Path("all/cut.png").write_bytes(Path("all/deeper/7.PNG").read_bytes()[:5000])
    Image.new("1", (10000, 9000)).save("all/huge.png")
    result = predict("all")
    assert result.error and readings(result) == {str(Path("all/deeper/7.PNG")): "7"}
    causes = ["cut.png: .*damaged", "huge.png: .*limit", "HEIC: .*JPEG", "text.jpg: .*not a pic"]
    assert len(result.err.splitlines()) == 4 and re.search("(?s)" + ".*".join(causes), result.err)


def test_names_are_drawn_as_plain_text(predict, seven):
    name = "café $_{$ 七.png"
    seven.save(name)
    result = predict(name, draw=True)
    assert readings(result) == {name: "7"} and Path("your_digits.png").exists()
    assert "Epoch" not in result.out and re.search(r"model-mnist.npz.*\d\d\.\d\d%", result.out)
    assert readings(predict(".")) == {name: "7"}  # the script's own figure is not handwriting


def test_an_unsure_reading_names_the_runner_up(predict, seven, monkeypatch):
    seven.save("7.png")
    monkeypatch.setattr(nn, "predict", lambda *_: np.log([[0.6, 0.32] + [0.01] * 8]))
    assert "7.png: 0 (60.0%), or perhaps 1 (32.0%)" in predict("7.png").out


def test_it_trains_when_the_model_is_missing_or_a_setting_is_given(run, seven):
    seven.save("7.png")
    for _ in range(2):
        result = run(*flags(train_size=1000, loss="squared"), "--predict", "7.png")
        assert "Epoch 1" in result.out and readings(result) == {"7.png": "7"}


@pytest.mark.parametrize("path, cause", [("gone.png", "does not exist"), (".", "no pictures")])
def test_paths_are_checked_before_training(run, path, cause):
    result = run(*flags(), "--predict", path)
    assert cause in result.error and not result.out
