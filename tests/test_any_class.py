"""A model of uncropped images of any classes reads a learner's picture."""

from pathlib import Path

import numpy as np
import pytest
from conftest import IMAGES, LABELS, QUICK, TEST_IMAGES, TEST_LABELS, flags, trained
from doodles import on_white, shape, shapes
from drawings import BLANKS, KINDS
from matplotlib import cbook
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageOps
from test_handwriting import CLEAR
from test_own_data import in_an_empty_folder, table, text, write, write_pictures  # noqa: F401
from test_sketchpad import SEVEN, drag

from workshop import Problem, load_model, predict, read_picture, save_model
from workshop.command.draw import draw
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


def model_of(**classes):
    labels = [name for name, images in classes.items() for _ in images]
    return trained(np.concatenate(list(classes.values())), labels, epochs=10)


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


@pytest.mark.parametrize(
    "classes",
    [
        {"small": {"sizes": (0.25, 0.35)}, "large": {}},
        {
            "left": {"sizes": (0.3, 0.4), "across": 0.3},
            "right": {"sizes": (0.3, 0.4), "across": 0.7},
        },
    ],
)
def test_where_size_or_place_is_the_class_only_pictures_of_the_training_size_are_taken(classes):
    images = {name: shapes("ring", **drawn) for name, drawn in classes.items()}
    model = model_of(**images)
    for name, (image, *_) in images.items():
        for picture in (image, 255 - image):
            assert read_picture(model, Image.fromarray(picture))[0] == name
    with pytest.raises(Problem, match="only pictures of 28x28.*--crop"):
        read_picture(model, on_white("ring", 0.3))
    with pytest.raises(Problem, match="Cannot use --draw.*--crop"):
        draw(checked_reader(model))


def test_a_new_picture_gets_the_usual_size_place_and_shades():
    kinds = {kind: shapes(kind, sizes=(0.4, 0.4), across=0.3) for kind in ("ring", "cross")}
    model = model_of(**{kind: 200 - np.array(images) // 2 for kind, images in kinds.items()})
    seen = checked_reader(model).read(on_white("ring", 0.8)).least_sure.image
    rows, columns = np.nonzero(seen < 150)
    assert (seen.max(), seen.min()) == pytest.approx((200, 73), abs=3)
    assert (np.ptp(rows), rows.mean(), columns.mean()) == pytest.approx((12.5, 14, 8.4), abs=1)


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
    assert "each picture whole" in checked_reader(model).remark


@pytest.mark.parametrize("data", ["letters", "letters.csv", "letters.npz"])
def test_the_command_reads_with_a_model_from_any_form(run, letters, mnist, data):
    images, labels = letters[0][:600], letters[1][:600]
    write_pictures("letters", images, labels)
    write("letters.csv", text(table(images, labels)))
    np.savez("letters.npz", x_train=images, y_train=labels)
    KINDS["shadow"](mnist[TEST_IMAGES][3]).save("mine.jpg")
    result = run(*flags(data=data, epochs=3), "--predict", "mine.jpg")
    assert "mine.jpg: A (" in result.out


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


def test_a_version_4_model_keeps_its_answers_and_takes_pictures_whole_on_its_paper():
    model = load_model(Path(__file__).with_name("version-4-shapes.npz"))
    assert model.settings.crop is False
    for kind in ("ring", "cross"):
        assert set(predict(model, shapes(kind))) == {kind}
        assert read_picture(model, shape(kind, 0.6, 280, pen=20, ink=0, paper=230))[0] == kind


def test_noughts_and_crosses_named_0_and_1_are_no_digits():
    model = model_of(**{"0": shapes("ring"), "1": shapes("cross")})
    assert [read_picture(model, on_white(kind, 0.6))[0] for kind in ("ring", "cross")] == ["0", "1"]
