"""Finds the data set in the file or folder that --data names, and hands it to its reader."""

import os
import re
from collections import Counter
from pathlib import Path

import neural_network as nn
from neural_network import Problem
from workshop.datasets.csv_layout import Layout, Unlabelled, find_layout
from workshop.datasets.csv_table import read_csv_set
from workshop.datasets.dataset import OTHER_DATA, Dataset, two_data_sets, unusable
from workshop.datasets.folders import TEST, TRAINING, class_folders, read_folders
from workshop.datasets.idx import idx_set_of, name_parts, read_idx_set
from workshop.datasets.npz import PICKLE, holds_examples, read_npz
from workshop.disk.listing import files_under, is_picture

FORMS = "--data reads CSV, .npz and IDX files, or a folder of pictures for each class."


def kind_of(path: Path) -> str:  # its suffix, gzipped or not
    return os.path.splitext(path.name.lower().removesuffix(".gz"))[1]


def read_path(path: Path) -> Dataset:
    if path.is_dir():
        return read_folder(path)
    if name_parts(path):  # one IDX file stands for its set
        return read_idx_set(path.parent, idx_set_of(path))
    if kind_of(path) in (".csv", ".tsv", ".txt"):
        return read_csv_set({path: find_layout(path)})
    if kind_of(path) == ".npz":
        return read_npz(path)
    advice = "Unpack it first." if kind_of(path) in (".zip", ".tar", ".tgz", ".7z") else OTHER_DATA
    raise unusable(path, PICKLE if kind_of(path) in (".pkl", ".pickle") else f"{FORMS} {advice}")


def read_folder(folder: Path) -> Dataset:
    files = files_under(folder)
    if folder.resolve() == nn.DATA_FOLDER:  # MNIST, and not the small digits that it also holds
        files = [path for path in files if "digits8x8" not in path.relative_to(folder).parts]
    idx_files = [path for path in files if name_parts(path)]
    archives = [path for path in files if kind_of(path) == ".npz" and holds_examples(path)]
    csv_files = [path for path in files if kind_of(path) in (".csv", ".tsv")]
    pictures = [path for path in files if is_picture(path)]
    classes = class_folders(folder, pictures)
    others = list(archives)
    if len(classes) > 1:
        others.append(classes[0].parent)
    if idx_files:
        for other in csv_files + others:  # Kaggle's Fashion-MNIST comes in two forms together
            print(f"Left out {other}, as there are IDX files. To use it, give it to --data.")
        return read_idx_set(folder, idx_files)

    tables = find_tables(csv_files)
    found = list(tables)
    if len(found) == 2:
        training, test = found
        if is_training(training) and is_test(test):  # a pair is one data set
            found.remove(test)
    found += others
    if len(found) > 1:
        raise two_data_sets(folder, *found[:2])
    if tables:
        return read_csv_set(tables)
    if archives:
        return read_npz(archives[0])
    return read_folders(folder, pictures) if classes else explain(folder, files)


def find_tables(paths: list[Path]) -> dict[Path, Layout]:
    """The CSV files that hold labelled pictures, with a test file last."""
    tables = {}
    refused = {}
    for path in sorted(paths, key=is_test):
        try:
            tables[path] = find_layout(path)
        except Problem as problem:
            refused[path] = problem
    for path, cause in refused.items() if tables else []:
        has_no_labels = isinstance(cause, Unlabelled)
        if is_training(path) or (is_test(path) and not has_no_labels):
            raise cause  # without it, the results would be those of another data set
        print(f"Left out {path}, which has no {'labels' if has_no_labels else 'pictures'}")
    return tables


def is_training(path: Path) -> bool:
    return "train" in path.name.lower() or path.parent.name.lower() in TRAINING


def is_test(path: Path) -> bool:
    named = re.search("(?<![a-z])test|Test|TEST|t10k", path.name)
    return bool(named or path.parent.name.lower() in TEST) and not is_training(path)


def explain(folder: Path, files: list[Path]) -> Dataset:
    """Nothing usable stood out. A file that looks like data can say what is wrong with it."""
    for path in sorted(files, key=lambda path: -path.stat().st_size):
        is_model = path.name.startswith("model-")
        if kind_of(path) in (".csv", ".tsv", ".npz", ".pkl", ".pickle", ".zip") and not is_model:
            return read_path(path)
    kinds = Counter(kind_of(path) or "unnamed" for path in files).most_common(3)
    listing = ", ".join(f"{count} {kind}" for kind, count in kinds) or "none"
    raise Problem(f"{folder} has no data set among its files ({listing}). {FORMS}")
