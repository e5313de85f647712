"""Each solution in docs/exercises.md, applied to a copy of the script, gives what it promises."""

import re

import pytest
from conftest import PROJECT, SCRIPT, copy_of_project, start

PAGE = (PROJECT / "docs/exercises.md").read_text("utf-8")
EXERCISES = {text.split("\n")[0]: text for text in PAGE.split("\n## ")[1:]}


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


@pytest.mark.parametrize("title", EXERCISES)
def test_solution(tmp_path, title):
    exercise, source = EXERCISES[title], SCRIPT.read_text("utf-8")
    assert solved(source, exercise) != source
    script, output = copy_of_project(tmp_path, solved(source, exercise)), ""
    for command in re.findall(r"^    python neural_network.py (.*)", exercise, re.M):
        process = start(*command.split(), script=script, cwd=tmp_path)
        out, err = process.communicate()
        assert process.returncode == 0, err
        output += out
    promise = re.search(r"^Expect `(.*?)`(?:.*about ([\d.]+)%)?", exercise, re.M)
    assert promise[1] in output
    if promise[2]:
        accuracy = re.findall(r"validation loss .*, accuracy +([\d.]+)%", output)[-1]
        assert float(accuracy) == pytest.approx(float(promise[2]), abs=1.5)


def test_an_empty_backward_is_told_what_to_return(tmp_path):
    script = copy_of_project(tmp_path, with_backward(SCRIPT.read_text("utf-8"), ""))
    error = start("--gradcheck", script=script).communicate()[1]
    assert "one example" in error and "returned nothing" in error and "Traceback" not in error
