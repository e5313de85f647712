"""Finds the labels that are slips rather than classes, whatever form the data came in."""

import re
import unicodedata
from collections import Counter

import numpy as np

from neural_network import Array
from workshop.datasets.numerals import NUMBER

# What Python, pandas, R, databases and spreadsheets write where a value is missing.
MISSING = re.compile(r"|\?|None|nan|NaN|NaT|<NA>|NA|#?N/A|n/a|NULL|null|-?inf|#[A-Z/0]+[!?]")
# Among words these may be classes, such as the syllable na. Among numbers they are missing values.
MISSING_NUMBER = re.compile(r"(?i)nan?|n/a|null|none|missing|unknown|-?inf|#.+")
RARE_SHARE = 0.1  # a label is rare if it has less than this share of the examples of its like
HANDFUL = 5  # among numbers, a word with more examples than this is a class, however rare


def tidied(labels: Array) -> Array:
    """Return the labels without spaces around them, and with é as one character (macOS has two)."""
    if labels.dtype.kind != "U":  # they are not text
        return labels
    return np.array([unicodedata.normalize("NFC", label.strip()) for label in labels.tolist()])


def find_slip(counts: dict[str, int]) -> tuple[str, str] | None:
    """Return a label that is no class, and what is wrong with it.

    `counts` maps each label to its number of examples.
    A slip is a missing label, a rare word among numbers, or a rare spelling: one Cat among cats.
    """
    numbers = sum(count for label, count in counts.items() if NUMBER.fullmatch(label))
    are_mostly_numbers = numbers > sum(counts.values()) / 2
    usual_count = numbers / len(counts)
    most_strays = np.clip(RARE_SHARE * usual_count, 1, HANDFUL)
    word_counts: Counter[str] = Counter()
    for label, count in counts.items():
        word_counts[word_of(label)] += count

    for label, count in counts.items():
        is_among_numbers = are_mostly_numbers and not NUMBER.fullmatch(label)
        if MISSING.fullmatch(label) or (is_among_numbers and MISSING_NUMBER.fullmatch(label)):
            return label, "which stands for a missing label"
        if is_among_numbers and count <= most_strays:
            return label, "though the other labels are numbers"
        word_count = word_counts[word_of(label)]
        is_rare = count == 1 or count < RARE_SHARE * word_count
        is_letter = len(label) == 1  # a and A may well be two classes
        has_other_spelling = count < word_count
        if is_rare and has_other_spelling and not is_letter:
            return label, "which other examples spell differently"
    return None


def word_of(label: str) -> str:
    """Return what Cat, CAT and cat. have in common."""
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")
