"""--predict: which model it uses, which files it reads, and what it prints and draws."""

import re
from pathlib import Path

import numpy as np
import pytest
from conftest import IMAGES, LABELS, QUICK, TEST_IMAGES, flags, trained, write_folder
from PIL import Image

import neural_network as nn
from workshop import load_model, save_model
from workshop.reader import readings


def page(mnist, lines, height=84):
    """MNIST's test digits at these places, dark on white. The first ten are 7210414959."""
    sheet = np.vstack([np.hstack(mnist[TEST_IMAGES][line]) for line in lines])
    return Image.fromarray(255 - np.pad(sheet, 9)).resize(
        np.add(sheet.shape[::-1], 18) * height // 28
    )


@pytest.fixture
def seven(mnist, tmp_path):
    page(mnist, [[0]]).save(tmp_path / "7.png")
    return page(mnist, [[0]])


@pytest.fixture
def predict(run, model):
    save_model(model, "model-mnist.npz")
    return lambda *words, **options: run("--data", "mnist", "--predict", *words, **options)


def answers(result):
    return dict(re.findall(r"^(.+\.\w+): (.+?) \(\d+\.\d%\)", result.out, re.M))


def test_lines_digits_and_the_least_sure_score(predict, mnist, seven):
    page(mnist, [[0, 1, 2], [3, 4, 5]]).save("sheet.png")
    result = predict("7.png", "sheet.png")
    assert result.error is None and answers(result) == {"7.png": "7", "sheet.png": "721 / 041"}
    assert re.search(r"model-mnist.npz \(9\d\.\d0% right on 1,000", result.out)
    picture, _, scores = result.figures["your_digits.png"]().axes[3:]
    assert [tag.get_text() for tag in picture.texts] == list("721041") and len(picture.patches) == 6
    assert f"721 / 041 {scores.get_title()[2:]}" in result.out


def test_unsure_readings(predict, mnist, seven, monkeypatch):
    scores = np.array([[0.6, 0.32] + [0.01] * 8, np.eye(10)[5]])
    monkeypatch.setattr(readings, "class_scores", lambda _, images: scores[: len(images)])
    page(mnist, [[0, 1]]).save("two.png")
    out = predict("7.png", "two.png").out
    assert "7.png: 0 (60.0%), or perhaps 1 (32.0%)\ntwo.png: 05 (60.0%)\n" in out


def test_tangled_digits_are_flagged(predict, mnist, monkeypatch):
    page(mnist, [[0, 1]]).save("two.png")
    first, second = readings.find_digits(Image.open("two.png").convert("RGB"))[0]
    monkeypatch.setattr(readings, "find_digits", lambda _: [[first, second._replace(tangled=True)]])
    result = predict("two.png")
    assert answers(result) == {"two.png": "7?"} and "touch" in result.err and result.error == 1


def test_of_many_pictures_the_least_sure_are_drawn(predict, mnist):
    for i in range(12):
        page(mnist, [[i]]).save(f"{i}.png")
    result = predict(".")
    sureness = {name: float(s) for name, s in re.findall(r"(\d+.png): \d \((.*?)%", result.out)}
    figure = result.figures["your_digits.png"]()
    drawn = [sureness.pop(axes.get_title()) for axes in figure.axes[::3]]
    assert (
        max(drawn) <= min(sureness.values()) and "6 least sure of 12" in figure.texts[0].get_text()
    )


def test_each_bad_picture_gets_a_line_and_the_rest_are_read(predict, seven):
    Path("all/deeper").mkdir(parents=True)
    seven.save("all/deeper/7.PNG")
    for name in ("notes.txt", "report.pdf", "._7.png", "text.jpg"):
        Path("all", name).write_text("no picture")
    Image.new("L", (90, 90)).save("all/blank.png")
    result = predict("all")
    assert result.error and answers(result) == {str(Path("all/deeper/7.PNG")): "7"}
    assert re.fullmatch(r".*blank.png: .*blank.*\n.*text.jpg: .*not a picture.*\n", result.err)


def test_wildcards_are_expanded(predict, seven):
    Path("my [1]").mkdir()
    seven.save("my [1]/a.jpg")
    assert list(answers(predict("my [1]/*.jpg", "?.png"))) == [str(Path("my [1]/a.jpg")), "7.png"]


@pytest.mark.parametrize("path, cause", [("*.gif", "does not exist"), (".", "no pictures")])
def test_paths_are_checked_before_training(run, path, cause):
    result = run(*flags(), "--predict", path)
    assert cause in result.error and not result.out


def test_names_stay_text_and_the_figure_is_not_taken_for_handwriting(predict, seven, model):
    name = Path("7.png").rename("café $_{$ 七.png").name
    save_model(model, "model-mnist.npz")  # now there is an earlier/ too
    assert answers(predict(name, draw=True)) == {name: "7"} and Path("your_digits.png").exists()
    assert answers(predict(".")) == {name: "7"}


def test_a_picture_named_like_the_figure_is_never_overwritten(predict, seven):
    mine = Path("7.png").rename("your_digits.png")
    before = mine.read_bytes()
    assert answers(predict(mine, draw=True)) == answers(predict(".")) == {mine.name: "7"}
    assert mine.read_bytes() == before
    assert list(predict("your_digits-1.png", mine).figures) == ["your_digits-2.png"]


def test_it_trains_only_when_a_flag_differs_from_the_model(run, seven):
    for size, trains in ((2000, True), (2000, False), (3000, True)):
        result = run(*flags(train_size=size, test_size=100, **QUICK), "--predict", "7.png")
        assert ("Epoch 1" in result.out) == trains and answers(result) == {"7.png": "7"}
    assert "train_size 2000 -> 3000" in result.out
    assert load_model("earlier/model-mnist-1.npz").settings.train_size == 2000


def test_folders_of_one_name_are_different_data(run, seven, small, tmp_path):
    for name in "ab":
        write_folder(tmp_path / name / "raw", small)
    for data, trains in (("a/raw", True), (tmp_path / "a/raw", False), ("b/raw", True)):
        assert ("Epoch 1" in run(*flags(data=data, epochs=4), "--predict", "7.png").out) == trains


def test_it_says_how_settings_differs_from_the_model(predict, model, seven):
    save_model(model._replace(settings=model.settings._replace(epochs=12345)), "model-mnist.npz")
    out = predict("7.png").out
    assert "epochs 12345 -> " in out and "without --predict" in out and "Epoch" not in out


@pytest.mark.parametrize(
    "spoil",
    [
        lambda images, labels: (images.transpose(0, 2, 1), labels),
        lambda images, labels: (255 - images, labels),
        lambda images, labels: (images, (labels + 1) % 10),
    ],
)
def test_a_model_that_cannot_read_digits_is_refused(predict, mnist, seven, spoil):
    model = trained(*spoil(mnist[IMAGES][:1500], mnist[LABELS][:1500]), learning_rate=0.003)
    save_model(model._replace(settings=model.settings._replace(data="mnist")), "model-mnist.npz")
    result = predict("7.png")
    assert re.search(r"is [0-4]?\d\.\d0% right.*transposed.*predict\(\)", result.error)
    assert not answers(result)


def test_a_model_is_refused_after_an_edit_that_breaks_it(predict, seven, monkeypatch):
    monkeypatch.setitem(nn.ACTIVATIONS, "relu", nn.Activation(np.cos, np.sin))
    assert "edit to the maths" in predict("7.png").error
    monkeypatch.delitem(nn.ACTIVATIONS, "relu")
    with pytest.raises(nn.Problem, match="needs relu"):
        readings.checked_reader(load_model("model-mnist.npz"), Path())


def test_a_model_of_folders_takes_pictures_whole_and_answers_by_name(run, mnist, monkeypatch):
    for i, (image, label) in enumerate(zip(mnist[IMAGES][:300], mnist[LABELS])):
        if name := {0: "ring", 1: "stick"}.get(label):
            Path("shapes", name).mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).resize((60, 40)).save(f"shapes/{name}/{i}.png")
    for i in (2, 3):
        Image.fromarray(mnist[TEST_IMAGES][i]).resize((200, 300)).convert("RGB").save(f"{i}.jpg")
    words = [*flags(data="shapes", epochs=3), "--predict", "2.jpg", "3.jpg"]
    for result in (run(*words), run(*words)):
        assert answers(result) == {"2.jpg": "stick", "3.jpg": "ring"} and "whole" in result.out
    assert result.figures["your_digits.png"]().axes[2].get_title().startswith("stick")
    monkeypatch.setitem(nn.ACTIVATIONS, "relu", nn.Activation(np.cos, np.sin))
    assert "maths has been edited" in run(*words).error
