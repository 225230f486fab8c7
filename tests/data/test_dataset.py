import numpy as np
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import StandardScaler

from playground.data.dataset import Data, Dataset, Point
from playground.data.features import Feature, feature_choices
from playground.data.generators import Generated
from playground.data.sources import Bundled, Listed
from playground.data.tables.reading import read_text
from playground.data.tables.table import Column, Table
from playground.messages import Refusal

NAN = float("nan")


def table(fill_missing=False, test_rows=0, **columns):
    """The last column is the target. Whole numbers make a category."""
    built = tuple(
        Column(
            name,
            "target" if name == list(columns)[-1] else "input",
            "category" if isinstance(cells[0], int) else "number",
            np.array(cells, "<f8").tobytes(),
        )
        for name, cells in columns.items()
    )
    lines = np.arange(len(built[0].numbers), dtype="<i4") + 2
    return Table("test", built, lines.tobytes(), fill_missing, test_rows)


def ids(dataset):
    return {part: set(dataset.row_ids[rows].tolist()) for part, rows in dataset.rows.items()}


def test_the_parts_have_their_shares_and_no_row_in_common():
    data = Data(validation=0.25, test=0.1)
    parts = ids(Dataset(data))
    assert [len(rows) for rows in parts.values()] == [130, 50, 20]
    assert set().union(*parts.values()) == set(range(200))
    assert ids(Dataset(data)) == parts != ids(Dataset(replace(data, seed=2)))


@pytest.mark.parametrize("seed", range(5))
def test_a_rare_class_reaches_every_part(seed):
    source = table(x=np.arange(100.0), t=[1] * 5 + [0] * 95)
    dataset = Dataset(Data(source, seed, validation=0.2, test=0.2))
    assert [batch.targets.sum() for batch in dataset.batches.values()] == [3, 1, 1]


def test_one_example_is_always_left_for_training():
    assert list(Dataset(Data(Generated(points=1), validation=0.9)).rows) == ["training"]


def test_rows_from_a_test_file_are_the_test_part():
    source = table(x=np.arange(13.0), t=np.arange(13.0), test_rows=3)
    parts = ids(Dataset(Data(source, test=0.5)))
    assert (len(parts["training"]), len(parts["validation"]), parts["test"]) == (7, 3, {10, 11, 12})


def test_adding_and_removing_points_moves_no_other_point():
    before = Dataset(Data())
    added = (Point((0.1, 0.2), (1.0,)), Point((3.0, 0.4), (0.0,)))
    after = Dataset(Data(added=added, removed=frozenset({3, 4, 5, 200})))
    assert ids(after) == {
        "training": ids(before)["training"] - {3, 4, 5} | {201},
        "validation": ids(before)["validation"] - {3, 4, 5},
    }
    assert_array_equal(after.examples.inputs, [*np.delete(before.examples.inputs, [3, 4, 5], 0), (3.0, 0.4)])
    assert after.bounds[0, 1] == 3.0


def test_features_are_the_functions_that_their_names_say():
    choices = feature_choices(("x₁", "x₂"), [0, 1])
    dataset = Dataset(Data(features=tuple(feature for choice in choices for feature in choice.features)))
    x, y = dataset.examples.inputs[dataset.rows["training"]].T
    expected = {"x₁": x, "x₂": y, "x₁²": x**2, "x₂²": y**2, "x₁³": x**3, "x₂³": y**3, "x₁x₂": x * y}
    expected |= {"sin πx₁": np.sin(np.pi * x), "sin πx₂": np.sin(np.pi * y), "r": np.hypot(x, y)}
    centers = [(across, up) for across in (-1.2, 0, 1.2) for up in (-1.2, 0, 1.2)]
    for digit, (across, up) in zip("₁₂₃₄₅₆₇₈₉", centers, strict=True):
        expected["φ" + digit] = np.exp(-((x - across) ** 2 + (y - up) ** 2) / (2 * 0.8**2))
    assert dataset.feature_names == list(expected)
    assert_allclose(dataset.batches["training"].inputs, list(expected.values()))


def test_many_inputs_get_their_features_in_families():
    choices = feature_choices(("length", "width", "mass", "sex = male"), [0, 1, 2])
    sizes = {choice.label: len(choice.features) for choice in choices}
    assert sizes == {"inputs": 4, "squares": 3, "cubes": 3, "products": 3, "sines": 3}


def test_standardizing_is_fitted_on_the_training_rows_alone():
    x, t = np.random.default_rng(0).normal(50, 9, (2, 40))
    dataset = Dataset(Data(table(x=x, constant=[0.1] * 40, t=t), standardize=True))
    rows = np.column_stack([x, [0.1] * 40, t])
    scaler = StandardScaler().fit(rows[dataset.rows["training"]])
    for part, batch in dataset.batches.items():
        scaled = np.vstack([batch.inputs, batch.targets]).T
        assert_allclose(scaled, scaler.transform(rows[dataset.rows[part]]), atol=1e-12)


def test_indicators_and_classes_are_not_standardized():
    dataset = Dataset(Data(table(kind=[1, 2, 2, 3], t=[5, 6, 7, 5]), validation=0, standardize=True))
    assert (dataset.input_names, dataset.output_names) == (
        ("kind = 1", "kind = 2", "kind = 3"),
        ("5", "6", "7"),
    )
    assert_array_equal(dataset.batches["training"].inputs.T, np.eye(3)[[0, 1, 1, 2]])
    assert_array_equal(dataset.batches["training"].targets.T, np.eye(3)[[0, 1, 2, 0]])


GAPS = {"x": [1.0, NAN, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0], "t": [0.0, 1.0, NAN, 3.0, 4.0, 5.0, 6.0, 7.0]}


def test_rows_with_a_gap_are_dropped():
    dataset = Dataset(Data(table(**GAPS)))
    assert (dataset.examples.dropped_rows, dataset.examples.filled_rows) == (2, 0)
    assert dataset.examples.targets[:, 0].tolist() == [0, 3, 4, 5, 6, 7]


def test_a_missing_input_is_filled_with_the_mean_of_the_training_rows():
    dataset = Dataset(Data(table(**GAPS, fill_missing=True)))
    assert (dataset.examples.dropped_rows, dataset.examples.filled_rows) == (1, 1)
    known = np.delete(GAPS["x"], 2)
    assert dataset.examples.inputs[1, 0] == pytest.approx(np.nanmean(known[dataset.rows["training"]]))
    assert dataset.examples.inputs[1, 0] != pytest.approx(np.nanmean(known))


@pytest.mark.parametrize(
    ("name", "counts", "dropped"),
    [
        ("iris", {"setosa": 50, "versicolor": 50, "virginica": 50}, 0),
        ("penguins", {"Adelie": 151, "Chinstrap": 68, "Gentoo": 123}, 2),
    ],
)
def test_the_bundled_tables_predict_the_species(name, counts, dropped):
    examples = Dataset(Data(Bundled(name))).examples
    assert (examples.target_names, examples.inputs.shape[1], examples.dropped_rows) == (
        ("species",),
        4,
        dropped,
    )
    assert dict(zip(examples.class_names, examples.targets.sum(axis=0), strict=True)) == counts


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (Data(validation=0.6, test=0.4), "leave some examples"),
        (Data(seed=-1), "seed"),
        (Data(removed=frozenset(range(200))), "At least one example"),
        (Data(added=(Point((1.0,), (1.0,)),)), "added point does not fit"),
        (Data(features=()), "at least one input feature"),
        (Data(features=(Feature("sine", (2,)),)), "feature does not fit"),
        (Data(features=(Feature("bump", (0,), 3, (3,)),)), "feature does not fit"),
        (Data(Bundled("mnist")), "no built-in table"),
        (Data(Listed(((1.0,), (1.0, 2.0)), ((0.0,), (1.0,)))), "same number of inputs"),
        (Data(table(x=[1.0, 2.0], t=[1, 1])), "one class only"),
        (Data(table(x=[1.0, NAN], t=[NAN, 1.0])), "Every row has a missing value"),
        (Data(table(x=[1.0, 1e200], t=[0, 1])), "Line 3, column “x”"),
    ],
)
def test_data_that_cannot_be_used_are_refused_with_the_reason(data, reason):
    with pytest.raises(Refusal, match=reason):
        Dataset(data)


@pytest.mark.parametrize("other", ["NA", "0.10000000000000002"])
def test_a_column_that_is_constant_up_to_rounding_is_not_scaled(other):
    text = "dose,x,y\n" + "".join(f"{other if n % 3 else 0.1},{n % 7},{n / 3}\n" for n in range(3000))
    table = read_text(text, "t").table
    columns = (replace(table.columns[0], role="input"), *table.columns[1:])
    dataset = Dataset(Data(replace(table, columns=columns, fill_missing=True), standardize=True))
    assert dataset.input_scaling.scale[0] == 1
    assert dataset.network_inputs(np.array([[0.2, 0.0]]))[0, 0] == pytest.approx(0.1)
