"""Tells the training, test and validation parts by name, for files, folders and arrays alike."""

import re
from itertools import product, takewhile
from pathlib import Path

from neural_network import Problem

TRAINING = "training"
TEST = "test"
VALIDATION = "validation"
# The word for each part. A whole one counts first, so that trains_test is a test part.
WHOLE_WORDS = {TRAINING: "train(ing)?", TEST: "test(ing)?|t10k", VALIDATION: "val(id(ation)?)?"}
WORD_STARTS = {TRAINING: "train.+", TEST: "test.+", VALIDATION: "valset|valid.+"}
# Words end at any sign or digit, and before a capital, as in seg_train, train1 and trainingSet.
WORD = re.compile(r"[tT]10[kK]|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def words_in(name: str) -> list[str]:
    return [word.lower() for word in WORD.findall(name)]


def part_named(name: str) -> str | None:
    """Return the part that a word of this name stands for, if any does."""
    for patterns, word in product((WHOLE_WORDS, WORD_STARTS), words_in(name)):
        for part, pattern in patterns.items():
            if re.fullmatch(pattern, word):
                return part
    return None


def part_of(path: Path) -> str | None:
    """Return the part that the path names. Its innermost name counts first."""
    for name in reversed(path.parts):
        part = part_named(name)
        if part:
            return part
    return None


def home_of(path: Path) -> list[str]:
    """Return the folders above the first name of a part. The parts of one data set share them."""
    return list(takewhile(lambda name: not part_named(name), path.parts))


def choose_parts(source: Path, paths: list[Path]) -> list[Path]:
    """Return the training part and then any test part, from these paths within `source`.

    With no test part, a validation part serves as one. Otherwise a validation part is left out.
    """
    first = paths[0]
    if len(paths) == 1:  # it is all the data, whatever its name
        return paths
    found = {}
    for path in paths:
        part = part_of(path)
        is_elsewhere = home_of(path) != home_of(first)
        if part is None or part in found or is_elsewhere:
            other = paths[1] if path == first else path
            raise two_data_sets(source, source / first, source / other)
        found[part] = path
    if TRAINING not in found:
        raise Problem(f"{source} has no training part. Add one with train in its name.")
    if VALIDATION not in found:
        return [found[TRAINING], found[TEST]]
    validation = f"{found[VALIDATION]} in {source}"
    if TEST not in found:
        print(f"There is no test part, so {validation} serves as one")
        return [found[TRAINING], found[VALIDATION]]
    print(f"Left out {validation}: a run holds out its own validation examples")
    return [found[TRAINING], found[TEST]]


def two_data_sets(source: Path, one: Path, another: Path) -> Problem:
    advice = "Give --data only one, or name the parts of one data set train and test."
    advice += " A class's folder cannot have subfolders of pictures."
    return Problem(f"{source} holds two data sets: {one} and {another}. {advice}")
