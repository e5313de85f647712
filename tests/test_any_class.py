"""A model of any classes reads a learner's picture, and is that of today's data."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import IMAGES, LABELS, QUICK, TEST_IMAGES, TEST_LABELS, flags, trained
from drawings import BLANKS, KINDS
from matplotlib import cbook
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageOps
from test_handwriting import CLEAR
from test_own_data import in_an_empty_folder, table, text, write, write_pictures  # noqa: F401
from test_sketchpad import SEVEN, drag

from workshop import Problem, load_model, predict, predict_proba, read_picture, save_model
from workshop.command import saved_model
from workshop.command.sketchpad import Sketchpad
from workshop.disk.pictures import squeezed
from workshop.reader.readings import checked_reader

LETTERS = np.array(list("ABCDEFGHIJ"))


@pytest.fixture(scope="module")
def letters(mnist):
    return mnist[IMAGES][:3000], LETTERS[mnist[LABELS][:3000]]


@pytest.fixture(scope="module")
def lettered(letters):
    return trained(*letters, epochs=5, **QUICK)


def shape(kind, size, page=28, centre=(0.5, 0.5), pen=2, ink=255, paper=0):
    """A ring, disc, box or cross. Its size and centre are shares of the page."""
    picture = Image.new("L", (page, page), paper)
    x, y = centre
    box = [round(page * side) for side in (x - size / 2, y - size / 2, x + size / 2, y + size / 2)]
    left, top, right, bottom = box
    draw = ImageDraw.Draw(picture)
    if kind == "cross":
        draw.line(box, ink, pen)
        draw.line((left, bottom, right, top), ink, pen)
    elif kind == "box":
        draw.rectangle(box, None, ink, pen)
    else:
        draw.ellipse(box, ink if kind == "disc" else None, ink, pen)
    return picture


def shapes(kind, count=40, sizes=(0.5, 0.7), across=0.5):
    rng = np.random.default_rng(0)
    centres = rng.uniform(-0.04, 0.04, (count, 2)) + (across, 0.5)
    return [np.asarray(shape(kind, rng.uniform(*sizes), centre=centre)) for centre in centres]


def model_of(**classes):
    labels = [name for name, images in classes.items() for _ in images]
    return trained(np.concatenate(list(classes.values())), labels, epochs=10)


def on_white(kind, size, centre=(0.5, 0.5)):
    return shape(kind, size, page=400, centre=centre, pen=6, ink=30, paper=245)


# ---- A picture of any class


@pytest.mark.parametrize(
    "kind", ["28x28 on white", "shadow", "pencil", "small, off centre", "ruled", "tight crop"]
)
def test_a_picture_unlike_the_training_ones_is_brought_to_them(lettered, mnist, kind):
    pictures = [KINDS[kind](mnist[TEST_IMAGES][CLEAR[label]]) for label in (0, 1, 3, 4, 7)]
    assert [read_picture(lettered, picture)[0] for picture in pictures] == list("ABDEH")


@pytest.mark.parametrize(
    "stored",
    [
        lambda images: 255 - images,
        lambda images: images / 255,
        lambda images: images // 16,
        lambda images: np.uint8(200 - images * 0.4),
        lambda images: images[:, 2:-2:2, ::2],
    ],
)
def test_it_holds_for_any_paper_scale_and_shape(letters, mnist, stored):
    images, labels = letters
    save_model(trained(stored(images), labels, epochs=5, **QUICK), "mine.npz")
    pictures = [KINDS["shadow"](mnist[TEST_IMAGES][CLEAR[label]]) for label in (0, 1, 7)]
    assert [read_picture(load_model("mine.npz"), each)[0] for each in pictures] == list("ABH")


def test_pictures_like_the_training_ones_are_left_alone(lettered, mnist):
    images = mnist[TEST_IMAGES][:100]
    answers, scores = zip(*(read_picture(lettered, Image.fromarray(image)) for image in images))
    assert list(answers) == predict(lettered, images).tolist()
    assert scores == pytest.approx(predict_proba(lettered, images).max(axis=1), abs=1e-5)


def test_size_may_be_the_class():
    model = model_of(small=shapes("ring", sizes=(0.25, 0.35)), large=shapes("ring"))
    for name, size in (("small", 0.3), ("large", 0.6)):
        assert read_picture(model, shape("ring", size))[0] == name
        assert read_picture(model, on_white("ring", size, centre=(0.35, 0.6)))[0] == name
    assert [read_picture(model, on_white("ring", s))[0] for s in (0.1, 0.9)] == ["small", "large"]


def test_place_may_be_the_class():
    sides = {"left": 0.3, "right": 0.7}
    model = model_of(**{n: shapes("ring", sizes=(0.3, 0.4), across=x) for n, x in sides.items()})
    for name, x in sides.items():
        assert read_picture(model, on_white("ring", 0.2, centre=(x, 0.3)))[0] == name


def test_a_filled_shape_stays_filled_and_a_box_is_no_frame():
    kinds = ["ring", "disc", "box", "cross"]
    model = model_of(**{kind: shapes(kind, count=150) for kind in kinds})
    for size, centre in ((0.2, (0.3, 0.7)), (0.6, (0.5, 0.5)), (0.9, (0.5, 0.5))):
        assert [read_picture(model, on_white(kind, size, centre))[0] for kind in kinds] == kinds
    cut_out = Image.merge("LA", [Image.new("L", (400, 400)), shape("disc", 0.98, page=400)])
    assert read_picture(model, cut_out)[0] == "disc"
    with pytest.raises(Problem, match="blank"):
        read_picture(model, Image.new("L", (90, 90), 255))


@pytest.mark.parametrize(
    "kind", ["shadow", "ruled", "squared", "desk", "noise", "punched hole", "sheet on a desk"]
)
def test_a_photo_of_an_empty_page_gets_no_answer(lettered, kind):
    with pytest.raises(Problem, match="blank"):
        read_picture(lettered, BLANKS[kind]())


@pytest.mark.parametrize("kind", ["sheet on a desk", "small sheet on a desk"])
def test_a_sheet_on_a_desk_is_not_taken_for_the_drawing(lettered, mnist, kind):
    pictures = [KINDS[kind](mnist[TEST_IMAGES][CLEAR[label]]) for label in (0, 1, 7)]
    assert [read_picture(lettered, picture)[0] for picture in pictures] == list("ABH")


def test_a_frame_around_the_picture_is_not_its_paper(lettered, mnist):
    picture = ImageOps.expand(KINDS["paint program"](mnist[TEST_IMAGES][CLEAR[7]]), 2, "black")
    assert read_picture(lettered, picture)[0] == "H"


def test_a_thin_pen_on_shaded_paper_is_no_photograph():
    def shaded(image):
        return np.linspace(190, 215, 28) - image * 0.15

    kinds = ["ring", "cross"]
    model = model_of(**{kind: [shaded(image) for image in shapes(kind)] for kind in kinds})
    assert [read_picture(model, on_white(kind, 0.3))[0] for kind in kinds] == kinds


def test_a_few_negatives_in_training_do_not_make_every_paper_usual():
    kinds = {kind: shapes(kind) for kind in ("ring", "cross")}
    kinds["ring"][:3] = [255 - image for image in kinds["ring"][:3]]
    model = model_of(**kinds)
    assert [read_picture(model, on_white(kind, 0.6))[0] for kind in kinds] == list(kinds)


@pytest.mark.parametrize("ink, paper", [("black", 255), ("orange", 255), ("white", 0)])
def test_only_white_ink_gets_black_behind_it(ink, paper):
    picture = Image.new("RGBA", (28, 28), ink)
    picture.putalpha(shape("ring", 0.6))
    assert squeezed(picture, (28, 28))[0, 0] == paper


def test_photographs_are_taken_whole():
    photo = np.asarray(Image.open(cbook.get_sample_data("grace_hopper.jpg")).convert("L").reduce(4))
    corners = np.random.default_rng(0).integers(100, size=(200, 2))
    crops = np.array([photo[y : y + 28, x : x + 28] for y, x in corners])
    model = trained(crops, np.where(corners[:, 0] < 50, "top", "bottom"))
    for image in (crops[0], 255 - crops[0], np.asarray(on_white("ring", 0.5).resize((28, 28)))):
        seen = checked_reader(model).read(Image.fromarray(image)).least_sure.image
        assert np.array_equal(seen, image)
    assert "no plain paper" in checked_reader(model).remark


@pytest.mark.parametrize("data", ["letters", "letters.csv", "letters.npz"])
def test_the_command_reads_with_a_model_from_any_form(run, letters, mnist, data):
    images, labels = letters[0][:600], letters[1][:600]
    write_pictures("letters", images, labels)
    write("letters.csv", text(table(images, labels)))
    np.savez("letters.npz", x_train=images, y_train=labels)
    KINDS["shadow"](mnist[TEST_IMAGES][3]).save("mine.jpg")
    result = run(*flags(data=data, epochs=3), "--predict", "mine.jpg")
    assert result.error is None and "mine.jpg: A (" in result.out


def test_the_sketchpad_reads_any_class(lettered):
    figure = Figure(figsize=(8, 6))
    FigureCanvasAgg(figure)
    Sketchpad(figure, checked_reader(lettered))
    figure.canvas.draw()
    assert drag(figure, SEVEN).startswith("H (")


def test_a_version_3_model_gets_its_paper_matched(mnist):
    model = load_model(Path(__file__).with_name("version-3-shapes.npz"))
    for label, name in enumerate(["ring", "stick"]):
        images = mnist[TEST_IMAGES][mnist[TEST_LABELS] == label][:10]
        assert {read_picture(model, Image.fromarray(255 - each))[0] for each in images} == {name}


def test_other_things_under_the_names_of_digits_are_refused_with_the_way_out():
    model = model_of(**{"0": shapes("cross"), "1": shapes("ring")})
    with pytest.raises(Problem, match="cannot read digits.*need names other than 0 to 9"):
        read_picture(model, shape("ring", 0.6))


# ---- The model fits the data


def add_class(folder, kind, name=None):
    return write_pictures(folder, shapes(kind, count=20), [name or kind] * 20)


@pytest.fixture
def ask(run):
    """What --predict prints for a cross, with a model that first learns rings and boxes."""
    shape("cross", 0.6).save("new.png")
    add_class("week1/train", "ring")
    add_class("week1/train", "box")
    run(*flags(data="week1/train", epochs=5))
    return lambda data="week1/train": run(*flags(data=data, epochs=5), "--predict", "new.png").out


def is_trained_anew(out):
    assert ("are not those that" in out) == ("Epoch" in out)
    return "Epoch" in out


def test_a_new_class_is_learned_before_it_answers(ask):
    add_class("week1/train", "cross")
    out = ask()
    assert is_trained_anew(out) and "new.png: cross (" in out
    assert not is_trained_anew(ask())


@pytest.mark.parametrize(
    "change",
    [
        lambda: os.rename("week1/train/ring", "week1/train/round"),
        lambda: os.remove("week1/train/ring/3.png"),
        lambda: shape("ring", 0.4).save("week1/train/ring/3.png"),
        lambda: os.rename("week1/train/ring/3.png", "week1/train/box/99.png"),
    ],
)
def test_any_change_to_the_examples_trains_anew(ask, change):
    change()
    assert is_trained_anew(ask())


def test_training_anew_keeps_the_models_settings(ask, run):
    before = load_model("model-train.npz").settings
    add_class("week1/train", "cross")
    assert is_trained_anew(run("--data", "week1/train", "--predict", "new.png").out)
    assert load_model("model-train.npz").settings == before


def test_unchanged_files_are_not_read_even_after_a_move(ask, monkeypatch):
    monkeypatch.setattr(saved_model, "load_data", None)
    assert not is_trained_anew(ask())
    os.rename("week1", "week2")
    assert not is_trained_anew(ask("week2/train"))


def test_a_copy_or_a_stray_file_is_the_same_data(ask):
    shutil.copytree("week1", "copy")
    write("week1/train/notes.txt", "to do")
    assert not is_trained_anew(ask("copy/train")) and not is_trained_anew(ask())


def test_other_data_under_the_same_name_is_noticed_when_the_first_is_gone(ask):
    first = os.path.abspath("week1/train")
    os.rename("week1", "old")
    out = ask("week2/train")
    assert not is_trained_anew(out) and f"learned from {first}\n" in out and "new.png: " in out
    add_class("week2/train", "ring")
    add_class("week2/train", "cross")
    assert "new.png: cross (" in ask("week2/train")


def test_a_file_with_the_same_name_and_test_part_is_other_data(run):
    shape("cross", 0.6).save("new.png")
    images, labels = shapes("ring") + shapes("cross"), np.repeat(["a", "b"], 40)
    answers = []
    for training_labels in (labels, labels[::-1]):
        np.savez("mine.npz", x_train=images, y_train=training_labels, x_test=images, y_test=labels)
        out = run(*flags(data="mine.npz"), "--predict", "new.png").out
        answers += re.findall(r"new.png: (\w)", out)
    assert answers == ["b", "a"]


def test_an_older_model_is_checked_against_its_data_and_measures_it(ask):
    with np.load("model-train.npz") as file:
        contents = {key: file[key] for key in file if key not in ("ranges", "dimmest")}
    contents["fingerprints"] = re.sub(
        r'"(training|files)"', r'"no \1"', str(contents["fingerprints"])
    )
    np.savez("model-train.npz", **contents | {"format_version": 3})
    on_white("ring", 0.15, centre=(0.2, 0.8)).save("new.png")
    out = ask()
    assert not is_trained_anew(out) and "new.png: ring (" in out
    shape("ring", 0.4).save("week1/train/ring/99.png")
    assert is_trained_anew(ask())
