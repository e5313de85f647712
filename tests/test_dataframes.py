"""Tables from pandas, which the project does not need. .ci/run installs it for these."""

import numpy as np
import pytest
from conftest import trained

from workshop import Problem, load_model, predict, save_model

pd = pytest.importorskip("pandas")


def test_columns_go_by_their_names(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["a", "b", 7])
    labels, turned = frame["a"] > 0, frame[[7, "a", "b"]]
    model = trained(frame, labels, turned, labels, epochs=5)
    save_model(model, tmp_path / "table.npz")
    model, expected = load_model(tmp_path / "table.npz"), predict(model, frame.to_numpy())
    assert model.test_accuracy == np.mean(expected == labels) > 0.95
    for inputs in (turned, turned.assign(extra="text"), pd.DataFrame(frame.to_numpy())):
        assert np.array_equal(predict(model, inputs), expected)
    assert [predict(model, turned.iloc[i]) for i in range(20)] == expected[:20].tolist()
    with pytest.raises(Problem, match="column 'a' is not in"):
        predict(model, frame.rename(columns={"a": "A"}))


def test_a_missing_label_is_refused():
    with pytest.raises(Problem, match=r"labels\[1\] .*missing"):
        trained(np.eye(90), pd.Series(["cat", pd.NA, "dog"] * 30))


@pytest.mark.parametrize(
    "cell, dtype, cause",
    [
        ("tall", object, "is 'tall'"),
        ("1,5", object, "has a decimal comma"),
        (pd.NA, "Float64", "is missing"),
        (pd.NA, object, "is missing"),
        (None, float, "is missing"),
    ],
)
def test_a_bad_cell_is_named_with_its_column(cell, dtype, cause):
    frame = pd.DataFrame({"age": range(30), "height": pd.array([1.5, cell] * 15, dtype)})
    labels = frame["age"] > 15
    model = trained(frame.assign(height=1.5), labels)
    with pytest.raises(Problem, match=rf"\[1, 1\], in the column 'height', {cause}"):
        trained(frame, labels)
    with pytest.raises(Problem, match=f"in the column 'height', {cause}"):
        predict(model, frame.iloc[1])


def test_an_index_with_repeats_does_no_harm():
    half = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2)), columns=["a", "b"])
    frame = pd.concat([half, -half])
    assert trained(frame, frame["a"] > 0, epochs=5).test_accuracy > 0.9
