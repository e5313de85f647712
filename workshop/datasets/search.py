"""Finds the data set in the file or folder that --data names, and hands it to its reader."""

import os
from collections import Counter
from pathlib import Path

import neural_network as nn
from neural_network import Problem
from workshop.datasets.csv_layout import Layout, Unlabelled, find_layout
from workshop.datasets.csv_table import read_csv
from workshop.datasets.dataset import OTHER_DATA, Dataset, assemble, unusable
from workshop.datasets.emnist import mapping_file, undo_emnist_quirks
from workshop.datasets.folders import class_folders, read_folders
from workshop.datasets.idx import idx_name, idx_set_of, read_idx_set
from workshop.datasets.npz import PICKLE, holds_examples, read_npz
from workshop.datasets.parts import TEST, TRAINING, choose_parts, part_named, part_of, two_data_sets
from workshop.disk.listing import files_under, is_picture

FORMS = "--data reads CSV, .npz and IDX files, or a folder of pictures for each class."
TABLE_SUFFIXES = (".csv", ".tsv")
PICKLE_SUFFIXES = (".pkl", ".pickle")
FEWEST_PICTURES = 4  # fewer than this, beside a data file, only illustrate it
PACKED_SUFFIXES = (".zip", ".tar", ".tgz", ".7z")


def suffix_of(path: Path) -> str:
    """Return .csv for a.csv and for A.CSV.GZ."""
    _, suffix = os.path.splitext(path.name.lower().removesuffix(".gz"))
    return suffix


def files_of(path: Path) -> list[Path]:
    """Return every file that read_path() might read. There are none if the path leads nowhere."""
    if os.path.isdir(path):
        return files_under(path)
    if not os.path.isfile(path):
        return []
    files = idx_set_of(path) if idx_name(path) else [path]
    mapping = mapping_file(path)
    if mapping and mapping.is_file():
        files.append(mapping)
    return files


def read_path(path: Path, crop: bool | None = None) -> Dataset:
    """`crop` is for folders of pictures, which are too large to be kept and cropped later."""
    if path.is_dir():
        return read_folder(path, crop)
    return undo_emnist_quirks(path, read_file(path))


def read_file(path: Path) -> Dataset:
    suffix = suffix_of(path)
    if idx_name(path):  # one IDX file stands for its set
        return read_idx_set(path.parent, idx_set_of(path))
    if suffix in (*TABLE_SUFFIXES, ".txt"):
        return assemble(read_csv(path, find_layout(path)))
    if suffix == ".npz":
        return read_npz(path)
    if suffix in PICKLE_SUFFIXES:
        raise unusable(path, PICKLE)
    advice = "Unpack it first." if suffix in PACKED_SUFFIXES else OTHER_DATA
    raise unusable(path, f"{FORMS} {advice}")


def read_folder(folder: Path, crop: bool | None) -> Dataset:
    files = files_under(folder)
    if folder.resolve() == nn.DATA_FOLDER:  # MNIST, and not the small digits that it also holds
        files = [path for path in files if path.parent.name != "digits8x8"]
    idx_files = [path for path in files if idx_name(path)]
    csv_files = [path for path in files if suffix_of(path) in TABLE_SUFFIXES]
    npz_files = [path for path in files if suffix_of(path) == ".npz" and holds_examples(path)]
    pictures = [path for path in files if is_picture(path)]
    classes = class_folders(folder, pictures)

    data_sets = list(npz_files)  # a path for each data set, other than the IDX and CSV ones
    if len(classes) > 1:
        data_sets.append(classes[0].parent)
    if idx_files:
        for other in csv_files + data_sets:  # Kaggle's Fashion-MNIST comes in two forms together
            print(f"Left out {other}, as there are IDX files. To use it, give it to --data.")
        return undo_emnist_quirks(idx_files[0], read_idx_set(folder, idx_files))

    tables = find_tables(folder, csv_files)
    table_names = list(tables)
    if tables:
        data_sets.insert(0, folder / table_names[0])
    if len(data_sets) > 1:
        one, another, *_ = data_sets
        raise two_data_sets(folder, one, another)
    if tables:
        chosen = choose_parts(folder, table_names)
        parts = [read_csv(folder / name, tables[name]) for name in chosen]
        return undo_emnist_quirks(folder / chosen[0], assemble(*parts))
    if npz_files:
        return read_path(npz_files[0])
    if len(classes) < 2:
        check_for_misplaced_classes(folder, pictures, csv_files)
    if classes:
        return read_folders(folder, pictures, crop)
    return read_likeliest_file(folder, files)


def check_for_misplaced_classes(folder: Path, pictures: list[Path], csv_files: list[Path]) -> None:
    """Refuse pictures whose classes are told in some other way than by their folders' names."""
    if len(pictures) < FEWEST_PICTURES:
        return
    if csv_files:
        fault = f"--data takes pictures' labels from their folders, and not from {csv_files[0]}"
        raise unusable(folder, f"{fault}. Move each picture into a folder named for its class.")
    home = pictures[0].parent
    if home != folder and part_named(home.name):
        fault = f"its pictures are in folders such as {home}, which name a part and not a class"
        raise unusable(folder, f"{fault}. Put the class inside the part, as in train/ring/1.png.")


def find_tables(folder: Path, paths: list[Path]) -> dict[Path, Layout]:
    """Return the layout of each CSV file of labelled pictures, under its path within the folder."""
    tables = {}
    refused = {}
    for path in paths:
        name = path.relative_to(folder)
        try:
            tables[name] = find_layout(path)
        except Problem as problem:
            refused[name] = problem
    if not tables:  # the data may be in another form
        return tables
    for name, cause in refused.items():
        part = part_of(name)
        is_unlabelled = isinstance(cause, Unlabelled)
        if part == TRAINING or (part == TEST and not is_unlabelled):
            raise cause  # without it, the results would be those of another data set
        print(f"Left out {folder / name}, which has no {'labels' if is_unlabelled else 'pictures'}")
    return tables


def read_likeliest_file(folder: Path, files: list[Path]) -> Dataset:
    """Nothing usable stood out. Reading the largest file that may be data names what is wrong."""
    suffixes = (*TABLE_SUFFIXES, *PICKLE_SUFFIXES, ".npz", ".zip")
    for path in sorted(files, key=os.path.getsize, reverse=True):
        is_model = path.name.startswith("model-")
        if suffix_of(path) in suffixes and not is_model:
            return read_path(path)
    counts = Counter(suffix_of(path) or "unnamed" for path in files)
    listing = ", ".join(f"{count} {suffix}" for suffix, count in counts.most_common(3))
    raise Problem(f"{folder} has no data set among its files ({listing or 'none'}). {FORMS}")
