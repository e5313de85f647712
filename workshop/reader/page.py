"""Finds the digits and signs in a picture.

The network has only ever seen one bold white digit at a time, 20 pixels tall and centred on black.
So the work is to make your picture look like that: find the paper, the ink on it, the writing in
the ink, and the digits in the writing.
"""

from PIL import Image

from neural_network import Array, Problem
from workshop.ink.darkness import dark_on_light
from workshop.ink.limits import (
    MARKS_PER_FULL_PAGE,
    MAX_WRITTEN_MARKS,
    refuse_too_many_marks,
)
from workshop.ink.writing import writing_in
from workshop.reader.cutting import cut_touching_digits
from workshop.reader.edges import without_cell_edges
from workshop.reader.frames import without_frames
from workshop.reader.joining import join_broken_digits
from workshop.reader.judge import OTHER
from workshop.reader.lines import into_lines
from workshop.reader.marks import Mark, as_marks

# Each pixel of a digit's stroke earns this much merit. A letter's earns 1 less, which leaves it a
# little: with none, a letter would lose to its own hole in the negative of the page.
DIGIT_MERIT = 1.2
# Marks with no more than this merit for each pixel of stroke may be the holes in light writing.
POOR_MERIT = 0.5
# The negative of the page must then have this many times their merit, to be read in their place.
NEGATIVE_MERIT_RATIO = 3


def find_lines(page: Image.Image) -> list[list[Mark]]:
    """The lines of writing from top to bottom, each with its marks from left to right."""
    grey, negative = dark_on_light(page)
    marks = marks_in(grey)
    merit = merit_of(marks)
    total_length = sum(mark.length for mark in marks)
    if merit <= POOR_MERIT * total_length:  # perhaps paper was taken for ink, and ink for paper
        negative_marks = marks_in(negative)
        if merit_of(negative_marks) > NEGATIVE_MERIT_RATIO * merit:
            marks = negative_marks
    if not marks:
        raise Problem("it looks blank. Write darker or larger, on plain paper.")
    marks = cut_touching_digits(marks)
    return into_lines(marks)


def marks_in(grey: Array) -> list[Mark]:
    """The page's writing without frames, and with broken digits joined, in no particular order."""
    marks = as_marks(writing_in(grey))
    refuse_too_much_writing(marks, page_area=grey.size)
    marks = without_frames(marks, grey.shape)
    marks = without_cell_edges(marks, grey.shape)
    return join_broken_digits(marks)


def refuse_too_much_writing(marks: list[Mark], page_area: int) -> None:
    count = len(marks)
    for mark in marks:
        box_area = mark.height * mark.width
        count += MARKS_PER_FULL_PAGE * box_area // page_area
    refuse_too_many_marks(count, limit=MAX_WRITTEN_MARKS)


def merit_of(marks: list[Mark]) -> float:
    """How much writing the marks hold: the length of their strokes, with digits counting most."""
    merit = 0.0
    for mark in marks:
        merit_per_pixel = DIGIT_MERIT - mark.chances[OTHER]
        merit += mark.length * mark.vote * merit_per_pixel
    return merit
