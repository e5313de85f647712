"""Times the script against its peers, in turns, on the same work and the same threads.

    pip install ".[benchmark]"
    python tests/benchmark.py [ROUNDS]

Every contender gets its data loaded beforehand, and the frameworks get it as float32 already.
"""

import contextlib
import io
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_info

sys.path.insert(0, str(Path(__file__).parents[1]))
import neural_network as nn
from workshop.model.threads import threads_for

COMMON = nn.Settings(hidden=[100], validation=0, decay=False, epochs=1)
PER_SAMPLE = COMMON._replace(batch_size=1, optimizer="sgd", learning_rate=0.005, dropout=0.1)
BATCHED = COMMON._replace(batch_size=128, optimizer="momentum", learning_rate=1.0, dropout=0)

with contextlib.redirect_stdout(io.StringIO()):
    DATA = nn.load_mnist(COMMON)
INPUTS, TEST_INPUTS = (
    nn.normalize(part.inputs, DATA.scaling) for part in (DATA.training, DATA.test)
)
LABELS = DATA.training.labels.astype(np.int64)


def accuracy(outputs):
    return 100 * np.mean(np.argmax(outputs, axis=1) == DATA.test.labels)


def ours(settings, seed):
    """One epoch of the script's own train(), evaluation aside: the peers do none."""
    rng = np.random.default_rng(seed)
    network = nn.new_network([784, 100, 10], settings, rng)
    evaluate, nn.evaluate = nn.evaluate, lambda *_, **__: [0, 0]
    threads = threads_for(settings.batch_size)  # as the command does
    with threads, contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        nn.train(network, DATA, settings, rng)
    seconds, nn.evaluate = time.perf_counter() - start, evaluate
    return seconds, accuracy(nn.outputs_for(network, DATA.test.inputs, DATA.scaling, settings))


def textbook(settings, seed):
    rng, rate, keep = np.random.default_rng(seed), settings.learning_rate, 1 - settings.dropout
    inputs, targets = INPUTS.astype(np.float64), np.eye(10)[LABELS]
    w1, b1 = rng.normal(0, (2 / 784) ** 0.5, (784, 100)), np.zeros(100)
    w2, b2 = rng.normal(0, (2 / 100) ** 0.5, (100, 10)), np.zeros(10)
    start = time.perf_counter()
    for i in rng.permutation(len(inputs)):
        mask = (rng.random(100) < keep) / keep
        hidden = np.maximum(inputs[i] @ w1 + b1, 0) * mask
        outputs = hidden @ w2 + b2
        powers = np.exp(outputs - outputs.max())
        error = powers / powers.sum() - targets[i]
        hidden_error = (w2 @ error) * mask * (hidden > 0)
        w2 -= rate * np.outer(hidden, error)
        b2 -= rate * error
        w1 -= rate * np.outer(inputs[i], hidden_error)
        b1 -= rate * hidden_error
    return time.perf_counter() - start, accuracy(np.maximum(TEST_INPUTS @ w1 + b1, 0) @ w2 + b2)


def pytorch(settings, seed, fused):
    """Tensors in memory and no DataLoader, which would be slower."""
    torch.manual_seed(seed)
    dropout = [torch.nn.Dropout(settings.dropout)] if settings.dropout else []
    layers = [torch.nn.Linear(784, 100), torch.nn.ReLU(), *dropout, torch.nn.Linear(100, 10)]
    model, momentum = torch.nn.Sequential(*layers), 0.9 * (settings.optimizer == "momentum")
    rate = settings.learning_rate * (1 - momentum)  # its momentum is a sum, not an average
    optimizer = torch.optim.SGD(model.parameters(), rate, momentum, fused=fused)
    inputs, labels = torch.from_numpy(INPUTS), torch.from_numpy(LABELS)
    start = time.perf_counter()
    for rows in torch.randperm(len(inputs)).split(settings.batch_size):
        optimizer.zero_grad()
        outputs = model(inputs.index_select(0, rows))
        torch.nn.functional.cross_entropy(outputs, labels.index_select(0, rows)).backward()
        optimizer.step()
    seconds = time.perf_counter() - start
    return seconds, accuracy(model.eval()(torch.from_numpy(TEST_INPUTS)).detach().numpy())


def scikit_learn(seed, **options):
    start = time.perf_counter()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = MLPClassifier(random_state=seed, **options).fit(INPUTS, LABELS)
    return time.perf_counter() - start, accuracy(model.predict_proba(TEST_INPUTS))


def products_alone(seed):
    """The five matrix products of each batch and nothing else: the floor for NumPy."""
    w1, w2 = np.ones((784, 100), np.float32), np.ones((100, 10), np.float32)
    inputs, start = INPUTS[:128], time.perf_counter()
    for _ in range(0, len(INPUTS), 128):
        hidden = inputs @ w1
        error = hidden @ w2
        hidden.T @ error, inputs.T @ (error @ w2.T)
    return time.perf_counter() - start, float("nan")


def command(seed, words=(), training_only=False):
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        line = [sys.executable, nn.__file__, *words, "--seed", str(seed), "--out", out]
        output = subprocess.check_output(line, text=True)
        seconds = time.perf_counter() - start
    if training_only:
        seconds = float(re.search(r"Trained in (\S+)", output)[1])
    return seconds, float(re.search(r"Test accuracy: (\S+)%", output)[1])


def race(title, rounds, contenders):
    """Print each contender's time, and its ratio to the first one's."""
    results = {name: [] for name in contenders}
    for seed in range(rounds):
        for name, contender in contenders.items():
            time.sleep(0.3)  # let the last contender's threads stop spinning
            results[name].append(contender(seed))
    print(f"\n| {title} | median (s) | range (s) | ratio | test accuracy |\n{'| --- ' * 5}|")
    first = None
    for name, runs in results.items():
        seconds, accuracies = zip(*runs)
        median = statistics.median(seconds)
        first = first or median
        scored = f"{statistics.median(accuracies):.2f}%".replace("nan%", "")
        spread = f"{min(seconds):.3f}–{max(seconds):.3f}"
        ratio = (
            f"{max(median / first, first / median):.2f}× {'slower' if median > first else 'faster'}"
        )
        print(f"| {name} | {median:.3f} | {spread} | {ratio * (median != first)} | {scored} |")


def main(rounds):
    blas = next(pool for pool in threadpool_info() if pool["user_api"] == "blas")
    torch.set_num_threads(blas["num_threads"])
    print(f"{os.cpu_count()} cores, {blas['num_threads']} threads, {blas.get('architecture')} BLAS")
    print(f"NumPy {np.__version__}, PyTorch {torch.__version__}; medians of {rounds} or more runs")

    def against_pytorch(settings):
        return {
            "ours": partial(ours, settings),
            "PyTorch": partial(pytorch, settings, fused=False),
            "PyTorch, fused SGD": partial(pytorch, settings, fused=True),
        }

    peers = {"textbook NumPy": partial(textbook, PER_SAMPLE)}
    race("per-sample epoch", rounds, against_pytorch(PER_SAMPLE) | peers)
    same = {"solver": "sgd", "batch_size": 128, "learning_rate_init": 0.1, "max_iter": 1}
    peers = {
        "scikit-learn": partial(scikit_learn, **same, alpha=0, nesterovs_momentum=False),
        "matrix products alone": products_alone,
    }
    race("epoch at batch 128 with momentum", 5 * rounds, against_pytorch(BATCHED) | peers)
    whole_runs = {
        "MLPClassifier().fit": scikit_learn,
        "--preset fast, training": partial(command, words=["--preset", "fast"], training_only=True),
        "whole default command": command,
    }
    race("whole runs", rounds, whole_runs)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
