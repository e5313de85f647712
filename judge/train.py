"""Makes workshop/reader/judge.npz, from MNIST's training digits and drawn shapes alone.

    python -m judge.train

The judge has twelve classes: the ten digits, several digits together, and something else.
"""

import numpy as np

import neural_network as nn
from judge.examples import make_examples
from neural_network import Array
from workshop import fit
from workshop.reader.judge import FILE

# This many of the examples are kept back, to test the judge.
TEST_SIZE = 5000
# The weights are rounded to this many steps from 0 to 1. They then compress to under half the
# size, and give all but the same answers.
WEIGHT_STEPS = 256


def main() -> None:
    print("Drawing the examples")
    examples = make_examples(np.random.default_rng(0))
    test = nn.select(examples, slice(0, TEST_SIZE))
    training = nn.select(examples, slice(TEST_SIZE, None))
    model = fit(
        training.inputs,
        training.labels,
        test.inputs,
        test.labels,
        preset="best",
        hidden=[768, 256],
        epochs=50,
        activation="relu",
    )
    arrays = [compact(values) for values in nn.parameters(model.network)]
    np.savez_compressed(FILE, *arrays)
    print(f"Saved {FILE}")


def compact(values: Array) -> Array:
    """A layer's weights or biases, rounded so that they compress well."""
    values = values.squeeze()  # biases of shape (1, units) become (units,)
    rounded = np.rint(values * WEIGHT_STEPS) / WEIGHT_STEPS
    rounded[rounded == 0] = 0  # -0.0 equals 0, but has other bytes
    return rounded.astype(np.float16)


if __name__ == "__main__":
    main()
