import numpy as np
import pytest
from cases import HEAD_CASES, make_project
from msgspec.structs import replace
from scipy.optimize import minimize_scalar
from scipy.stats import norm
from sklearn import metrics

from playground.topics.fit.scores import assess


def split_project(head, standardize=False):
    project = make_project(head=head, examples=60)
    data = replace(project.experiment.data, validation=0.25, test=0.25, standardize=standardize)
    return project.with_data(data).train(3)


@pytest.mark.parametrize("head", HEAD_CASES)
def test_scores_agree_with_scikit_learn(head):
    project = split_project(head, standardize=True)
    assessment, dataset = assess(project), project.dataset
    assert list(assessment.scores) == ["training", "validation", "test"]
    assert assessment.telling_part == "validation"
    assert (assessment.noise is None) == (dataset.task != "regression")
    for part, score in assessment.scores.items():
        rows = dataset.rows[part]
        targets, outputs = dataset.examples.targets[rows], project.predict(dataset.examples.inputs[rows])
        if dataset.task == "regression":
            assert score.rmse == pytest.approx(metrics.mean_squared_error(targets, outputs) ** 0.5)
        elif dataset.task == "multilabel":
            assert score.accuracy == pytest.approx(1 - metrics.hamming_loss(targets, outputs > 0.5))
            expected = metrics.multilabel_confusion_matrix(targets, outputs > 0.5)
            np.testing.assert_array_equal(score.confusion, expected)
        else:
            is_binary = dataset.task == "binary"
            pair = [
                values[:, 0].round() if is_binary else values.argmax(axis=1) for values in (targets, outputs)
            ]
            assert score.accuracy == pytest.approx(metrics.accuracy_score(*pair))
            np.testing.assert_array_equal(score.confusion, [metrics.confusion_matrix(*pair)])


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("head", ["one-output", "many-outputs"])
def test_the_noise_has_the_greatest_likelihood(head, standardize):
    project = split_project(head, standardize)
    examples, rows = project.dataset.examples, project.dataset.rows["training"]
    targets, outputs = examples.targets[rows], project.predict(examples.inputs[rows])
    best = [
        minimize_scalar(
            lambda deviation, pair=pair: -norm.logpdf(*pair, deviation).sum(),
            bounds=(0.01, 10),
            options={"xatol": 1e-9},
        ).x
        for pair in zip(targets.T, outputs.T, strict=True)
    ]
    assert assess(project).noise == pytest.approx(best, rel=1e-6)


def test_without_validation_rows_the_training_score_is_quoted():
    assert assess(make_project()).telling_part == "training"
