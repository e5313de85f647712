"""Each figure shows what the reference says that it shows."""

import numpy as np
import pytest
from conftest import QUICK, flags

import neural_network as nn
from workshop import load_model, predict, predict_proba
from workshop.datasets import load_data


@pytest.fixture
def drawn(run):
    def drawn(name, **changes):
        figure = run(*flags(**{"data": "digits"} | QUICK | changes)).figures[name]()
        model = load_model(f"model-{changes.get('data', 'digits')}.npz")
        return figure, model, load_data(model.settings)[0]

    return drawn


def images_in(axes):
    return np.array([image.get_array() for image in axes.images])


def test_the_confusion_matrix_has_the_truth_down_and_the_answer_across(drawn):
    figure, model, data = drawn("mistakes.png")
    axes, answers = figure.axes[1], predict(model, data.test.inputs)
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("answer", "truth")
    cells = {text.get_position(): int(text.get_text()) for text in axes.texts}
    assert sum(cells.values()) == 360
    for (x, y), count in cells.items():
        assert count == np.sum((answers == x) & (data.test.labels == y))
        assert axes.images[0].get_array()[y, x] == count * (x != y)


def test_the_mistakes_are_the_surest_ones_in_order(drawn):
    figure, model, data = drawn("mistakes.png")
    wrong = data.test.inputs[predict(model, data.test.inputs) != data.test.labels]
    surest = np.sort(predict_proba(model, wrong).max(axis=1))[::-1]
    title = figure.texts[0].get_text()
    assert len(wrong) > 20 and f" {len(wrong)} test" in title and "confusion matrix" in title
    assert predict_proba(model, images_in(figure.axes[0])).max(axis=1) == pytest.approx(
        surest[:20], abs=1e-5
    )


def test_the_weights_are_those_of_the_forty_strongest_units(drawn):
    figure, model, _ = drawn("weights.png", hidden=[60])
    units = [int(text.get_text().removeprefix("unit ")) for text in figure.axes[0].texts]
    weights = model.network[0].weights.T
    assert "red is positive" in figure.texts[0].get_text()
    strengths = np.linalg.norm(weights, axis=1)
    assert len(units) == 40 and strengths[units].min() > np.delete(strengths, units).max()
    for image, unit in zip(figure.axes[0].images, units):
        red, _, blue, _ = image.to_rgba(image.get_array()).reshape(64, 4)[weights[unit].argmax()]
        assert image.get_array().argmax() == weights[unit].argmax() and red > blue


def test_each_point_lies_in_a_region_of_its_own_colour(drawn):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    figure, _, data = drawn("decision_regions.png", data="moons", epochs=20)
    (axes,), canvas = figure.axes, FigureCanvasAgg(figure)
    for label, line in enumerate(axes.lines[:2]):
        assert line.get_color() == f"C{label}" and line.get_label() == f"class {label}, training"
        assert np.array_equal(
            line.get_xydata(), data.training.inputs[data.training.labels == label]
        )
    for line in axes.lines:
        line.set_visible(False)
    canvas.draw()
    x, y = axes.transData.transform(data.training.inputs).astype(int).T
    red, _, blue, _ = np.asarray(canvas.buffer_rgba())[::-1][y, x].T
    assert np.mean((red > blue) == data.training.labels) > 0.95  # C0 is blue, and C1 is orange


@pytest.mark.parametrize("distort", [False, True])
def test_the_samples_are_training_examples_under_their_labels(drawn, distort):
    figure, _, data = drawn("sample_digits.png", distort=distort)
    inputs, labels = nn.select(data.training, np.arange(40) % (10 if distort else 40))
    same = (images_in(figure.axes[0]).reshape(40, 64) == inputs).all(axis=1)
    captions = [text.get_text() for text in figure.axes[0].texts]
    assert same[:10].all() and same[10:].all() != distort
    assert [int(caption[0]) for caption in captions] == labels.tolist()
    assert sum("warped" in caption for caption in captions) == 30 * distort


def test_the_curves_are_this_runs_with_the_previous_runs_in_grey(drawn):
    _, previous, _ = drawn("training_results.png", epochs=5)
    figure, model, _ = drawn("training_results.png", epochs=2, seed=1)
    for column, factor, axes in zip((1, 2), (1, 100), figure.axes):
        expected = [factor * run.curves[:, column + i] for run in (model, previous) for i in (0, 2)]
        np.testing.assert_equal([line.get_ydata() for line in axes.lines], expected)
        assert [line.get_color() == "#aaaaaa" for line in axes.lines] == [False, False, True, True]
        assert axes.get_xlim()[1] >= 5
