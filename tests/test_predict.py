"""--predict: which model it uses, which files it reads, and what it prints and draws."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import IMAGES, LABELS, QUICK, TEST_IMAGES, flags, trained, write_folder
from PIL import Image, ImageDraw

import neural_network as nn
from workshop import load_model, read_picture, save_model
from workshop.reader import marks, readings


def page(mnist, lines, height=84):
    """MNIST's test digits at these places, dark on white. The first ten are 7210414959."""
    sheet = np.vstack([np.hstack(mnist[TEST_IMAGES][line]) for line in lines])
    return Image.fromarray(255 - np.pad(sheet, 9)).resize(
        tuple(np.add(sheet.shape[::-1], 18) * height // 28)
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
    assert answers(result) == {"7.png": "7", "sheet.png": "721 / 041"}
    assert re.search(r"model-mnist.npz \(9\d\.\d0% right on 1,000", result.out)
    picture, _, scores = result.figures["your_digits.png"]().axes[3:]
    assert [tag.get_text() for tag in picture.texts] == list("721041") and len(picture.patches) == 6
    assert f"({max(bar.get_height() for bar in scores.patches):.1f}%)" in scores.get_title()
    assert f"721 / 041 {scores.get_title()[2:]}" in result.out


def test_the_score_needs_both_networks_and_an_unsure_digit_gets_a_runner_up(
    predict, mnist, seven, monkeypatch
):
    scores = np.array([[0.6, 0.32] + [0.01] * 8, np.eye(10)[5]])
    monkeypatch.setattr(readings, "class_scores", lambda _, images: scores[: len(images)])
    monkeypatch.setattr(marks, "judge", lambda _: np.array([0.25, 0.25, 0, 0, 0, 0.5, *[0] * 6]))
    page(mnist, [[0, 1]]).save("two.png")
    out = predict("7.png", "two.png").out
    assert "7.png: 0 (15.0%), or perhaps 1 (8.0%)\ntwo.png: 05 (15.0%)\n" in out


@pytest.mark.parametrize(
    "scores, said",
    [
        ([0.527, 0.001], "0 (52.7%)"),
        ([0.0, 0.072], "0 (0.0%), but the judge disagrees: perhaps 1 (7.2%)"),
        ([0.001, 0.004], "0 (0.1%)"),
    ],
)
def test_only_a_runner_up_that_is_worth_a_look_is_offered(scores, said):
    character = readings.Character("0", scores[0], np.array(scores), None, None)
    assert str(readings.Reading(None, [[character]], "0", ["0", "1"])) == said


def test_what_is_not_a_digit_is_flagged(predict, mnist):
    sheet = page(mnist, [[0, 1]])
    sheet.paste(255, (110, 0, 220, 138))
    ImageDraw.Draw(sheet).line((130, 100, 130, 45, 155, 80, 180, 45, 180, 100), 0, 7)
    sheet.save("7M.png")
    result = predict("7M.png", fails=True)
    assert answers(result) == {"7M.png": "7?"} and "a letter" in result.err and result.error == 1


def test_only_the_first_page_of_a_tiff_is_read_and_it_says_so(predict, mnist, seven):
    seven.save("one.tif")
    seven.save("two.tif", save_all=True, append_images=[page(mnist, [[1]])])
    result = predict("one.tif", "two.tif")
    assert answers(result) == {"one.tif": "7", "two.tif": "7"}
    assert re.fullmatch("two.tif: .*only the first was read.\n", result.err)


def test_read_picture_agrees_with_the_command(predict, model, mnist):
    (sheet := page(mnist, [[0, 1], [3, 4]])).save("sheet.png")
    text, score = read_picture(model, "sheet.png")
    assert f"sheet.png: 72 / 04 ({score:.1%})" in predict("sheet.png").out
    with Image.open("sheet.png") as opened:
        for picture in (sheet, opened, Path("sheet.png")):
            assert read_picture(model, picture) == (text, score)
    for bad, cause in (("gone.png", "gone.png.*No such file"), (np.array(sheet), "fromarray")):
        with pytest.raises(nn.Problem, match=cause):
            read_picture(model, bad)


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
    result = predict("all", fails=True)
    assert result.error and answers(result) == {str(Path("all/deeper/7.PNG")): "7"}
    assert re.fullmatch(r".*blank.png: .*blank.*\n.*text.jpg: .*not a picture.*\n", result.err)


def test_wildcards_are_expanded(predict, seven):
    Path("my [1]").mkdir()
    seven.save("my [1]/a.jpg")
    assert list(answers(predict("my [1]/*.jpg", "?.png"))) == [str(Path("my [1]/a.jpg")), "7.png"]


@pytest.mark.parametrize("path, cause", [("*.gif", "does not exist"), (".", "no pictures")])
def test_paths_are_checked_before_training(run, path, cause):
    result = run(*flags(), "--predict", path, fails=True)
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
    assert list(predict("your_digits-1.png", mine, fails=True).figures) == ["your_digits-2.png"]


def test_it_trains_only_when_a_flag_differs_from_the_model(run, seven):
    for size, trains in ((2000, True), (2000, False), (3000, True)):
        result = run(*flags(train_size=size, test_size=100, **QUICK), "--predict", "7.png")
        assert ("Epoch 1" in result.out) == trains and answers(result) == {"7.png": "7"}
    assert "train_size 2000 -> 3000" in result.out
    assert load_model("earlier/model-mnist-1.npz").settings.train_size == 2000


def test_folders_of_one_name_are_different_data(run, seven, small, tmp_path):
    write_folder(tmp_path / "a/raw", small)
    write_folder(tmp_path / "b/raw", {name: values[::-1] for name, values in small.items()})
    for data, trains in (("a/raw", True), (tmp_path / "a/raw", False), ("b/raw", True)):
        assert ("Epoch 1" in run(*flags(data=data, epochs=4), "--predict", "7.png").out) == trains


@pytest.mark.parametrize(
    "spoil",
    [
        lambda images, labels: (images.transpose(0, 2, 1), labels),
        lambda images, labels: (images, (labels + 1) % 10),
    ],
)
def test_a_model_that_cannot_read_digits_is_refused(predict, mnist, seven, spoil):
    model = trained(*spoil(mnist[IMAGES][:1500], mnist[LABELS][:1500]), learning_rate=0.003)
    save_model(model._replace(settings=model.settings._replace(data="mnist")), "model-mnist.npz")
    result = predict("7.png", fails=True)
    assert re.search(r"is only [0-4]?\d\.\d0% right.*transposed.*predict\(\)", result.error)
    assert not answers(result)


def test_a_model_is_refused_after_an_edit_that_breaks_it(predict, seven, monkeypatch):
    monkeypatch.setitem(nn.ACTIVATIONS, "relu", nn.Activation(np.cos, np.sin))
    assert "maths has been edited" in predict("7.png", fails=True).error
    monkeypatch.delitem(nn.ACTIVATIONS, "relu")
    with pytest.raises(nn.Problem, match="needs relu"):
        readings.checked_reader(load_model("model-mnist.npz"))


def test_a_model_of_folders_answers_by_name(run, mnist, monkeypatch):
    for i, (image, label) in enumerate(zip(mnist[IMAGES][:300], mnist[LABELS])):
        if name := {0: "ring", 1: "stick"}.get(label):
            Path("shapes", name).mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).resize((60, 60)).save(f"shapes/{name}/{i}.png")
    for i in (2, 3):
        Image.fromarray(mnist[TEST_IMAGES][i]).resize((300, 300)).convert("RGB").save(f"{i}.jpg")
    words = [*flags(data="shapes", epochs=3), "--predict", "2.jpg", "3.jpg"]
    for result in (run(*words), run(*words)):
        assert answers(result) == {"2.jpg": "stick", "3.jpg": "ring"} and "cropping" in result.out
    assert result.figures["your_digits.png"]().axes[2].get_title().startswith("stick")
    monkeypatch.setitem(nn.ACTIVATIONS, "relu", nn.Activation(np.cos, np.sin))
    assert "maths has been edited" in run(*words, fails=True).error


@pytest.mark.parametrize("data", ["my.shapes", "digits.npz"])
def test_reading_needs_only_the_model(run, mnist, seven, tmp_path, monkeypatch, data):
    files = {name: values[:400] for name, values in mnist.items()}
    write_folder(tmp_path / "first/my.shapes", files)
    np.savez("first/digits.npz", x_train=files[IMAGES], y_train=files[LABELS])
    monkeypatch.chdir("first")
    run(*flags(data=data, epochs=3))
    monkeypatch.chdir(tmp_path)
    shutil.copytree("first", "copied")
    shutil.copytree("first", "alone", ignore=shutil.ignore_patterns(data))
    for folder in ("copied", "alone", "renamed"):
        if folder == "renamed":
            (tmp_path / "first").rename(tmp_path / folder)
        monkeypatch.chdir(tmp_path / folder)
        words = ["--model", *Path().glob("model-*")] if folder == "alone" else ["--data", data]
        result = run(*words, "--predict", "../7.png")
        assert list(answers(result).values()) == ["7"] and "Epoch" not in result.out, folder


def test_ten_digits_on_white_read_a_number_and_four_digits_read_one_thing(mnist):
    images, labels = 255 - mnist[IMAGES][:4000], mnist[LABELS][:4000]
    ten = trained(images, labels, epochs=3, **QUICK)
    assert read_picture(ten, page(mnist, [[1, 2, 3, 30]]))[0] == "2103"
    four = trained(images[labels < 4], labels[labels < 4], epochs=3, **QUICK)
    assert "MNIST" not in readings.checked_reader(four).remark
    assert [read_picture(four, page(mnist, [[i]]))[0] for i in (1, 2, 3, 30)] == list("2103")


def test_an_edit_to_the_script_does_not_reach_the_judge(mnist, monkeypatch):
    before = marks.judge(mnist[TEST_IMAGES][0])
    for name in ("forward", "normalize", "softmax", "outputs_for", "Layer"):
        monkeypatch.delattr(nn, name)
    assert np.array_equal(marks.judge(mnist[TEST_IMAGES][0]), before) and before[7] > 0.95
