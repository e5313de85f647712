"""--predict: finds the picture files, prints what each one says, and draws the least sure."""

import glob
import os
import sys
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from neural_network import Problem
from workshop.gallery import Gallery
from workshop.reader.panels import colour_of, mosaic, set_up_scores, show_scores
from workshop.reader.readings import Reader, Reading
from workshop.walk import files_under, is_picture

MOST_DRAWN = 6  # pictures in your_digits.png
TANGLED = "? marks digits that touch and cannot be told apart. Write them with a gap."


def find_pictures(names: list[str]) -> list[Path]:
    """The named files, and the pictures under each named folder."""
    pictures = []
    for path in (Path(match) for name in names for match in expand(name)):
        found = [path] if os.path.isfile(path) else []
        if os.path.isdir(path):
            found = [file for file in files_under(path) if is_picture(file)]
        if not found:
            cause = "has no pictures" if os.path.exists(path) else "does not exist"
            raise Problem(f"{path} {cause}. Give --predict a picture, or a folder of them.")
        pictures += found
    return pictures


def expand(name: str) -> list[str]:
    """Windows shells leave ~ and *.jpg to the program."""
    name = os.path.expanduser(name)
    matches = [] if os.path.exists(name) else glob.glob(name.replace("[", "[[]"))
    return sorted(matches) or [name]


def read_pictures(paths: list[Path], reader: Reader, gallery: Gallery) -> bool:
    """Return whether all were read in full. One that is not gets a line on standard error."""
    drawn: list[tuple[str, Reading]] = []
    count, all_read = 0, True
    for path in paths:
        try:
            reading = reader.read(reader.open(path))
            print(f"{path}: {reading}")
            count += 1
            drawn.append((path.name, reading))
            if len(drawn) > MOST_DRAWN:
                del drawn[max(range(len(drawn)), key=lambda i: drawn[i][1].sureness.min())]
            if any(digit.tangled for digit in reading.digits):
                raise Problem(TANGLED)
        except Problem as problem:
            print(f"{path}: {problem}", file=sys.stderr)
            all_read = False
    if drawn:
        gallery.draw("your_digits.png", plot_readings, drawn, count)
    return all_read


def plot_readings(figure: Figure, drawn: list[tuple[str, Reading]], count: int) -> None:
    heights = [3.6 if len(reading.lines) > 1 else 1.7 for _, reading in drawn]
    height = 1.1 + sum(heights) + 0.3 * len(drawn)
    figure.set_size_inches(10, height)
    title = "Your picture, what the network saw, and the scores of the least sure digit"
    if count > len(drawn):
        title += f"\nThese are the {len(drawn)} least sure of {count} pictures"
    figure.suptitle(title, y=1 - 0.1 / height, weight="bold")
    figure.subplots_adjust(left=0.02, right=0.98, top=1 - 0.95 / height, bottom=0.4 / height)
    layout = {"width_ratios": [2, 1.3, 1.3], "height_ratios": heights, "hspace": 0.35}
    rows = figure.subplots(len(drawn), 3, squeeze=False, gridspec_kw=layout)
    for (left, middle, right), (name, reading) in zip(rows, drawn):
        left.set_title(name[-48:].encode(errors="replace").decode(), size=9, parse_math=False)
        left.imshow(reading.picture, "gray", vmin=0, vmax=255)
        for digit, answer, sureness in zip(reading.digits, reading.answers, reading.sureness):
            x, y, far_x, far_y = (side - 0.5 for side in digit.box)
            colour = colour_of(sureness)
            left.add_patch(Rectangle((x, y), far_x - x, far_y - y, fill=False, ec=colour))
            tag = {"fc": colour, "lw": 0, "pad": 0.5}
            left.text(x, y, answer, c="w", size=8, va="bottom", bbox=tag, parse_math=False)
        middle.imshow(mosaic(reading), "gray", vmin=0, vmax=255, interpolation="nearest")
        left.set_axis_off()
        middle.set_axis_off()
        right.set_box_aspect(0.55)
        show_scores(right, set_up_scores(right, reading.names), reading)
