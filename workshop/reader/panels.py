"""The parts that your_digits.png and the sketchpad share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.container import BarContainer

from neural_network import Array
from workshop.reader.readings import SURE, Reading

MOSAIC_COLUMNS = 12  # a longer line of digits wraps


def colour_of(sureness: float) -> str:
    return "#0072b2" if sureness >= SURE else "#d55e00"


def mosaic(reading: Reading) -> Array:
    """What the network saw, line by line, with white between the images."""
    columns = min(MOSAIC_COLUMNS, max(map(len, reading.lines)))
    rows = [line[i : i + columns] for line in reading.lines for i in range(0, len(line), columns)]
    height, width = reading.digits[0].image.shape
    sheet = np.full((len(rows), height + 2, columns, width + 2), 255, np.uint8)
    for y, row in enumerate(rows):
        for x, digit in enumerate(row):
            sheet[y, 1:-1, x, 1:-1] = digit.image
    return sheet.reshape(len(rows) * (height + 2), -1)


def set_up_scores(axes: Axes, names: list[str]) -> BarContainer:
    """An empty bar for each class."""
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor", "size": 7}
    ticks = [name[:12] for name in names] if len(names) <= 30 else []  # more would not be legible
    style = slant if max(map(len, names)) > 2 else {"size": min(9, 150 / len(names))}
    axes.set_xticks(range(len(ticks)), ticks, minor=False, parse_math=False, **style)
    axes.set(ylim=(0, 100), yticks=(0, 50, 100))
    axes.set_yticklabels(["0%", "50%", "100%"], size=8)
    return axes.bar(range(len(names)), 0, snap=False)


def show_scores(axes: Axes, bars: BarContainer, reading: Reading) -> None:
    """The scores of the least sure digit."""
    least = int(reading.sureness.argmin())
    for bar, score in zip(bars, reading.scores[least]):
        bar.set(height=100 * score, facecolor=colour_of(reading.sureness[least]))
    title = f"{reading.answers[least][:24]} ({reading.sureness[least]:.1%})"
    axes.set_title(title, size=11, weight="bold", parse_math=False)
