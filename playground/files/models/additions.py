"""Normalization, dropout and residual links in each format. A layer is dropout(h(norm(a))) + the residual.

An exported model predicts: it keeps all its units, and batch normalization uses the running statistics.
Only the PyTorch module can also train.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from playground.network.layers.export import Normalization, Operator, Stage, Weights, activity

_IN_NUMPY = {
    "layer": '''\
def layer_norm(a, scale, shift, epsilon):
    """Standardize all the net inputs of each example together. Then scale and shift each unit or map."""
    axes, sides = tuple(range(1, a.ndim)), (-1,) + (1,) * (a.ndim - 2)
    standardized = (a - a.mean(axes, keepdims=True)) / np.sqrt(a.var(axes, keepdims=True) + epsilon)
    return scale.reshape(sides) * standardized + shift.reshape(sides)''',
    "batch": '''\
def batch_norm(a, scale, shift, mean, variance, epsilon):
    """Standardize each unit or map with the running statistics of training. Then scale and shift it."""
    sides = (-1,) + (1,) * (a.ndim - 2)
    standardized = (a - mean.reshape(sides)) / np.sqrt(variance.reshape(sides) + epsilon)
    return scale.reshape(sides) * standardized + shift.reshape(sides)''',
}

_IN_TORCH = """\
def normalization(layer, scale, shift, mean=None, variance=None):
    layer.double()
    layer.weight, layer.bias = nn.Parameter(scale.clone()), nn.Parameter(shift.clone())
    if mean is not None:
        layer.running_mean, layer.running_var = mean.clone(), variance.clone()
    return layer"""

# By the kind of normalization, and by whether the layer has maps. One group holds all the maps.
_TORCH_CLASSES = {
    ("layer", False): "nn.LayerNorm(",
    ("layer", True): "nn.GroupNorm(1, ",
    ("batch", False): "nn.BatchNorm1d(",
    ("batch", True): "nn.BatchNorm2d(",
}


def helpers(stages: Sequence[Stage], in_torch: bool) -> list[str]:
    """The definitions that the Python code of these layers needs."""
    kinds = (stage.norm.kind for stage in stages if stage.norm)
    return list(dict.fromkeys(_IN_TORCH if in_torch else _IN_NUMPY[kind] for kind in kinds))


def _names(norm: Normalization) -> str:
    return ", ".join(each.name for each in norm.arrays)


def normalized_in_python(stage: Stage, net_input: str, in_torch: bool) -> str:
    if (norm := stage.norm) is None:
        return net_input
    if in_torch:
        return f"{stage.norm_module}({net_input})"
    return f"{norm.kind}_norm({net_input}, {_names(norm)}, epsilon={norm.epsilon!r})"


def activity_in_python(stage: Stage, activated: str, in_torch: bool) -> str:
    if stage.dropout and in_torch:
        activated = f"self.dropout{stage.number}({activated})"
    if stage.residual is None:
        return activated
    return f"{activated} + {'image' if stage.windows and not stage.residual else activity(stage.residual)}"


def torch_modules(stage: Stage) -> dict[str, str]:
    """The expression that makes each module, by the module's name."""
    modules = {}
    if norm := stage.norm:
        start = _TORCH_CLASSES[norm.kind, stage.windows is not None]
        layer = f"{start}{len(norm.scale.values)}, eps={norm.epsilon!r})"
        modules[stage.norm_module] = f"normalization({layer}, {_names(norm)})"
    if stage.dropout:
        modules[f"self.dropout{stage.number}"] = f"nn.Dropout({stage.dropout!r})"
    return modules


def npz_arrays(stages: Sequence[Stage]) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for stage in stages:
        if norm := stage.norm:
            arrays |= {each.name: each.values for each in norm.arrays}
            arrays |= {f"norm{stage.number}": np.array(norm.kind), f"epsilon{stage.number}": norm.epsilon}
        if stage.dropout:
            arrays[f"dropout{stage.number}"] = stage.dropout
        if stage.residual is not None:
            arrays[f"residual{stage.number}"] = stage.residual
    return arrays


def normalized_in_onnx(op: Operator, stage: Stage, a: str) -> str:
    """ONNX's own operators hold ε as a float32, so a float64 file writes the formula out."""
    if (norm := stage.norm) is None:
        return a
    if norm.statistics and not op.is_double:
        return op("BatchNormalization", a, *norm.arrays, epsilon=norm.epsilon)
    scale, shift, *statistics = (_per_map(stage, each) for each in norm.arrays)
    variance: str | Weights
    if statistics:
        centered, variance = op("Sub", a, statistics[0]), statistics[1]
    else:
        axes = np.arange(1, 4 if stage.windows else 2)
        # Some runtimes take the variance as mean(a²) − mean(a)², which loses its digits unless a is centered.
        centered = op("Sub", a, op("ReduceMean", a, axes))
        if not op.is_double:
            factors: list[Any] = [scale, shift]
            if stage.windows:
                shape = np.array(stage.windows.result(len(scale.values)))
                factors = [op("Expand", each, shape) for each in factors]
            return op("LayerNormalization", centered, *factors, axis=1, epsilon=norm.epsilon)
        variance = op("ReduceMean", op("Mul", centered, centered), axes)
    standardized = op("Div", centered, op("Sqrt", op("Add", variance, norm.epsilon)))
    return op("Add", op("Mul", standardized, scale), shift)


def _per_map(stage: Stage, part: Weights) -> Weights:
    return replace(part, values=part.values[:, None, None]) if stage.windows else part


def activity_in_onnx(op: Operator, stage: Stage, activated: str, activities: Sequence[str]) -> str:
    if stage.residual is None:
        return activated
    earlier = activities[stage.residual]
    if stage.windows and not stage.residual:  # The image comes as a row of pixels.
        earlier = op("Reshape", earlier, np.array([0, *stage.windows.result(1)]))
    return op("Add", activated, earlier)
