"""The same networks written unit by unit from the textbook formulas, for autograd to differentiate.

It shares nothing with the engine but the description of the network and the order of the weights.
"""

import autograd.numpy as anp
from autograd.scipy.special import erf

from playground.network.architecture import ACTIVATION_PARAMETER, BIAS, Link


def logistic(a):
    return 1 / (1 + anp.exp(-a))


FUNCTIONS = {
    "tanh": lambda a, p: anp.tanh(a),
    "logistic": lambda a, p: logistic(a),
    "relu": lambda a, p: anp.where(a > 0, a, 0.0),
    "leaky_relu": lambda a, p: anp.where(a > 0, a, 0.01 * a),
    "prelu": lambda a, p: anp.where(a > 0, a, p * a),
    "elu": lambda a, p: anp.where(a > 0, a, anp.exp(a) - 1),
    "softplus": lambda a, p: anp.log(1 + anp.exp(a)),
    "swish": lambda a, p: a * logistic(a),
    "swish_learned": lambda a, p: a * logistic(p * a),
    "gelu": lambda a, p: a * (1 + erf(a / 2**0.5)) / 2,
    "gelu_tanh": lambda a, p: a * (1 + anp.tanh((2 / anp.pi) ** 0.5 * (a + 0.044715 * a**3))) / 2,
    "gelu_logistic": lambda a, p: a * logistic(1.702 * a),
    "hard_logistic": lambda a, p: anp.clip(0.25 * a + 0.5, 0, 1),
    "hard_tanh": lambda a, p: anp.clip(a, -1, 1),
    "identity": lambda a, p: a,
    "step": lambda a, p: anp.where(a > 0, 1.0, 0.0),
}


def net_outputs(project, weights, inputs, nudge=lambda layer, unit, piece: 0.0):
    architecture = project.experiment.architecture
    frozen = dict(architecture.frozen)

    def weight(link):
        if not architecture.has(link):
            return 0.0
        shared = architecture.tied_with(link)[0]
        return frozen[link] if link in frozen else weights[project.network.layout.weight_number(shared)]

    activities = {(0, unit): row for unit, row in enumerate(inputs)}
    for number in range(1, architecture.depth + 1):
        layer = architecture.layer(number)
        earlier = dict(activities)
        for unit in range(layer.size):
            pieces = [
                weight(Link(number, unit, BIAS, 0, piece))
                + nudge(number, unit, piece)
                + sum(weight(Link(number, unit, *source, piece)) * z for source, z in earlier.items())
                for piece in range(layer.pieces)
            ]
            parameter = weight(Link(number, unit, ACTIVATION_PARAMETER))
            activities[number, unit] = (
                anp.max(anp.stack(pieces), axis=0)
                if layer.activation == "maxout"
                else FUNCTIONS[layer.activation](pieces[0], parameter)
            )
    return anp.stack([activities[architecture.depth, unit] for unit in range(architecture.outputs)])


def mean_error(project, weights, batch, **options):
    a, t = net_outputs(project, weights, batch.inputs, **options), batch.targets
    head = project.experiment.head_for(project.dataset.task)
    y = {"linear": a, "logistic": logistic(a), "softmax": anp.exp(a) / anp.sum(anp.exp(a), axis=0)}[
        head.removesuffix("_squared")
    ]
    if head == "logistic":
        terms = -t * anp.log(y) - (1 - t) * anp.log(logistic(-a))
    else:
        terms = -t * anp.log(y) if head == "softmax" else (y - t) ** 2 / 2
    return anp.sum(terms) / t.shape[1]


def objective(project, weights, batch):
    layout, settings = project.network.layout, project.experiment.regularization
    counted = {
        layout.weight_number(link)
        for link in layout.links
        if link.source >= 0 or (settings.biases and link.source == BIAS)
    }
    penalized = weights[sorted(counted - {None})]
    penalty = settings.l2 / 2 * anp.sum(penalized**2) + settings.l1 * anp.sum(anp.abs(penalized))
    return mean_error(project, weights, batch) + penalty
