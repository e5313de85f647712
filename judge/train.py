"""Makes workshop/reader/judge.npz, from MNIST's training digits and drawn shapes alone.

    python -m judge.train

The judge has twelve classes: the ten digits, several digits together, and something else. Each
example is made large, and then goes through the reader's own last step, Mark.image.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import default_rng
from PIL import Image, ImageFilter

import neural_network as nn
from judge import shapes
from neural_network import Array, Examples
from workshop import fit
from workshop.datasets.handwriting import restyle
from workshop.reader.judge import FILE, OTHER, SEVERAL
from workshop.reader.marks import Mark

HEIGHT = 48  # pixels, of a digit
rng = default_rng(0)
MNIST = Examples(nn.read_mnist("train-images-idx3").copy(), nn.read_mnist("train-labels-idx1"))
restyle(*MNIST, rng)
BY_LABEL = [MNIST.inputs[MNIST.labels == label] for label in range(10)]


def pick(items: Any) -> Any:
    return items[rng.integers(len(items))]


def inked(page: Image.Image, height: float = HEIGHT) -> Mark:
    """Stretched, leant, and in another pen: blurring and then thresholding thins or fattens it."""
    page = page.crop(page.point(lambda shade: shade > 60).getbbox())
    scale = height / max(page.height, page.width / 1.3)
    across, lean = scale * np.exp(rng.normal(0.07, 0.2)), rng.normal(0.03, 0.14)
    size = (round(page.width * across + 40), round(page.height * scale + 16))
    left = -(20 + lean * size[1] / 2) / across
    matrix = (1 / across, lean / across, left, 0, 1 / scale, -8 / scale)  # from new pixel to old
    page = page.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    blur = rng.uniform(1.5, 3) if rng.random() < 0.2 else 0.7  # as in a small or shaky photo
    shades = np.asarray(page.filter(ImageFilter.GaussianBlur(blur)))
    y, x = np.nonzero(shades >= shades.max() * rng.uniform(0.3, 0.65))
    return Mark(y, x)


def digit(label: int | None = None, height: float = HEIGHT) -> Mark:
    label = int(rng.integers(10)) if label is None else label
    source = rng.random()
    if source < 0.04:
        return inked(shapes.printed(str(label), pick(shapes.FONTS)), height)
    if source < 0.17:
        return inked(shapes.penned(pick(shapes.PEN_DIGITS[label]), rng), height)
    return inked(Image.fromarray(pick(BY_LABEL[label])).resize((56, 56)), height)


def beside(first: Mark, second: Mark, gap: float, drop: float) -> Mark:
    """Slide the second up to the first from the right, with its top `drop` pixels lower."""
    y = second.y - second.top + first.top + round(drop)
    rows = np.arange(min(first.top, y.min()), max(first.bottom, y.max() + 1))
    ends, starts = np.full(len(rows), -999), np.full(len(rows), 999)
    np.maximum.at(ends, first.y - rows[0], first.x)
    np.minimum.at(starts, y - rows[0], second.x)
    touching = max((ends - starts).max(), first.right - second.left - first.width * 0.6)
    return first.joined_with(Mark(y, second.x + round(touching + gap)))


def whole_digit(label: int) -> Mark:
    """Now and then the pen skips, and leaves a gap."""
    mark = digit(label)
    if rng.random() > 0.12:
        return mark
    i = rng.integers(len(mark.y))
    kept = np.hypot(mark.y - mark.y[i], mark.x - mark.x[i]) > mark.thickness * rng.uniform(0.6, 1.1)
    return Mark(mark.y[kept], mark.x[kept]) if kept.mean() > 0.7 else mark


def several() -> Mark:
    mark = digit()
    for _ in range(1 + (rng.random() < 0.25)):
        following = digit(height=HEIGHT * rng.uniform(0.75, 1.15))
        gap = rng.uniform(-5, 1) if rng.random() < 0.7 else rng.uniform(1, 14)
        mark = beside(mark, following, gap, (mark.height - following.height) / 2 + rng.normal(0, 4))
    return mark


def part() -> Mark:
    """What a cut takes off a digit, unless that is a straight stroke, which is a 1."""
    while True:
        whole = digit(pick([0, 0, 2, 3, 4, 5, 6, 8, 9]))
        angle = pick([0, np.pi]) + rng.normal(0, pick([0.3, 1.5]))  # the reader cuts downwards
        along = whole.x * np.cos(angle) + whole.y * np.sin(angle)
        kept = along <= np.quantile(along, rng.uniform(0.3, 0.65))
        mark = Mark(whole.y[kept], whole.x[kept])
        breadth = np.linalg.eigvalsh(np.cov(mark.y, mark.x))[0] ** 0.5
        if mark.width > mark.height or breadth > 0.085 * mark.height:
            return mark


def dash() -> Mark:
    stroke = digit(1, rng.uniform(18, 30))
    return Mark(stroke.x, stroke.y)


def digit_and_more() -> Mark:
    """With part of its neighbour, a point, a comma or a dash."""
    mark = digit()
    more, drop = pick(
        [
            lambda: (part(), rng.uniform(0, 20)),
            lambda: (inked(shapes.blot(rng), rng.uniform(6, 11)), rng.uniform(36, 46)),
            lambda: (digit(1, rng.uniform(13, 28)), rng.uniform(34, 46)),
            lambda: (dash(), rng.uniform(18, 28)),
        ]
    )()
    gap = rng.uniform(3, 14)
    return beside(mark, more, gap, drop) if rng.random() < 0.5 else beside(more, mark, gap, -drop)


OTHERS: dict[Callable[[], Mark], int] = {  # each kind of "something else", and how many of it
    part: 11000,
    digit_and_more: 13000,
    lambda: inked(shapes.printed(pick(shapes.LETTERS), pick(shapes.FONTS))): 8000,
    lambda: inked(shapes.penned(pick(shapes.PEN_OTHERS), rng)): 15000,
    lambda: inked(shapes.face_or_frame(rng)): 1500,
    lambda: inked(shapes.blot(rng)): 1000,
}


def examples() -> tuple[Array, Array]:
    labels = list(range(10)) * 13_000
    images = [whole_digit(label).image for label in labels]
    for make, count in {several: 30_000, **OTHERS}.items():
        images += [make().image for _ in range(count)]
        labels += [SEVERAL if make is several else OTHER] * count
    order = rng.permutation(len(labels))
    return np.array(images)[order], np.array(labels)[order]


def main() -> None:
    print("Drawing the examples")
    images, labels = examples()
    parts = images[5000:], labels[5000:], images[:5000], labels[:5000]
    model = fit(*parts, preset="best", hidden=[768, 256], epochs=50, activation="relu")
    # Rounded to steps of 1/256, the weights compress to under half, and answer all but the same.
    arrays = [np.rint(values.squeeze() * 256) / 256 for values in nn.parameters(model.network)]
    np.savez_compressed(FILE, *(values.astype(np.float16) + 0 for values in arrays))
    print(f"Saved {FILE}")


if __name__ == "__main__":
    main()
