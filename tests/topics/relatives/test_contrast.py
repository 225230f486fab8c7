"""The table that sets the network beside the kernel machines."""

from playground.experiment import Experiment
from playground.project import Project
from playground.topics.relatives.contrast import network_fit


def test_a_bias_costs_no_multiplication():
    assert network_fit(Project.start(Experiment()), 0, None, False).tally.prediction_cost == 2 * 4 + 4 * 3 + 3
