"""The Hopfield network, against its definition written out unit by unit."""

from itertools import product

import numpy as np
import pytest

from playground.messages import Refusal
from playground.progress import Cancelled
from playground.relatives.hopfield import Hopfield
from playground.relatives.memories import NO_MEMORIES
from playground.relatives.patterns import BUILT_IN, MOST_PATTERNS, NAMED, random_patterns
from playground.topics.relatives import pattern_edits as edits
from playground.topics.relatives.capacity import LOADS, capacity
from playground.topics.relatives.choices import Cue
from playground.topics.relatives.recall import Recall
from playground.topics.relatives.spurious import Likeness, likeness_of

PICTURES = BUILT_IN["pictures"]


@pytest.mark.parametrize("seed", range(6))
def test_every_visit_follows_the_definition_and_the_energy_never_rises(seed):
    random, size = np.random.default_rng(seed), 12
    patterns, (state,) = random_patterns(2 + seed, size, random), random_patterns(1, size, random)
    network, pairs = Hopfield(patterns), [*product(range(size), repeat=2)]
    votes = {(i, j): sum(each[i] * each[j] for each in patterns) * (i != j) for i, j in pairs}
    assert network.weights.ravel().tolist() == [votes[pair] / size for pair in pairs]
    visits = list(network.visits(state, random if seed % 2 else None))
    for unit, net_input, flips in visits:
        before = network.energy(state)
        assert before == pytest.approx(-sum(votes[i, j] * state[i] * state[j] for i, j in pairs) / size / 2)
        assert net_input == sum(votes[unit, j] * state[j] for j in range(size)) / size
        old, state[unit] = state[unit], np.sign(net_input) or state[unit]
        assert flips == (old != state[unit])
        assert before - network.energy(state) == pytest.approx(2 * abs(net_input) * flips)
    assert network.unstable_units(state) == 0
    assert sorted(visit.unit for visit in visits[-size:]) == [*range(size)]


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_energy_of_a_recall_falls_at_each_flip_and_at_no_other_stop(name):
    for seed, noise in product(range(3), (20, 50)):
        recall = Recall(BUILT_IN[name], Cue(name, seed, noise=noise, shuffled=seed == 1, seed=seed))
        changes = np.diff(recall.energies)
        assert changes.max() == 0
        assert (np.flatnonzero(changes) + 1).tolist() == recall.flips


def test_a_unit_with_no_net_input_stays():
    recall = Recall(BUILT_IN["tiny"], Cue("tiny", noise=0, by_hand=(2, 99)))
    assert recall.visits[:3] == [(0, 0, False), (1, 0.4, False), (2, 0.8, True)]


@pytest.mark.parametrize("pattern", range(len(PICTURES)))
def test_each_picture_is_recalled_and_its_spurious_states_are_named(pattern):
    for cue in (
        Cue(pattern=pattern),
        *(Cue(pattern=pattern, noise=0, covered=h) for h in ("lower", "right")),
    ):
        recall = Recall(PICTURES, cue)
        assert recall.flips
        assert recall.outcome == Likeness("stored", (pattern,), (1,))
    assert Recall(PICTURES, Cue(pattern=pattern, noise=80)).outcome == Likeness("inverse", (pattern,), (-1,))
    mixed = Recall(PICTURES, Cue(pattern=pattern, noise=0, mixed=True))
    assert mixed.outcome == Likeness("mixture", tuple(sorted(mixed.sources)), (1, 1, 1))


def test_a_mixture_has_its_signs_and_any_other_state_its_nearest_pattern():
    patterns = BUILT_IN["random"]
    state = np.sign(patterns[0] - patterns[2] + patterns[4])
    assert likeness_of(state, patterns) == Likeness("mixture", (0, 2, 4), (1, -1, 1))
    state = np.concatenate([patterns[1, :3], -patterns[1, 3:]])
    for stored in patterns, patterns[:2]:
        assert likeness_of(state, stored) == Likeness("other", (1,), (-1,), 3)


def test_noise_flips_exactly_its_share_and_a_cover_blanks_its_half():
    assert (Recall(PICTURES, Cue(noise=35)).start != PICTURES[0]).sum() == 35
    covered = Recall(PICTURES, Cue(noise=0, covered="lower")).start
    assert covered.tolist() == [*PICTURES[0, :50], *[-1] * 50]


def test_edits_keep_to_the_limits_and_leave_the_built_in_sets_alone():
    assert edits.painted(NO_MEMORIES, "tiny", 0, [0], 1) is NO_MEMORIES
    memories = edits.painted(NO_MEMORIES, "tiny", 9, [1], 1)
    assert (memories.patterns["tiny"][1, 1], BUILT_IN["tiny"][1, 1]) == (1, -1)
    assert not edits.restored(memories, "tiny").patterns
    with pytest.raises(Refusal, match="at least one"):
        edits.removed(edits.removed(memories, "tiny", 0), "tiny", 0)
    memories = edits.added(NO_MEMORIES, "pictures", "T")
    assert np.array_equal(memories.patterns["pictures"][-1], NAMED["T"])
    for _ in range(MOST_PATTERNS - 5):
        memories = edits.added(memories, "pictures", "random")
    assert len(np.unique(memories.patterns["pictures"], axis=0)) == MOST_PATTERNS
    with pytest.raises(Refusal, match="at most 24"):
        edits.added(memories, "pictures", "blank")


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3))])
def test_recall_collapses_between_the_loads_of_a_tenth_and_a_fifth(seed):
    found = next(each for each in capacity(400, seed) if each.loads[-1] == 0.2)
    means = dict(zip(LOADS, found.means, strict=False))
    assert found.counts[[3, -1]].tolist() == [40, 80]
    assert means[0.1] > 0.98
    assert means[0.138] > 0.85
    assert means[0.2] < 0.7


def test_the_capacity_can_be_cancelled():
    def cancel(share):
        if share > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        list(capacity(400, 0, cancel))
