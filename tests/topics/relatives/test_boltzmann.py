"""Both Boltzmann machines against enumeration, which is written here with loops and without the engine."""

import math
from dataclasses import replace
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest
from msgspec import structs

from playground.data.dataset import Data, Dataset
from playground.data.sources import Listed
from playground.data.tables.reading import read_text
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.progress import unobserved
from playground.project import Project
from playground.relatives import boltzmann, restricted
from playground.relatives.boltzmann import Machine
from playground.relatives.boltzmann_work import MOST_MOMENTS, PRESETS, read_patterns
from playground.relatives.restricted import Restricted
from playground.topics.relatives import bits, gibbs
from playground.topics.relatives import correlation_learning as small
from playground.topics.relatives import restricted_pictures as pictures
from playground.topics.relatives import restricted_training as training

RANDOM = np.random.default_rng(0)
_DRAWN = RANDOM.normal(0, 0.6, (5, 5))
MACHINE, WANTED = Machine.of(_DRAWN + _DRAWN.T, visible=3), np.array([0.3, 0, 0.1, 0.2, 0, 0.15, 0.25, 0])
WIDE = Restricted(RANDOM.normal(size=(3, 4)), RANDOM.normal(size=4), RANDOM.normal(size=3))
TALL = Restricted(WIDE.weights.T, WIDE.hidden_biases, WIDE.visible_biases)
ROWS = np.array([[1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 1, 1], [1, 1, 0, 0]], float)


def energy(parameters, state):
    pairs = sum(parameters[i, j] * state[i] * state[j] for i, j in combinations(range(len(state)), 2))
    return -pairs - sum(parameters[i, i] * on for i, on in enumerate(state))


def enumerated(parameters, temperature=1.0):
    factors = [
        math.exp(-energy(parameters, s) / temperature) for s in product((0, 1), repeat=len(parameters))
    ]
    return np.array(factors) / sum(factors)


def marginal(parameters, visible):
    return enumerated(parameters).reshape(2**visible, -1).sum(axis=1)


def gradient_by_differences(parameters, wanted):
    """Of the mean log likelihood."""
    visible, gradient = int(math.log2(len(wanted))), np.zeros_like(parameters)
    for i, j in combinations_with_replacement(range(len(parameters)), 2):
        step = np.zeros_like(parameters)
        step[i, j] = step[j, i] = 1e-5
        up, down = (wanted @ np.log(marginal(parameters + each, visible)) for each in (step, -step))
        gradient[i, j] = gradient[j, i] = (up - down) / 2e-5
    return gradient


def as_full(machine):
    """A restricted machine is a full one in which many weights are 0."""
    return np.block(
        [
            [np.diag(machine.visible_biases), machine.weights.T],
            [machine.weights, np.diag(machine.hidden_biases)],
        ]
    )


def shares_of(rows):
    states = list(product((0, 1), repeat=rows.shape[1]))
    return np.array([(rows == state).all(axis=1).mean() for state in states])


def assert_sampled_from(shares, exact, count):
    """Within four standard errors of `count` independent samples."""
    assert (np.abs(shares - exact) <= 4 * np.sqrt(exact * (1 - exact) / count) + 2 / count).all()


@pytest.mark.parametrize("temperature", [0.3, 1, 4])
def test_the_exact_probabilities_are_those_of_enumeration(temperature):
    found = np.exp(MACHINE.log_probabilities(temperature))
    np.testing.assert_allclose(found, enumerated(MACHINE.parameters, temperature), rtol=1e-12)


@pytest.mark.parametrize(("way", "temperature"), [("chain", 1.5), ("chains", 0.7), ("annealed", 2.0)])
def test_sampled_frequencies_agree_with_enumeration(way, temperature):
    sampling = gibbs.sample(MACHINE, way, temperature, seed=1)
    last, exact = len(sampling.stops) - 1, enumerated(MACHINE.parameters, temperature)
    assert_sampled_from(sampling.shares(last), exact, sampling.counts(last).sum())
    np.testing.assert_allclose(sampling.exact(last), exact)
    sampled, expected = sampling.energies(last)
    assert expected[-1] == pytest.approx(
        exact @ [energy(MACHINE.parameters, s) for s in product((0, 1), repeat=5)]
    )
    assert sampled[-1] == pytest.approx(expected[-1], abs=0.15)


def test_each_turn_of_the_walk_can_be_worked_by_hand():
    sampling = gibbs.sample(MACHINE, "annealed", 0.5, seed=2)
    turns = [sampling.turn(stop) for stop in range(len(sampling.stops))]
    for turn in turns:
        off, on = (
            energy(MACHINE.parameters, np.where(np.arange(5) == turn.unit, v, turn.before)) for v in (0, 1)
        )
        assert turn.net_input == pytest.approx(off - on)
        assert turn.chance == pytest.approx(1 / (1 + math.exp((on - off) / turn.temperature)))
        assert turn.after[turn.unit] == (turn.uniform < turn.chance)
        assert turn.energies[1] == pytest.approx(on if turn.after[turn.unit] else off)
    assert all((turns[n].after == turns[n + 1].before).all() for n in range(sampling.slow_stops - 1))
    assert (turns[0].temperature, turns[-1].temperature) == pytest.approx((0.5 * gibbs.HEAT, 0.5))


def test_the_two_correlations_give_the_gradient_of_the_likelihood():
    expected = gradient_by_differences(MACHINE.parameters, WANTED)
    np.testing.assert_allclose(boltzmann.exact_correlations(MACHINE, WANTED).gradient, expected, atol=1e-9)
    sampled = boltzmann.sampled_correlations(MACHINE, WANTED, 20_000, 15, np.random.default_rng(1))
    np.testing.assert_allclose(sampled.gradient, expected, atol=0.015)


def test_the_exclusive_or_needs_a_hidden_unit():
    work, rule = PRESETS["xor"][1], small.Rule(1.0, False, 1)
    assert small.divergences(small.learned(work, rule, 300))[-1] == pytest.approx(math.log(2))
    assert small.divergences(small.learned(small.restarted(work, 1, 1), rule, small.UPDATES))[-1] < 0.1


def test_learning_follows_from_the_seed_however_it_is_split_and_keeps_few_moments():
    stepped = work = PRESETS["twins"][1]
    for _ in range(40):
        stepped = small.learned(stepped, small.Rule(0.5, True, 3), 1)
    same, other = (small.learned(work, small.Rule(0.5, True, seed), 40).machine.parameters for seed in (3, 4))
    assert (stepped.machine.parameters == same).all()
    assert (same != other).any()
    assert (len(stepped.moments), stepped.moments[0].time, stepped.moments[-1].time) == (MOST_MOMENTS, 0, 40)
    assert small.divergences(stepped)[-1] < small.divergences(stepped)[0] / 2


@pytest.mark.parametrize("text", ["", "012", "01 011", "1", "0" * 9, "01 " * 65])
def test_patterns_that_do_not_fit_are_refused(text):
    with pytest.raises(Refusal):
        read_patterns(text)


def test_the_largest_weights_overflow_nothing_and_larger_ones_are_refused():
    machine = MACHINE.with_parameter(0, 1, 1000).with_parameter(2, 2, -1000)
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert np.isfinite(boltzmann.exact_correlations(machine, WANTED).gradient).all()
        assert 100 < boltzmann.divergence(machine, WANTED) < 2000
    with pytest.raises(Refusal, match="1,000"):
        MACHINE.with_parameter(0, 1, math.nan)


@pytest.mark.parametrize("machine", [WIDE, TALL])
def test_the_restricted_likelihood_is_that_of_enumeration(machine):
    states = np.array(list(product((0.0, 1.0), repeat=machine.visible)))
    found = -machine.free_energy(states) - machine.log_partition()
    np.testing.assert_allclose(found, np.log(marginal(as_full(machine), machine.visible)), rtol=1e-12)


def test_restricted_samples_and_the_gradient_from_them_agree_with_enumeration():
    random, fantasies = np.random.default_rng(1), np.zeros((20_000, 4))
    for _ in range(20):
        fantasies = restricted.round_trip(WIDE, fantasies, random)[1].states
    assert_sampled_from(shares_of(fantasies), marginal(as_full(WIDE), 4), len(fantasies))
    is_linked = as_full(WIDE) != 0
    expected = gradient_by_differences(as_full(WIDE), shares_of(ROWS))[is_linked]
    np.testing.assert_allclose(
        as_full(restricted.contrast(WIDE, ROWS, fantasies))[is_linked], expected, atol=0.012
    )
    # With each state weighted by its exact probability, nothing is left to chance.
    states = zip(product((0.0, 1.0), repeat=4), marginal(as_full(WIDE), 4), strict=True)
    exact = sum(
        share * as_full(restricted.contrast(WIDE, ROWS, np.array([state]))) for state, share in states
    )
    np.testing.assert_allclose(exact[is_linked], expected, atol=1e-9)


def test_contrastive_divergence_has_the_mean_that_enumerating_its_round_trip_gives():
    joint = enumerated(as_full(WIDE)).reshape(16, 8)
    up, down = joint / joint.sum(axis=1, keepdims=True), (joint / joint.sum(axis=0)).T
    visible, hidden = (np.array(list(product((0, 1), repeat=count))) for count in (4, 3))
    difference = shares_of(ROWS) - shares_of(ROWS) @ up @ down
    expected = (up @ hidden).T @ (difference[:, None] * visible)
    after = restricted.contrastive_divergence(WIDE, np.tile(ROWS, (10_000, 1)), 0.5, np.random.default_rng(1))
    np.testing.assert_allclose((after.weights - WIDE.weights) / 0.5, expected, atol=0.01)
    np.testing.assert_allclose(
        (after.visible_biases - WIDE.visible_biases) / 0.5, difference @ visible, atol=0.01
    )


def test_the_walked_step_is_the_one_that_training_takes():
    step = pictures.step_on(WIDE, bits.Bits((ROWS,), tuple("abcd"), None, None, True, False), 2, 0.3, seed=5)
    after = restricted.contrastive_divergence(WIDE, ROWS[2:3], 0.3, np.random.default_rng([5, 2, 2]))
    np.testing.assert_allclose(step.change, after.weights - WIDE.weights, atol=1e-15)
    np.testing.assert_allclose(step.change, 0.3 * (step.clamped - step.free), atol=1e-15)
    assert step.change.any()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_training_on_the_digits_raises_the_likelihood_and_repairs_them(seed):
    *_, project = training.training("digits", 0.1, seed, Project.start(Experiment()), unobserved)
    work = project.memories.restricted_digits
    assert work.moments[-1].time == 40
    assert work.moments[0].likelihoods[1] < -24 < -19.5 < work.moments[-1].likelihoods[1]
    repair = pictures.repair(work.machine, bits.digits(), 0.15, seed)
    assert repair.wrong_after < 0.125 < repair.wrong_before


def _dataset(text):
    table = structs.replace(read_text(text, "own.csv").table, fill_missing=True)
    return Dataset(Data(table, validation=0))


def test_two_valued_columns_categories_and_gaps_become_bits():
    found = bits.own_bits(_dataset("size,color,t\n2,red,1\n7,blue,2\n,green,3\n7,red,4\n"))
    columns = dict(zip(found.names, found.training.T.tolist(), strict=True))
    assert (columns["size"], columns["color = red"]) == ([0, 1, 1, 1], [1, 0, 0, 1])


def test_other_data_are_refused_with_the_reason_or_give_way_to_the_digits():
    dataset = _dataset("a,age,t\n0,1,1\n1,2,2\n0,3,3\n")
    with pytest.raises(Refusal, match="“age” has more than two values"):
        bits.chosen(dataset, "own")
    assert bits.chosen(dataset, "auto").bits is bits.digits()


def test_a_machine_is_shown_only_for_the_rows_that_it_learned_from():
    def project_of(rows):
        source = Listed(tuple(map(tuple, rows.tolist())), ((0.0,),) * len(rows))
        return Project.start(Experiment(Data(source, validation=0)))

    trained = next(training.training("auto", 0.1, 1, project_of(ROWS), unobserved))
    assert trained.memories.restricted_digits is None
    assert training.subject_of(trained, "auto", 1).work_in(trained.memories).moments[-1].time == 100
    other = replace(project_of(1 - ROWS), memories=trained.memories)
    assert training.subject_of(other, "auto", 1).work_in(other.memories).moments[-1].time == 0
