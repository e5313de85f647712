"""Draws pictures/reader_steps.png, with the reader's own steps: python docs/draw_reader_steps.py"""

import sys
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

DOCS = Path(__file__).resolve().parent
sys.path[:0] = [str(DOCS.parent), str(DOCS.parent / "tests")]

import drawings  # noqa: E402

from neural_network import read_mnist  # noqa: E402
from workshop.ink.darkness import dark_on_light, find_strokes, measure_ink  # noqa: E402
from workshop.ink.ruling import erase_ruling  # noqa: E402
from workshop.ink.writing import find_writing  # noqa: E402
from workshop.reader.page import find_lines  # noqa: E402


def example():
    """Two lines on squared paper, with a shadow, cloth, a broken 7, and a 3 that touches a 0."""
    images = read_mnist("t10k-images-idx3")
    top = drawings.written([images[[1, 0]]], gap=25, thin=1)
    top[62:68, 115:] = 0  # the break in the 7
    bottom = drawings.written([images[[30, 3]]], gap=-6, thin=1)
    coverage = np.zeros((290, 290))
    height, width = top.shape
    coverage[:height, 10 : 10 + width] = top
    height, width = bottom.shape
    coverage[-height:, 30 : 30 + width] += bottom
    squared_paper = drawings.on_lines(coverage, shade=160)
    return drawings.photo(drawings.beside_cloth(squared_paper), shadow=0.35)


def coloured(marks, shape):
    """A white page, with each mark in a colour of its own."""
    page = np.ones((*shape, 3))
    for number, mark in enumerate(marks):
        page[mark.y, mark.x] = colormaps["tab10"](number)[:3]
    return page


def main():
    picture = example()
    grey, _ = dark_on_light(picture)
    ink, faintest = measure_ink(grey)
    ruled = ink.copy()
    erase_ruling(ink, faintest)
    strokes = find_strokes(ink, faintest)
    lines = find_lines(picture)
    digit_images = []
    for line in lines:
        digit_images.append([digit.image for digit in line])
    steps = {
        "The picture": picture,
        "1 Ink": -ruled,
        "2 Strokes, without ruling": ~strokes,
        "3 Writing": coloured(find_writing(grey, strokes), grey.shape),
        "4 Digits, joined and parted": picture,
        "5 What the network sees": np.block(digit_images),
    }
    figure = Figure(figsize=(13, 2.5), layout="constrained")
    panels = figure.subplots(1, len(steps), subplot_kw={"xticks": [], "yticks": []})
    for panel, (title, image) in zip(panels, steps.items()):
        panel.imshow(image, cmap="gray")
        panel.set_title(title, fontsize=11)
    for line in lines:
        for digit in line:
            corner = (digit.left, digit.top)
            box = Rectangle(corner, digit.width, digit.height, fill=False, color="tab:red")
            panels[4].add_patch(box)
    figure.savefig(DOCS / "pictures" / "reader_steps.png", dpi=100)


if __name__ == "__main__":
    main()
