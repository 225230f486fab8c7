"""A trained model as a file that works without the playground, its preprocessing included."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from playground.files.atomic import write_atomically
from playground.files.models.description import Model, describe
from playground.files.models.machine_files import machine_npz, machine_numpy, machine_torch
from playground.files.models.npz_file import npz_file
from playground.files.models.numpy_file import numpy_file
from playground.files.models.torch_file import torch_file
from playground.messages import Refusal, mark
from playground.project import Project
from playground.relatives.machines import Machine

# An encoder returns the bytes of the file, and the notes that its user should be shown.
Encoder = Callable[[Project, Model], tuple[bytes, tuple[str, ...]]]


@dataclass(frozen=True)
class ModelFormat:
    label: str
    suffix: str
    encode: Encoder
    encode_machine: Callable[[Machine], tuple[bytes, tuple[str, ...]]]


def _onnx_file(project: Project, model: Model) -> tuple[bytes, tuple[str, ...]]:
    from playground.files.models.onnx_file import onnx_file  # Loading onnx would slow every start.

    return onnx_file(project, model)


def _machine_onnx(machine: Machine) -> tuple[bytes, tuple[str, ...]]:
    from playground.files.models.machine_onnx import machine_onnx

    return machine_onnx(machine)


def _exact(encode: Callable[[Model], bytes]) -> Encoder:
    """For a format that holds the app's own float64 numbers, and so has no precision to choose."""
    return lambda _, model: (encode(model), model.notes)


# Of two formats with one suffix, the first is what the suffix alone means.
MODEL_FORMATS: dict[str, ModelFormat] = {
    "onnx": ModelFormat(mark("ONNX"), ".onnx", _onnx_file, _machine_onnx),
    "numpy": ModelFormat(mark("Python with NumPy"), ".py", _exact(numpy_file), machine_numpy),
    "torch": ModelFormat(mark("PyTorch module"), ".py", _exact(torch_file), machine_torch),
    "npz": ModelFormat(mark("NumPy arrays"), ".npz", _exact(npz_file), machine_npz),
}


def export_model(project: Project, path: str | PathLike[str], format: str | None = None) -> None:
    """Write the project's current weights. Without a key of `MODEL_FORMATS`, the suffix decides."""
    for note in write_model(project, path, format):
        warnings.warn(note, stacklevel=2)


def write_model(project: Project, path: str | PathLike[str], format: str | None = None) -> list[str]:
    """Like `export_model`, but the notes for the user are returned. They are marked for translation."""
    path = Path(path)
    if format is None:
        format = _format_of(path)
    if format not in MODEL_FORMATS:
        raise Refusal(
            "There is no model format “{name}”. Choose from: {names}.",
            name=format,
            names=", ".join(MODEL_FORMATS),
        )
    require_free_name(path)
    entry, machine = MODEL_FORMATS[format], project.machine
    data, notes = entry.encode_machine(machine) if machine else entry.encode(project, describe(project))
    write_atomically(path, data)
    return list(notes)


def require_free_name(path: Path) -> None:
    if path.name in ("numpy.py", "torch.py"):
        raise Refusal("A file named “{name}” would hide the library from Python. Rename it.", name=path.name)


def _format_of(path: Path) -> str:
    for name, entry in MODEL_FORMATS.items():
        if entry.suffix == path.suffix.lower():
            return name
    raise Refusal(
        "“{name}” does not name a model format. End it in one of: {suffixes}.",
        name=path.name,
        suffixes=", ".join(dict.fromkeys(entry.suffix for entry in MODEL_FORMATS.values())),
    )
