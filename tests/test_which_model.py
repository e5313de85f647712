"""--predict answers with the model of today's data, or with the one that --model names."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import flags
from doodles import on_white, shape, shapes
from test_own_data import in_an_empty_folder, write, write_pictures  # noqa: F401

import neural_network as nn
from workshop import load_model, save_model
from workshop.command import saved_model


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
    os.rename("week1", "old")
    add_class("week2/train", "ring")
    add_class("week2/train", "cross")
    assert "new.png: cross (" in ask("week2/train")


@pytest.mark.parametrize("data", ["week2/train", "train.v2"])
def test_a_path_that_leads_nowhere_is_refused_with_the_way_out(ask, run, data):
    result = run("--data", data, "--predict", "new.png", fails=True)
    assert f"not {data}. " in result.error and "--model FILE" in result.error and not result.out


@pytest.mark.parametrize(
    "spoil, cause",
    [
        (lambda: write("week1/train/ring/empty.png", ""), "empty.png: it is not a picture"),
        (lambda: add_class("week1/train", "cross", "None"), "'None', which stands for a missing"),
    ],
)
def test_broken_data_gets_its_real_cause_and_a_way_to_read_meanwhile(ask, run, spoil, cause):
    spoil()
    result = run("--data", "week1/train", "--predict", "new.png", fails=True)
    assert cause in result.error and "not those" not in result.out + result.error
    advised = re.search(r"--model \S+", result.error)[0]
    assert "new.png: " in run(*advised.split(), "--predict", "new.png").out


def test_it_says_only_what_the_model_was_trained_with(ask, run):
    epochs, distort = nn.Settings().epochs + 1, not nn.Settings().distort
    run("--data", "week1/train", "--epochs", epochs, "--distort" if distort else "--no-distort")
    reading, said, answer = run("--data", "week1/train", "--predict", "new.png").out.splitlines()
    assert said == f"It was trained with distort={distort}, epochs={epochs}"
    assert reading.startswith("Reading with") and answer.startswith("new.png: ")


def test_a_flag_changes_only_its_own_setting_of_the_saved_model(ask, run):
    run(*flags(data="week1/train", epochs=2, distort=True))
    before = load_model("model-train.npz").settings
    assert (
        "epochs 2 -> 4" in run("--data", "week1/train", "--epochs", 4, "--predict", "new.png").out
    )
    assert load_model("model-train.npz").settings == before._replace(epochs=4)


def test_a_model_is_chosen_by_name_and_never_trained(ask, run):
    add_class("week1/train", "cross")
    assert "new.png: cross (" in ask()
    save_model(load_model("model-train.npz"), "from a friend")
    earlier = run("--model", "earlier/model-train-1.npz", "--predict", "new.png").out
    friends = run("--model", "from a friend", "--predict", "new.png").out
    assert re.search("new.png: (ring|box)", earlier) and "new.png: cross (" in friends
    assert "Epoch" not in earlier + friends


@pytest.mark.parametrize(
    "words, message",
    [
        (["--predict", "new.png", "--epochs", 3], "no setting or preset"),
        (["--predict", "new.png", "--data", "mnist"], "no setting or preset"),
        (["--predict", "new.png", "--preset", "best"], "no setting or preset"),
        (["--predict", "new.png", "--gradcheck"], "only for reading"),
        ([], "with --predict or --draw"),
        (["--predict", "new.png"], "Cannot read gone.npz.*No such file"),
    ],
)
def test_what_does_not_go_with_a_named_model_is_refused(run, words, message):
    shape("cross", 0.6).save("new.png")
    result = run("--model", "gone.npz", *words, fails=True)
    assert re.search(message, result.error) and not result.out


def test_a_file_with_the_same_name_and_test_part_is_other_data(run):
    shape("cross", 0.6).save("new.png")
    images, labels = shapes("ring") + shapes("cross"), np.repeat(["a", "b"], 40)
    answers = []
    for training_labels in (labels, labels[::-1]):
        np.savez("mine.npz", x_train=images, y_train=training_labels, x_test=images, y_test=labels)
        out = run(*flags(data="mine.npz"), "--predict", "new.png").out
        answers += re.findall(r"new.png: (\w)", out)
    assert answers == ["b", "a"]


def test_a_model_of_release_4_learns_anew_once_if_its_folders_are_there(run):
    shutil.copy(Path(__file__).with_name("version-4-shapes.npz"), "model-shapes.npz")
    add_class("shapes", "ring")
    add_class("shapes", "cross")
    on_white("ring", 0.15, centre=(0.2, 0.8)).save("new.png")
    first, second = (run("--data", "shapes", "--predict", "new.png").out for _ in range(2))
    assert "from a release that" in first and "Cropped each" in first and "Epoch" not in second
    assert "new.png: ring (" in first and "new.png: ring (" in second
    assert load_model("model-shapes.npz").settings.epochs == 10
