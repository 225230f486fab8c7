"""Networks that train as one stack end where they would alone."""

import numpy as np
import pytest
from cases import ACTIVATION_NAMES, COMBINATIONS, HEAD_CASES, LINK_CASES, make_project, with_training
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal

from playground.data.dataset import Data, Dataset
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.files.project_file import open_project, save_project
from playground.messages import Refusal
from playground.network.layers import AverageSubsampling, Convolution, Dense, MaximumSubsampling
from playground.project import Project
from playground.topics import comparison
from playground.topics.comparison import Entrant, one_by_one
from playground.topics.problems import suited_family, with_family
from playground.topics.retraining import with_penalties
from playground.training import stack
from playground.training.optimizers.table import Training
from playground.training.quick_tanh import FEWEST_MEMBERS, quick_tanh, with_quick_tanh
from playground.training.run import example_order

# With six examples: a short last batch, the full batch, and one example at a time.
SCHEDULES = [(optimizer, batch) for batch in (4, 0, 1) for optimizer in ("sgd", "momentum", "adam")]
ONE_LAYER = (Dense(3),)
HEADS, LINKS = list(HEAD_CASES), list(LINK_CASES)
SAMPLE = [(name, HEADS[n % len(HEADS)], LINKS[n % len(LINKS)]) for n, name in enumerate(ACTIVATION_NAMES)]


@pytest.fixture
def stacks(monkeypatch):
    """The number of members of each stack that is trained."""
    sizes, train = [], stack.train
    monkeypatch.setattr(stack, "train", lambda *given: sizes.append(len(given[3])) or train(*given))
    return sizes


def start(name="circle", hidden=ONE_LAYER, points=24, head=None, **settings):
    data = Data(Generated(name, points))
    project = Project.start(Experiment(data, head=head, training=Training(**settings)))
    architecture = replace(project.experiment.architecture, hidden=hidden)
    return Project.start(replace(project.experiment, architecture=architecture), project.dataset)


def seeds(project, count=3):
    return [project.with_initialization(seed=seed) for seed in range(count)]


def entrants(projects, epochs, **others):
    return [Entrant(lambda project=project: project, epochs, **others) for project in projects]


def numbers(record):
    return np.hstack(
        [record.weights, *record.memory.arrays, record.training_error, record.validation_error or 0]
    )


def facts(run):
    best, epochs = run.history.best, [(each.epoch, each.memory[:2]) for each in run.history.records]
    return (
        run.epoch,
        run.position,
        run.stopped,
        run.patience_renewed,
        run.memory[:2],
        best and best.epoch,
        epochs,
    )


def check(projects, epochs=3):
    """Train them through the runner, compare each with its own training, and return them."""
    finished = [each.project for each in dict(one_by_one(entrants(projects, epochs))).values()]
    for project, ours in zip(projects, finished, strict=True):
        alone = project.train(epochs)
        assert (ours.experiment, facts(ours.run)) == (alone.experiment, facts(alone.run))
        assert_allclose(ours.weights, alone.weights, rtol=1e-9, atol=1e-12)
        records = [[numbers(each) for each in one.run.history.records] for one in (ours, alone)]
        assert_allclose(*map(np.hstack, records), rtol=1e-9, atol=1e-12)
    return finished


def check_case(case, number, stacks):
    optimizer, batch = SCHEDULES[number % len(SCHEDULES)]
    check(seeds(with_training(make_project(*case), optimizer=optimizer, batch=batch, rate=0.03)))
    assert stacks == [3]


@pytest.mark.parametrize(("number", "case"), list(enumerate(SAMPLE)))
def test_every_activation_head_link_and_optimizer_stacks(number, case, stacks):
    check_case(case, number, stacks)


@pytest.mark.slow
@pytest.mark.parametrize(("number", "case"), list(enumerate(COMBINATIONS)))
def test_every_pair_of_parts_stacks(number, case, stacks):
    check_case(case, number, stacks)


def family(name):
    project = start(name)
    return with_family(project, suited_family(project))


OTHERS = {
    "convolution": lambda: start("shapes", (Convolution(2, "prelu"), MaximumSubsampling(4, 4)), 8),
    "subsampling first": lambda: start("shapes", (AverageSubsampling(4, 4), Convolution(2, padding=1)), 8),
    "mixture": lambda: start("arm", head="mixture", rate=0.01),
    "soft sharing": lambda: start().with_sharing(2, 0.01),
    "no hidden layer": lambda: start(hidden=()),
    "recurrent": lambda: family("bit"),
    "graph": lambda: family("marks"),
}


@pytest.mark.parametrize("batch", [4, 0])
@pytest.mark.parametrize("name", OTHERS)
def test_other_kinds_of_network_stack(name, batch, stacks):
    check(seeds(with_training(OTHERS[name](), batch=batch), 2))
    assert stacks == [2]


@pytest.mark.parametrize(
    "project",
    [
        lambda: start(optimizer="lbfgs"),
        lambda: with_penalties(start(), tikhonov=0.1),
        lambda: with_penalties(start(), tangent=0.1),
        lambda: start(hidden=(Dense(70), Dense(70))),
        lambda: start(points=3000, batch=0),
    ],
)
def test_what_cannot_stack_or_would_not_gain_trains_alone(project, stacks):
    check(seeds(project(), 2))
    assert stacks == []


@pytest.mark.usefixtures("either_tanh")
@pytest.mark.parametrize(("width", "batch"), [(0.5, 5), (0.5, 0), (1e-20, 5), (300, 5)])
def test_a_large_stack_agrees_whatever_the_size_of_its_weights(width, batch, stacks):
    project = start(hidden=(Dense(3), Dense(2)), batch=batch).with_initialization(
        scheme="gaussian", width=width
    )
    projects = seeds(project, FEWEST_MEMBERS)
    assert_allclose(check(projects)[0].weights, projects[0].train(3).weights, rtol=1e-9)
    assert stacks == [FEWEST_MEMBERS]


def test_a_processor_with_avx512_keeps_numpys_tanh(either_tanh):
    project = start()
    weights = np.tile(project.weights, (FEWEST_MEMBERS, 1))
    objective = with_quick_tanh(project.objective, weights, project.dataset.batches["training"])
    assert (objective is project.objective) == (either_tanh == "AVX-512")


def test_the_quick_tanh_is_numpys_up_to_rounding():
    a = np.append(np.linspace(-25, 25, 5001), [0, -1e300, 1e300, np.inf, -np.inf])
    with np.errstate(over="ignore"):
        assert_allclose(quick_tanh(a), np.tanh(a), rtol=0, atol=5e-16)


@pytest.mark.parametrize("seed", [0, 7, 2**32 - 1, 2**32, 2**70])
def test_the_order_of_examples_is_drawn_from_the_seed_and_the_epoch(seed):
    assert_array_equal(example_order(seed, 3, 20), np.random.default_rng([seed, 3]).permutation(20))


@pytest.mark.parametrize("batch", [5, 0])
def test_each_member_runs_out_of_patience_by_itself(batch):
    finished = check(seeds(start("mixture", optimizer="adam", rate=0.1, batch=batch, patience=3), 6), 25)
    assert len({each.epoch for each in finished if each.run.stopped == "patience"}) > 2


@pytest.mark.parametrize(("batch", "points"), [(5, 24), (0, 24), (1, 100)])
def test_members_that_diverge_disturb_no_other(batch, points, stacks):
    project = start("saddle", (Dense(3, "identity"),), points, optimizer="momentum", rate=0.01, batch=batch)
    widths = (0.3, 1e6, 8, 0.2, 30)
    finished = check([project.with_initialization(scheme="gaussian", width=each) for each in widths], 8)
    assert [each.run.stopped for each in finished[::3]] == [None, None]
    assert [each.run.stopped for each in finished[1::3]] == ["diverged", "diverged"]
    assert stacks == [5]


def test_a_stack_ends_when_all_have_diverged():
    finished = check(seeds(start("saddle", rate=1e3)), 10**9)
    assert {each.run.stopped for each in finished} == {"diverged"}


def test_a_member_saves_opens_and_trains_on_alone_or_in_a_stack(tmp_path, stacks):
    projects = seeds(start(optimizer="adam", batch=5))
    finished = check(check(projects, 2), 2)
    assert stacks == [3, 3]
    assert all(each.base is None for each in (finished[1].weights, *finished[1].run.memory.arrays))
    save_project(finished[1], tmp_path / "member.nnp")
    assert_allclose(
        open_project(tmp_path / "member.nnp").train(2).weights, projects[1].train(6).weights, 1e-9
    )


def test_only_neighbors_that_differ_in_their_start_alone_train_together(stacks):
    one, other = seeds(start(), 2)
    rebuilt = Project.start(other.experiment)
    sample = one.dataset.sample
    redrawn = Dataset(one.experiment.data, sample._replace(inputs=-sample.inputs))
    strangers = [with_training(one, rate=0.2), Project.start(one.experiment, redrawn), one.train(1)]
    for stranger in [*strangers, one.after_one_update()]:
        check([one, rebuilt, stranger, one], 2)
    assert stacks == [2] * 4
    standings = dict(one_by_one([*entrants([one], 2), *entrants([other], 3)]))
    assert [each.project.epoch for each in standings.values()] == [2, 3]


def test_more_seeds_than_a_stack_holds_make_several(stacks):
    check(seeds(start(hidden=(Dense(48), Dense(48))), 5), 1)
    assert stacks == [3, 2]


@pytest.mark.parametrize("unit", ["epochs", "gradients"])
def test_watchers_see_what_they_would_alone(unit):
    project = start("saddle", (Dense(3, "identity"),))
    projects = [*seeds(project, 2), project.with_initialization(scheme="gaussian", width=30)]

    def watched(group):
        seen = []

        def watch(spent, later):
            seen.append((later.experiment.initialization.seed, spent, facts(later.run)))

        list(one_by_one(entrants(group, 4, unit=unit, watch=watch)))
        return sorted(seen, key=lambda each: each[0])

    assert watched(projects) == [each for one in projects for each in watched([one])]


def test_all_members_are_shown_live_and_finish_once_in_order(monkeypatch):
    monkeypatch.setattr(comparison, "SECONDS_BETWEEN_YIELDS", 0)
    shown = [
        (n, each.project.epoch, each.is_finished) for n, each in one_by_one(entrants(seeds(start(), 2), 2))
    ]
    assert shown == [(0, 1, False), (1, 1, False), (0, 2, False), (1, 2, False), (0, 2, True), (1, 2, True)]


def test_a_refused_member_keeps_its_reason_and_the_others_go_on():
    def refuse(*_):
        raise Refusal("There is no hidden layer.")

    projects = seeds(start())
    field = [*entrants(projects[:1], 2, watch=refuse), *entrants(projects, 2), Entrant(refuse, 2)]
    epochs = [
        each.project.epoch if each.project else str(each.refusal) for each in dict(one_by_one(field)).values()
    ]
    assert epochs == ["There is no hidden layer.", 2, 2, 2, "There is no hidden layer."]


def test_progress_rises_within_a_long_epoch_and_can_cancel_there():
    field, shares = entrants(seeds(start(points=300, batch=1), 2), 1), []
    list(one_by_one(field, shares.append))
    assert shares == pytest.approx([0, 64 / 210, 128 / 210, 192 / 210, 1])

    def cancel(share):
        if share:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        next(one_by_one(field, cancel))


@pytest.mark.parametrize(
    ("optimizer", "schedule", "batch"),
    [("nesterov", "step", 4), ("rmsprop", "warmup-cosine", 0), ("adamw", "cosine", 4)],
)
def test_schedules_clipping_and_decoupled_decay_stack(optimizer, schedule, batch, stacks):
    settings = {"optimizer": optimizer, "rate": 0.03, "batch": batch, "schedule": schedule}
    projects = seeds(with_penalties(start(schedule_epochs=4, clip=0.05, **settings), l2=0.1))
    finished = check(projects, 5)
    assert stacks == [3]
    assert not np.allclose(finished[0].weights, with_training(projects[0], clip=None).train(5).weights)
