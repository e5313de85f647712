"""Draws pictures/cropping.png, with the workshop's own function: python docs/draw_cropping.py"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import ImageOps

DOCS = Path(__file__).resolve().parent
sys.path[:0] = [str(DOCS.parent), str(DOCS.parent / "tests")]

from doodles import doodle, published, sign, snapshot, trimmed  # noqa: E402

from workshop.ink.cropping import cropped  # noqa: E402


def main():
    rng = np.random.default_rng(0)
    pictures = {
        "on a canvas": doodle("house", rng),
        "small, off centre": doodle("house", rng, (400, 300), radius=0.12, drift=0.3),
        "light on dark": ImageOps.invert(doodle("house", rng, pen=8)),
        "in uneven light": snapshot("house", rng),
        "28×28": published("house", rng),
        "a filled sign": sign("up", rng),
        "cropped tightly": trimmed(sign("up", rng)),
    }
    figure = Figure(figsize=(11, 3.3), layout="constrained")
    before, after = figure.subplots(2, len(pictures), subplot_kw={"xticks": [], "yticks": []})
    for upper, lower, (title, picture) in zip(before, after, pictures.items()):
        upper.set_title(title, fontsize=11)
        upper.imshow(picture.convert("RGB"))
        lower.imshow(cropped(picture), cmap="gray")
    before[0].set_ylabel("your picture")
    after[0].set_ylabel("the network's input")
    figure.savefig(DOCS / "pictures" / "cropping.png", dpi=100)


if __name__ == "__main__":
    main()
