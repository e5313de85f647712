"""From a picture file to digits, on pictures drawn from MNIST's test digits."""

import io
import re
import struct
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from drawings import (
    BLANKS,
    KINDS,
    beside_cloth,
    in_frame,
    on_lines,
    on_sheet,
    paint,
    photo,
    picture,
    strokes,
    underlined,
    written,
)
from PIL import Image, ImageDraw

from neural_network import Problem
from workshop import read_picture
from workshop.disk.pictures import decode
from workshop.ink.page import as_page
from workshop.reader.page import find_lines

CLEAR = [3, 2, 1, 30, 4, 15, 21, 0, 84, 12]  # where the test set has a plain 0, 1, 2 and so on
ORIENTATION = 0x0112


@pytest.fixture(scope="module")
def digits(mnist):
    return mnist["t10k-images-idx3-ubyte"][CLEAR]


@pytest.fixture(scope="module")
def seven(digits):
    return KINDS["shadow"](digits[7])


@pytest.fixture
def write(digits):
    """write("12/34") is that text's ink coverage."""
    return lambda text, **options: written(
        [digits[[int(each) for each in line]] for line in text.split("/")], **options
    )


@pytest.fixture
def read(model, tmp_path):
    """The text in a picture, by way of a file, with / between the lines."""

    def read(image):
        image.save(tmp_path / "page.tif")
        return read_picture(model, tmp_path / "page.tif")[0].replace(" / ", "/")

    return read


def open_picture(path):
    return as_page(decode(path))


def find_digits(image):
    return find_lines(as_page(image))


def drawn(*strokes, size=(700, 280), pen=12):
    """As with a mouse: each stroke is x, y, x, y and so on."""
    image = Image.new("RGB", size, "white")
    for stroke in strokes:
        ImageDraw.Draw(image).line(stroke, "black", pen, "curve")
    return image


def boxes(image):
    return [[(m.left, m.top, m.right, m.bottom) for m in line] for line in find_digits(image)]


def only_image(path):
    ((digit,),) = find_digits(open_picture(path))
    return digit.image.astype(int)


# ---- One digit


def test_a_fleck_of_cloth_near_a_digit_is_at_worst_flagged(read, digits):
    assert [read(KINDS["cloth"](digits[label])).rstrip("?") for label in (0, 1, 4)] == list("014")


@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"cloth"}))
def test_kinds_of_picture(read, digits, kind):
    assert [read(KINDS[kind](digits[label])) for label in (0, 1, 4)] == ["0", "1", "4"]


@pytest.mark.parametrize("kind", BLANKS)
def test_a_blank_page_is_refused(read, kind):
    with pytest.raises(Problem, match="blank"):
        read(BLANKS[kind]())


def test_mnist_digits_read_as_well_as_in_training(mnist, classify):
    images, labels = mnist["t10k-images-idx3-ubyte"][:300], mnist["t10k-labels-idx1-ubyte"][:300]
    pages = [find_digits(Image.fromarray(image).convert("RGB")) for image in images]
    single = [len(page) == len(page[0]) == 1 and not page[0][0].sign for page in pages]
    answers = classify(np.array([page[0][0].image for page in pages]))
    assert np.sum(single & (answers == labels)) >= np.sum(classify(images) == labels) - 3


def test_a_digit_ends_as_mnists_do(seven):
    ((digit,),) = find_digits(seven)
    assert digit.image.shape == (28, 28) and digit.image.dtype == np.uint8
    assert np.ptp(np.argwhere(digit.image), axis=0).max() == 19 and digit.image.max() >= 250
    centre = [np.average(places, weights=digit.image) for places in np.indices((28, 28))]
    assert centre == pytest.approx([14, 14], abs=0.5)


def test_a_hairline_is_made_as_bold_as_mnist():
    ((digit,),) = find_digits(drawn((300, 40, 420, 40, 340, 240), pen=1))
    assert 1.7 < digit.image[16].sum() / 255 < 3


@pytest.mark.parametrize("side", [140, 500])
def test_a_box_is_in_the_pages_pixels(side):
    image = Image.new("RGB", (side, side), "white")
    box = (side // 2, side // 4, side * 4 // 7, side * 3 // 4)
    image.paste("black", box)
    assert boxes(image)[0][0] == pytest.approx(box, abs=1)


@pytest.mark.parametrize(
    "strokes",
    [
        [(300, 70, 295, 130, 370, 140, 375, 210, 290, 230), (325, 50, 420, 45)],  # 5, and its roof
        [(310, 40, 280, 150, 350, 150), (380, 50, 375, 240)],  # an open 4
        [(350, 40, 350, 205), (300, 235, 400, 235)],  # 1, and its foot
    ],
)
def test_a_digit_in_two_strokes_stays_one(strokes):
    assert [len(line) for line in boxes(drawn(*strokes))] == [1]


# ---- Several digits

PAGES = {
    "a row": ("0123456789", {}),
    "close": ("3074", {"gap": 3}),
    "ones": ("1171", {"gap": 8}),
    "far apart": ("27", {"gap": 300}),
    "stacked": ("0/6", {"spacing": 85}),
    "close lines": ("012/345/67", {"spacing": 85}),
    "climbing": ("012345", {"slope": -0.3}),
    "falling lines": ("01234/56789", {"slope": 0.25}),
    "diagonal": ("2/9", {"spacing": 200}),
}


@pytest.mark.parametrize("kind", PAGES)
def test_lines_run_down_and_digits_across(read, write, kind):
    text, options = PAGES[kind]
    assert read(photo(paint(write(text, **options)), shadow=0.3)) == text


@pytest.mark.parametrize("slope", [-0.3, 0.3])
def test_a_sloping_line_carries_on_past_a_wide_gap(read, write, slope):
    """Past the gap, the 4 is more than a digit's height above or below the 0."""
    ink = write("308847", slope=slope)
    inked_columns = ink.max(axis=0) > 0
    starts = np.flatnonzero(inked_columns[1:] & ~inked_columns[:-1])
    ink[:, starts[2] : starts[4]] = 0  # rub out both 8s
    assert read(picture(paint(ink))) == "30 47"


SURROUNDINGS = {
    "pale squares": lambda ink: photo(on_lines(ink, 170), shadow=0.2),
    "black squares": lambda ink: picture(on_lines(ink, 30, tilt=0)),
    "underline": lambda ink: picture(paint(underlined(ink))),
    "frame": lambda ink: in_frame(picture(paint(np.pad(ink, 60)))),
    "desk": lambda ink: on_sheet(np.pad(ink, 50), 0.7, tilt=-8),
    "cloth": lambda ink: photo(beside_cloth(paint(np.pad(ink, 120))), shadow=0),
    "chalk": lambda ink: photo(paint(ink, (240, 240, 240), (40, 60, 50)), shadow=0),
    "cropped": lambda ink: picture(paint(ink[40:-40, 40:-40])),
}


@pytest.mark.parametrize("kind", SURROUNDINGS)
def test_surroundings_are_not_read(read, write, kind):
    assert read(SURROUNDINGS[kind](write("30417"))) == "30417"


def test_a_pale_digit_beside_dark_ones_is_kept(read, write):
    ink = write("304", gap=40)
    ink[:, -100:] *= 0.55
    assert read(picture(paint(ink))) == "304"


def test_a_digit_in_deep_shadow_is_kept(read, write):
    colours = paint(write("304", gap=40), (40, 40, 40))
    colours[:, -120:] *= 0.45
    assert read(picture(colours)) == "304"


def test_small_zeros_stay_apart(read):
    image = drawn((200, 40, 200, 240), pen=10)
    for left in (245, 380):
        ImageDraw.Draw(image).ellipse((left, 125, left + 95, 240), None, "black", 10)
    assert read(image) == "100"


def test_a_small_digit_is_no_sign(read):
    image = drawn((100, 40, 220, 40, 140, 240), pen=8)
    ImageDraw.Draw(image).ellipse((270, 226, 284, 240), "black")
    ImageDraw.Draw(image).ellipse((330, 170, 380, 240), None, "black", 8)
    assert read(image) == "7.0"


SIGNS = {  # strokes between digits that stand from y = 40 to 110, around x = 0
    "point": (".", [(-3, 106, 3, 106)]),
    "comma": (",", [(3, 100, -4, 125)]),
    "minus": ("-", [(-14, 76, 14, 75)]),
    "colon": ("?", [(-3, 60, 3, 60), (-3, 98, 3, 98)]),
    "equals": ("?", [(-15, 66, 15, 66), (-15, 86, 15, 86)]),
    "plus": ("?", [(-16, 75, 16, 75), (0, 59, 0, 91)]),
    "slash": ("?", [(16, 30, -16, 120)]),
    "apostrophe": ("?", [(2, 38, -2, 56)]),
}


@pytest.mark.parametrize("kind", SIGNS)
def test_signs_between_digits(read, write, kind):
    left, right = write("30")[:, :-10], write("47")[:, 10:]
    height = min(len(left), len(right))
    image, (sign, lines) = picture(paint(np.hstack([left[:height], right[:height]]))), SIGNS[kind]
    for x, y, far_x, far_y in lines:
        ImageDraw.Draw(image).line((x + left.shape[1], y, far_x + left.shape[1], far_y), 0, 7)
    assert read(image) == f"30{sign}47"


@pytest.mark.parametrize(
    "stroke, text, is_sure",
    [((15, 76, 45, 75), "-30", True), ((-40, 106, -34, 106), "30.", False)],
)
def test_a_sign_in_an_odd_place_is_not_sure(model, write, stroke, text, is_sure):
    image = picture(paint(np.pad(write("30"), ((0, 0), (20, 20)))))
    x, y, far_x, far_y = stroke
    ImageDraw.Draw(image).line((x % image.width, y, far_x % image.width, far_y), 0, 7)
    answer, score = read_picture(model, image)
    assert (answer, score >= 0.8) == (text, is_sure)


def test_a_wide_gap_is_a_space_and_even_gaps_are_not(read, write):
    assert read(picture(paint(np.hstack([np.pad(write("30"), ((0, 0), (0, 30)))] * 2)))) == "30 30"
    assert read(picture(paint(write("3017", gap=110)))) == "3017"


@pytest.mark.parametrize("tilt", [0, 2])
@pytest.mark.parametrize("text", ["7", "4072"])
def test_digits_in_the_cells_of_a_form(read, digits, text, tilt):
    cells = [strokes(digits[int(each)], (100, 110), 100, (0, 5), thin=2) for each in text]
    image = picture(paint(np.pad(np.hstack(cells), 60)))
    for left in range(60, 60 + 100 * len(text), 100):
        ImageDraw.Draw(image).rectangle((left, 60, left + 102, 170), None, 0, 3)
    assert read(image.rotate(tilt, Image.Resampling.BICUBIC, fillcolor="white")) == text


@pytest.mark.parametrize("edge", [(-8, 5, -8, -5), (5, -8, -8, -8, -8, 5), (6, 3, 6, -20)])
def test_the_edge_of_a_cell_is_not_a_1(read, write, edge):
    image = picture(paint(write("30")))
    ImageDraw.Draw(image).line([v % image.size[i % 2] for i, v in enumerate(edge)], (70,) * 3, 4)
    assert read(image) == read(image.resize((60, 45))) == "30"


def test_letters_and_faces_are_never_sure(model):
    face = drawn((320, 110, 320, 120), (380, 110, 380, 120), (310, 170, 350, 195, 390, 170))
    ImageDraw.Draw(face).ellipse((250, 40, 450, 240), None, "black", 8)
    letters = [
        drawn((280, 240, 350, 40, 420, 240), (305, 170, 395, 170)),
        drawn((290, 40, 410, 240), (410, 40, 290, 240)),
        drawn((400, 40, 300, 40, 300, 240, 400, 240), (300, 140, 380, 140)),
    ]
    assert [read_picture(model, image)[1] < 0.3 for image in (face, *letters)] == [True] * 4


def test_what_lies_inside_a_ring_is_no_sign(read):
    image = drawn((310, 185, 350, 198, 390, 185), pen=8)
    ImageDraw.Draw(image).ellipse((250, 40, 450, 240), None, "black", 8)
    assert "?" in read(image)


def test_a_texture_is_refused_for_its_number_of_marks(read, digits):
    with pytest.raises(Problem, match=r"limit of \d+ marks"):
        read(Image.fromarray(np.tile(digits[7], (30, 30))))


def test_a_thick_white_0_is_not_read_by_its_hole(read):
    image = Image.new("L", (200, 240))
    ImageDraw.Draw(image).ellipse((25, 15, 175, 225), None, 255, 45)
    assert read(image) == "0"


@pytest.mark.parametrize("text", ["30", "07", "203"])
def test_digits_that_touch_are_parted(read, write, text):
    assert read(picture(paint(write(text, gap=-6, thin=0)))) == text


def test_a_cut_lowers_the_score(model, write):
    apart, touching = (picture(paint(write("30", gap=gap, thin=0))) for gap in (10, -6))
    assert read_picture(model, touching)[1] < 0.8 < read_picture(model, apart)[1]


def test_a_tangle_is_not_sure_and_its_neighbours_are_read(model, write):
    image = picture(paint(write("37", gap=260)))
    for left in range(150, 260, 25):
        ImageDraw.Draw(image).ellipse((left, 40, left + 60, 110), None, "black", 4)
    text, score = read_picture(model, image)
    assert re.fullmatch("3.+7", text) and score < 0.6


def test_touching_pairs_are_seldom_sure_with_the_wrong_count(model, mnist):
    images, wrong = mnist["t10k-images-idx3-ubyte"], 0
    for i in range(0, 200, 2):
        left, right = (written([[image]], thin=0)[:150] > 0.5 for image in images[i : i + 2])
        page = np.zeros((150, 400), bool)
        page[: len(left), : left.shape[1]] = left
        for x in range(200, 0, -1):  # slide the second up to the first, and two pixels on
            if (page[: len(right), x : x + right.shape[1]] & right).any():
                break
        page[: len(right), max(0, x - 2) :][:, : right.shape[1]] |= right
        text, score = read_picture(model, Image.fromarray(page))
        wrong += score >= 0.8 and len(text) != 2
    assert wrong <= 4


def test_fifty_digits_in_a_large_photo(tmp_path, write, classify):
    page = photo(paint(write("/".join(["0123456789"] * 5))), shadow=0.3)
    page.resize((4000, 3000), Image.Resampling.NEAREST).save(tmp_path / "page.jpg")
    lines = find_digits(open_picture(tmp_path / "page.jpg"))
    answers = [classify(np.array([digit.image for digit in line])).tolist() for line in lines]
    assert answers == [list(range(10))] * 5


# ---- Files


def test_formats_give_the_same_digit(tmp_path, seven):
    for suffix in ("png", "JPG", "bmp", "gif", "tiff", "webp"):
        seven.save(tmp_path / f"plain.{suffix}")
    seven.quantize().save(tmp_path / "palette.png")
    seven.convert("CMYK").save(tmp_path / "cmyk.jpg")
    seven.save(tmp_path / "misnamed.heic", "JPEG")
    exif = Image.Exif()
    exif[ORIENTATION] = 6  # "turn me clockwise"
    for suffix in ("jpg", "png", "webp", "tif"):
        seven.rotate(90, expand=True).save(tmp_path / f"turned.{suffix}", exif=exif)
    expected = only_image(tmp_path / "plain.png")
    for path in tmp_path.iterdir():
        assert np.abs(only_image(path) - expected).mean() < 6, path.name


@pytest.mark.parametrize(
    "orientation, first_row",
    [*enumerate([[1, 2, 3], [3, 2, 1], [6, 5, 4], [4, 5, 6], [1, 4], [4, 1], [6, 3], [3, 6]], 1)],
)
def test_each_orientation_is_undone(tmp_path, orientation, first_row):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    Image.fromarray(np.uint8([[1, 2, 3], [4, 5, 6]])).save(tmp_path / "turned.png", exif=exif)
    assert np.asarray(decode(tmp_path / "turned.png"))[0].tolist() == first_row


def test_odd_exif_does_no_harm(tmp_path, seven):
    turn = struct.pack("<HHII", ORIENTATION, 3, 1, 6)
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 4, b"abc")  # Pillow cannot write it back
    odd = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + turn + resolution_as_text + bytes(4)
    seven.rotate(90, expand=True).save(tmp_path / "odd.jpg", exif=odd)
    seven.save(tmp_path / "broken.png", exif=b"Exif\0\0not what it should be")
    assert [decode(path).size for path in tmp_path.iterdir()] == [seven.size] * 2


@pytest.mark.parametrize(
    "name, values",
    [
        ("16-bit.png", np.uint16([[0, 100, 200]]) * 257),
        ("12-bit.tif", np.uint16([[0, 1606, 3212]])),
        ("float.tif", np.float32([[0, 100, 200]]) / 255),
    ],
)
def test_deep_pictures_become_8_bits(tmp_path, name, values):
    Image.fromarray(values).save(tmp_path / name)
    assert np.asarray(decode(tmp_path / name)).tolist() == [[0, 100, 200]]


def test_decode_keeps_the_size_and_transparency(tmp_path):
    Image.new("LA", (1500, 5), (10, 20)).save(tmp_path / "clear.png")
    decoded, opened = decode(tmp_path / "clear.png"), open_picture(tmp_path / "clear.png")
    assert decoded.size == (1500, 5) and decoded.getpixel((0, 0)) == (10, 10, 10, 20)
    assert opened.size == (1200, 4) and opened.getpixel((0, 0))[3] == 255


def test_a_108_megapixel_jpeg_is_read(tmp_path, seven, classify, recwarn):
    seven.convert("L").resize((12000, 9000), Image.Resampling.NEAREST).save(tmp_path / "7.jpg")
    assert decode(tmp_path / "7.jpg").size == (1500, 1125) and not recwarn
    assert classify(np.uint8([only_image(tmp_path / "7.jpg")])).tolist() == [7]


@pytest.mark.parametrize("side", [9487, 10_000, 20_000])
def test_other_huge_pictures_are_refused_before_decoding(tmp_path, side, recwarn):
    (tmp_path / "huge.pgm").write_text(f"P5 {side} {side} 255 and no pixels")
    with pytest.raises(Problem, match="over 90 million pixels"):
        open_picture(tmp_path / "huge.pgm")
    assert not recwarn


def test_a_bad_file_gets_one_message(tmp_path, seven):
    png, tiff = io.BytesIO(), io.BytesIO()
    seven.save(png, "PNG")
    seven.save(tiff, "TIFF", compression="tiff_lzw")
    scrambled = tiff.getvalue()[:100] + b"\xff" * 500 + tiff.getvalue()[600:]
    for content in (b"", b"no picture", png.getvalue()[:5000], scrambled):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(Problem, match="not a picture, or is damaged"):
            open_picture(tmp_path / "bad")
    with pytest.raises(Problem, match="cannot be opened: No such file"):
        open_picture(tmp_path / "gone.png")


def test_heic_needs_its_package(tmp_path, monkeypatch):
    (tmp_path / "phone.jpg").write_bytes(b"\0\0\0\x18ftypheic" + bytes(50))
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(Problem, match="pip install pillow-heif"):
        open_picture(tmp_path / "phone.jpg")
    calls = []
    package = SimpleNamespace(register_heif_opener=lambda: calls.append("registered"))
    monkeypatch.setitem(sys.modules, "pillow_heif", package)
    with pytest.raises(Problem, match="damaged"):
        open_picture(tmp_path / "phone.jpg")
    assert calls == ["registered"]
