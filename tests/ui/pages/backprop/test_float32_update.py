"""Backprop works in float64 while training is in float32, and every reading of it says so."""

import numpy as np
import pytest
from cases import make_project, with_training
from listing_runs import assert_close, checked_run, gathered
from step_rows import COLORS

from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.walk import trace_next_update, walk_to
from playground.ui.pages.backprop.wording import explain_stop
from playground.ui.runtime.options import Options
from playground.ui.shell.export.solution import setting_of


def single(optimizer="adam"):
    return with_training(make_project(), optimizer=optimizer, rate=0.02, batch=3, precision="float32").train(
        2
    )


def test_the_update_is_shown_in_float64_and_applied_as_training_makes_it(tmp_path):
    project = single()
    trace, _ = trace_next_update(project)
    double = with_training(project, precision="float64").after_one_update().weights
    assert_close(gathered(trace, checked_run(trace, "prml", tmp_path)), double)
    assert any("training uses float32" in each.read_text("utf-8") for each in tmp_path.glob("*.py"))
    applied = trace.applied().weights
    assert np.array_equal(applied, project.after_one_update().weights)
    assert 1e-10 < np.abs(applied - trace.new_weights).max() < 1e-6


@pytest.mark.parametrize(("optimizer", "says_so"), [("adam", True), ("lbfgs", False)])
def test_the_words_say_so_only_if_training_is_in_float32(optimizer, says_so):
    walk = walk_to(*trace_next_update(single(optimizer)), "node", Stop(Phase.UPDATE, 1, 0))
    for words in (explain_stop(walk, Options(), COLORS).sentence, setting_of(walk)):
        assert ("training rounds to float32" in words) == says_so
