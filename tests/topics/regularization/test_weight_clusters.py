import numpy as np
import pytest
from scipy.stats import norm

from playground.experiment import Experiment
from playground.network.weight_mixture import LEAST_WIDTH
from playground.project import Project
from playground.topics.regularization.weight_clusters import USUAL_COMPONENTS, clusters, usual_strength
from playground.topics.retraining import with_penalties
from playground.training.optimizers.table import OPTIMIZERS, Training


@pytest.mark.parametrize(("biases", "count"), [(False, 23), (True, 31)])
def test_bars_curves_and_responsibilities_follow_from_the_table(biases, count):
    project = with_penalties(Project.start(Experiment()), biases=biases).with_sharing(3, 0.01).train(3)
    found = clusters(project)
    mixture, is_shared = found.components, found.components.owners >= 0

    def terms(places):
        return mixture.shares[:, None] * norm.pdf(places, mixture.means[:, None], mixture.widths[:, None])

    expected = terms(project.weights[is_shared])
    assert found.counts.sum() == is_shared.sum() == count
    assert found.counts.sum(axis=1).tolist() == np.bincount(expected.argmax(axis=0), minlength=3).tolist()
    np.testing.assert_allclose(mixture.responsibilities[:, is_shared], expected / expected.sum(axis=0))
    np.testing.assert_allclose(mixture.heights, count * np.diff(found.edges)[0] * terms(mixture.places))


@pytest.mark.parametrize(("optimizer", "epochs"), [("sgd", 450), ("adam", 150), ("lbfgs", 150)])
def test_the_usual_settings_cluster_the_weights_and_keep_the_fit(optimizer, epochs):
    project = Project.start(Experiment(training=Training(optimizer, OPTIMIZERS[optimizer].usual_rate)))
    project = project.with_sharing(USUAL_COMPONENTS, usual_strength(project)).train(epochs)
    found = clusters(project)
    assert found.components.members[found.components.widths < 0.15].sum() > 23 / 2
    assert found.components.widths.min() >= LEAST_WIDTH
    assert not found.is_one_heap
    assert project.run.history.records[-1].training_error < 0.1


def test_too_strong_a_pull_is_recognized():
    project = Project.start(Experiment(training=Training("adam", 0.03))).with_sharing(1, 1.0)
    assert not clusters(project).is_one_heap
    assert clusters(project.train(15)).is_one_heap
