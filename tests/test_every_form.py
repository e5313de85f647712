"""One rule for labels, parts and tiny data, whichever form the data comes in."""

import re
import unicodedata
from contextlib import nullcontext
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np
import pytest
from conftest import BASE, IMAGES, LABELS, TEST_IMAGES, flags, idx, trained
from test_own_data import (  # noqa: F401
    PIXELS,
    in_an_empty_folder,
    read,
    table,
    text,
    write,
    write_pictures,
)

from workshop import Problem, predict
from workshop.datasets.folders import natural_order

WORDS = ["setosa", "versicolor", "virginica"] * 20
NUMBERS = ["0", "1", "2"] * 20
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


@pytest.fixture
def images(small):
    return small[IMAGES][:60]


def as_csv(images, labels):
    return trained(data=write("mine.csv", text(table(images, labels))))


def as_npz(images, labels):
    np.savez("mine.npz", x_train=images, y_train=labels)
    return trained(data="mine.npz")


def as_folders(images, labels):
    if re.search(r"[/?]| \n", "\n".join(labels)):
        pytest.skip("not every system allows such a folder")
    return trained(data=write_pictures("mine", images, labels))


FORMS = [as_csv, as_npz, as_folders, trained]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "labels, slip, times",
    [
        *[(WORDS, slip, 3) for slip in ("NA", "#N/A", "NULL", "#VALUE!")],
        (NUMBERS, "?", 3),
        (NUMBERS, "none", 3),
        (NUMBERS, "x", 1),
        (WORDS, "setosa.", 1),
        (WORDS, "ｓｅｔｏｓａ", 1),
    ],
)
def test_a_missing_or_stray_label_is_refused_with_its_place(images, form, labels, slip, times):
    labels = labels[:7] + [slip] * times + labels[7 + times :]
    place = rf"(line 8, column 1|\[7\]|mine.{re.escape(slip)})"
    with pytest.raises(Problem, match=f"{place} holds '{re.escape(slip)}'"):
        form(images, labels)


@pytest.mark.parametrize("form", [as_csv, as_npz, trained])
def test_a_capital_is_a_slip_and_a_space_is_nothing(images, form):
    with pytest.raises(Problem, match="'Setosa', which other examples spell differently"):
        form(images, ["Setosa", *WORDS[1:]])
    assert form(images, ["versicolor ", *WORDS[1:]]).classes.tolist() == WORDS[:3]


def test_a_single_other_spelling_is_a_slip_even_in_a_small_class():
    with pytest.raises(Problem, match="'Cat', which other examples spell differently"):
        trained(np.eye(8), ["Cat", "cat", "cat", "cat", "dog", "dog", "dog", "dog"])


@pytest.mark.parametrize("form", [as_npz, trained])
def test_labels_in_bytes_are_utf_8(images, form):
    assert form(images, ["café".encode(), "七".encode()] * 30).classes.tolist() == ["café", "七"]
    with pytest.raises(Problem, match="not UTF-8"):
        form(images, ["café".encode("latin-1"), b"tea"] * 30)


@pytest.mark.parametrize("form", FORMS)
def test_real_classes_are_kept_and_counted(images, form, capsys):
    form(images, ["na"] * 10 + ["none"] * 20 + ["test_tube"] * 30)
    assert "examples: na (10), none (20), test_tube (30)\n" in capsys.readouterr().out


@pytest.mark.parametrize("dashes, is_class", [(3, False), (6, True)])
def test_a_handful_of_words_among_many_numbers_is_no_class(dashes, is_class):
    inputs, labels = np.ones((600, 2)), ["-"] * dashes + (NUMBERS * 10)[dashes:]
    with nullcontext() if is_class else pytest.raises(Problem, match="other labels are numbers"):
        assert "-" in trained(inputs, labels).classes


def test_many_classes_are_summed_up(images, capsys):
    trained(images, np.arange(60) % 25)
    assert ", 11 (2), and 13 more (2 to 2 each)\n" in capsys.readouterr().out


# ---- Parts


def save_parts(form, names, small):
    """A training part of 60 examples, and further parts of 30 and 20."""
    arrays = {}
    for name, rows in zip(names, (slice(60), slice(60, 90), slice(90, 110))):
        images, labels = small[IMAGES][rows], small[LABELS][rows]
        if form == "folders":
            write_pictures(f"data/{name}/{name}", images, labels)
        elif form == "csv":
            write(f"data/{name}.csv", text(table(images, labels)))
        elif form == "idx":
            write(f"data/{name}-images-idx3-ubyte", idx(images))
            write(f"data/{name}-labels-idx1-ubyte", idx(labels))
        arrays |= {f"x_{name}": images, f"y_{name}": labels}
    if form == "npz":
        Path("data").mkdir()
        np.savez("data/all.npz", **arrays)


def sizes(dataset):
    return [len(dataset.training.labels), len(dataset.test.labels)]


@pytest.mark.parametrize("form", ["folders", "csv", "npz"])
@pytest.mark.parametrize(
    "names",
    [
        "training_set test_set",
        "seg_train seg_test",
        "trainingSet testSet",
        "TRAIN t10k",
        "trains_train trains_test",
        "testimony_train testimony_test",
        "train_tests test_tests",
    ],
)
def test_parts_are_told_by_name(small, form, names):
    save_parts(form, names.split(), small)
    assert sizes(read("data")) == [60, 30]


@pytest.mark.parametrize("form", ["folders", "csv", "npz", "idx"])
@pytest.mark.parametrize(
    "names, said", [("train test val", "Left out .*val"), ("train valid", "valid.* serves as")]
)
def test_a_validation_part_is_used_or_named(small, form, names, said, capsys):
    save_parts(form, names.split(), small)
    assert sizes(read("data")) == [60, 30] and re.search(said, capsys.readouterr().out)


def test_unlabelled_pictures_beside_the_parts_are_left_out(small, images, capsys):
    save_parts("folders", ["seg_train", "seg_test"], small)
    write_pictures("data/seg_pred", images[:5], ["seg_pred"] * 5)
    assert sizes(read("data")) == [60, 30]
    assert re.search("Left out 5 .*seg_pred", capsys.readouterr().out)


@pytest.mark.parametrize("names", ["a/train b/test", "train latest", "test val", "train train2"])
def test_what_is_not_one_training_part_with_its_others_is_refused(small, names):
    save_parts("csv", names.split(), small)
    with pytest.raises(
        Problem, match="no training part" if names == "test val" else "two data sets"
    ):
        read("data")


def test_the_innermost_name_of_a_part_counts(small):
    save_parts("csv", ["training_data/train", "training_data/test"], small)
    assert sizes(read("data")) == [60, 30]


def test_an_npz_is_never_turned(small, capsys):
    images, labels = small[IMAGES], np.arange(100) % 2 + 1
    parts = {"x_train": images[:100], "y_train": labels, "x_test": images[100:], "y_test": labels}
    np.savez("emnist_letters.npz", **parts)
    write("emnist-letters-mapping.txt", "1 65 97\n2 66 98\n")
    for found in (read("emnist_letters.npz"), read(".")):
        assert np.array_equal(found.test.inputs, images[100:])
        assert found.classes.tolist() == ["A", "B"] and "Turned" not in capsys.readouterr().out


@pytest.mark.parametrize(
    "folders, table_name, message",
    [
        (["images"], "labels.csv", "not from .*labels.csv. Move each picture"),
        (["."], "labels.csv", "not from .*labels.csv. Move each picture"),
        (["train", "test"], "train.csv", "not from .*train.csv. Move each picture"),
        (["ring/train", "ring/test", "box/train", "box/test"], None, "a part and not a class"),
    ],
)
def test_classes_that_are_not_the_innermost_folders_are_explained(
    images, folders, table_name, message
):
    write_pictures("data", images, folders * 60)
    if table_name:
        write(f"data/{table_name}", "file,label\n" + "".join(f"{i}.png,ring\n" for i in range(60)))
    with pytest.raises(Problem, match=message):
        read("data")


def test_pictures_have_one_order_on_every_system():
    names = ["cat/2.png", "cat/10.png", "catBig/1.png", "zebra/1.png", "élan/1.png"]
    as_on_a_mac = [unicodedata.normalize("NFD", name) for name in names]
    for system, spelt in (
        (PurePosixPath, names),
        (PureWindowsPath, names),
        (PurePosixPath, as_on_a_mac),
    ):
        paths = list(map(system, spelt))
        assert sorted(reversed(paths), key=natural_order) == paths


# ---- Very little data


def test_xor_is_learned_from_all_four_rows_and_the_score_is_not_called_a_test(capsys):
    model = trained(*XOR, hidden=[100], epochs=1000)
    out = capsys.readouterr().out
    assert predict(model, XOR[0]).tolist() == XOR[1] and "on its training examples" in repr(model)
    assert "0 (2), 1 (2)" in out and "4 training" in out and "Raise epochs" not in out
    assert "(4 of 4)\nThe test was on the training examples" in out


@pytest.mark.parametrize("count, split", [(23, "23 training"), (24, "18 training")])
def test_examples_are_spared_for_both_parts_or_for_neither(count, split, capsys):
    trained(np.eye(count), np.arange(count) % 2)
    assert split in capsys.readouterr().out


def test_tiny_data_keeps_its_own_test_part(capsys):
    model = trained(*XOR, [[0.1, 0.9], [0.9, 0.9]], [1, 0], hidden=[100], epochs=300)
    out = capsys.readouterr().out
    assert "4 training" in out and "(2 of 2)" in out and "test accuracy" in repr(model)


def test_the_figures_of_tiny_data_say_that_it_had_no_test(run):
    write_pictures("tiny", np.eye(15, 25, dtype=np.uint8).reshape(15, 5, 5), WORDS)
    figures = run(*flags(data="tiny", epochs=30)).figures
    for name in ("training_results.png", "predictions.png", "mistakes.png"):
        assert "on the training examples" in figures[name]().texts[-1].get_text()


def test_sorted_tiny_data_is_shuffled_for_train_size():
    model = trained(np.repeat([[0], [1]], 9, axis=0), [0] * 9 + [1] * 9, train_size=9, epochs=50)
    assert predict(model, [[0], [1]]).tolist() == [0, 1]


def test_very_few_steps_are_blamed_and_the_rate_is_not(capsys):
    trained(*XOR, epochs=BASE["epochs"])
    out = capsys.readouterr().out
    assert "only 4 times" in out and "Raise epochs" in out and "learning rate" not in out


@pytest.mark.parametrize("epochs, spread, is_told", [(3, 1, True), (3, 0.1, False), (30, 1, False)])
def test_a_short_run_with_more_to_learn_is_told_to_raise_epochs(capsys, epochs, spread, is_told):
    labels = np.arange(150) % 3
    trained(np.random.default_rng(0).normal(np.eye(3)[labels], spread), labels, epochs=epochs)
    out = capsys.readouterr().out
    assert "Test accuracy" in out and ("Raise epochs" in out) == is_told


# ---- Scales, headers and cells


@pytest.mark.parametrize(
    "shrink", [lambda x: x // 16, lambda x: x / 255 / 255, lambda x: np.concatenate([x, x / 255])]
)
def test_too_small_a_scale_is_refused_but_a_blank_is_not(model, small, shrink):
    with pytest.raises(Problem, match="Scale them"):
        predict(model, shrink(small[TEST_IMAGES]))
    assert predict(model, np.zeros(784)) in range(10)


def test_a_dim_image_is_taken_if_the_training_had_dim_ones(images):
    mixed = np.concatenate([images, images // 8])
    assert predict(trained(mixed, ["bright"] * 60 + ["dim"] * 60, epochs=9), mixed[-1]) == "dim"


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("between_names", [" ", ",", "\t"])
@pytest.mark.parametrize("shift", [0, -1])
def test_the_header_of_savetxt(images, small, delimiter, between_names, shift):
    rows = table(images, small[LABELS])
    header = between_names.join(np.roll(["label", *PIXELS], shift))
    np.savetxt("saved.csv", np.roll(np.int32(rows), shift, axis=1), "%d", delimiter, header=header)
    np.testing.assert_equal(read("saved.csv"), read(write("clean.csv", text(rows))))


@pytest.mark.parametrize("cell", ["nan", "NaN", "inf", "-INF"])
def test_nan_is_refused_where_numpy_would_cast_it_to_0(images, small, monkeypatch, cell):
    loadtxt = np.loadtxt

    def as_on_arm(lines, dtype, **options):
        if np.dtype(dtype)["pixels"].base.kind == "i":
            lines = [line.replace(cell, "0") for line in lines]
        return loadtxt(lines, dtype, **options)

    monkeypatch.setattr(np, "loadtxt", as_on_arm)
    rows = table(images, small[LABELS])
    rows[6][8] = cell
    with pytest.raises(Problem, match=f"line 7, column 9 holds '{cell}'"):
        read(write("bad.csv", text(rows)))


@pytest.mark.parametrize("header", [[], [["label", *PIXELS]]])
@pytest.mark.parametrize("separator, cell", [(";", "{}"), ("\t", "{}"), (",", '"{}"')])
def test_decimal_commas_are_named(images, small, header, separator, cell):
    rows = table(images / 255, small[LABELS].astype(float))
    rows = [[cell.format(each.replace(".", ",")) for each in row] for row in rows]
    with pytest.raises(Problem, match=r"line 2, column 2 holds '0,0', with a decimal comma"):
        read(write("commas.csv", text(header + rows, separator)))


@pytest.mark.parametrize("shift", [0, -1])
def test_an_index_with_repeats_is_no_label(images, small, shift):
    rows = table(images, small[LABELS])
    header, *saved = np.roll([["label", *PIXELS], *rows], shift, axis=1).tolist()
    joined = [["", *header]] + [[str(i % 20), *row] for i, row in enumerate(saved)]
    np.testing.assert_equal(read(write("a.csv", text(joined))), read(write("b.csv", text(rows))))


@pytest.mark.parametrize("form", [as_npz, trained])
@pytest.mark.parametrize("hold", [lambda y: y, lambda y: y[None], lambda y: np.eye(10)[y].T])
def test_examples_as_columns_are_named(images, small, model, form, hold):
    columns = images.reshape(60, 784).T
    with pytest.raises(Problem, match=r"\(784, 60\).*moveaxis"):
        form(columns, hold(small[LABELS][:60]))
    with pytest.raises(Problem, match=r"\(784, 60\).*moveaxis"):
        predict(model, columns)
