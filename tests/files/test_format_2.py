"""What format 2 adds: images, layers of maps, the penalties of PRML 5.5, and the Regularize view."""

from contextlib import suppress

import numpy as np
import pytest
from cases import with_training
from files.test_project_file import (
    SAVED,
    assert_refused,
    state,
    write_changed,
    write_members,
)
from msgspec import inspect
from msgspec.structs import replace
from strangers.damage import members_of

from playground.data.dataset import Data
from playground.data.features import Feature
from playground.data.generators import Generated
from playground.data.sources import Bundled
from playground.data.transformations import Amounts, Copies
from playground.experiment import Experiment
from playground.files.project_file import open_project, save_project
from playground.messages import Refusal
from playground.network import editing
from playground.network.architecture import Architecture
from playground.network.layers import Convolution
from playground.project import Project
from playground.training.optimizers.table import OPTIMIZERS, Training
from playground.training.penalties.regularization import LayerPrior, Regularization
from playground.ui.pages.regularization.options import RegularizeOptions
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options
from playground.ui.shell.files.saved_view import open_document, save_document

CONVOLUTION = SAVED / "format-2-convolution.nnp"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "p.nnp"


def assert_goes_on_alike(project, path):
    save_project(project, path)
    opened = open_project(path)
    assert state(opened) == state(project)
    assert state(opened.train(1)) == state(project.train(1))


# The saved project and these numbers stay for good: a later version must open it as it is.
def test_the_saved_convolutional_project_of_format_2():
    document, options = open_document(CONVOLUTION)
    project, rows = document.project, [np.arange(30) * 7 % 17]
    kinds = [layer.kind for layer in project.experiment.architecture.hidden]
    assert (kinds, options) == (["convolution", "maximum", "convolution", "average"], Options())
    assert (project.epoch, project.weights.size, project.dataset.image) == (4, 74, (6, 5))
    assert [batch.size for batch in project.dataset.batches.values()] == [45, 9]
    assert len(project.objective.penalties) == 6
    value = project.objective.value(project.weights, project.dataset.batches["training"])
    assert value == pytest.approx(0.562347445060, rel=1e-9)
    now, later = (
        [0.256903662700, 0.155473243266, 0.587623094034],
        [0.047955846402, 0.022964379953, 0.929079773645],
    )
    np.testing.assert_allclose(project.predict(rows), [now], rtol=1e-9)
    np.testing.assert_allclose(project.train(3).predict(rows), [later], rtol=1e-9)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_convolution_with_every_penalty_goes_on_to_the_bit(path, optimizer):
    project = with_training(open_project(CONVOLUTION), optimizer=optimizer)
    assert_goes_on_alike(project.train(1), path)


@pytest.mark.parametrize(
    "data",
    [
        Data(Bundled("digits"), standardize=True, training_rows=30, copies=Copies(1, Amounts(warp=0.5))),
        Data(Generated("shapes", 12), copies=Copies(2, Amounts(shift=2))),
        Data(features=(Feature("radius", (0, 1)),), training_rows=9, copies=Copies(3, Amounts(rotation=90))),
    ],
    ids=["digits", "shapes", "radius"],
)
def test_copies_and_training_rows_come_back_the_same(path, data):
    image = {Bundled("digits"): (8, 8), Generated("shapes", 12): (16, 16)}.get(data.source)
    architecture, penalties = Architecture(hidden=editing.usual_layers(image)), Regularization(tangent=0.1)
    project = Project.start(
        Experiment(data, architecture, None, regularization=penalties, training=Training())
    )
    assert_goes_on_alike(project.train(1), path)


def test_a_prior_for_a_layer_that_is_gone_does_not_spoil_the_file(path):
    priors = (LayerPrior(1, 0.1), LayerPrior(7, 0.2))
    project = Project.start(Experiment(regularization=Regularization(layers=priors)))
    save_project(project, path)
    opened = open_project(path)
    assert opened.experiment.regularization.layers == priors[:1]
    assert np.array_equal(opened.train(1).weights, project.train(1).weights)


def other_than(value, kind):
    """Another value of that type, changed in every field."""
    if isinstance(kind, inspect.StructType):
        value = value or kind.cls(*(other_than(None, field.type) for field in kind.fields if field.required))
        return replace(value, **{f.name: other_than(getattr(value, f.name), f.type) for f in kind.fields})
    if isinstance(kind, inspect.CustomType):
        return other_than(value, inspect.type_info(type(value) if value else Convolution))
    if isinstance(kind, inspect.UnionType):
        return other_than(value, kind.types[0])
    if isinstance(kind, inspect.LiteralType):
        return next((each for each in kind.values if each != value), value)
    if isinstance(kind, inspect.TupleType):
        return tuple(map(other_than, value or [None] * len(kind.item_types), kind.item_types))
    if isinstance(kind, inspect.VarTupleType):
        return tuple(other_than(each, kind.item_type) for each in value or [None])
    if isinstance(kind, inspect.BoolType):
        return not value
    if isinstance(kind, inspect.StrType):
        return f"{value}!"
    step, start = 1 if isinstance(kind, inspect.IntType) else 1 / 3, value or kind.ge or kind.gt or 0
    return start + step if kind.le is None or start + step <= kind.le else kind.ge or kind.le / 3


def test_every_option_of_the_regularize_view_is_kept(path):
    changed = other_than(RegularizeOptions(), inspect.type_info(RegularizeOptions))
    assert changed.priors.seed != RegularizeOptions().priors.seed
    options = Options(view="regularize").with_parts(changed)
    save_document(Document(open_project(CONVOLUTION)), options, path)
    assert open_document(path)[1] == options


@pytest.mark.parametrize(
    ("keys", "value", "words"),
    [
        (["architecture", "hidden", 0, "kernel"], 10**9, "side and its stride are 1 to 11"),
        (["architecture", "hidden", 1, "kernel"], 11, "does not fit on the 6 × 5 maps"),
        (["architecture", "hidden", 1, "stride"], 0, "side and its stride are 1 to 11"),
        (["architecture", "hidden", 0, "padding"], 10**9, "padding must be less"),
        (["architecture", "hidden", 0, "size"], 500, "at most 64 feature maps"),
        (["architecture", "hidden", 0, "kind"], "dense", "would follow a dense layer"),
        (["architecture", "hidden", 0, "kind"], "median", "no kind of layer “median”"),
        (["architecture", "image"], [10**9, 10**9], "does not fit the data"),
        (["architecture", "image"], [5, 6], "does not fit the data"),
        (["architecture", "components"], 10**9, "at most 10 components"),
        (["architecture", "components"], 3, "wrong length"),
        (["data", "source", "image"], [10**9, 10**9], "an image of"),
        (["data", "source", "image"], [-6, -5], "at least 2 a side"),
        (["data", "copies", "count"], 10**9, "at most 100 copies"),
        (["data", "copies", "amounts", "warp"], 1e300, "between 0 and 1,000"),
        (["data", "copies"], {"count": 0, "amounts": {"shift": -1}}, "between 0 and 1,000"),
        (["data", "training_rows"], 0, "left for training"),
        (["data", "features"], [["radius", [0, 30]]], "feature does not fit"),
        (["regularization", "tangent"], float("nan"), "malformed"),
        (["regularization", "sharing"], None, "regularization.sharing"),
        (["regularization", "tikhonov"], -1, "strength must be between"),
        (["regularization", "layers"], [[1, 1e300, 0]], "strength must be between"),
        (["regularization", "layers"], [[6, 1, 0]], "prior for layer 6, but the network has layers 1 to 5"),
        (["regularization", "layers"], [[-3, 1, 0]], "prior for layer -3"),
        (["regularization", "layers"], [[1, 1, 0], [1, 2, 0]], "two priors"),
        (["regularization", "tangent_kinds"], ["shift"] * 1000, "listed twice"),
    ],
)
def test_an_absurd_setting_is_refused_with_its_cause(path, keys, value, words):
    write_changed(path, members_of(CONVOLUTION), ["experiment", *keys], value)
    assert_refused(path, f"is damaged: .*{words}")


@pytest.mark.parametrize("value", [1e300, -1e300])
@pytest.mark.parametrize("place", [68, 69, 70], ids=["mean", "width", "share"])
def test_a_wild_mixture_is_refused_or_leaves_the_weights_finite(path, place, value):
    members = members_of(CONVOLUTION)
    states = np.frombuffer(members["states"], "<f8").copy()
    states[place] = value
    write_members(path, members | {"states": states.tobytes()})
    with suppress(Refusal):
        assert np.isfinite(open_project(path).train(1).weights).all()


@pytest.mark.parametrize(
    ("lesson", "then", "now"),
    [("universal-approximation", "Step", "Step function"), ("sweeps", "Weight decay", "Decay strength")],
)
def test_a_variant_that_has_another_label_now_stays_chosen(path, lesson, then, now):
    save_project(Project.start(Experiment()), path, {"lesson": lesson, "variant": then})
    assert open_document(path)[0].variant.label == now
