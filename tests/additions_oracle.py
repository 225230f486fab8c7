"""Dense networks with normalization, dropout and residual links, written from the papers for autograd.

It shares nothing with the engine but the description of the layers and the documented order of the weights.
"""

import autograd.numpy as anp
from oracle import FUNCTIONS

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.network.architecture import Architecture
from playground.network.initialization import Initialization
from playground.network.layers import Dense
from playground.project import Project
from playground.training.optimizers.table import Training
from playground.training.penalties.regularization import Regularization


def project_with(*hidden, decay=0.0, seed=3, **training):
    """Two classes, with biases that are not 0."""
    return Project.start(
        Experiment(
            Data(Generated(points=60)),
            Architecture(hidden=hidden),
            initialization=Initialization("gaussian", seed=seed),
            regularization=Regularization(l2=decay),
            training=Training(**training),
        )
    )


def everything(norm="batch", dropout=0.25, activation="tanh"):
    """Three hidden layers, with a residual link from the inputs and one around the last layer."""
    added = {"norm": norm, "dropout": dropout}
    return Dense(4, activation, **added), Dense(2, residual=2, **added), Dense(2, residual=1, **added)


def net_outputs(architecture, weights, inputs, statistics=None, masks=None):
    """Without `statistics`, batch normalization takes those of the inputs. `masks` are by layer."""
    used, column, activities = 0, 0, [inputs]

    def take(rows, columns=1):
        nonlocal used
        used += rows * columns
        return anp.reshape(weights[used - rows * columns : used], (rows, columns))

    for number in range(1, architecture.depth + 1):
        layer, below = architecture.layer(number), activities[-1]
        rows = layer.size * layer.pieces
        a = anp.dot(take(rows, len(below)), below) + (take(rows) if layer.bias else 0)
        if layer.norm == "batch" and statistics is not None:
            mean, variance = statistics[:, column : column + rows, None]
            column += rows
        elif layer.norm:
            axis = {"layer": 0, "batch": 1}[layer.norm]
            mean, variance = anp.mean(a, axis, keepdims=True), anp.var(a, axis, keepdims=True)
        if layer.norm:
            a = take(rows) * (a - mean) / (variance + layer.norm_epsilon) ** 0.5 + take(rows)
        if layer.activation == "maxout":
            z = anp.max(anp.reshape(a, (layer.pieces, layer.size, -1)), axis=0)
        else:
            z = FUNCTIONS[layer.activation](a, take(rows) if layer.learns_parameter else None)
        if masks and number in masks:
            z = anp.where(masks[number] > 0, z / (1 - layer.dropout), 0.0)
        activities.append(z + activities[number - layer.residual] if layer.residual else z)
    assert used == len(weights)
    return activities[-1]


def mean_error(architecture, weights, batch, statistics=None, masks=None):
    """The cross-entropy of two classes."""
    a = net_outputs(architecture, weights, batch.inputs, statistics, masks)
    return anp.mean(anp.logaddexp(0, a) - batch.targets * a)
