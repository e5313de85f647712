"""A second network, which says whether a mark is one digit. judge/train.py makes its weights.

It has a forward pass of its own, so that no edit to the script can change it.
"""

from pathlib import Path

import numpy as np

from neural_network import Array

# Classes 0 to 9 are the digits, and these two follow them.
SEVERAL = 10  # several digits together
OTHER = 11  # anything else, such as a letter, a sign or part of a digit

FILE = Path(__file__).with_name("judge.npz")

with np.load(FILE) as saved:
    PARAMETERS = [values.astype(np.float32) for values in saved.values()]  # weights, biases, ...
WEIGHTS = PARAMETERS[0::2]  # of each layer
BIASES = PARAMETERS[1::2]


def judge(image: Array) -> Array:
    """The chances that this 28 x 28 image is each digit, several digits, or something else."""
    values = image.ravel() / np.float32(255)
    for weights, biases in zip(WEIGHTS, BIASES):
        # ReLU makes the other values 0. Most are, so leaving them out saves most of the work.
        is_positive = values > 0
        values = values[is_positive].dot(weights[is_positive]) + biases
    return np.exp(values - np.logaddexp.reduce(values))  # softmax
