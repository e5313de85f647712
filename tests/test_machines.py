"""Windows, editors, old Pythons, busy processors, and runs that save at the same moment."""

import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import QUICK, SCRIPT, finish, flags, trained
from threadpoolctl import threadpool_info, threadpool_limits

import neural_network as nn
from workshop import load_model, save_model
from workshop.command.flags import undo_powershell_quoting
from workshop.disk import saving


def test_runs_that_save_at_the_same_moment_lose_no_model(tmp_path):
    model = trained(data="moons", **QUICK)
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(
                lambda n: save_model(model._replace(brightest=n), tmp_path / "m.npz"), range(120)
            )
        )
    assert sorted(load_model(path).brightest for path in tmp_path.rglob("*.*")) == list(range(120))


def test_the_lock_of_a_run_that_died_is_taken_over(model, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "STALE_LOCK_AGE", 0.05)
    (tmp_path / "m.npz.lock").mkdir()
    save_model(model, tmp_path / "m.npz")
    assert os.listdir(tmp_path) == ["m.npz"]


def test_files_that_are_open_stay_and_the_new_ones_get_other_names(run, monkeypatch):
    run(*flags(data="moons", **QUICK), draw=True)
    held, replace = ["model-moons.npz", "training_results.png"], Path.replace
    before = [Path(name).read_bytes() for name in held]

    def as_on_windows(source, target):
        if {str(source), str(target)} & set(held):
            raise PermissionError(13, "Sharing violation")
        return replace(source, target)

    if os.name != "nt":
        monkeypatch.setattr(Path, "replace", as_on_windows)
    with open(held[0], "rb"), open(held[1], "rb"):
        result = run(*flags(data="moons", seed=1, **QUICK), draw=True)
    assert result.out.count("open in another program") == 2
    assert "Saved model-moons-1.npz" in result.out and "Saved training_results-1.png" in result.out
    assert load_model("model-moons-1.npz").settings.seed == 1 and not os.listdir("earlier")
    assert [Path(name).read_bytes() for name in held] == before


@pytest.mark.parametrize("refusals, name", [(1, r"model-moons-1\.npz"), (9, r"\S+\.part")])
def test_a_whole_model_outlives_a_refused_rename(run, monkeypatch, refusals, name):
    run(*flags(data="moons", **QUICK))
    replace, left = Path.replace, [PermissionError(13, "Access is denied")] * refusals

    def as_under_a_virus_scanner(source, target):
        if source.suffix == ".part" and left:
            raise left.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_under_a_virus_scanner)
    result = run(*flags(data="moons", seed=1, **QUICK))
    saved = re.search(rf"Access is denied.*\nSaved ({name})\n.*rename it", result.out)[1]
    assert load_model(saved).settings.seed == 1
    assert load_model("earlier/model-moons-1.npz").settings.seed == 0


@pytest.mark.parametrize(
    "received, typed",
    [
        (["--predict", '.\\my photos"'], ["--predict", ".\\my photos"]),
        (['.\\my data" --epochs 2'], [".\\my data", "--epochs", "2"]),
        (
            ['.\\my data" --out .\\my', 'out"', "--show"],
            [".\\my data", "--out", ".\\my out", "--show"],
        ),
        (['a b" c', "7.png"], ["a b", "c 7.png"]),
        (["my photos", ""], ["my photos", ""]),
    ],
)
def test_what_powershell_5_garbles_is_put_back(received, typed):
    assert undo_powershell_quoting(received) == typed


def test_an_old_python_is_told_the_way_out(tmp_path):
    code = "import numpy.random, runpy, sys; sys.version_info = 3, 14; runpy.run_path(sys.argv[1])"
    _, err = finish(code, SCRIPT, script="-c", cwd=tmp_path, fails=True)
    assert re.fullmatch(r".*Python 3\.15.*delete \.venv.*\n", err)


def test_an_editor_may_run_the_script_from_another_folder(tmp_path):
    code = "import runpy, sys; del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
    out, err = finish(code, SCRIPT, "--help", script="-c", cwd=tmp_path)
    assert "--preset" in out and not err


@pytest.mark.parametrize(
    "words, said",
    [(["--gradcheck", "--data", "moons"], "are right"), (["--epochs", 0], "epochs must")],
)
def test_python_i_ends_at_the_prompt_with_no_traceback(words, said):
    text = "".join(finish(SCRIPT, *words, script="-i", stdin=subprocess.DEVNULL))
    assert said in text and ">>>" in text and "Traceback" not in text


def test_only_reading_pictures_needs_more_than_three_packages(tmp_path):
    code = "import runpy, sys; sys.modules.update(scipy=None, threadpoolctl=None); "
    code += "del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
    words = [code, SCRIPT, *flags(data="digits", train_size=100)]
    out, err = finish(*words, script="-c", cwd=tmp_path)
    assert out.count("Saved") == 6 and not err
    err = finish(*words, "--predict", "weights.png", script="-c", cwd=tmp_path, fails=True)[1]
    assert re.fullmatch("This needs scipy.*requirements.txt.*\n", err)


@pytest.mark.parametrize("batch_size, expected", [(1, 1), (128, 2)])
def test_the_batch_size_alone_chooses_the_threads(monkeypatch, batch_size, expected):
    def counts():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    if not counts():
        pytest.skip("this NumPy's threads cannot be set")
    used, train = [], nn.train
    monkeypatch.setattr(nn, "train", lambda *all_: used.append(counts()) or train(*all_))
    monkeypatch.setattr(time, "perf_counter", lambda: 0)  # so no timing can have a say
    with threadpool_limits(2):
        trained(train_size=200, test_size=10, hidden=[300], batch_size=batch_size)
        assert used == [{expected}] and counts() == {2}
