"""Normalization, dropout and residual links as matrices, as paths and as code, against the oracle."""

import autograd
import numpy as np
import pytest
from addition_cases import CASES, DENSE, trace_of
from additions_oracle import mean_error, project_with
from listing_runs import checked_run, gathered
from numpy.testing import assert_allclose

from playground.messages import Refusal
from playground.network.layers import Dense
from playground.network.links import BIAS, SCALE, SHIFT, Link
from playground.topics.backprop.matrix_additions import parts_at
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.paths import fold, folding_layers, paths_from
from playground.topics.backprop.slopes import Slopes
from playground.topics.backprop.stops import Phase, Stop, link_stop
from playground.topics.backprop.walk import stops_of, trace_example
from playground.topics.backprop.why import explain


def oracle_gradient(trace, column=None):
    batch, masks = trace.batch, dict(trace.network.mode.masks)
    if column is not None:
        batch, masks = trace.example, {layer: mask[:, [column]] for layer, mask in masks.items()}
    statistics = trace.project.run.statistics if trace.batch.size == 1 else None
    architecture = trace.network.architecture
    return autograd.grad(lambda w: mean_error(architecture, w, batch, statistics, masks))(
        trace.project.weights
    )


QUICK = (("batch", True), ("layer", False))
EVERY_CASE = pytest.mark.parametrize(
    ("name", "on_batch"),
    [case if case in QUICK else pytest.param(*case, marks=pytest.mark.slow) for case in CASES],
)


def assert_leads_back(expression, cell):
    """Each operand that a cell reads leads to a cell which reads it too."""
    for matrix, cells in list(expression.reads(cell))[:4]:
        mask = np.zeros(matrix.values.shape, bool)
        mask[cells] = True
        operand = tuple(np.argwhere(mask)[-1].tolist())
        mask[:] = False
        for each, read in expression.reads(expression.reached(matrix, operand, cell)):
            mask[read if each is matrix else ([], [])] = True
        assert mask[operand]


@EVERY_CASE
def test_the_equations_between_matrices_are_true_and_end_in_the_oracles_gradient(name, on_batch):
    trace, random, gradient = trace_of(name, on_batch), np.random.default_rng(0), {}
    for stop in (stop for stop in stops_of(trace.project, "layer") if Phase.INPUT < stop.phase < Phase.AFTER):
        step = MatrixStep.at(trace, stop)
        assert [*step.parts] == parts_at(trace, stop)
        for result, expression in (each for each in step.equations if each.expression):
            cell = tuple(random.integers(result.values.shape).tolist())
            if result.source is None or trace.update(step.link_at(result, cell)):
                assert expression.at(cell) == pytest.approx(result.at(cell), abs=1e-9), (stop, result.role)
            if step.part and (result, expression) not in step.parts["links"]:
                assert_leads_back(expression, cell)
            for cell in (
                np.ndindex(result.values.shape) if result.role == "gradient" and name in DENSE else ()
            ):
                gradient[trace.network.layout.weight_number(step.link_at(result, cell))] = expression.at(cell)
    if name in DENSE:
        assert_allclose(
            [gradient[n] for n in range(len(gradient))], oracle_gradient(trace), atol=1e-9, rtol=0
        )


def test_one_example_has_no_terms_through_the_mean_and_leaves_the_running_statistics_alone():
    trace = trace_of("batch", on_batch=False)
    assert parts_at(trace, Stop(Phase.BACKWARD, 1)) == [
        "links",
        "dropout",
        "activation",
        "scale",
        "standardize",
    ]
    given = MatrixStep.at(trace, Stop(Phase.UPDATE, 1)).parts["running"]
    assert [each.expression for each in given] == [None, None]
    assert_allclose([each.result.values[:, 0] for each in given], trace.project.run.statistics[:, :4])


@EVERY_CASE
def test_the_paths_add_up_to_the_gradient_at_every_stage_of_the_folding(name, on_batch):
    trace = trace_of(name, on_batch)
    if on_batch and trace.network.batch_norms:
        with pytest.raises(Refusal, match="couples the examples"):
            explain(trace, Stop(), 0.1, 1)
        return
    slopes, layout = Slopes(trace), trace.network.layout
    expected = oracle_gradient(trace, trace.column) if name in DENSE else None
    for block in (block for block in layout.blocks if block.layer <= 2):
        link = block.link(block.slots.stop - 1)
        why = explain(trace, link_stop(trace.network, Phase.GRADIENT, link), 1e-7, 1)
        assert why.paths.total == pytest.approx(why.gradient, abs=1e-9)
        assert why.nudge.error_per_nudge == pytest.approx(why.gradient, abs=1e-5, rel=1e-3)
        if expected is not None:
            assert why.gradient == pytest.approx(expected[layout.weight_number(link)], abs=1e-9)
        for folding in (fold(slopes, link, layer) for layer in folding_layers(slopes, link)):
            assert folding.paths.total == pytest.approx(why.gradient, abs=1e-9)
            for path, parts in zip(folding.paths.largest, folding.parts, strict=True):
                if parts:
                    assert parts.slope * parts.terms.total == pytest.approx(path.factors[-1].value, abs=1e-9)


@pytest.mark.parametrize("source", [0, BIAS, SCALE, SHIFT])
def test_every_single_path_multiplied_out_gives_the_oracles_gradient(source):
    hidden = Dense(3, norm="layer", dropout=0.25), Dense(3, norm="layer", residual=1)
    trace, _ = trace_example(project_with(*hidden).train(1), 7)
    kept = int(trace.batch_mask(1)[:, 0].argmax())
    paths = paths_from(Slopes(trace), link := Link(1, kept, source), most=1000)
    assert len(paths.largest) == paths.count == (1 if source in (SCALE, SHIFT) else 7) * (3 * 7 + 1)
    expected = oracle_gradient(trace)[trace.network.layout.weight_number(link)]
    assert abs(expected) > 1e-6
    assert sum(path.product for path in paths.largest) == pytest.approx(expected, abs=1e-12)


def test_a_dropped_units_paths_have_the_slope_0():
    trace, _ = trace_example(project_with(Dense(8, dropout=0.5), Dense(3)), 0)
    paths = paths_from(Slopes(trace), Link(1, int(trace.batch_mask(1)[:, 0].argmin()), 0))
    assert [[f.value for f in path.factors if f.step == "dropout"] for path in paths.largest] == [[0.0]] * 3


def test_in_twelve_layers_the_path_along_the_residual_links_comes_first():
    trace, _ = trace_example(project_with(Dense(4), *[Dense(4, residual=1)] * 11), 0)
    why = explain(trace, Stop(), 0.1, 1)
    first = why.paths.largest[0]
    assert [factor.value for factor in first.factors if factor.step == "residual"] == [1.0] * 11
    assert why.paths.count == 5**11
    assert why.paths.total == pytest.approx(why.gradient, abs=1e-9)


@EVERY_CASE
def test_the_listing_runs_and_gives_the_traces_numbers_and_the_oracles_gradient(name, on_batch, tmp_path):
    trace = trace_of(name, on_batch)
    names = checked_run(trace, "nndl" if on_batch else "prml", tmp_path)
    assert_allclose(gathered(trace, names), trace.new_weights, atol=1e-12)
    if name in DENSE:
        assert_allclose(gathered(trace, names, "d"), oracle_gradient(trace), atol=1e-9, rtol=0)
    if name == "batch":
        running = [np.vstack([names[f"running_{of}{n}"] for n in (1, 2, 3)])[:, 0] for of in ("mean", "var")]
        assert_allclose(running, trace.applied().run.statistics, atol=1e-12)
