"""Read a `torch.nn.Module`: a copy of it is traced into an ONNX graph in memory, and that graph is read."""

import copy
import importlib
import io
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from playground.arrays import Array
from playground.files.importing import notes
from playground.files.importing.agreement import require_agreement
from playground.files.importing.graph_network import read_graph
from playground.files.importing.limits import require_small
from playground.files.importing.loading import parsed, require_short
from playground.files.importing.nodes import entrance_of
from playground.messages import Refusal
from playground.topics.imported import ImportedNetwork

_OPSET = 18
# Two examples are traced, since code such as `squeeze()` treats a batch of one differently.
_BATCH = 2
# The playground has no dropout of these kinds.
_OTHER_DROPOUTS = ("Dropout1d", "Dropout2d", "Dropout3d", "AlphaDropout", "FeatureAlphaDropout")


def _torch() -> Any:
    """PyTorch is optional. Whoever has a module has loaded it already."""
    return importlib.import_module("torch")


def read_module(module: Any, example: Array | None, input_shape: Sequence[int] | None) -> ImportedNetwork:
    torch = _torch()
    tensors = [*module.parameters(), *module.buffers()]
    if any(map(torch.nn.parameter.is_lazy, tensors)):
        raise Refusal("The module has lazy layers without weights. Run it on an example first.")
    require_short(8 * sum(tensor.numel() for tensor in tensors))
    # Tracing a module with dropout must not use up the caller's random numbers.
    with (
        torch.random.fork_rng(devices=[]),
        torch.no_grad(),
        warnings.catch_warnings(),
        np.errstate(all="ignore"),
    ):
        warnings.simplefilter("ignore")
        twin, batch = _runnable(module, list(_shapes(module, example, input_shape)))
        try:
            network = _checked(_training(twin, is_whole=True), twin, batch)
        except Refusal:
            network = _checked(_training(twin, is_whole=False), twin, batch)
            network = replace(network, notes=(*network.notes, notes.ONLY_PREDICTING))
    # It was this reader that put the traced copy in training mode.
    remarks = [note for note in network.notes if note != notes.WAS_DROPPING]
    if any(_is_other_dropout(each) and each.p for each in module.modules()):
        remarks.append(notes.NO_DROPOUT)
    return replace(network, name=type(module).__name__, notes=tuple(dict.fromkeys(remarks)))


def _is_other_dropout(module: Any) -> bool:
    return isinstance(module, tuple(getattr(_torch().nn, name) for name in _OTHER_DROPOUTS))


def _training(twin: Any, is_whole: bool) -> Any:
    """A copy in training mode, since only then does a trace show dropout.

    Batch normalization keeps its running statistics. Unless `is_whole`, only the `nn.Dropout` layers train.
    """
    copied = _copied(twin)
    for each in copied.modules():
        is_followed = is_whole and not (hasattr(each, "running_mean") or _is_other_dropout(each))
        each.training = is_followed or isinstance(each, _torch().nn.Dropout)
    return copied


def _checked(traced: Any, twin: Any, batch: Any) -> ImportedNetwork:
    """The network of one copy of the module, if it predicts what the `twin` in evaluation mode does."""
    model = parsed(_traced(traced, batch), type(twin).__name__)
    network, reading, _ = read_graph(model, entrance_of(model, None))

    def outputs(rows: Array) -> Array:
        result = twin(_torch().tensor(rows, dtype=batch.dtype).reshape(-1, *batch.shape[1:]))
        result = result[0] if isinstance(result, tuple | list) else result
        return reading(result.double().numpy().reshape(len(rows), -1))

    require_agreement(network, outputs)
    return network


def _shapes(
    module: Any, example: Array | None, input_shape: Sequence[int] | None
) -> Iterator[tuple[int, ...]]:
    """The shapes of one example that are worth trying, the likeliest first."""
    torch = _torch()
    if input_shape is not None:
        yield tuple(input_shape)
        return
    layers = [each for each in module.modules() if isinstance(each, torch.nn.Linear | torch.nn.Conv2d)]
    if example is not None:
        shape, side = np.shape(example), math.isqrt(np.size(example))
        yield from ((1, *shape), shape) if len(shape) == 2 else (shape,)
        yield (np.size(example),)
        if side * side == np.size(example):
            yield from ((1, side, side), (side, side))
    # A convolution takes images of many sizes, so its own is never guessed.
    elif all(isinstance(each, torch.nn.Linear) for each in layers):
        yield from dict.fromkeys((each.in_features,) for each in layers)


def _runnable(module: Any, shapes: list[tuple[int, ...]]) -> tuple[Any, Any]:
    """A copy of the module for inference, in float64 if it allows that, and a batch that it takes."""
    torch = _torch()
    if not shapes:
        raise Refusal(
            "The module does not show the shape of its input. Give it, as in input_shape=(1, 28, 28)."
        )
    causes = []
    for kind in (torch.float64, torch.float32):
        twin = _copied(module).to("cpu", kind).eval()
        for shape in shapes:
            require_small(shape, "input_shape")
            try:
                twin(batch := torch.zeros(_BATCH, *shape, dtype=kind))
            except Exception as error:  # The module's own code can raise anything.
                causes.append(str(error)[:200])
            else:
                return twin, batch
    raise Refusal(
        "The module does not run on examples of the shape {shape}; give the right one as input_shape. "
        "PyTorch says: {cause}",
        shape=str(shapes[0]),
        cause=causes[0],
    )


def _copied(module: Any) -> Any:
    torch = _torch()
    # A tensor that a module keeps from its last pass belongs to a graph of gradients, and cannot be copied.
    kept = (value for each in module.modules() for value in vars(each).values())
    known = {id(each): each.detach().clone() for each in kept if torch.is_tensor(each) and not each.is_leaf}
    try:
        return copy.deepcopy(module, known)
    except Exception as error:
        raise _untraceable(error) from error


def _traced(module: Any, batch: Any) -> bytes:
    torch = _torch()
    file = io.BytesIO()
    try:
        # With the last two settings, the weights stay as they are, and equal ones are not merged.
        torch.onnx.export(
            module,
            (batch,),
            file,
            dynamo=False,
            opset_version=_OPSET,
            training=torch.onnx.TrainingMode.PRESERVE,
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
        )
    except Exception as error:
        raise _untraceable(error) from error
    return file.getvalue()


def _untraceable(error: Exception) -> Refusal:
    return Refusal("PyTorch cannot write this module as a graph: {cause}", cause=str(error)[:200])
