"""An epoch of 784-128-10 with Adam against PyTorch, which must reach the same weights as we do."""

import os
import time
from functools import partial

import numpy as np
import torch
from problems import pixels
from results import best_times, speed_up
from torch import nn

from playground.training.run import example_order

EPOCHS, ROUNDS = 2, 7


def pytorch(project, precision):
    """Its batches are cut from one tensor, which is faster than a `DataLoader`. It measures no error."""
    examples, settings = project.dataset.batches["training"], project.experiment.training
    inputs = torch.tensor(np.ascontiguousarray(examples.inputs.T), dtype=precision)
    classes = torch.tensor(examples.targets.argmax(axis=0))
    network = nn.Sequential(nn.Linear(784, 128), nn.ReLU(), nn.Linear(128, 10)).to(precision)

    def train():
        nn.utils.vector_to_parameters(torch.tensor(project.weights, dtype=precision), network.parameters())
        optimizer = torch.optim.Adam(network.parameters(), settings.rate)
        for epoch in range(EPOCHS):
            order = example_order(project.experiment.initialization.seed, epoch, examples.size)
            for batch in torch.tensor(order).split(settings.batch):
                optimizer.zero_grad()
                nn.functional.cross_entropy(network(inputs[batch]), classes[batch]).backward()
                optimizer.step()
        return nn.utils.parameters_to_vector(network.parameters()).detach().double().numpy()

    return train


def race(precision, threads, least):
    project = pixels(precision)
    ours, theirs = partial(project.train, EPOCHS), pytorch(project, getattr(torch, precision))
    torch.set_num_threads(threads)
    if precision == "float64":
        np.testing.assert_allclose(theirs(), ours().weights, rtol=0, atol=1e-8)
    else:  # Adam magnifies rounding in single weights, but not in the error.
        errors = [each.run.history.kept[-1].training_error for each in (project.moved_to(theirs()), ours())]
        np.testing.assert_allclose(*errors, rtol=0.02)
    clock = time.perf_counter if threads > 1 else time.process_time
    times = best_times({"ours": ours, "theirs": theirs}, ROUNDS, clock)
    peer = "PyTorch, all cores" if threads > 1 else "PyTorch"
    work = f"Epoch of 784-128-10, Adam, batch 64, {precision}"
    return speed_up(work, peer, times["ours"] / EPOCHS, times["theirs"] / EPOCHS, least)


def measure():
    yield race("float32", os.cpu_count(), 1)
    yield race("float64", 1, 1.8)
