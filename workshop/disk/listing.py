"""Lists the user's files in a folder, for --data and for --predict."""

import os
import re
from pathlib import Path

from workshop.disk.figures import drawn_by_matplotlib

PICTURE_NAME = re.compile(r"(?i).*\.(png|jpe?g|jfif|bmp|gif|tiff?|webp|avif|p[bgp]m|hei[cf])")
FIGURES = "training_results|decision_regions|sample_digits|predictions|mistakes|weights|your_digits"
FIGURE_NAME = re.compile(rf"({FIGURES})(-\d+)?\.png")
SYSTEM_FOLDERS = ("__MACOSX", "lost+found")


def files_under(folder: Path, folders_above: tuple[str, ...] = ()) -> list[Path]:
    """Return every file but hidden ones, in order of name, and those of the subfolders too."""
    real_folder = os.path.realpath(folder)
    if real_folder in folders_above:  # a link has led back, and would go round in circles
        return []
    files = []
    for name in sorted(os.listdir(folder)):
        if name.startswith(".") or name in SYSTEM_FOLDERS:
            continue
        path = folder / name
        if os.path.isfile(path):
            files.append(path)
        elif os.path.isdir(path):
            files += files_under(path, (*folders_above, real_folder))
    return files


def is_picture(path: Path) -> bool:
    """Whether it has a picture's name, and is not one of the figures that a run draws."""
    if FIGURE_NAME.fullmatch(path.name):
        return not drawn_by_matplotlib(path)
    return PICTURE_NAME.fullmatch(path.name) is not None
