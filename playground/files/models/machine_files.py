"""A kernel machine in each format. Its preprocessing is written by the code that writes a network's."""

import io
from dataclasses import replace
from typing import Any

import numpy as np

from playground.arrays import Array
from playground.files.models import source
from playground.files.models.description import Model, describe_ends
from playground.files.models.npz_file import end_arrays
from playground.messages import mark
from playground.relatives.machines import Kind, Machine

WHICH_MODEL: dict[Kind, str] = {
    "fixed": mark("The model is the sum of fixed Gaussians, and not the network."),
    "svm": mark("The model is the support vector machine, and not the network."),
    "rvm": mark("The model is the relevance vector machine, and not the network."),
}
ROUGH_PROBABILITIES = mark(
    "An SVM has no probabilities of its own. These come from a logistic curve through its scores, "
    "which was fitted to the training rows, so they tend to be too sure."
)
_WITHOUT_SPREAD = mark("It gives the app’s predictions, but not their spread.")

_SUMMARY = """\
A kernel machine from the playground. It needs only {library}.

It adds up Gaussians exp(-|x - center|^2 / width^2), each with its weight.
predict(x) takes one row per example, or a single row, and answers in the same form."""

_GAUSSIANS = {
    "np": """\
def gaussians(x, centers, width):
    return np.column_stack([np.exp(-(((x - center) / width) ** 2).sum(1)) for center in centers])""",
    "torch": """\
def gaussians(x, centers, width):
    distances = torch.cdist(x / width, centers / width, compute_mode="donot_use_mm_for_euclid_dist")
    return torch.exp(-distances**2)""",
}
_TORCH_PREDICT = """\
def predict(x, machine=None):
    machine = Machine() if machine is None else machine
    with torch.no_grad():
        x = torch.as_tensor(np.array(x, dtype=float)).to(machine.W)
        y = machine(x[None])[0] if x.ndim == 1 else machine(x)
    return y.cpu().numpy()"""


def machine_notes(machine: Machine) -> tuple[str, ...]:
    """What to tell whoever gets its predictions."""
    kind = machine.settings.kind
    return (
        WHICH_MODEL[kind],
        *[ROUGH_PROBABILITIES] * (kind == "svm" and machine.dataset.task != "regression"),
    )


def describe_machine(machine: Machine) -> tuple[Model, dict[str, Array]]:
    """The model's two ends, and the arrays between them. For classes, `W` and `b` give logits."""
    notes = (*machine_notes(machine), *[_WITHOUT_SPREAD] * bool(machine.uncertainties))
    centers, weights = machine.centers, machine.slope * machine.weights
    if not machine.size:  # Not every format can hold an empty array, so one center gets the weight 0.
        centers, weights = np.zeros((1, centers.shape[1])), np.column_stack([0 * weights, weights])
    arrays = {
        "centers": centers,
        "width": np.array([machine.settings.width]),
        "W": weights[:, :-1],
        "b": weights[:, -1],
    }
    return replace(describe_ends(machine.dataset), notes=notes), arrays


def machine_npz(machine: Machine) -> tuple[bytes, tuple[str, ...]]:
    model, arrays = describe_machine(machine)
    everything: dict[str, Any] = end_arrays(model) | arrays | {"model": np.array(machine.settings.kind, str)}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **everything)
    return buffer.getvalue(), model.notes


def _lines(model: Model, library: source.Library, owner: str) -> list[str]:
    lines = [
        source.CHECK_SHAPE,
        *source.preprocessing(model, library, owner),
        f"y = gaussians(x, {owner}centers, {owner}width) @ {owner}W.T + {owner}b",
    ]
    logs = f"-{library}.logaddexp({library}.zeros_like(y), -y)"
    if model.task == "multiclass":
        lines += [
            f"y = {logs}  # The logarithm of the logistic function.",
            f"y = {library}.exp(y - {library}.amax(y, 1)[:, None])",
            "y = y / y.sum(1)[:, None]  # Each class was fitted against the rest.",
        ]
    elif model.task != "regression":
        lines.append(f"y = {library}.exp({logs})  # The logistic function.")
    return [*lines, f"return {source.in_target_units(model, owner)}"]


def _module(model: Model, arrays: dict[str, Array], library: source.Library, *definitions: str) -> bytes:
    head = [
        source.docstring(model, _SUMMARY.format(library="NumPy" if library == "np" else "PyTorch and NumPy")),
        "import numpy as np" + "\nimport torch\nfrom torch import nn" * (library == "torch"),
        source.name_lists(model),
        "\n".join(
            source.array(name, values, library) for name, values in (source.constants(model) | arrays).items()
        ),
    ]
    shared = (*source.definitions(model, library), _GAUSSIANS[library])
    return source.module("\n\n".join(head), *shared, *definitions, source.encoder(model))


def machine_numpy(machine: Machine) -> tuple[bytes, tuple[str, ...]]:
    model, arrays = describe_machine(machine)
    first = ["x = np.asarray(x, dtype=float)", "if x.ndim == 1:\n    return predict([x])[0]"]
    return _module(
        model, arrays, "np", source.block("def predict(x):", [*first, *_lines(model, "np", "")])
    ), model.notes


def machine_torch(machine: Machine) -> tuple[bytes, tuple[str, ...]]:
    model, arrays = describe_machine(machine)
    made = [
        "super().__init__()",
        *(
            f'self.register_buffer("{name}", {name}.clone())'
            for name in (*source.constants(model), "centers", "width")
        ),
        "self.W, self.b = nn.Parameter(W.clone()), nn.Parameter(b.clone())",
    ]
    forward = source.block(
        "def forward(self, x):", ["x = x.to(self.W.dtype)", *_lines(model, "torch", "self.")]
    )
    whole = source.block(
        "class Machine(nn.Module):", [source.block("def __init__(self):", made), "", forward]
    )
    return _module(model, arrays, "torch", whole, _TORCH_PREDICT), model.notes
