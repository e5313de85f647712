"""Joins marks into digits and digits into lines, and makes each digit look like MNIST's."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from neural_network import Array, Problem
from workshop.reader.ink import find_ink
from workshop.reader.marks import Mark, find_writing, new_mark, stroke_length, typical

BLANK = "it looks blank. Write darker or larger, on plain paper."
NEAR = 0.3
PART = 0.62
TOUCH = 0.05
SHORTEST = 0.4
BOLD = 0.11
WIDE = 1.6
SQUARER = 0.0


class Digit(NamedTuple):
    box: tuple[int, int, int, int]
    image: Array
    tangled: bool


def find_digits(picture: Image.Image) -> list[list[Digit]]:
    ink, inked = find_ink(picture)
    marks = find_writing(ink, inked)
    if not marks:
        raise Problem(BLANK)
    marks = join(marks)
    height = usual_height(marks)
    marks = [
        m
        for m in marks
        if m.height > SHORTEST * height and m.width < 4 * m.height or m.height > 0.8 * height
    ]
    zoom = ink.shape[1] // picture.width
    return [
        [
            Digit(
                (m.left // zoom, m.top // zoom, -(-m.right // zoom), -(-m.bottom // zoom)),
                like_mnist(m),
                m.width > WIDE * m.height,
            )
            for m in line
        ]
        for line in into_lines(marks)
    ]


def usual_height(marks):
    return typical([m.height for m in marks], [m.height**2 for m in marks])


def gap(a: Mark, b: Mark) -> float:
    few, other = slice(0, None, len(a.y) // 200 + 1), slice(0, None, len(b.y) // 200 + 1)
    return float(
        np.sqrt(((a.y[few, None] - b.y[other]) ** 2 + (a.x[few, None] - b.x[other]) ** 2).min())
    )


def distance(part: Mark, whole: Mark, height: float) -> float:
    across = min(part.right, whole.right) - max(part.left, whole.left)
    down = min(part.bottom, whole.bottom) - max(part.top, whole.top)
    tall = part.height + whole.height - down
    wide = part.width + whole.width - across
    size = max(whole.size, height)
    if -min(across, down) > NEAR * size:
        return np.inf
    apart = gap(part, whole)
    if part.size < 0.15 * size:
        allowed = NEAR / 3
    elif part.height < PART * min(whole.height, 1.2 * height) or whole.height < PART * height:
        allowed = NEAR if part.width < 1.5 * size else 0
    elif down > 0.5 * min(part.height, whole.height):
        inside = across > 0.6 * min(part.width, whole.width)
        allowed = 0 if wide > tall else NEAR / 2 if inside else TOUCH
    elif across > 0:
        squat = part.width > 1.1 * part.height or whole.width > 1.1 * whole.height
        allowed = NEAR if tall < 1.4 * height else NEAR / 2 if squat else 2 * TOUCH
    else:
        allowed = TOUCH
    return apart if apart < allowed * size else np.inf


def join(marks: list[Mark]) -> list[Mark]:
    while True:
        height = usual_height(marks)
        wholes: list[Mark] = []
        for part in sorted(marks, key=lambda mark: -mark.height):
            distances = [distance(part, whole, height) for whole in wholes]
            if min(distances, default=np.inf) < np.inf:
                whole = wholes.pop(int(np.argmin(distances)))
                part = new_mark(np.append(whole.y, part.y), np.append(whole.x, part.x))
            wholes.append(part)
        if len(wholes) == len(marks):
            return wholes
        marks = wholes


def into_lines(marks: list[Mark]) -> list[list[Mark]]:
    if len(marks) == 1:
        return [marks]
    marks = sorted(marks, key=lambda mark: mark.left + mark.right)
    x = np.array([mark.left + mark.right for mark in marks]) / 2
    y = np.array([mark.top + mark.bottom for mark in marks]) / 2
    slopes = []
    for i in range(len(marks)):
        across, down = x - x[i], y - y[i]
        (beside,) = np.nonzero(np.abs(down) < 0.6 * across)
        if len(beside):
            j = beside[np.argmin(across[beside] + 2 * np.abs(down[beside]))]
            if abs(down[j]) < max(marks[i].height, marks[j].height):
                slopes.append(down[j] / across[j])
    level = y - x * (np.median(slopes) if slopes else 0)
    lines: list[list[int]] = []
    for i, mark in enumerate(marks):
        steps = [
            abs(level[i] - level[line[-2:]].mean()) / max(mark.height, marks[line[-1]].height)
            for line in lines
        ]
        if min(steps, default=np.inf) < 0.7:
            lines[int(np.argmin(steps))].append(i)
        else:
            lines.append([i])
    lines.sort(key=lambda line: level[line].mean())
    return [[marks[i] for i in line] for line in lines]


def like_mnist(mark: Mark) -> Array:
    shrink = mark.size // 100 + 1
    mark = new_mark(mark.y // shrink, mark.x // shrink)
    margin = mark.size // 8 + 1
    mask = mark.mask(margin)
    step = 0
    while mask.sum() / stroke_length(mask) < BOLD * (mark.size + 2 * step) and step < margin - 1:
        grown = mask.copy()
        grown[1:] |= mask[:-1]
        grown[:-1] |= mask[1:]
        mask = grown.copy() if step % 2 else mask
        grown[:, 1:] |= mask[:, :-1]
        grown[:, :-1] |= mask[:, 1:]
        mask = grown
        step += 1
    large = Image.fromarray(mask.astype(np.uint8) * 255)
    large = large.crop(large.getbbox())
    width, height = (max(1, round(20 * side / max(large.size))) for side in large.size)
    small = large.resize((width, height))
    y, x = ndimage.center_of_mass(np.asarray(small))
    page = Image.new("L", (28, 28))
    page.paste(small, (round(14 - x), round(14 - y)))
    return np.asarray(page)
