"""The model as a Python file that a student can read, and that needs only NumPy."""

from playground.files.models import source
from playground.files.models.description import Model, Stage, Weights

_SUMMARY = """\
A neural network from the playground. It needs only NumPy.

predict(x) takes one row per example, or a single row, and answers in the same form."""

_WEIGHTS_NOTE = "# Matrices are W[to, from]. Examples are rows here, so the books' W z is written z @ W.T."
_KERNELS_NOTE = "# A convolution's kernels are W[to map, from map, row, column]."

_WINDOWS = '''\
def windows(maps, side, stride):
    """The square patch at each position: [example, map, row, column, row in patch, column in patch]."""
    everywhere = np.lib.stride_tricks.sliding_window_view(maps, (side, side), axis=(2, 3))
    return everywhere[:, :, ::stride, ::stride]'''

# By the kind of layer, which is also the function's name.
_ON_MAPS = {
    "convolution": '''\
def convolution(maps, kernels, stride, padding):
    """Patch times kernel, summed over the patch and the incoming maps. The kernel is not flipped."""
    padded = np.pad(maps, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
    return np.einsum("nmrcij,kmij->nkrc", windows(padded, kernels.shape[-1], stride), kernels)''',
    "average": """\
def average(maps, side, stride):
    return windows(maps, side, stride).mean(axis=(4, 5))""",
    "maximum": """\
def maximum(maps, side, stride):
    return windows(maps, side, stride).max(axis=(4, 5))""",
}


def numpy_file(model: Model) -> bytes:
    constants = [source.array(name, values, "np") for name, values in source.constants(model).items()]
    weights = [source.array(part.name, part.values, "np") for part in model.weights]
    kinds = {stage.kind for stage in model.stages}
    head = [
        source.docstring(model, _SUMMARY),
        "import numpy as np",
        source.name_lists(model),
        "\n".join(constants),
        "\n".join([_WEIGHTS_NOTE, *([_KERNELS_NOTE] if "convolution" in kinds else []), *weights]),
    ]
    return source.module(
        "\n\n".join(filter(None, head)),
        *source.definitions(model, "np"),
        _WINDOWS if model.first_maps else "",
        *(text for kind, text in _ON_MAPS.items() if kind in kinds),
        _predict(model),
        source.encoder(model),
    )


def _predict(model: Model) -> str:
    as_array, single = "x = np.asarray(x, dtype=float)", "if x.ndim == 1:\n    return predict([x])[0]"
    lines = [
        source.CHECK_SHAPE,
        *source.preprocessing(model, "np"),
        *(source.hidden_layer(model, stage, _net_input(model, stage)) for stage in model.stages[:-1]),
        f"y = {source.activated(model.stages[-1], _net_input(model, model.stages[-1]))}",
        f"return {source.in_target_units(model)}",
    ]
    if not model.mixture:
        return source.block("def predict(x):", [as_array, single, *lines])
    mean = source.block("def predict(x):", [as_array, single, 'return density(x, with_mode=False)["mean"]'])
    return source.block("def density(x, with_mode=True):", [as_array, *lines]) + "\n\n\n" + mean


def _net_input(model: Model, stage: Stage) -> str:
    windows, maps = stage.windows, source.maps_before(stage)
    if windows is None:
        terms = [f"{_units(model, layer, W)} @ {W.name}.T" for layer, W in stage.sources.items()]
    elif stage.kind == "convolution":
        kernels = stage.sources[stage.number - 1].name
        terms = [f"convolution({maps}, {kernels}, stride={windows.stride}, padding={windows.padding})"]
    else:
        terms = [f"{stage.kind}({maps}, side={windows.kernel}, stride={windows.stride})"]
    if stage.bias is not None:
        terms.append(source.per_unit(stage, stage.bias.name))
    return " + ".join(terms)


def _units(model: Model, layer: int, matrix: Weights) -> str:
    flattened = f".reshape(-1, {matrix.values.shape[1]})" if model.has_maps(layer) else ""
    return source.activity(layer) + flattened
