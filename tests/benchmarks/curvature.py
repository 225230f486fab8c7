"""A surface and the exact Hessian against PyTorch, in the same precision and on one thread each."""

from functools import partial
from itertools import pairwise

import numpy as np
import torch
from results import Result, best_times, speed_up
from scaling import peak_bytes

from playground.data.dataset import Batch
from playground.network.architecture import Architecture
from playground.network.heads import HEADS
from playground.network.layers import Dense
from playground.network.network import Network
from playground.progress import unobserved
from playground.topics.hessian.exact import exact_hessian
from playground.topics.surface.error_surface import survey
from playground.topics.surface.planes import Plane
from playground.training.objective import Objective

SIDE = 101
LEAST_SPEED_UP = 3
MOST_MEGABYTES = 200


def problem(units, rows, precision=torch.float64):
    """A 2-units-units-1 tanh regression: our objective, weights and batch, and the same loss in PyTorch."""
    random = np.random.default_rng(0)
    objective = Objective(Network(Architecture(2, (Dense(units), Dense(units)), 1)), HEADS["linear"])
    weights = random.normal(size=objective.network.layout.size) / 2
    batch = Batch(random.normal(size=(2, rows)), random.normal(size=(1, rows)))
    inputs, targets = (torch.tensor(each, dtype=precision) for each in batch[:2])
    shapes = list(pairwise((2, units, units, 1)))
    sizes = [size for before, after in shapes for size in (after * before, after)]

    def loss(flat):
        pieces, z = flat.split(sizes), inputs
        for number, (before, after) in enumerate(shapes):
            a = pieces[2 * number].reshape(after, before) @ z + pieces[2 * number + 1][:, None]
            z = torch.tanh(a) if number < 2 else a
        return 0.5 * ((z - targets) ** 2).mean()

    return objective, weights, batch, loss


def race(work, ours, rivals, tolerance=1e-10):
    expected = ours()
    for job in rivals.values():
        np.testing.assert_allclose(np.asarray(job()), expected, rtol=0, atol=tolerance)
    times = best_times({"ours": ours, **rivals}, rounds=7)
    return speed_up(work, "PyTorch at its best", times.pop("ours"), min(times.values()), LEAST_SPEED_UP)


def surface():
    """As the window computes it: in float32, with its check in float64."""
    objective, weights, batch, loss = problem(8, 250, torch.float32)
    plane = Plane(weights, np.random.default_rng(1).normal(size=(2, weights.size)) / 2)
    ticks = np.linspace(-1, 1, SIDE)
    points = torch.tensor(plane.weights(np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2))).float()
    rivals = {
        f"vmap, chunks of {size}": partial(torch.func.vmap(loss, chunk_size=size), points)
        for size in (32, 64, 128, 256, 1024)
    }

    def ours(is_exact=False):
        return survey(objective, batch, plane, (-1, 1, -1, 1), SIDE, unobserved, is_exact).values.ravel()

    work = f"{SIDE} × {SIDE} surface, 2-8-8-1, 250 rows"
    with torch.no_grad():
        yield race(work, ours, rivals, tolerance=1e-5)
    times = best_times({"on screen": ours, "exact": partial(ours, True)}, rounds=7)
    yield speed_up(work, "float64", times["on screen"], times["exact"], LEAST_SPEED_UP)
    yield Result("The same, largest relative error", np.abs(ours() / ours(True) - 1).max(), "", most=1e-5)


def hessian():
    objective, weights, batch, loss = problem(20, 500)
    point, axes = torch.tensor(weights), torch.eye(weights.size, dtype=torch.float64)
    gradient = torch.func.grad(loss)

    def forward_over_reverse(size):
        return torch.func.vmap(lambda v: torch.func.jvp(gradient, (point,), (v,))[1], chunk_size=size)(axes)

    rivals = {
        "func.hessian": partial(torch.func.hessian(loss), point),
        "autograd.functional.hessian": partial(torch.autograd.functional.hessian, loss, point),
        "the same, vectorized": partial(torch.autograd.functional.hessian, loss, point, vectorize=True),
    }
    for size in (8, 32):
        rivals[f"jacrev of grad, chunks of {size}"] = partial(
            torch.func.jacrev(gradient, chunk_size=size), point
        )
        rivals[f"jvp of grad, chunks of {size}"] = partial(forward_over_reverse, size)
    ours = partial(exact_hessian, objective, weights, batch, unobserved)
    yield race("Exact Hessian, 2-20-20-1, 500 rows", ours, rivals)
    yield Result(
        "The same, above its result", (peak_bytes(ours) - ours().nbytes) / 1e6, "MB", most=MOST_MEGABYTES
    )


def measure():
    torch.set_num_threads(1)
    yield from surface()
    yield from hessian()
