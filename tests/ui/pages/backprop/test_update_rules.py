"""Every reading of the update gives training's new weights, with a schedule, clipping and decay."""

import numpy as np
import pytest
from cases import make_project, with_penalties, with_training
from listing_runs import assert_close, checked_run, gathered
from step_cases import map_project, penalized_project
from step_rows import COLORS, assert_adds_up, assert_typesets, readable

from playground.course.lessons import lesson
from playground.course.practice.questions import questions_at
from playground.network.links import Link
from playground.project import Project
from playground.topics.backprop.matrix_steps import MatrixStep
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.walk import stops_of, trace_example, trace_next_update, walk_to
from playground.training.optimizers.table import OPTIMIZERS
from playground.ui.figures.explanation import Explanation
from playground.ui.figures.notation import Notation
from playground.ui.pages.backprop.matrices.cell_wording import CellWording
from playground.ui.pages.backprop.wording import explain_stop
from playground.ui.runtime.options import Options
from playground.ui.shell.export.solution import setting_of

EXTRAS = {"schedule": "cosine", "schedule_epochs": 5, "clip": 0.01}
NETWORKS = {
    "tied and frozen": lambda: with_penalties(
        make_project("prelu", "softmax", "everything"), l2=0.1, l1=0.01
    ),
    "every penalty": penalized_project,
    "maps": lambda: with_penalties(map_project("average"), l2=0.1),
    "recurrent": lambda: with_penalties(Project.start(lesson("recurrent-memory").experiment), l2=0.1),
}
STEPPING = [name for name, each in OPTIMIZERS.items() if not each.full_batch]
CASES = [
    *((name, "tied and frozen", EXTRAS) for name in STEPPING),
    *(pytest.param(name, "tied and frozen", {}, marks=pytest.mark.slow) for name in STEPPING),
    *(pytest.param("adamw", name, EXTRAS, marks=pytest.mark.slow) for name in list(NETWORKS)[1:]),
]


@pytest.mark.parametrize(("optimizer", "network", "extras"), CASES)
def test_all_readings_give_the_new_weights(optimizer, network, extras, tmp_path):
    project = with_training(NETWORKS[network](), optimizer=optimizer, rate=0.02, batch=3, **extras).train(2)
    trace, row = trace_next_update(project)
    assert not extras or (trace.rule.clipping.factor < 1 and trace.rule.schedule < 1)
    assert_close(gathered(trace, checked_run(trace, "prml", tmp_path)), project.after_one_update().weights)
    stops = [stop for stop in stops_of(project, "layer") if stop.phase in (Phase.GRADIENT, Phase.UPDATE)]
    walks, rows = [walk_to(trace, row, "layer", stop) for stop in stops], []
    explained = [explain_stop(walk, Options(digits=10), COLORS) for walk in walks]
    assert_adds_up(explained)
    assert_typesets(explained[-1].symbols)
    for walk in walks:
        step = MatrixStep.at(trace, walk.stop)
        words = CellWording(walk, step, Notation(project, "prml", 10, COLORS))
        for equation in step.equations:
            rows += [
                words.working(equation, cell, 5) for cell in [*np.ndindex(equation.result.values.shape)][:4]
            ]
    assert_adds_up([Explanation("", "", "", [row for row in rows if row.math.html])])


def update_of(project):
    return walk_to(*trace_example(project, 0), "node", Stop(Phase.UPDATE, 1, 0))


def test_adamw_shows_its_decay_in_the_step_and_not_in_the_gradient():
    project = with_training(make_project(), optimizer="adamw", rate=0.02)
    project = with_penalties(project)
    assert "same as Adam" in explain_stop(update_of(project), Options(), COLORS).sentence
    decayed = update_of(with_penalties(project, l2=0.25))
    assert np.array_equal(decayed.trace.gradient, update_of(project).trace.gradient)
    assert "− 0.02 × 0.25 × " in readable(explain_stop(decayed, Options(), COLORS).rows[2].math.html)
    assert "AdamW keeps the decay" in setting_of(decayed)


@pytest.mark.parametrize(
    ("settings", "is_asked"),
    [
        ({"clip": 1000.0}, True),
        ({"clip": 0.001}, False),
        ({"schedule": "warmup-cosine"}, False),
        ({"optimizer": "nesterov"}, False),
    ],
)
def test_practice_asks_for_a_new_weight_only_after_a_plain_step(settings, is_asked):
    walk = update_of(with_training(make_project(), **settings))
    assert bool(questions_at(walk.trace, Stop(Phase.UPDATE, 1, 0, Link(1, 0, 0, 0)))) == is_asked
