"""The lesson on dropout was set up on the seeds 1 to 6. Its claim is held to five others."""

import pytest
from msgspec.structs import replace

from playground.course.lessons import lesson
from playground.network.additions import set_additions
from playground.project import Project


def history_of(experiment):
    return Project.start(experiment).train(300).run.history


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(101, 106))
def test_dropout_helps_but_decay_and_early_stopping_do_about_as_well(seed):
    plain = lesson("dropout").project().experiment
    plain = replace(
        plain, data=replace(plain.data, seed=seed), initialization=replace(plain.initialization, seed=seed)
    )
    history = history_of(plain)
    overfit, stopped = history.nearest(300), history.best
    dropped = history_of(plain.edited(set_additions(plain.architecture, None, dropout=0.5))).nearest(300)
    decayed = history_of(replace(plain, regularization=replace(plain.regularization, l2=0.01))).nearest(300)
    assert dropped.training_error > overfit.training_error
    assert dropped.validation_error < overfit.validation_error
    for other in (decayed, stopped):
        assert other.validation_error < min(dropped.validation_error + 0.05, overfit.validation_error)


def test_dropout_keeps_the_mean_by_doubling_at_a_half():
    project = lesson("dropout").project()
    project = project.edited(set_additions(project.experiment.architecture, 1, dropout=0.5))
    network, inputs = project.network, project.dataset.batches["training"].inputs
    masks = network.drawn_masks([0], inputs.shape[1])
    nodes = network.in_mode(network.mode._replace(masks=masks)).forward(project.weights, inputs).nodes
    own, passed = nodes[network.function_node[1]], nodes[network.activity_node[1]]
    kept = (masks[1] == 1) & (own > 0)
    assert kept.any()
    assert 0.8 * passed[kept] / own[kept] == pytest.approx(1.6)
