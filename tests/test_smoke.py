"""The real script on a tiny part of MNIST, alone and with the workshop."""

import os
import re

import numpy as np
import pytest
from conftest import copy_of_project, finish, source_with
from PIL import Image

ALONE = ["predictions.png", "sample_digits.png", "training_results.png"]
WITH_WORKSHOP = [*ALONE, "mistakes.png", "model-mnist.npz", "weights.png"]


@pytest.mark.parametrize("workshop, files", [(False, ALONE), (True, WITH_WORKSHOP)])
def test_it_learns_and_draws(tmp_path, workshop, files):
    """Under another name, from another folder, on an old code page, and in a notebook's shell."""
    source = source_with(train_size=1500, test_size=500, epochs=2)
    script = copy_of_project(tmp_path, source, workshop, name="my network.py")
    (results := tmp_path / "results").mkdir()
    env = {"PYTHONIOENCODING": "cp437", "MPLBACKEND": "inline, which this Python lacks"}
    out, err = finish(script=script, cwd=results, env=os.environ | env)
    assert "Traceback" not in err and "Warning" not in err
    assert float(re.search(r"Before training: validation accuracy ([\d.]+)%", out)[1]) < 25
    assert float(re.search(r"Test accuracy: ([\d.]+)%", out)[1]) > 75
    assert re.search(r"^Trained in \d+\.\d\d s$", out, re.M) and "Step" not in out
    assert sorted(os.listdir(results)) == sorted(files)
    for path in results.glob("*.png"):
        with Image.open(path) as image:
            assert np.asarray(image.convert("L")).std() > 10


@pytest.mark.parametrize("words, data", [(["--epochs", 1], "mnist"), ([], "moons")])
def test_alone_it_says_what_needs_the_workshop(tmp_path, words, data):
    (tmp_path / "alone.py").write_text(source_with(data=data), "utf-8")
    out, err = finish(*words, script="alone.py", cwd=tmp_path, fails=True)
    assert not out and "workshop/" in err and err.count("\n") == 1
