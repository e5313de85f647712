"""--predict: finds the picture files, prints what each one says, and draws the least sure."""

import glob
import os
import sys
from pathlib import Path

from neural_network import Problem
from workshop.command.reading_plots import plot_readings
from workshop.disk.figures import FigureSaver
from workshop.disk.listing import files_under, is_picture
from workshop.disk.pictures import decode
from workshop.reader.readings import UNREAD, Reader, Reading

MOST_DRAWN = 6  # your_digits.png has room for this many pictures
ADVICE = "Give --predict a picture, or a folder of them."


def find_pictures(names: list[str]) -> list[Path]:
    """Return the named files, and the pictures under each named folder."""
    pictures = []
    for name in names:
        for path in matching_paths(name):
            if not path.is_dir():
                pictures.append(path)
                continue
            found = [file for file in files_under(path) if is_picture(file)]
            if not found:
                raise Problem(f"{path} has no pictures. {ADVICE}")
            pictures += found
    return pictures


def matching_paths(name: str) -> list[Path]:
    """Return what the name stands for. Windows shells leave ~ and *.jpg to the program."""
    name = os.path.expanduser(name)
    if os.path.exists(name):
        return [Path(name)]
    pattern = name.replace("[", "[[]")  # only * and ? are wildcards
    matches = sorted(glob.glob(pattern))
    if not matches:
        raise Problem(f"{name} does not exist. {ADVICE}")
    return [Path(match) for match in matches]


def read_pictures(paths: list[Path], reader: Reader, figures: FigureSaver) -> bool:
    """Return whether all were read in full. One that is not gets a line on standard error."""
    least_sure: list[tuple[str, Reading]] = []
    count = 0
    all_read = True
    for path in paths:
        try:
            reading = reader.read(decode(path))
        except Problem as problem:
            print(f"{path}: {problem}", file=sys.stderr)
            all_read = False
            continue
        print(f"{path}: {reading}")
        if reader.is_incomplete(reading):
            print(f"{path}: {UNREAD}", file=sys.stderr)
            all_read = False
        count += 1
        least_sure.append((path.name, reading))
        if len(least_sure) > MOST_DRAWN:
            scores = [kept.least_sure.score for _, kept in least_sure]
            surest = scores.index(max(scores))
            del least_sure[surest]
    if least_sure:
        figures.save("your_digits.png", plot_readings, least_sure, count)
    return all_read
