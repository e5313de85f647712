"""Training pictures and new pictures go through one function."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from conftest import IMAGES, LABELS, flags, trained
from doodles import dimmed, doodle, on_white, published, shape, shapes, sign, snapshot, trimmed
from drawings import BLANKS, KINDS
from matplotlib import cbook
from PIL import Image, ImageDraw, ImageOps
from test_own_data import in_an_empty_folder, read, write_pictures  # noqa: F401

from workshop import Problem, load_model, predict, predict_proba, read_picture, save_model
from workshop.ink.cropping import cropped
from workshop.reader.readings import checked_reader

DOODLES = "house wave flag ring"
SYMBOLS = "plus minus times dot"
wide = partial(doodle, canvas=(200, 100), drift=0.02, pen=5)
on_a_page = partial(doodle, canvas=(400, 300), radius=0.15, drift=0.25, pen=8)


def write_set(classes, draw, count=30, folder="set"):
    rng = np.random.default_rng(0)
    for name in classes.split():
        write_pictures(folder, [np.asarray(draw(name, rng)) for _ in range(count)], [name] * count)
    return folder


def model_of(classes, draw, count=30, **changes):
    return trained(data=write_set(classes, draw, count), hidden=[100], epochs=3, **changes)


def assert_reads(model, classes, draw):
    """Nine in ten are right, and no more than one in twenty is sure but wrong."""
    rng, reader = np.random.default_rng(1), checked_reader(model)
    truths = np.resize(classes.split(), 20)
    answers = [reader.read(draw(name, rng)).least_sure for name in truths]
    wrong = [answer.score for answer, truth in zip(answers, truths) if answer.text != truth]
    assert len(wrong) <= 2 and sum(score >= 0.8 for score in wrong) <= 1


@pytest.mark.parametrize(
    "classes, count, draw, draw_new",
    [
        (DOODLES, 30, snapshot, snapshot),
        (DOODLES, 30, doodle, partial(doodle, radius=0.15, drift=0.25)),
        ("up down", 80, sign, lambda *a: trimmed(sign(*a))),
        ("glad sad", 120, sign, lambda *a: dimmed(sign(*a))),
        ("ring oval", 60, wide, lambda *a: dimmed(wide(*a))),
        ("ring times empty", 60, published, partial(doodle, pen=6)),
        (SYMBOLS, 60, published, on_a_page),
    ],
    ids=["photographed", "doodles", "arrows", "faces", "wide", "with-empty", "symbols"],
)
def test_new_pictures_are_read_however_they_are_framed(classes, count, draw, draw_new):
    assert_reads(model_of(classes, draw, count), classes, draw_new)


def test_digits_together_with_symbols_answer_a_symbol(mnist):
    write_pictures("set", mnist[IMAGES][:600], mnist[LABELS])
    assert_reads(model_of(SYMBOLS, published, count=60), SYMBOLS, on_a_page)


def test_the_network_sees_the_same_image_in_training_and_in_reading():
    model = model_of("ring wave", doodle, count=5)
    seen = [checked_reader(model).read(Image.open(path)) for path in Path("set").rglob("*.png")]
    training = read("set", crop=None).training.inputs
    assert {bytes(np.uint8(each.least_sure.image)) for each in seen} == set(map(bytes, training))


def test_a_score_is_the_mean_over_small_shifts():
    model = model_of("ring wave", doodle, count=5)
    picture = doodle("ring", np.random.default_rng(1))
    shifts = [(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0)]
    images = [np.roll(cropped(picture), shift, (0, 1)) for shift in shifts]
    expected = predict_proba(model._replace(method="whole"), images).mean(axis=0).max()
    assert read_picture(model, picture)[1] == pytest.approx(expected)


# ---- The function


def test_ink_fits_20_pixels_in_its_true_proportions_and_its_mass_is_centred():
    picture = Image.new("L", (500, 200), 240)
    ImageDraw.Draw(picture).polygon((300, 20, 460, 20, 300, 100), 60)
    image = cropped(picture)
    rows, columns = np.nonzero(image)
    assert (np.ptp(rows) + 1, np.ptp(columns) + 1) == (10, 20) and image.max() > 245
    centre = [np.average(places, weights=image[rows, columns]) for places in (rows, columns)]
    assert centre == pytest.approx([14, 14], abs=0.5)


@pytest.mark.parametrize(
    "kind", sorted(set(KINDS) - {"cloth", "frame", "specks", "small sheet on a desk"})
)
def test_any_paper_and_pen_give_much_the_same_image(mnist, kind):
    digit = mnist[IMAGES][1]
    assert np.corrcoef(cropped(KINDS[kind](digit)).ravel(), digit.ravel())[0, 1] > 0.7


@pytest.mark.parametrize("kind", ["ring", "disc", "box", "cross"])
def test_a_tight_crop_gives_the_image_that_a_page_does(kind):
    page = shape(kind, 0.4, page=400, pen=10, ink=0, paper=255)
    assert np.abs(np.int16(cropped(trimmed(page))) - cropped(page)).mean() < 2


@pytest.mark.parametrize("box", [(30, 30, 32, 32), (395, 0, 399, 399)], ids=["speck", "cell edge"])
def test_what_is_far_from_the_drawing_is_left_out(box):
    picture = on_white("ring", 0.3)
    clean = cropped(picture)
    ImageDraw.Draw(picture).rectangle(box, 30)
    assert likeness(cropped(picture), clean) > 0.95


def likeness(image, other):
    """Their correlation. A centre of mass between two pixels may round either way."""
    shifts = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)]
    return max(np.corrcoef(np.roll(image, by, (0, 1)).flat, other.flat)[0, 1] for by in shifts)


def grainy(shades):
    return Image.fromarray(np.uint8(np.random.default_rng(0).normal(shades, 2).clip(0, 255)))


ROWS, COLUMNS = np.indices((400, 400))
RULING = ROWS % 40 < 2
SURROUNDINGS = {
    "scanned ruling": lambda page: page - 70 * (page > 99) * RULING,
    "scanned squares": lambda page: page - 70 * (page > 99) * (RULING | RULING.T),
    "a hard shadow in even light": lambda page: page * np.where(COLUMNS > 250, 0.6, 1),
    "an evenly lit desk": lambda page: np.pad(page, 100, constant_values=70),
    "a desk on one side": lambda page: np.where(COLUMNS > 340, 40, page),
    "a narrow rim of desk": lambda page: np.pad(page, 40, constant_values=70),
}


@pytest.mark.parametrize("kind", SURROUNDINGS)
def test_what_lies_around_a_pen_drawing_is_no_ink(kind):
    picture = on_white("ring", 0.4)
    image = cropped(grainy(SURROUNDINGS[kind](np.asarray(picture))))
    assert likeness(image, cropped(picture)) > 0.9


@pytest.mark.parametrize("size", [0.15, 0.6])
def test_a_filled_shape_is_found_in_light_that_falls_off(size):
    picture = on_white("disc", size)
    image = cropped(grainy(np.asarray(picture) * (0.9 - 0.15 * ROWS / 400)))
    assert likeness(image, cropped(picture)) > 0.9


def test_any_size_and_any_pixels_give_an_image():
    rng = np.random.default_rng(0)
    for _ in range(150):
        size = rng.choice([1, 2, 5, 28, 65, 700], 2, p=[0.2, 0.2, 0.2, 0.2, 0.15, 0.05])
        pixels = rng.integers(256, size=size, dtype=np.uint8)
        pixels *= rng.random(size) < rng.choice([0.001, 0.05, 1])
        assert cropped(Image.fromarray(pixels)).shape == (28, 28)


# ---- The setting


def photo_crop(name, rng):
    photo = Image.open(cbook.get_sample_data("grace_hopper.jpg"))
    left, top = int(rng.integers(150)), int(rng.integers(100)) + 150 * (name == "lower")
    return photo.crop((left, top, left + 350, top + 350)).reduce(4)


@pytest.mark.parametrize(
    "data, words, is_cropped",
    [
        ("drawings", [], True),
        ("drawings", ["--no-crop"], False),
        ("photos", [], False),
        ("mine.npz", [], False),
        ("mine.npz", ["--crop"], True),
    ],
)
def test_the_run_says_which_it_did_and_names_the_other_flag(run, data, words, is_cropped):
    write_set("ring wave", doodle, count=4, folder="drawings")
    write_set("upper lower", photo_crop, count=4, folder="photos")
    np.savez("mine.npz", x_train=shapes("ring", 4) + shapes("box", 4), y_train=[*"aaaabbbb"])
    (line,) = [line for line in run(*flags(data=data), *words).out.split("\n") if "-crop" in line]
    assert line.startswith("Cropped") == line.endswith("--no-crop.") == is_cropped
    assert (load_model(f"model-{Path(data).stem}.npz").method == "cropped") == is_cropped


def test_a_table_cannot_be_cropped():
    with pytest.raises(Problem, match="crop need images"):
        trained(data="moons", crop=True)


def test_without_cropping_size_may_be_the_class_on_any_paper():
    sizes = {"small": (0.25, 0.35), "large": (0.55, 0.7)}
    for name in sizes:
        write_pictures("set", shapes("ring", sizes=sizes[name]), [name] * 40)
    model = trained(data="set", crop=False, epochs=10)
    for name, size in (("small", 0.3), ("large", 0.6)):
        assert read_picture(model, shape("ring", size, 280, pen=20, ink=0, paper=220))[0] == name


@pytest.mark.parametrize("shades", [{"ink": (255, 90)}, {"paper": (0, 110)}])
def test_without_cropping_a_shade_may_be_the_class(shades):
    ((part, values),) = shades.items()

    def draw(name, rng):
        return shape("disc", rng.uniform(0.4, 0.7), **{part: values[name == "b"]})

    assert_reads(model_of("a b", draw, count=100, crop=False), "a b", draw)


def test_plain_paper_is_cropped_without_scipy(monkeypatch):
    for name in [name for name in sys.modules if name.startswith(("scipy", "workshop."))]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "scipy", None)
    from workshop.datasets.search import read_path

    assert read_path(Path(write_set("ring wave", doodle, count=3))).is_cropped


# ---- Blank pictures


def test_a_blank_training_picture_is_left_out_and_named(capsys):
    write_set("ring wave", doodle, count=6)
    BLANKS["shadow"]().save("set/wave/oops.png")
    model = trained(data="set")
    out = capsys.readouterr().out
    assert f"Left out {Path('set/wave/oops.png')}, in which no ink" in out and "wave (6)" in out
    for blank in ("white", "shadow", "ruled"):
        with pytest.raises(Problem, match="blank"):
            read_picture(model, BLANKS[blank]())
    with pytest.raises(Problem, match="Image 1 looks blank"):
        predict(model, [shapes("ring")[0], np.zeros((28, 28))])


@pytest.mark.parametrize("crop", [True, False])
def test_a_blank_class_is_kept_and_answered(crop, capsys):
    save_model(model_of("ring times empty", published, crop=crop), "mine.npz")
    out = capsys.readouterr().out
    assert "in which no ink" not in out and ("most pictures of 'empty'" in out) == crop
    assert read_picture(load_model("mine.npz"), BLANKS["white"]())[0] == "empty"


# ---- predict()


def test_predict_crops_images_of_any_size_paper_and_scale():
    model = model_of("ring wave", doodle)
    rng = np.random.default_rng(1)
    pictures = [doodle(name, rng, canvas=(400, 300), radius=0.15) for name in ("wave", "ring")]
    images = np.array(pictures)
    small = np.array([ImageOps.invert(trimmed(each)).resize((28, 28)) for each in pictures])
    for stack in (images, images / 255, 255 - images, small.reshape(2, 784), small[..., None]):
        assert predict(model, stack).tolist() == ["wave", "ring"]
        assert predict(model, stack[1]) == "ring"
    with pytest.raises(Problem, match="read_picture"):
        predict(model, np.asarray(pictures[0].convert("RGB")))
