"""The model as a Python file that a student can read, and that needs only NumPy."""

from playground.files.models import source
from playground.files.models.description import Model, Stage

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
        _predict(model),
        source.encoder(model),
    )


def _predict(model: Model) -> str:
    lines = [
        "x = np.asarray(x, dtype=float)",
        "if x.ndim == 1:\n    return predict([x])[0]",
        source.CHECK_SHAPE,
        *source.preprocessing(model, "np"),
        *(f"{source.activity(stage.number)} = {_layer(stage)}" for stage in model.stages[:-1]),
        f"y = {_layer(model.stages[-1])}",
        f"return {source.in_target_units(model)}",
    ]
    return source.block("def predict(x):", lines)


def _layer(stage: Stage) -> str:
    terms = [f"{source.activity(layer)} @ {matrix.name}.T" for layer, matrix in stage.sources.items()]
    if stage.bias is not None:
        terms.append(stage.bias.name)
    return source.activated(stage, " + ".join(terms))
