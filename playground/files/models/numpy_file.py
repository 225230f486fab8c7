"""The model as a Python file that a student can read, and that needs only NumPy."""

from playground.files.models import source
from playground.files.models.description import Model
from playground.network.layers.export import Stage

_SUMMARY = """\
A neural network from the playground. It needs only NumPy.

predict(x) takes one row per example, or a single row, and answers in the same form."""

_WEIGHTS_NOTE = "# Matrices are W[to, from]. Examples are rows here, so the books' W z is written z @ W.T."


def numpy_file(model: Model) -> bytes:
    constants = [source.array(name, values, "np") for name, values in source.constants(model).items()]
    weights = [source.array(part.name, part.values, "np") for part in model.weights]
    head = [
        source.docstring(model, _SUMMARY),
        "import numpy as np",
        source.name_lists(model),
        "\n".join(constants),
        "\n".join([_WEIGHTS_NOTE, *weights]),
    ]
    return source.module(
        "\n\n".join(filter(None, head)),
        *source.definitions(model, "np"),
        *dict.fromkeys(text for layer in model.layers for text in layer.numpy_helpers),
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
    bias = "" if stage.bias is None else f" + {source.per_unit(stage, stage.bias.name)}"
    return model.layer_of(stage).in_numpy(stage) + bias
