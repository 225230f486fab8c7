"""A saved file of format 5: every addition, with AdamW, a schedule and clipping, within an epoch."""

import numpy as np
from additions_oracle import everything, mean_error
from files.test_project_file import SAVED

from playground.files.project_file import open_project


def test_it_opens_with_its_additions_and_running_statistics():
    project = open_project(SAVED / "format-5-additions.nnp")
    architecture, training = project.experiment.architecture, project.experiment.training
    assert architecture.hidden == everything()
    assert (training.optimizer, training.schedule, training.schedule_epochs, training.clip) == (
        "adamw",
        "cosine",
        9,
        0.3,
    )
    assert (project.epoch, project.run.position) == (3, 10)
    for record in project.run.history.records:
        error = mean_error(
            architecture, record.weights, project.dataset.batches["training"], record.statistics
        )
        np.testing.assert_allclose(record.training_error, error)
    np.testing.assert_allclose(project.rewound().train(4).weights, project.train(1).weights, atol=1e-5)
