"""Each solution in docs/exercises.md gives what it promises, and each marker marks truly."""

import re
import shutil
import sys
from importlib import import_module
from types import ModuleType

import pytest
from conftest import (
    PROJECT,
    SCRIPT,
    SHIPPED,
    TEST_IMAGES,
    copy_of_project,
    finish,
    read_mnist_once,
)
from PIL import Image

PAGE = (PROJECT / "docs/exercises.md").read_text("utf-8")
EXERCISES = {text.split("\n")[0]: text for text in PAGE.split("\n## ")[1:]}
EXERCISE_OF = {re.search(r"tests/exercises -k (\w+)", text)[1]: text for text in EXERCISES.values()}


def with_backward(source, body):
    return re.sub(r'(?s)(def backward\(.*?""".*?"""\n).*?\n\n\n', rf"\1{body}\n\n", source, count=1)


def solved(source, exercise):
    language, solution = re.search(r"(?s)```(\w+)\n(.*?)```", exercise).groups()
    if language == "python":
        return with_backward(source, solution)
    for hunk in solution.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


def solved_together():
    """All ten in one script, with the changes that one solution asks of another."""
    backward = EXERCISE_OF["backward"].replace(
        "gradients = [Layer(weight_slopes, bias_slopes), *gradients]",
        "gradients.insert(0, Layer(weight_slopes, bias_slopes))",
    )
    source = solved(SCRIPT.read_text("utf-8"), backward)
    for marker, exercise in EXERCISE_OF.items():
        if marker == "convolution":
            exercise = exercise.replace("Trace([], [])", "Trace([], [], [])")
        if marker != "backward":
            source = solved(source, exercise)
    biases = "np.zeros((1, settings.filters), np.float32)"
    return edited(source, {biases: f"{biases}, np.ones((1, settings.filters), np.float32)"})


def edited(source, edits):
    for old, new in edits.items():
        assert old in source, old
        source = source.replace(old, new)
    return source


def solution_with(marker, edits):
    return edited(solved(SCRIPT.read_text("utf-8"), EXERCISE_OF[marker]), edits)


LEAKY = "lambda x: np.maximum(x, 0.1 * x), lambda x: np.where(x > 0, 1, 0.1)"
SMOOTH = "return 0.9 * targets + 0.1 / targets.shape[1]"
SIGN = "np.sign(network[i].weights)"
RMSPROP = "return gradient / (np.sqrt(memory.square) + 1e-8)"
TOO_LONG = "length > settings.clip > 0"
SHORTEN = "slopes *= settings.clip / length"
UPDATE = "            update(network, gradients, memories, rate, settings)\n"
EVALUATE = "loss, _ = evaluate(network, data.validation, data, settings)"
STOP = 'after epoch {epoch}")\n                break'
IS_NORMED = "settings.layer_norm and i < len(network) - 1"
SPREAD = "np.sqrt(sums.var(axis=1, keepdims=True) + 1e-5)"
PATCHES = "patches[:, ::2, ::2]"
FILTERS = "rng.normal(0, math.sqrt(2 / 25), (25, settings.filters))"
CHANGED = "the same weights as the script did"

# For each marker, likely mistakes: edits to the page's solution, and part of the verdict.
MISTAKES = {
    "leaky": [
        ({"np.where(x > 0, 1, 0.1)": "x > 0"}, "should be [[1, 0.1], [0.1, 1]], not [[1, 0],"),
        ({"0.1 * x)": "0.01 * x)"}, "0.1 x below"),
        ({"np.maximum(x, 0.1 * x)": "x if x > 0 else 0.1 * x"}, "fails at line"),
        ({f"Activation({LEAKY})": f"({LEAKY})"}, "should be an Activation"),
        ({"np.maximum(x, 0)": "np.maximum(x, 0.1 * x)"}, CHANGED),
    ],
    "momentum": [
        ({"= settings.momentum": "= Settings().momentum"}, "Read settings.momentum"),
        ({"= settings.momentum": "= settings.momentum or 0.9"}, "At momentum 0,"),
        ({"= settings.momentum": "= momentum"}, "fails at line"),
        ({"(1 - beta) * gradient": "0.1 * gradient"}, "share that is new"),
        ({"momentum: float = 0.9": "momentum: float = 0.99"}, "Write `momentum: float = 0.9`"),
    ],
    "smoothed": [
        ({"0.1 / targets.shape[1]": "0.01"}, "however many"),
        ({"targets.shape[1]": "len(targets)"}, "however many"),
        ({"softmax(outputs) - smooth(targets)": "softmax(outputs) - targets"}, "the slopes"),
        ({"outputs, smooth(targets))": "outputs, smooth(targets)).mean()"}, "for each example"),
        ({SMOOTH: "targets *= 0.9; return targets + 0.1 / targets.shape[1]"}, "a new array"),
        ({"np.float32)[labels]": "np.float32)[labels] * 0.9 + 0.1 / classes"}, CHANGED),
    ],
    "l1": [
        ({"settings.l1 *": "0 *"}, "the penalty"),
        ({"settings.l1 *": "0.1 *"}, "the penalty"),
        ({"np.abs(layer.weights)": "(layer.weights)"}, "absolute value"),
        ({SIGN: "network[i].weights"}, "sign of w"),
        ({SIGN: f"{SIGN} / len(targets)"}, "sign of w"),
        ({"if settings.l1:": "elif settings.l1:"}, "both count"),
        ({"if settings.l1:": "if settings.l1 and settings.l2:"}, "sign of w"),
        ({SIGN: "network[i].weights / abs(network[i].weights)"}, "your slope is nan"),
        ({"l1: float = 0.0": "l1: float = 0.0001"}, "never ask for it"),
    ],
    "rmsprop": [
        ({"(np.sqrt(memory.square) + 1e-8)": "np.sqrt(memory.square)"}, "tiny number"),
        ({"0.9 * memory.square + 0.1": "0.1"}, "Is it kept"),
        ({"0.1 * gradient**2": "0.1 * np.mean(gradient**2)"}, "The first step"),
        ({RMSPROP: f"{RMSPROP} * settings.learning_rate"}, "The first step"),
        ({RMSPROP: "gradient /= np.sqrt(memory.square) + 1e-8"}, "should return a direction"),
        ({'"adam": adam': '"adam": rmsprop'}, "Leave adam as it was"),
        ({"rmsprop(gradient: Array, memory: Memory, ": "rmsprop("}, "take and return"),
    ],
    "clip": [
        ({TOO_LONG: "length > settings.clip"}, f"With clip = 0.0, a run should end with {CHANGED}"),
        ({TOO_LONG: "settings.clip"}, "Only ever shorten"),
        ({TOO_LONG: "length**2 > settings.clip > 0"}, "Only ever shorten"),
        ({SHORTEN: "slopes.clip(-2, 2, out=slopes)"}, "together"),
        ({SHORTEN: "slopes = slopes * settings.clip / length"}, "should be 2, not 8.4129"),
        ({SHORTEN: "slopes /= length"}, "should be 2, not 1."),
        ({"for slopes in parameters(gradients)))": "for slopes, _ in gradients))"}, "together"),
        ({"clip: float = 0.0": "clip: float = 100.0"}, "Write `clip: float = 0.0`"),
        ({"clip: float = 0.0": "clip: float = None", TOO_LONG: "length > settings.clip"}, CHANGED),
        ({"clip: float = 0.0": "clip: float = None"}, "A run with clip = None did not finish"),
    ],
    "patience": [
        ({"= math.inf, 0": "= 0, 0"}, "starts at infinity"),
        ({"(network, data.validation,": "(network, data.test,"}, "not by the test"),
        ({"(network, data.validation,": "(network, data.training,"}, "or training loss"),
        ({"loss, _ = evaluate": "_, loss = evaluate"}, "an accuracy"),
        ({">= settings.patience": "> settings.patience"}, "last epoch should be 7, not 8."),
        ({"loss < best_loss": "loss <= best_loss"}, "not a new low"),
        ({"if settings.patience:": "if True:"}, "should be 4, not 1. A patience of 0"),
        ({STOP: STOP.replace("break", "return")}, "Leave the loop with break"),
        ({STOP: STOP.replace("break", "sys.exit()")}, "ends the whole program"),
        ({STOP: STOP.replace("break", "continue")}, "the last epoch"),
        ({"Stopped early": "Done"}, 'Print "Stopped early"'),
        (
            {
                "if settings.patience:": "if True:",
                ">= settings.patience": ">= settings.patience > 0",
            },
            "patience = 0, validation = 0 did not finish",
        ),
    ],
    "backward": [
        ({"error = error / len(targets)": "pass"}, "a batch"),
        ({"error * masks[i - 1]": "error"}, "dropout"),
        ({"network[i].weights.T": "network[i].weights"}, "fails at line"),
        ({"values -= rate *": "values -= 0.5 * rate *"}, CHANGED),
    ],
    "layer_norm": [
        ({"(sums - sums.mean(axis=1,": "(sums - sums.mean(axis=0,"}, "row's mean"),
        ({" - through_spread)": ")"}, "Wrong gradient"),
        ({"arrays.extend(layer)": "arrays.extend(layer[:2])"}, "never learned"),
        ({IS_NORMED: "i < len(network) - 1"}, "With layer_norm = False, a run should end with"),
        ({IS_NORMED: "settings.layer_norm"}, "hidden layers only"),
        ({IS_NORMED: "settings.layer_norm and i == 0"}, "every hidden layer"),
        ({"return trace": "sums *= layer.gains; return trace"}, "hidden layers only"),
        ({" + 1e-5)": ")"}, "Add 1e-5"),
        ({SPREAD: "sums.std(axis=1, keepdims=True) + 1e-5"}, "before you take its root"),
        ({"gains=zeros + 1": "gains=zeros + 2"}, "should be [1, 1, 1, 1]"),
        ({"gains: Array": "gains = None"}, "lacks its `: type`. Write `gains: Array`"),
        ({"layer_norm: bool = False": "layer_norm: bool = True"}, "never ask for it"),
        ({"layer_norm: bool = False": "layer_norm: int = 0"}, "wrong type for its flag"),
    ],
    "convolution": [
        ({PATCHES: "patches[:, :12, :12]"}, "every second row"),
        ({PATCHES: "patches"}, "the outputs' shape should be [2, 432], not [8, 432]"),
        ({"len(trace.inputs[i]), -1)": "-1, len(trace.inputs[i])).T"}, CHANGED),
        ({"len(trace.inputs[i]), -1)": 'len(trace.inputs[i]), -1, order="F")'}, "Wrong gradient"),
        ({FILTERS: "np.zeros((25, settings.filters))"}, "start alike"),
        ({"[*first, *settings.hidden]": "settings.hidden"}, "Give them a mask"),
        ({"if settings.filters and i == 0": "if i == 0"}, "filters = 0 did not finish"),
        ({"filters: int = 0": "filters: int = 16"}, "Write `filters: int = 0`"),
    ],
}

# Right solutions that are written differently, as edits to the page's.
OTHER_SOLUTIONS = {
    "leaky": [
        {LEAKY: "lambda x: np.where(x < 0, x / 10, x), lambda x: 0.1 + 0.9 * (x >= 0)"},
        {'activation: str = "relu"': 'activation: str = "leaky-relu"'},
    ],
    "momentum": [
        {
            "    memory.mean *= beta\n": "",
            "(1 - beta) * gradient": "(1 - beta) * (gradient - memory.mean)",
        },
    ],
    "smoothed": [
        {SMOOTH: "return np.where(targets == 1, 0.9, 0) + 0.1 / len(targets[0])"},
        {
            "cross_entropy(outputs, smooth(targets))": (
                "-(smooth(targets) * np.log(softmax(outputs))).sum(1)"
            )
        },
    ],
    "l1": [
        {"if settings.l1:": "if True:", "l1: float = 0.0": "l1: float = 0"},
        {SIGN: "np.where(network[i].weights > 0, 1, -1)"},
        {SIGN: "network[i].weights / (abs(network[i].weights) + 1e-12)"},
    ],
    "rmsprop": [
        {RMSPROP: "return gradient / np.sqrt(memory.square + 1e-6)"},
        {RMSPROP: "gradient /= np.maximum(memory.square**0.5, 1e-7); return gradient"},
    ],
    "clip": [
        {TOO_LONG: "settings.clip", SHORTEN: "slopes *= min(1, settings.clip / length)"},
        {SHORTEN: "slopes *= settings.clip / (length + 1e-6)"},
        {
            "clip: float = 0.0": "clip: float | None = None",
            TOO_LONG: "settings.clip and length > settings.clip",
        },
        {
            SHORTEN: "pass",
            UPDATE: f"            if {TOO_LONG}:\n"
            "                factor = settings.clip / length\n"
            "                gradients = [Layer(w * factor, b * factor) for w, b in gradients]\n"
            + UPDATE,
        },
    ],
    "patience": [
        {STOP: STOP.replace("break", "return progress.finish()")},
        {"loss < best_loss": "loss < best_loss - 1e-4"},
        {
            EVALUATE: "rows, labels = data.validation"
            "; outputs = outputs_for(network, rows, data.scaling, settings)"
            "; targets = one_hot(labels, len(data.names))"
            "; loss = cross_entropy(outputs, targets).mean()"
        },
        {  # the page's "to go further"
            "= loss, epoch": "= loss, epoch; best = [v.copy() for v in parameters(network)]",
            STOP: STOP.replace("break", "list(map(np.copyto, parameters(network), best)); break"),
        },
    ],
    "backward": [
        {"trace.inputs[i].T.dot(error)": 'np.einsum("ei,eu->iu", trace.inputs[i], error)'},
        {"weights.astype(np.float32)": "weights", "epochs: int = 3": "epochs: int = 30"},
    ],
    "layer_norm": [
        {SPREAD: "np.hypot(sums.std(axis=1)[:, None], 1e-5**0.5)"},
        {
            "gains=zeros + 1": "gains=np.ones(units)",
            "(error * standard).sum(axis=0, keepdims=True)": "(error * standard).sum(axis=0)",
        },
        {  # a learned shift as well
            "gains: Array": "gains: Array\n    shifts: Array",
            "gains=zeros + 1": "gains=zeros + 1, shifts=zeros.copy()",
            "standard * layer.gains": "standard * layer.gains + layer.shifts",
            "if i < len(trace.norms):": (
                "shift_slopes = error.sum(axis=0, keepdims=True) * (i < len(trace.norms))\n"
                "        if i < len(trace.norms):"
            ),
            "bias_slopes, gain_slopes)": "bias_slopes, gain_slopes, shift_slopes)",
        },
    ],
    "convolution": [
        {  # layer_sizes knows of the filters
            "        sizes = [144 * settings.filters, *sizes[1:]]\n": "",
            "[math.prod(data.shape), *settings.hidden,": (
                "[144 * settings.filters or math.prod(data.shape), *settings.hidden,"
            ),
        },
        {  # layer_sizes lists the filters, and new_network makes them as it makes any layer
            "    if settings.filters:\n        weights": "    if False:\n        weights",
            "    return [math.prod(data.shape), *settings.hidden,": (
                "    pixels = math.prod(data.shape)\n"
                "    first = [25, settings.filters] if settings.filters else [pixels]"
                "\n    return [*first, *settings.hidden,"
            ),
            "        if settings.init_scale is not None:": (
                "        fan_in *= 144 if settings.filters and len(network) == 1 else 1\n"
                "        if settings.init_scale is not None:"
            ),
        },
        {PATCHES: f"{PATCHES}.swapaxes(-1, -2)"},
        {FILTERS: "rng.normal(0, 0.01, (25, settings.filters))"},
        {FILTERS: "rng.normal(0, 1, (25, settings.filters))"},
        {
            PATCHES: f"{PATCHES}.swapaxes(1, 2)",
            FILTERS: "rng.uniform(-0.2, 0.2, (25, settings.filters))",
        },
    ],
}


def each_of(table):
    cases = []
    for marker, rows in table.items():
        for number, row in enumerate(rows, start=1):
            cases.append(pytest.param(marker, row, id=f"{marker}-{number}"))
    return cases


def forget_project():
    ours = ("neural_network", "workshop", "marking", "test_markers")
    names = [name for name in sys.modules if name.split(".")[0] in ours]
    return {name: sys.modules.pop(name) for name in names}


@pytest.fixture
def verdict_on(tmp_path, monkeypatch):
    """A marker's verdict on a script, or None for a pass. Starting pytest would take far longer."""
    monkeypatch.syspath_prepend(PROJECT / "tests/exercises")

    def verdict_on(source, marker):
        forget_project()
        path = tmp_path / SCRIPT.name
        path.write_text(source, "utf-8")
        script = sys.modules["neural_network"] = ModuleType("neural_network")
        exec(compile(source, path, "exec"), vars(script))
        script.DATA_FOLDER = SHIPPED
        script.read_mnist = read_mnist_once
        markers = vars(import_module("test_markers"))
        (name,) = [name for name in markers if re.fullmatch(rf"test_\d+_{marker}", name)]
        try:
            markers[name]()
        except pytest.fail.Exception as failure:
            assert not failure.pytrace
            return failure.msg
        return None

    earlier = forget_project()
    yield verdict_on
    forget_project()
    sys.modules.update(earlier)


def mark(folder, source, *words, fails=False):
    """The page's own command."""
    copy_of_project(folder, source)
    shutil.copytree(PROJECT / "tests", folder / "tests", dirs_exist_ok=True)
    shutil.copy(PROJECT / "pyproject.toml", folder)
    return finish("pytest", "tests/exercises", *words, script="-Bm", cwd=folder, fails=fails)[0]


@pytest.mark.parametrize("marker", EXERCISE_OF)
def test_the_command_marks_one_exercise_and_passes_its_solution(tmp_path, marker):
    assert "1 passed, 9 deselected in" in mark(tmp_path, solution_with(marker, {}), "-k", marker)


def test_all_ten_solutions_pass_in_one_script(tmp_path):
    assert "10 passed in" in mark(tmp_path, solved_together())


def test_an_exercise_that_is_not_begun_is_told_so(tmp_path):
    out = mark(tmp_path, with_backward(SCRIPT.read_text("utf-8"), ""), "-rN", fails=True)
    assert "10 failed in" in out and out.count(" yet.") == 9 and "returned nothing" in out
    assert "Error" not in out


def test_a_crash_in_main_names_its_line_and_has_no_traceback(tmp_path):
    source = solution_with("patience", {"after epoch {epoch}": "after epoch {epohc}"})
    line = source[: source.index("epohc")].count("\n") + 1
    out = mark(tmp_path, source, "-k", "patience", fails=True)
    assert f'fails at line {line}, in train: print(f"Stopped early' in out
    assert "name 'epohc' is not defined" in out
    assert "marking.py" not in out and "During handling" not in out and "Captured" not in out


@pytest.mark.parametrize("marker, mistake", each_of(MISTAKES))
def test_a_mistake_gets_its_verdict(verdict_on, marker, mistake):
    edits, wanted = mistake
    assert wanted in (verdict_on(solution_with(marker, edits), marker) or "It passed.")


@pytest.mark.parametrize("marker, edits", each_of(OTHER_SOLUTIONS))
def test_another_right_solution_passes(verdict_on, marker, edits):
    assert verdict_on(solution_with(marker, edits), marker) is None


@pytest.mark.parametrize(
    "marker", ["momentum", "l1", "clip", "patience", "layer_norm", "convolution"]
)
def test_a_setting_without_its_type_is_shown_the_right_line(verdict_on, marker):
    exercise = EXERCISE_OF[marker]
    line, name, default = re.search(r"^\+    ((\w+): \w+ = (\S+))", exercise, re.M).groups()
    verdict = verdict_on(solution_with(marker, {line: f"{name} = {default}"}), marker)
    assert "`: type`" in verdict and f"`{line}`" in verdict
    assert re.search("means off, and is the default|with a default of 0.9", exercise)


@pytest.mark.parametrize(
    "title, flag", [("9. Layer norm", "--layer-norm"), ("10. A convolution layer", "--filters=8")]
)
def test_a_new_kind_of_layer_is_checked_saved_and_used(tmp_path, mnist, title, flag):
    script = copy_of_project(tmp_path, solved(SCRIPT.read_text("utf-8"), EXERCISES[title]))
    Image.fromarray(mnist[TEST_IMAGES][0]).save(tmp_path / "7.png")
    quick = [flag, "--train-size=5000", "--batch-size=32", "--learning-rate=0.2"]
    runs = [[flag, "--gradcheck"], quick, ["--predict", "7.png"]]
    checked, trained, read = (finish(*w, script=script, cwd=tmp_path)[0] for w in runs)
    assert "are right" in checked and ("layer 0 gains" in checked) == ("norm" in flag)
    assert "Saved weights.png" in trained and "Skipped" not in trained
    assert "7.png: 7 (" in read and "Epoch" not in read


@pytest.mark.parametrize("title", EXERCISES)
def test_solution(tmp_path, title):
    exercise, source = EXERCISES[title], SCRIPT.read_text("utf-8")
    assert solved(source, exercise) != source
    script, output = copy_of_project(tmp_path, solved(source, exercise)), ""
    for command in re.findall(r"^    python neural_network.py (.*)", exercise, re.M):
        out, _ = finish(*command.split(), script=script, cwd=tmp_path)
        output += out
    promise = re.search(r"^Expect `(.*?)`(?:.*about ([\d.]+)%)?", exercise, re.M)
    assert promise[1] in output
    if promise[2]:
        accuracy = re.findall(r"validation loss .*, accuracy +([\d.]+)%", output)[-1]
        assert float(accuracy) == pytest.approx(float(promise[2]), abs=1.5)


@pytest.mark.parametrize(
    "marker, edits",
    [
        ("l1", {SIGN: "network[i].weights"}),
        ("layer_norm", {" - through_spread) / spread": ") / spread"}),
        (
            "convolution",
            {"inputs[i]), -1)": "inputs[i]), -1, order='F')"},
        ),
    ],
)
def test_an_exercises_own_gradcheck_command_finds_a_wrong_backward(tmp_path, marker, edits):
    (command,) = re.findall(r"neural_network.py (--gradcheck.*)", EXERCISE_OF[marker])
    script = copy_of_project(tmp_path, solution_with(marker, edits))
    assert "Wrong gradient" in finish(*command.split(), script=script, fails=True)[1]


def test_an_empty_backward_is_told_what_to_return(tmp_path):
    script = copy_of_project(tmp_path, with_backward(SCRIPT.read_text("utf-8"), ""))
    error = finish("--gradcheck", script=script, fails=True)[1]
    assert "one example" in error and "returned nothing" in error and "Traceback" not in error
