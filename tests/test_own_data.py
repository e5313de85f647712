"""--data in each form gives the same examples, or a message that names the cause."""

import gzip
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import NAMES, QUICK, flags, settings, trained, weights_of, write_folder
from PIL import Image

from workshop import Problem, load_model
from workshop.datasets import dataset, read_dataset

PIXELS = [f"pixel{i}" for i in range(784)]
WORDS = np.array(["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay"])


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def images(small):
    return small[NAMES[0]][:60]


@pytest.fixture
def labels(small):
    return small[NAMES[1]][:60]


@pytest.fixture
def rows(images, labels):
    return table(images, labels)


def table(images, labels):
    return [[str(label), *map(str, image.ravel())] for image, label in zip(images, labels)]


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def write_pictures(folder, images, labels, change=lambda picture: picture, first=0):
    for i, (image, label) in enumerate(zip(images, labels), start=first):
        Path(folder, str(label)).mkdir(parents=True, exist_ok=True)
        change(Image.fromarray(image)).save(Path(folder, str(label), f"{i}.png"))
    return folder


def read(path, crop=False):
    return read_dataset(settings(data=str(path), crop=crop))


def label_last(rows):
    return [row[1:] + row[:1] for row in rows]


def indexed(rows):
    return [[str(i), *row] for i, row in enumerate(rows)]


def changed(rows, line, column, cell):
    rows[line - 1][column - 1 : column] = [] if cell is None else [cell]
    return text(rows)


SAVED_AS = {
    "header": lambda rows: text([["label", *PIXELS], *rows]),
    "label last": lambda rows: text(label_last(rows)),
    "label last, header": lambda rows: text(label_last([["digit", *PIXELS], *rows])),
    "label last, and unnamed": lambda rows: text([PIXELS, *label_last(rows)]),
    "numbered header": lambda rows: text([list(map(str, range(785))), *rows]),
    "gzipped": lambda rows: gzip.compress(text(rows).encode()),
    "semicolons, CRLF, BOM": lambda rows: "\ufeff" + text(rows, ";", "\r\n"),
    "tabs, CR": lambda rows: text(rows, "\t", "\r"),
    "spaces": lambda rows: text(rows, " "),
    "comma and space": lambda rows: text(rows, ", "),
    "trailing comma": lambda rows: text(rows, end=",\n"),
    "quoted": lambda rows: text([[f'"{cell}"' for cell in row] for row in rows]),
    "title": lambda rows: text([["My digits", *[""] * 784], [], ["label", *PIXELS], *rows]),
    "empty rows": lambda rows: text([[], *rows[:9], [""] * 785, [" "], *rows[9:], []]),
    "pandas' index": lambda rows: text([["", "label", *PIXELS], *indexed(rows)]),
    "bare index": lambda rows: text(indexed(label_last(rows))),
    "pipes": lambda rows: text(rows, "|"),
    "no name for the index": lambda rows: text([["label", *PIXELS], *indexed(rows)]),
    "R's write.table": lambda rows: text(
        [[f'"{name}"' for name in ("label", *PIXELS)]]
        + [[f'"{i}"', *row] for i, row in enumerate(rows, 1)],
        " ",
    ),
    "trailing comma, but not in the header": lambda rows: (
        text([["label", *PIXELS]]) + text(rows, end=",\n")
    ),
    "exponents": lambda rows: text([[f"{row[0]}E+00", *row[1:]] for row in rows]),
    "np.savetxt": lambda rows: text([[f"{int(cell):.3e}" for cell in row] for row in rows]),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_csv_as_people_save_it(rows, way):
    saved = read(write("saved.csv", SAVED_AS[way](rows)))
    np.testing.assert_equal(saved, read(write("clean.csv", text(rows))))


@pytest.mark.parametrize("with_test", [True, False])
def test_every_form_trains_the_same_network(small, with_test, capsys):
    arrays = []
    for images, labels in [list(small.values())[:2], list(small.values())[2:]][: 1 + with_test]:
        order = np.argsort(labels, kind="stable")  # as folders have to be
        arrays += [images[order], labels[order]]
    write_folder(Path("idx"), dict(zip(NAMES, arrays)))
    np.savez("keras.npz", **dict(zip(["x_train", "y_train", "x_test", "y_test"], arrays)))
    for part, images, labels in zip(("train", "test"), arrays[::2], arrays[1::2]):
        write(f"csv/mnist_{part}.csv", text(table(images, labels)))
        write(f"words/{part}.csv", text(label_last(table(images, WORDS[labels]))))
        write(f"fractions/{part}.csv", text(table(images / 255, labels)))
        write_pictures(
            f"pictures/all/{part}ing" if with_test else "pictures", images, WORDS[labels]
        )
    expected = trained(*arrays, **QUICK)
    for form in ("idx", "keras.npz", "csv", "words", "fractions", "pictures"):
        capsys.readouterr()
        model = trained(data=form, crop=False, **QUICK)
        assert np.array_equal(weights_of(model), weights_of(expected)), form
        assert model.test_accuracy == expected.test_accuracy
        assert list(model.classes) == list(WORDS if form in ("words", "pictures") else range(10))
        assert ("sixth is held out" in capsys.readouterr().out) != with_test


def test_a_held_out_sixth_shares_no_example_with_the_rest(rows, images):
    training, test, *_ = read(write("all.csv", text(rows)))
    assert 5 <= len(test.labels) <= 15
    assert sorted(map(bytes, [*training.inputs, *test.inputs])) == sorted(map(bytes, images))


@pytest.mark.parametrize("good, bad", [("train", "test"), ("test", "train")])
def test_a_bad_half_of_a_pair_is_never_dropped(rows, good, bad):
    write(f"data/{good}.csv", text(rows))
    write(f"data/{bad}.csv", text(rows).encode("utf-16"))
    with pytest.raises(Problem, match=f"{bad}.csv.*UTF-8"):
        read("data")


def test_idx_files_win_over_what_lies_beside_them(small, rows, capsys):
    write("data/train.csv", text(rows))
    assert len(read(write_folder(Path("data"), small)).training.labels) == 200
    assert "train.csv, as there are IDX files" in capsys.readouterr().out


def test_kaggles_folder(rows, capsys):
    write("kaggle/train.csv", text([["label", *PIXELS], *rows]))
    write("kaggle/test.csv", text([PIXELS, *(row[1:] for row in rows)]))
    write("kaggle/sample_submission.csv", "ImageId,Label\n1,0\n2,0\n")
    training, test, *_ = read("kaggle")
    assert len(training.labels) + len(test.labels) == 60
    assert re.search(r"Left out .*test.csv, which has no labels", capsys.readouterr().out)


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda rows: changed(rows, 7, 9, None), "line 7 has 784 cells"),
        (lambda rows: text([rows[0][:30], *rows[1:]]), "line 1 has 30 cells"),
        (lambda rows: text(rows * 20)[:-900], "line 1200 has"),
        (lambda rows: changed(rows, 7, 9, ""), "line 7, column 9 is empty"),
        (lambda rows: changed(rows, 7, 1, ""), "line 7, column 1 .*missing label"),
        (lambda rows: changed(rows, 7, 9, "300"), "line 7, column 9 holds '300'"),
        (lambda rows: changed(rows, 7, 9, "-1"), "line 7, column 9 holds '-1'"),
        (lambda rows: changed(rows, 7, 9, "nan"), "line 7, column 9 holds 'nan'"),
        (lambda rows: changed(rows, 7, 785, "256"), "line 7, column 785 holds '256'"),
        (lambda rows: changed(rows, 7, 1, "n/a"), "line 7, column 1 holds 'n/a'"),
        (lambda rows: changed([["cat", *r[1:]] for r in rows], 7, 1, "Cat"), "line 7.*'Cat'"),
        (
            lambda rows: text([[w, *r[1:]] for w, r in zip(["cat", "nan"] * 30, rows)]),
            "line 2.*'nan'",
        ),
        (lambda rows: text([["label", *sorted(PIXELS)], *rows]), "out of order"),
        (lambda rows: text([["3", *row[1:]] for row in rows]), "class '3'"),
        (lambda rows: text([["0", *row[1:]] for row in rows]), "single class"),
        (lambda rows: text([row[1:] for row in rows]), "no label column"),
        (lambda rows: text(indexed([row[1:] for row in rows])), "no label column"),
        (lambda rows: text([["id", *PIXELS], *indexed([row[1:] for row in rows])]), "no label"),
        (lambda rows: text([[*row[:-1], row[400]] for row in rows]), "first or last"),
        (lambda rows: "5.1,3.5,1.4,0.2,setosa\n7.0,3.2,4.7,1.4,versicolor\n", r"fit\(inputs"),
        (lambda rows: text(rows).encode("utf-16"), "CSV UTF-8"),
        (lambda rows: gzip.compress(text(rows).encode())[:-30], "good copy"),
        (lambda rows: "", "no rows"),
    ],
)
def test_a_bad_csv_is_explained(rows, spoil, message):
    with pytest.raises(Problem, match=f"bad.csv.*{message}"):
        read(write("bad.csv", spoil(rows)))


@pytest.mark.parametrize(
    "arrays, message",
    [
        (lambda x, y: {"images": x, "y_train": y}, "no x_train, only images"),
        (lambda x, y: {"x_train": x, "y_train": y, "x_test": x}, "no y_test"),
        (lambda x, y: {"x_train": x, "y_train": y.astype(object)}, "pickle"),
        (lambda x, y: {"x_train": x * 2.0, "y_train": y}, "image 0 has the value 510"),
        (lambda x, y: {"x_train": x[:, 0, :4], "y_train": y}, r"fit\(inputs"),
        (lambda x, y: {"x_train": x, "y_train": y, "x_test": x / 255, "y_test": y}, "alike"),
    ],
)
def test_a_bad_npz_is_explained(images, labels, arrays, message):
    np.savez("bad.npz", **arrays(images, labels))
    with pytest.raises(Problem, match=f"bad.npz.*{message}"):
        read("bad.npz")


@pytest.mark.parametrize(
    "name, message",
    [
        ("mnist.pkl.gz", "pickle"),
        ("a.npz", "damaged"),
        ("a.zip", "Unpack"),
        ("a.xlsx", "reads CSV"),
    ],
)
def test_other_files_are_named_for_what_they_are(name, message):
    write(f"data/{name}", "something")
    for path in ("data", f"data/{name}"):
        with pytest.raises(Problem, match=f"{Path(name).suffix}.*{message}"):
            read(path)


def test_two_data_sets_in_a_folder_are_both_named(rows, images, labels):
    write("tables/one.csv", text(rows))
    write("tables/two.csv", text(rows))
    write("mixed/one.csv", text(rows))
    np.savez("mixed/two.npz", x_train=images, y_train=labels)
    write_pictures("pictures/one", images, labels)
    write_pictures("pictures/two", images, labels)
    for folder in ("tables", "mixed", "pictures"):
        with pytest.raises(Problem, match="two data sets: .*one.* and .*two"):
            read(folder)


@pytest.mark.parametrize(
    "sizes, shape",
    [([(16, 12)], (12, 16)), ([(90, 90)], (28, 28)), ([(16, 12), (20, 20)], (28, 28))],
)
def test_pictures_become_grey_and_of_one_size(images, labels, sizes, shape):
    def recolour(picture):
        return picture.resize(sizes[int(np.sum(picture)) % len(sizes)]).convert("RGB")

    write("data/3/Thumbs.db", "not a picture")
    assert read(write_pictures("data", images, labels, recolour)).test.inputs.shape[1:] == shape


def test_bad_folders_of_pictures_are_explained(images, labels):
    with pytest.raises(Problem, match="class 'cat'"):
        read(write_pictures("cats", images, ["cat"] * 9))
    write("data/3/cut.png", "no picture")
    with pytest.raises(Problem, match="cut.png.*damaged"):
        read(write_pictures("data", images, labels))


def test_the_size_limit_holds_for_every_form(rows, images, labels, monkeypatch):
    monkeypatch.setattr(dataset, "SIZE_LIMIT", 40_000)
    with pytest.raises(Problem, match="2 GiB"):
        trained(images, labels)
    np.savez_compressed("a.npz", x_train=images, y_train=labels)
    write("a.csv.gz", gzip.compress(text(rows * 20).encode()))
    for path in (
        write("a.csv", text(rows)),
        "a.csv.gz",
        "a.npz",
        write_pictures("a", images, labels),
    ):
        with pytest.raises(Problem, match="2 GiB"):
            read(path)


def test_a_long_load_shows_progress(rows, monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    read(write("long.csv", text(rows * 34)))
    assert re.search(r"\rReading: [2-8]\d%", capsys.readouterr().out)


def test_class_names_stay_text_and_the_data_is_only_read(run, images, labels):
    names = np.array(["$a^$", "七, or so", "a very long name for a class"])
    write("data/mine.csv", text(table(images, [f'"{name}"' for name in names[labels % 3]])))
    result = run(*flags(data="data/mine.csv", epochs=3), draw=True)
    assert list(load_model("model-mine.npz").classes) == sorted(names)
    for figure in ("sample_digits.png", "predictions.png"):
        assert any("$a^$" in text.get_text() for text in result.figures[figure]().axes[0].texts)
    assert list(Path("data").iterdir()) == [Path("data/mine.csv")]
