"""An ONNX file gives the app's answers on the project's rows, in float64 where float32 cannot."""

import json

import numpy as np
import onnx
import pytest
from files.test_model_cases import (
    convolution,
    exported,
    numbers,
    pixel_table,
    pool,
    session_of,
    started,
    table,
)
from msgspec.structs import replace

from playground.data.features import Feature
from playground.data.sources import Bundled
from playground.files import models
from playground.files.models.onnx_file import MOST_ROWS, checked_rows
from playground.messages import Refusal
from playground.network.layers import Dense
from playground.network.links import BIAS, Link
from playground.topics.density.conditional import density_at

SECONDS = np.random.default_rng(0).uniform(0, 400, 60)
TIMES, WAVE = 1.7e9 + SECONDS, np.sin(SECONDS / 60)


def series(x, t, fill=False, **settings):
    source = table(numbers("x", x), numbers("t", t, "target"), fill=fill)
    return started(source, **({"standardize": True} | settings))


def typed(project, weights):
    for link, value in weights.items():
        project = project.with_weight(link, value)
    return project


def raw_times():
    """The first layer does the standardizing, so float32 loses it in the weights too."""
    project = series(TIMES, WAVE, hidden=(Dense(1),), standardize=False)
    return typed(project, {Link(1, 0, 0, 0): 0.01, Link(1, 0, BIAS): -1.7e7 - 2})


def bright_images():
    source = pixel_table()
    pixels = [numbers(each.name, 1e10 + np.frombuffer(each.numbers)) for each in source.columns[:-1]]
    source = replace(source, columns=(*pixels, source.columns[-1]))
    return started(source, (convolution(2, "gelu", padding=1), pool("average")), standardize=True)


def run(project, folder, rows=None):
    """As a user would: with the type that the file asks for."""
    session = session_of(exported(project, folder, "onnx"))
    kind = {"tensor(float)": "float32", "tensor(double)": "float64"}[session.get_inputs()[0].type]
    rows = project.dataset.examples.inputs[:] if rows is None else rows
    names = [output.name for output in session.get_outputs()]
    return kind, dict(zip(names, session.run(None, {"x": rows.astype(kind)}), strict=True))


CURVES = (Feature("sine", (0,)), Feature("bump", (0,), 9, (4,)), Feature("product", (0, 0)))
CASES = {
    "times": (lambda: series(TIMES, WAVE), "float64", "float64"),
    "times as targets": (lambda: series(WAVE, TIMES), "float32", "float64"),
    "raw times": (raw_times, "float64", "float64"),
    "features": (lambda: series(TIMES, WAVE, features=CURVES), "float64", "float64"),
    "raw features": (
        lambda: series(1e3 * TIMES, WAVE, features=CURVES[:2], standardize=False),
        "float64",
        "float64",
    ),
    "beyond float32": (lambda: series(1e60 * SECONDS, WAVE), "float64", "float64"),
    "below float32": (lambda: series(SECONDS, 1e-60 * WAVE), "float32", "float64"),
    "images": (bright_images, "float64", "float64"),
    "years": (lambda: series(2000 + SECONDS // 100, 1000 + 5 * WAVE), "float32", "float32"),
    "steps": (lambda: series(SECONDS, WAVE, hidden=(Dense(8, "step"),)), "float32", "float32"),
    "iris": (lambda: started(Bundled("iris")), "float32", "float32"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_file_agrees_in_the_narrowest_types_and_says_which(tmp_path, name):
    make, takes, gives = CASES[name]
    project = make()
    kind, outputs = run(project, tmp_path)
    expected = project.predict(project.dataset.examples.inputs)
    assert np.abs(outputs["y"] - expected).max() < 1e-4 * expected.std()
    assert (kind, outputs["y"].dtype) == (takes, gives)
    notes = models.write_model(project, tmp_path / "told.onnx")
    metadata = {each.key: json.loads(each.value) for each in onnx.load(tmp_path / "told.onnx").metadata_props}
    assert (metadata["input_type"], metadata["output_type"], metadata["notes"]) == (takes, gives, notes)
    assert [f"takes {takes}" in note.replace("and gives ", "") for note in notes] == [True] * (
        gives == "float64"
    )


@pytest.mark.parametrize(("x", "kind"), [(TIMES, "float64"), (2007 + SECONDS // 200, "float32")])
def test_gaps_are_filled(tmp_path, x, kind):
    rows = np.where(np.arange(60) % 7 == 0, np.nan, x)[:, None]
    project = series(rows[:, 0], WAVE, fill=True)
    found, outputs = run(project, tmp_path, rows)
    assert found == kind
    np.testing.assert_allclose(outputs["y"], project.predict(rows), rtol=0, atol=1e-5)


def test_a_mixture_of_times_gives_its_whole_density(tmp_path):
    project = series(TIMES, TIMES[::-1], head="mixture")
    density = density_at(project, project.dataset.examples.inputs)
    for name, values in run(project, tmp_path)[1].items():
        np.testing.assert_allclose(
            values, getattr(density, "mean" if name == "y" else name), rtol=0, atol=1e-5
        )


def test_a_step_that_float32_would_flip_gets_float64(tmp_path):
    project = series([0.0, 1 + 1e-9, 2.0], [0, 1, 1], hidden=(Dense(1, "step"),), standardize=False)
    project = typed(project, {Link(1, 0, 0, 0): 1.0, Link(1, 0, BIAS): -1.0})
    np.testing.assert_allclose(
        run(project, tmp_path)[1]["y"], project.predict(project.dataset.examples.inputs)
    )


def rounding_only(activation, weight):
    """softplus(x) − softplus(−x) − x is 0 but for rounding, and the second layer is given that rest."""
    hidden = (Dense(3, "softplus"), Dense(1, activation))
    project = series(1 + SECONDS // 2 / 256, WAVE, hidden=hidden, standardize=False)
    # The third unit is so far up the slope that it is 64 x to the bit.
    first = {Link(1, unit, 0, 0): value for unit, value in enumerate([1, -1, 64])}
    second = {Link(2, 0, 1, unit): weight * value for unit, value in enumerate([1, -1, -1 / 64])}
    return typed(project.with_weights(0 * project.weights), first | second | {Link(3, 0, 2, 0): 1e6})


def test_a_step_exactly_at_its_threshold_is_told_of_and_not_refused(tmp_path):
    (note,) = models.write_model(rounding_only("step", 0.7), tmp_path / "model.onnx")
    assert "threshold" in note
    assert session_of(tmp_path / "model.onnx").get_inputs()[0].type == "tensor(float)"


def test_a_network_that_no_file_can_follow_is_refused(tmp_path):
    with pytest.raises(Refusal, match="magnifies rounding errors"):
        models.export_model(rounding_only("tanh", 1e12), tmp_path / "model.onnx")
    assert not list(tmp_path.iterdir())


def test_the_rows_checked_are_bounded_and_hold_the_extremes():
    x = np.random.default_rng(2).normal(size=9_000)
    x[[1234, 4321]] = -50, 60
    project = series(x, np.arange(9_000) == 777)
    rows = checked_rows(project)
    assert {777, 1234, 4321} < set(rows)
    assert MOST_ROWS / 2 < len(rows) <= MOST_ROWS
