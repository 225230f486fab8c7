"""The model as named NumPy arrays, none of which needs pickle. docs/models.md lists the keys."""

import io
from typing import Any

import numpy as np

from playground.files.models import additions
from playground.files.models.description import InputFeature, Model
from playground.network.layers.export import Weights


def npz_file(model: Model) -> bytes:
    arrays: dict[str, Any] = {}
    for stage in model.stages:
        arrays |= {matrix.name: matrix.values for matrix in stage.sources.values()}
        if stage.bias is not None:
            arrays[f"b{stage.number}"] = stage.bias.values
        elif stage.sources:
            arrays[f"b{stage.number}"] = np.zeros(len(stage.sources[stage.number - 1].values))
        if (parameter := stage.parameter) is not None:
            values = parameter.values if isinstance(parameter, Weights) else parameter
            arrays[f"parameter{stage.number}"] = values
    arrays |= additions.npz_arrays(model.stages)
    arrays["functions"] = np.array([stage.function for stage in model.stages], str)
    arrays |= end_arrays(model)
    if model.mixture:
        arrays |= {"components": np.array(model.mixture.components), "knee": np.array(model.mixture.knee)}
    if set(kinds := [layer.kind for layer in model.layers]) != {"dense"}:
        arrays["kinds"] = np.array(kinds, str)
        arrays |= {
            f"window{stage.number}": np.array([windows.kernel, windows.stride, windows.padding])
            for stage in model.stages
            if (windows := stage.windows)
        }
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def end_arrays(model: Model) -> dict[str, Any]:
    """The names, the notes, and what is done to the inputs and the outputs."""
    arrays: dict[str, Any] = {}
    arrays["task"] = np.array(model.task, str)
    arrays |= {key: np.array(names, str) for key, names in model.names.items()}
    if model.origins:
        arrays["time_origins"] = np.array(list(model.origins.items()), str)
    if model.notes:
        arrays["notes"] = np.array(model.notes, str)
    arrays |= model.column_constants
    if model.image:
        arrays["image"] = np.array(model.image)
    if model.features:
        arrays |= _feature_arrays(model.features)
    return arrays


def _feature_arrays(features: tuple[InputFeature, ...]) -> dict[str, Any]:
    longest = max(len(feature.inputs) for feature in features)

    def padded(rows: list[Any], filler: float) -> Any:
        return np.array([[*row, *[filler] * (longest - len(row))] for row in rows])

    return {
        "feature_names": np.array([feature.name for feature in features], str),
        "feature_kinds": np.array([feature.kind for feature in features], str),
        "feature_inputs": padded([feature.inputs for feature in features], -1),
        "feature_centers": padded([feature.center for feature in features], 0.0),
        "feature_widths": padded([feature.width for feature in features], 1.0),
    }
