"""your_digits.png, and the parts of it that the sketchpad shares."""

from itertools import batched
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

from neural_network import Array
from workshop.command.run_plots import MOST_LEGIBLE_CLASSES
from workshop.reader.readings import SURE, Character, Reading

BLUE = "#0072b2"
ORANGE = "#d55e00"
MOSAIC_COLUMNS = 12  # a longer line of digits wraps


def colour_of(character: Character) -> str:
    return BLUE if character.score >= SURE else ORANGE


def mosaic(reading: Reading) -> Array:
    """Return one image of all that the network saw, line by line, with white in between."""
    longest_line = max(map(len, reading.lines))
    columns = min(MOSAIC_COLUMNS, longest_line)
    rows: list[tuple[Character, ...]] = []
    for line in reading.lines:
        rows += batched(line, columns, strict=False)
    height, width = np.add(reading.least_sure.image.shape, 2)  # with a margin on each side
    sheet = np.full((len(rows), height, columns, width), 255, np.uint8)
    for y, row in enumerate(rows):
        for x, character in enumerate(row):
            sheet[y, 1:-1, x, 1:-1] = character.image
    return sheet.reshape(-1, columns * width)


def set_up_scores(axes: Any, names: list[str]) -> Any:
    """Add an empty bar for each class, and return the bars."""
    count = len(names)
    if count > MOST_LEGIBLE_CLASSES:
        axes.set_xticks([])
    elif max(map(len, names)) <= 2:
        axes.set_xticks(range(count), names, parse_math=False, size=min(9, 150 / count))
    else:
        short_names = [name[:12] for name in names]
        slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(range(count), short_names, parse_math=False, size=7, **slant)
    axes.set_yticks((0, 50, 100), ["0%", "50%", "100%"], size=8)
    axes.set_ylim(0, 100)
    return axes.bar(range(count), height=0, snap=False)


def show_scores(axes: Any, bars: Any, reading: Reading) -> None:
    """Raise the bars to the scores of the least sure character."""
    character = reading.least_sure
    for bar, score in zip(bars, character.scores):
        bar.set(height=100 * score, facecolor=colour_of(character))
    title = f"{character.text:.24} ({character.score:.1%})"
    axes.set_title(title, size=11, weight="bold", parse_math=False)


def plot_readings(figure: Any, readings: list[tuple[str, Reading]], count: int) -> None:
    """A row for each file's name and reading. `count` is how many were read in all."""
    rows = len(readings)
    row_heights = [3.6 if len(reading.lines) > 1 else 1.7 for _, reading in readings]  # inches
    height = 1.1 + sum(row_heights) + 0.3 * rows  # with the title, and the gaps between rows
    figure.set_size_inches(10, height)
    title = "Your picture, what the network saw, and the scores of its least sure answer"
    if count > rows:
        title += f"\nThese are the {rows} least sure of {count} pictures"
    figure.suptitle(title, y=1 - 0.1 / height, weight="bold")
    figure.subplots_adjust(left=0.02, right=0.98, top=1 - 0.95 / height, bottom=0.4 / height)
    layout = {"width_ratios": [2, 1.3, 1.3], "height_ratios": row_heights, "hspace": 0.35}
    grid = figure.subplots(nrows=rows, ncols=3, squeeze=False, gridspec_kw=layout)
    for (left, middle, right), (name, reading) in zip(grid, readings):
        plot_picture(left, name, reading)
        middle.imshow(mosaic(reading), cmap="gray", vmin=0, vmax=255, interpolation="nearest")
        middle.set_axis_off()
        right.set_box_aspect(0.55)
        bars = set_up_scores(right, reading.names)
        show_scores(right, bars, reading)


def plot_picture(axes: Any, name: str, reading: Reading) -> None:
    """The picture, with a box and a tag on each character."""
    printable_name = name.encode(errors="replace").decode()
    axes.set_title(printable_name[-48:], size=9, parse_math=False)
    axes.imshow(reading.picture, cmap="gray", vmin=0, vmax=255)
    axes.set_axis_off()
    for line in reading.lines:
        for character in line:
            left, top, right, bottom = np.subtract(character.box, 0.5)  # a pixel's edge, not centre
            colour = colour_of(character)
            box = Rectangle((left, top), right - left, bottom - top, fill=False, edgecolor=colour)
            axes.add_patch(box)
            tag = axes.text(left, top, character.text, color="white", size=8, va="bottom")
            tag.set(bbox={"facecolor": colour, "linewidth": 0, "pad": 0.5}, parse_math=False)
