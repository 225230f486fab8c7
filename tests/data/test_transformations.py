import numpy as np
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from playground.data.dataset import Data, Dataset
from playground.data.generators import Generated
from playground.data.scaling import Scaling
from playground.data.sources import Bundled
from playground.data.transformations import TANGENT_KINDS, Amounts, Copies, InputSpace, background_of
from playground.experiment import Experiment
from playground.messages import Refusal
from playground.network.architecture import Architecture
from playground.network.initialization import Initialization
from playground.network.layers import Dense
from playground.project import Project
from playground.training.penalties.regularization import Regularization

# The middle input is a category's column, which nothing may move.
POINTS = InputSpace(Scaling(np.array([1.0, 0.0, -2.0]), np.array([2.0, 1.0, 0.5])), [0, 2])


def rng(seed=0):
    return np.random.default_rng(seed)


def images(height, width, background=0.0):
    size = height * width
    return InputSpace(Scaling(np.zeros(size), np.ones(size)), list(range(size)), (height, width), background)


def differences(space, rows, step):
    """Of the real transformations, in the order of `TANGENT_KINDS`."""
    moves = [lambda e, axis=axis: space.moved(rows, shift=e * axis) for axis in np.eye(2)]
    moves += [
        lambda e: space.moved(rows, factor=np.exp(e)),
        lambda e: space.moved(rows, degrees=np.degrees(e)),
    ]
    return np.array([(move(step) - move(-step)) / (2 * step) for move in moves])


@pytest.mark.parametrize(
    ("space", "inputs"), [(POINTS, 3), (images(8, 8), 64), (images(5, 7, background=0.4), 35)]
)
def test_tangents_are_the_derivatives_of_the_transformations(space, inputs):
    rows = rng().normal(size=(4, inputs))
    assert_allclose(space.tangents(rows, TANGENT_KINDS), differences(space, rows, 1e-7), atol=2e-5)


def test_tangents_come_in_the_order_asked_and_skip_what_means_nothing():
    rows = rng().normal(size=(4, 3))
    every = POINTS.tangents(rows, TANGENT_KINDS)
    assert_array_equal(POINTS.tangents(rows, ["rotation", "shift"]), every[[3, 0, 1]])
    assert InputSpace(POINTS.scaling, [0, 1, 2]).tangents(rows, ["rotation"]).shape == (0, 4, 3)


@pytest.mark.parametrize(("right", "up"), [(1, 0), (0, 2), (-2, -1), (0.3, -0.6)])
def test_an_image_shifts_as_in_scipy(right, up):
    image = rng().random((5, 7))
    moved = images(5, 7, 0.25).moved(image.reshape(1, -1), shift=np.array([right, up]))
    expected = ndimage.shift(image, (-up, right), order=1, mode="grid-constant", cval=0.25)
    assert_allclose(moved.reshape(5, 7), expected, atol=1e-12)


@pytest.mark.parametrize("degrees", [90, 180, -90, 20, -33])
def test_an_image_turns_counterclockwise_as_in_numpy_and_scipy(degrees):
    image = rng().random((8, 8))
    moved = images(8, 8).moved(image.reshape(1, -1), degrees=degrees).reshape(8, 8)
    expected = (
        ndimage.rotate(image, degrees, reshape=False, order=1, mode="grid-constant")
        if degrees % 90
        else np.rot90(image, degrees // 90)
    )
    assert_allclose(moved, expected, atol=1e-12)


def test_an_image_is_scaled_about_its_center():
    image = rng().random((5, 7))
    moved = images(5, 7).moved(image.reshape(1, -1), factor=2).reshape(5, 7)
    assert_allclose(moved[::2, 1::2], image[1:4, 2:5], atol=1e-12)


def test_points_move_about_the_origin_of_the_scaled_inputs():
    rows = rng().normal(size=(5, 3))
    cosine, sine = np.cos(0.4), np.sin(0.4)
    expected = POINTS.scaling.apply(rows)
    expected[:, [0, 2]] = 1.5 * expected[:, [0, 2]] @ [[cosine, sine], [-sine, cosine]] + [0.1, -0.2]
    moved = POINTS.moved(rows, np.array([0.1, -0.2]), 1.5, np.degrees(0.4))
    assert_allclose(moved, POINTS.scaling.undo(expected), atol=1e-12)


def test_exact_amounts_are_exact_and_random_ones_fill_their_range():
    rows = rng().normal(size=(2000, 3))

    def place(points):
        return POINTS.scaling.apply(points) @ [1, 0, 1j]

    def moved(how, **amounts):
        return place(how(rows, Amounts(**amounts), rng(1)))

    assert_allclose(np.abs(moved(POINTS.exactly, shift=0.3) - place(rows)), 0.3)
    assert set(np.angle(moved(POINTS.exactly, rotation=20) / place(rows), deg=True).round(9)) == {-20, 20}
    assert set(np.abs(moved(POINTS.exactly, scale=0.25) / place(rows)).round(9)) == {0.8, 1.25}
    angles = np.angle(moved(POINTS.randomly, rotation=20) / place(rows), deg=True)
    assert_allclose(np.quantile(angles, [0, 0.25, 0.5, 0.75, 1]), [-20, -10, 0, 10, 20], atol=1)
    noisy = POINTS.randomly(rows, Amounts(noise=0.1), rng(1))
    assert_allclose((noisy - rows).std(axis=0), [0.2, 0, 0.05], rtol=0.05)


def test_a_warp_is_smooth_and_moves_pixels_by_its_amount(monkeypatch):
    space, ramps = images(16, 16), np.mgrid[:16, :16].reshape(2, 1, -1).repeat(20, axis=1).astype(float)
    field = space._warps(20, rng())
    assert_allclose(np.sqrt(np.mean(np.abs(field) ** 2, axis=(1, 2))), 1)
    assert 0 < np.diff(field).std() < 0.25
    # A ramp changes by the displacement along it, except at the rim, where the background comes in.
    monkeypatch.setattr(InputSpace, "_warps", lambda *_: field)
    up, left = ((space.exactly(r, Amounts(warp=0.2), rng()) - r).reshape(field.shape) for r in ramps)
    assert_allclose((1j * up - left)[:, 1:-1, 1:-1], 0.2 * field[:, 1:-1, 1:-1], atol=1e-12)


@pytest.mark.parametrize("amounts", [Amounts(warp=1), Amounts(shift=-1), Amounts(noise=np.nan)])
def test_amounts_that_mean_nothing_are_refused(amounts):
    with pytest.raises(Refusal):
        POINTS.randomly(np.zeros((1, 3)), amounts, rng())


def test_the_background_is_read_off_the_rim():
    image = np.pad(np.zeros((6, 6)), 1, constant_values=255)
    assert background_of(image.reshape(1, -1), (8, 8)) == 255


@pytest.mark.parametrize("source", [Generated(points=40), Bundled("digits")])
def test_copies_are_seeded_and_join_the_training_set_alone(source):
    data = Data(source, test=0.2, standardize=True, training_rows=15)
    copied = replace(data, copies=Copies(3, Amounts(shift=0.5, rotation=20, noise=0.1)))
    plain, first, again = Dataset(data), Dataset(copied), Dataset(copied)
    training, original = first.batches["training"], plain.batches["training"]
    assert_array_equal(training.inputs, again.batches["training"].inputs)
    assert_array_equal(training.inputs[:, :15], original.inputs)
    assert_array_equal(training.targets, np.tile(original.targets, 4))
    assert len(np.unique(training.inputs, axis=1).T) == 60
    for part in ("validation", "test"):
        assert_array_equal(first.batches[part].inputs, plain.batches[part].inputs)
    reseeded = Dataset(replace(copied, seed=2, training_rows=None), first.sample).batches["training"]
    same_seed = Dataset(replace(copied, training_rows=None), first.sample).batches["training"]
    assert (reseeded.inputs != same_seed.inputs).any(axis=0).mean() == 0.75


def noise_against_tikhonov(deviation, is_fitted):
    """What noise adds to the error, by Gauss–Hermite quadrature, over Tikhonov's term with λ = σ²."""
    experiment = Experiment(
        Data(Generated("saddle", 20), validation=0, standardize=True),
        Architecture(2, (Dense(4),), 1),
        initialization=Initialization("gaussian", 0.8),
        regularization=Regularization(tikhonov=deviation**2),
    )
    project = Project.start(experiment)
    dataset, objective, rows = project.dataset, project.objective, project.dataset.examples.inputs
    targets = project.predict(rows) if is_fitted else dataset.examples.targets

    def error(shift):
        return objective.error(project.weights, dataset.batch(dataset.space.moved(rows, shift), targets))

    nodes, shares = np.polynomial.hermite_e.hermegauss(7)
    mean = sum(
        a * b * error(deviation * np.array([x, y]))
        for x, a in zip(nodes, shares, strict=True)
        for y, b in zip(nodes, shares, strict=True)
    ) / (2 * np.pi)
    (term,) = objective.penalties
    return (mean - error(0)) / term.value(project.weights, dataset.batches["training"])


def test_small_input_noise_approaches_the_tikhonov_term_at_a_good_fit():
    gaps = [abs(noise_against_tikhonov(deviation, is_fitted=True) - 1) for deviation in (1e-2, 1e-3, 1e-4)]
    assert gaps[2] < 1e-6
    assert_allclose(np.divide(gaps[:-1], gaps[1:]), 100, rtol=0.1)
    # Away from a fit the term (y − t)∇²y of PRML 5.134 remains.
    assert abs(noise_against_tikhonov(0.001, is_fitted=False) - 1) > 0.01


def test_the_noisy_copies_themselves_add_the_tikhonov_term():
    data = Data(
        Generated("saddle", 100), validation=0, standardize=True, copies=Copies(100, Amounts(noise=0.01))
    )
    project = Project.start(Experiment(data, regularization=Regularization(tikhonov=0.01**2)))
    batch, (term,) = project.dataset.batches["training"], project.objective.penalties
    outputs = project.network.net_outputs(project.weights, batch.inputs).reshape(101, 100)
    added = 0.5 * np.mean((outputs[1:] - outputs[0]) ** 2)
    assert added == pytest.approx(term.value(project.weights, batch.take(slice(100))), rel=0.05)
