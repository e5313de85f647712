"""The script is within its limits, and the manual says what it does."""

import ast
import re

import numpy as np
import pytest
from conftest import BASE, SCRIPT, TEST_IMAGES, copy_of_project, finish, settings, source_with
from doodles import doodle, snapshot
from PIL import Image
from test_own_data import write_pictures
from test_training import CHANGES

import neural_network as nn
from workshop.model.training import RATES
from workshop.settings import PRESETS


def page(name):
    return (SCRIPT.parent / "docs" / name).read_text("utf-8")


def test_the_worked_example():
    rows = re.findall(r"^\| (.+?) \|.*\| `([\d\[].*)` \|$", page("how-it-works.md"), re.M)
    table = {name: np.array(ast.literal_eval(value), float) for name, value in rows}
    network = [nn.Layer(table.pop(name), np.zeros((1, 2))) for name in ("W₀", "W₁")]
    inputs, targets, chosen = np.array([[1.0, 2.0]]), np.array([[1.0, 0.0]]), settings()
    trace = nn.forward(network, inputs, [], chosen)
    gradients = nn.backward(network, trace, targets, [], chosen)
    found = {"z₀": trace.sums[0], "h": trace.inputs[1], "z₁": trace.sums[1]}
    found["y"] = nn.softmax(trace.sums[1])
    found["L"] = nn.total_loss(network, trace.sums[1], targets, chosen)
    (found["∂L/∂W₀"], found["e₀"]), (found["∂L/∂W₁"], found["e₁"]) = gradients
    nn.update(network, gradients, [None] * 4, 0.1, chosen)
    outputs = nn.forward(network, inputs, [], chosen).sums[-1]
    found |= {
        "new W₀": network[0].weights,
        "new L": nn.total_loss(network, outputs, targets, chosen),
    }
    assert found.keys() == table.keys()
    for name, value in table.items():
        assert np.squeeze(found[name]) == pytest.approx(value, abs=5e-4), name


def test_the_example_with_one_weight():
    chosen, x, t = settings(loss="squared"), np.array([[3.0]]), np.array([[1.0]])
    network = [nn.Layer(np.array([[0.5]]), np.zeros((1, 1)))]
    trace = nn.forward(network, x, [], chosen)
    slope = nn.backward(network, trace, t, [], chosen)[0].weights.item()
    before, after = (nn.total_loss(network, x * w, t, chosen) for w in (0.5, 0.5 - 0.1 * slope))
    for text in (f"| {before:g} |", f"3 × 0.5 = {slope:g}.", f"falls to {after:g}."):
        assert text in page("how-it-works.md")


def test_the_manual_lists_every_key_of_the_model_file_and_every_rate():
    with np.load(SCRIPT.parent / "tests/version-5.npz") as file:
        assert all(f"`{key}`" in page("model-format.md") for key in file)
    for name, rates in RATES.items():
        assert f"| `{name}` | {' | '.join(map(str, rates))} |" in page("reference.md")


def programs(name):
    return re.findall(r"(?s)```python\n(.*?)```", page(name))


def test_the_whole_idea_runs_from_the_page(capsys):
    (program,) = programs("how-it-works.md")
    lines = [line for line in program.splitlines() if line]
    assert len(lines) <= 20 and all("  # " in line for line in lines) and "def " not in program
    exec(program, {})
    assert float(capsys.readouterr().out.removesuffix("% right\n")) == pytest.approx(95, abs=0.7)
    assert "docs/how-it-works.md" in nn.__doc__ and "the-whole-idea" in page("../README.md")


def test_the_references_programs_run(tmp_path, monkeypatch, mnist):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(mnist[TEST_IMAGES][0]).save("photo.jpg")
    names = {}
    _, *others = programs("reference.md")
    for program in others:
        exec(program, names)
    assert names["text"] == "7" and names["accuracy"] > 0.97
    assert names["answers"].tolist() == [0, 1, 1, 0]


def test_the_references_sweep_runs_after_the_last_lines(tmp_path):
    program, *_ = programs("reference.md")
    source = source_with(train_size=2000, test_size=500) + program
    out, _ = finish(script=copy_of_project(tmp_path, source, workshop=False), cwd=tmp_path)
    assert re.search(r"^It reads 7, and the truth is 7$", out, re.M)
    accuracies = dict(re.findall(r"^normalize=(\w+): ([\d.]+)%$", out, re.M))
    assert float(accuracies["True"]) > 80 > 30 > float(accuracies["False"])


def test_the_script_says_where_settings_act_and_why_the_indent_matters():
    source = SCRIPT.read_text("utf-8")
    assert "act in load_mnist()" in source.partition("# ==== 6")[2].partition("class Run")[0]
    assert "NameError" in source.partition("run = start(Settings())")[2]


def test_the_first_small_set_trains_and_reads_as_the_page_says(run):
    rng = np.random.default_rng(0)
    for part, count in (("train", 30), ("test", 10)):
        for name in ("house", "wave", "flag"):
            images = [np.asarray(doodle(name, rng)) for _ in range(count)]
            write_pictures(f"shapes/{part}", images, [name] * count)
    snapshot("flag", rng).save("new.png")
    train, read, _ = re.findall(r"(?m)^python neural_network.py (.*)", page("your-data.md"))
    assert "Test accuracy: 100.00% (30 of 30)" in run(*train.split()).out
    out = run(*read.split()).out
    assert "new.png: flag (" in out and "Epoch" not in out


def test_the_lesson_has_the_fields_words():
    lesson = SCRIPT.read_text("utf-8").partition("# ==== Appendix")[0]
    for word in ("rectified linear unit", "gradient descent", "neuron", "logits", "delta"):
        assert word in lesson


def test_every_link_leads_somewhere():
    for path in [SCRIPT.with_name("README.md"), *(SCRIPT.parent / "docs").glob("*.md")]:
        for name, heading in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")
        ):
            target = path.parent / name if name else path
            assert target.exists(), (path, name)
            if heading:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                assert heading in [re.sub(r"[^\w ]", "", t).replace(" ", "-") for t in titles]


def test_the_reference_lists_every_flag_and_preset(run):
    reference = page("reference.md")
    for flag in set(re.findall(r"--[a-z][a-z2-]+(?=[ ,\]])", run("--help").out)) - {"--help"}:
        assert f"`{flag}" in reference
    assert all(f"| `{preset}` |" in reference for preset in PRESETS)
    for name, default in nn.Settings._field_defaults.items():
        assert f"| `--{name.replace('_', '-')}` | `{default}` |" in reference


def test_the_tests_cover_every_setting():
    assert set(nn.Settings._fields) == set(BASE) == {*CHANGES, "test_size"}


def test_the_lesson_is_short_and_the_readme_says_how_short():
    source = SCRIPT.read_text("utf-8")
    assert source[: source.index("# ==== Appendix")].count("\n") < 430
    assert "first 430 lines" in page("../README.md")
