"""Shared helpers. Tests bring their own settings, so a learner's edits do not break them."""

import gzip
import struct
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import neural_network as nn

SCRIPT = Path(nn.__file__)
SHIPPED = nn.DATA_FOLDER
IMAGES, LABELS, TEST_IMAGES, TEST_LABELS = nn.MNIST_FILES
BASE = {
    **{"data": "mnist", "train_size": None, "test_size": None, "validation": 0.1, "noise": 0.08},
    **{"normalize": True, "distort": False, "hidden": [32], "activation": "relu", "l2": 0.0},
    **{"loss": "cross-entropy", "init_scale": None, "dropout": 0.1, "optimizer": "sgd"},
    **{"learning_rate": 0.02, "decay": True, "batch_size": 1, "epochs": 1, "seed": 0},
}


def settings(**changes):
    return nn.Settings(**BASE | changes)


def flags(**changes):
    """Every setting, as command-line words."""
    words = []
    for name, value in (BASE | changes).items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            words += [f"--{flag}", *map(str, value if isinstance(value, list) else [value])]
    return words


def start(*words, script=SCRIPT, **options):
    """The real command, in its own process."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, script, *map(str, words)], **pipes | options)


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
    return nn.read_folder(SHIPPED, must_be_mnist=True)


@pytest.fixture(scope="session")
def small(mnist):
    """The first 200 examples of each of MNIST's files."""
    return {name: values[:200] for name, values in mnist.items()}


@pytest.fixture(autouse=True)
def no_internet(monkeypatch):
    monkeypatch.setattr(nn, "MIRRORS", [])
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """The command, in this process and an empty folder. Unless `draw`, figures are not rendered."""
    monkeypatch.chdir(tmp_path)
    save_figure = nn.save_figure

    def run(*words, draw=False):
        figures = {}

        def keep(figure, path):
            figures[path.name] = figure
            if draw:
                save_figure(figure, path)

        monkeypatch.setattr(nn, "save_figure", keep)
        monkeypatch.setattr(sys, "argv", ["neural_network.py", *map(str, words)])
        try:
            error = nn.run() or None
        except SystemExit as stop:
            error = stop.code
        if figures:
            sys.modules["matplotlib.pyplot"].close("all")
        out, err = capsys.readouterr()
        return SimpleNamespace(out=out, err=err, error=error, figures=figures)

    return run
