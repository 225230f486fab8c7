"""Unrolled families against a loop over time and an adjacency matrix, which know nothing of links."""

import runpy

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad
from files.test_model_cases import exported, session_of
from files.test_model_outputs import read_npz
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import shortest_path
from scipy.special import expit

from playground.data.dataset import Data
from playground.data.generators import EDGES, Generated, generate, usual
from playground.experiment import Experiment
from playground.files.project_file import open_project, save_project
from playground.messages import Refusal
from playground.network import editing
from playground.network.families import MessagePassing, Recurrent, copies, family_of, unrolled
from playground.network.links import Link
from playground.project import Project
from playground.topics.backprop.folded import read_outs, walk_moment
from playground.topics.backprop.stops import Phase, Stop
from playground.topics.backprop.walk import trace_example, walk_to
from playground.topics.problems import with_family

FUNCTIONS = {"tanh": anp.tanh, "softplus": lambda a: anp.log1p(anp.exp(a))}
FAMILIES = [
    Recurrent(2, 1),
    Recurrent(4, 2),
    Recurrent(12, 4),
    Recurrent(5, 3, "softplus"),
    MessagePassing(EDGES, 1),
    MessagePassing(EDGES, 3),
    MessagePassing(((0, 6), (2, 6), (1, 3)), 2, "softplus"),
]


def recurrent_logits(p, x, family):
    h, logits = anp.zeros((len(x), family.units)), []
    for t in range(family.steps):
        h = FUNCTIONS[family.activation](h @ p["U"].T + x[:, [t]] * p["W"] + p["b"])
        logits.append((h @ p["V"] + p["c"])[:, None])
    return logits


def adjacency(edges):
    matrix = np.zeros((7, 7))
    matrix[tuple(np.transpose(edges))] = 1
    return matrix + matrix.T


def graph_logits(p, x, family):
    h, logits = x, []
    for _ in range(family.rounds):
        h = FUNCTIONS[family.activation](p["S"] * h + p["M"] * (h @ adjacency(family.edges)) + p["b"])
        logits.append(p["V"] * h + p["c"])
    return logits


def logits_of(p, x, family):
    """After each step or round."""
    return (recurrent_logits if isinstance(family, Recurrent) else graph_logits)(p, x, family)


def cross_entropy(p, x, t, family):
    a = logits_of(p, x, family)[-1]
    return anp.sum(anp.logaddexp(0, a) - t * a) / len(x)


def built(family):
    """A project, and the random parameters that were typed into it."""
    is_recurrent = isinstance(family, Recurrent)
    source = Generated("bit" if is_recurrent else "marks", 20)
    project = with_family(Project.start(Experiment(data=Data(source, validation=0))), family)
    shapes = dict.fromkeys("SMbVc", ())
    if is_recurrent:
        shapes = dict.fromkeys("WbV", (family.units,)) | {"U": (family.units,) * 2, "c": ()}
    random = np.random.default_rng(0)
    p = {letter: np.array(random.normal(0, 0.7, shape)) for letter, shape in shapes.items()}
    assert project.weights.size == sum(each.size for each in p.values())
    for shared, links in copies(family).items():
        project = project.with_weight(links[-1], p[shared.letter][shared.place])
    return project, p


@pytest.mark.parametrize("family", FAMILIES)
def test_outputs_summed_gradients_and_training_match_the_folded_oracle(family):
    project, p = built(family)
    x, t = project.dataset.examples.inputs, project.dataset.examples.targets
    assert family_of(project.network.architecture) == with_sorted_edges(family)
    expected = expit(logits_of(p, x, family))
    assert_allclose(project.predict(x), expected[-1], atol=1e-13)
    assert_allclose(read_outs(project, family, x)[1:], expected.transpose(0, 2, 1), atol=1e-13)

    trace, row = trace_example(project, 3)
    slopes = grad(cross_entropy)(p, x[[3]], t[[3]], family)
    assert not walk_moment(walk_to(trace, row, "layer", Stop(Phase.BACKWARD, 1)), family).gradients
    shown = walk_moment(walk_to(trace, row, "layer", Stop(Phase.GRADIENT, 1)), family).gradients
    for shared, links in copies(family).items():
        terms = trace.gradient_sum(links[0]).products
        assert len(terms) == len(links)
        assert_allclose([terms.sum(), shown[shared]], slopes[shared.letter][shared.place], atol=1e-12)

    training = replace(project.experiment.training, optimizer="sgd", rate=0.1, batch=0)
    trained = project.with_settings(replace(project.experiment, training=training)).train(1)
    slopes = grad(cross_entropy)(p, x, t, family)
    for shared, links in copies(family).items():
        new = (p[shared.letter] - 0.1 * slopes[shared.letter])[shared.place]
        assert_allclose([trained.weight(link) for link in links], new, atol=1e-12)


def with_sorted_edges(family):
    return family if isinstance(family, Recurrent) else replace(family, edges=tuple(sorted(family.edges)))


@pytest.mark.parametrize("family", [Recurrent(4, 2), MessagePassing(EDGES, 2)])
def test_a_saved_or_exported_family_computes_the_same(family, tmp_path):
    project = built(family)[0].train(2)
    x = project.dataset.examples.inputs
    save_project(project, tmp_path / "family.nnp")
    opened = open_project(tmp_path / "family.nnp")
    assert family_of(opened.network.architecture) == family
    assert_array_equal(opened.train(2).weights, project.train(2).weights)
    (outputs,) = session_of(exported(project, tmp_path, "onnx")).run(None, {"x": x.astype(np.float32)})
    assert_allclose(outputs, project.predict(x), atol=1e-5)
    module = runpy.run_path(str(exported(project, tmp_path, "numpy")))
    assert_allclose(module["predict"](x), project.predict(x), atol=1e-12)
    assert_allclose(read_npz(exported(project, tmp_path, "npz"), x), project.predict(x), atol=1e-12)


@pytest.mark.parametrize("family", [Recurrent(4, 2), MessagePassing(EDGES, 2)])
def test_a_family_exported_to_pytorch_keeps_its_weights_shared(family, tmp_path):
    torch = pytest.importorskip("torch")
    project = built(family)[0].train(2)
    x, batch = project.dataset.examples.inputs, project.dataset.batches["training"]
    module = runpy.run_path(str(exported(project, tmp_path, "torch")))
    assert_allclose(module["predict"](x), project.predict(x), atol=1e-12)
    network = module["Network"]()
    (0.5 * network.net_input(torch.tensor(batch.rows)) ** 2).sum().backward()
    torch.optim.SGD(network.parameters(), lr=0.01).step()
    tape = project.network.forward(project.weights, batch.inputs)
    stepped = project.with_weights(project.weights - 0.01 * project.network.backward(tape, tape.nodes[-1]))
    assert_allclose(module["predict"](x, network), stepped.predict(x), atol=1e-12)


def test_an_edit_that_breaks_the_pattern_ends_the_family_and_another_problem_leaves_no_trace_of_it():
    project = built(Recurrent())[0]
    architecture, link = project.network.architecture, Link(2, 0, 1, 0)
    assert family_of(editing.set_frozen(architecture, link, 0.5).architecture) == Recurrent()
    assert family_of(editing.untie(architecture, link).architecture) is None
    assert family_of(editing.remove_link(architecture, link).architecture) is None
    other = project.with_problem(Data(usual("moons"))).network.architecture
    assert not any((other.skips, other.removed, other.tied))


@pytest.mark.parametrize(
    ("family", "message"),
    [
        (Recurrent(1), "2 to 12 steps"),
        (Recurrent(4, 2, "prelu"), "shared activation"),
        (MessagePassing(EDGES, 0), "1 to 6 rounds"),
        (MessagePassing(((0, 1), (1, 0))), "listed once"),
    ],
)
def test_an_impossible_family_is_refused(family, message):
    with pytest.raises(Refusal, match=message):
        unrolled(family)


def test_the_problems_are_what_their_names_say():
    bits = generate(Generated("bit", 50, 0.0, steps=9), 1)
    assert bits.inputs.shape == (50, 9)
    assert_array_equal(bits.targets[:, 0], bits.inputs[:, 0] > 0)
    marks, hops = generate(Generated("marks", 50, 0.0), 1), shortest_path(adjacency(EDGES))
    assert_array_equal(marks.targets, [(hops[row == 1] <= 2).any(axis=0) for row in marks.inputs])
