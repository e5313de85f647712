"""Shared helpers. Tests bring their own settings, so a learner's edits do not break them."""

import functools
import gzip
import inspect
import os
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on a busy machine, threads only wait

import numpy as np
import pytest
from matplotlib.figure import Figure

import neural_network as nn
from workshop import fit, predict
from workshop.command import main as command

SCRIPT = Path(nn.__file__)
PROJECT = SCRIPT.parent
SHIPPED = nn.DATA_FOLDER
NAMES = IMAGES, LABELS, TEST_IMAGES, TEST_LABELS = [f"{name}-ubyte" for name in nn.HASHES]
BASE = {
    **{"data": "mnist", "train_size": None, "test_size": None, "validation": 0.1, "noise": 0.08},
    **{"normalize": True, "distort": False, "hidden": [32], "activation": "relu", "l2": 0.0},
    **{"loss": "cross-entropy", "init_scale": None, "dropout": 0.1, "optimizer": "sgd"},
    **{"learning_rate": 0.02, "decay": True, "batch_size": 1, "epochs": 1, "seed": 0},
    "crop": None,
}
QUICK = {"batch_size": 32, "learning_rate": 0.5}
read_mnist_once = functools.cache(nn.read_mnist)


def settings(**changes):
    return nn.Settings(**BASE | changes)


def trained(*arrays, **changes):
    """fit(), with every setting given."""
    base = {name: value for name, value in BASE.items() if name != "data" or not arrays}
    return fit(*arrays, **base | changes)


def weights_of(model):
    return np.concatenate(nn.parameters(model.network), axis=None)


def flags(**changes):
    """Every setting, as command-line words."""
    words = []
    for name, value in (BASE | changes).items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif name != "crop":  # no flag unsets it
            words += [f"--{flag}", *map(str, value if isinstance(value, list) else [value])]
    return words


def source_with(**changes):
    """The script's text, with every setting typed over."""
    source = SCRIPT.read_text("utf-8")
    for name, value in (BASE | changes).items():
        source = re.sub(
            rf"(?m)^(    {name}: [^=\n]+= )[^#\n]*", rf"\g<1>{value!r}  ", source, count=1
        )
    return source


def copy_of_project(folder, source, workshop=True, name=SCRIPT.name):
    shutil.copytree(SHIPPED, folder / "mnist_data", dirs_exist_ok=True)
    if workshop:
        shutil.copytree(PROJECT / "workshop", folder / "workshop", dirs_exist_ok=True)
    (folder / name).write_text(source, "utf-8")
    return folder / name


def start(*words, script=SCRIPT, **options):
    """The real command, in its own process. Only for a test that must act while it runs."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, script, *map(str, words)], **pipes | options)


def finish(*words, fails=False, **options):
    """The real command's output and errors, once it has succeeded or, if it `fails`, failed."""
    process = start(*words, **options)
    out, err = process.communicate()
    assert bool(process.returncode) == fails, out + err
    return out, err


def idx(values):
    header = struct.pack(f">4B{values.ndim}I", 0, 0, 8, values.ndim, *values.shape)
    return header + values.astype(np.uint8).tobytes()


def write_folder(folder, files, rename="{}.gz".format, pack=gzip.compress):
    for name, values in files.items():
        path = folder / rename(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pack(idx(values)))
    return folder


@pytest.fixture(scope="session")
def mnist():
    return {name: read_mnist_once(name.removesuffix("-ubyte")) for name in NAMES}


@pytest.fixture(scope="session")
def small(mnist):
    """The first 200 examples of each of MNIST's files."""
    return {name: values[:200] for name, values in mnist.items()}


@pytest.fixture(scope="session")
def model():
    """About 97% right on MNIST."""
    return trained(hidden=[128], optimizer="momentum", learning_rate=1, batch_size=128, epochs=3)


@pytest.fixture(scope="session")
def classify(model):
    return lambda images: predict(model, images)


@pytest.fixture(autouse=True)
def offline_and_quick(monkeypatch):
    monkeypatch.setattr(nn, "MIRRORS", [])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(nn, "read_mnist", read_mnist_once)


@pytest.fixture
def edit(monkeypatch):
    """Change the text of one of the script's functions, as a learner would."""

    def edit(name, old, new):
        source = inspect.getsource(getattr(nn, name))
        if old not in source:
            (pytest.fail if "CI" in os.environ else pytest.skip)(f"{name}() has been rewritten")
        monkeypatch.setattr(nn, name, getattr(nn, name))  # so that it is put back
        exec(source.replace(old, new), vars(nn))
        if name in nn.OPTIMIZERS:
            monkeypatch.setitem(nn.OPTIMIZERS, name, getattr(nn, name))

    return edit


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """The command, in this process and an empty folder. It must succeed, unless it `fails`.

    Unless `draw`, no picture is saved, and result.figures[name]() plots one on demand.
    """
    monkeypatch.chdir(tmp_path)
    save_picture = nn.save_picture

    def run(*words, draw=False, fails=False):
        figures = {}

        def keep(path, plot, *subject):
            figures[path.name] = lambda: plot(figure := Figure(), *subject) or figure
            if draw:
                save_picture(path, plot, *subject)

        monkeypatch.setattr(nn, "save_picture", keep)
        monkeypatch.setattr(sys, "argv", ["neural_network.py", *map(str, words)])
        capsys.readouterr()
        try:
            error = command.run()
        except SystemExit as stop:
            error = stop.code
        out, err = capsys.readouterr()
        assert bool(error) == fails, f"{out}{err}{error}"
        return SimpleNamespace(out=out, err=err, error=error, figures=figures)

    return run
