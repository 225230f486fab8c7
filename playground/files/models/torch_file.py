"""The model as the source of a PyTorch module that can be trained further. Only that source needs PyTorch."""

import numpy as np
from numpy.typing import NDArray

from playground.files.models import additions, source
from playground.files.models.description import Model
from playground.network.layers.export import Stage, Weights

_SUMMARY = """\
A neural network from the playground, as a PyTorch module in float64.

Network() starts from the exported weights and can be trained further. Its net_input(x) gives
the last layer before the output function: the logits that PyTorch's cross-entropies take.
predict(x) takes one row per example, or a single row, and answers with a NumPy array."""

_MODES = """

Network() starts in evaluation mode, in which it predicts as the playground does. Call its train()
before you train it, so that dropout drops units and batch normalization measures each batch."""

_EVALUATING = '''\
@contextmanager
def evaluating(network):
    """Predict with all units and the running statistics, and then put each module back in its mode."""
    modes = {module: module.training for module in network.modules()}
    network.eval()
    try:
        yield
    finally:
        for module, mode in modes.items():
            module.training = mode'''

_HOLD = '''\
class Hold(nn.Module):
    """Keeps the entries marked 0 in `free` as they are: absent links at zero, frozen ones at their value."""

    def __init__(self, values, free):
        super().__init__()
        self.register_buffer("values", values.clone())
        self.register_buffer("free", free == 1)

    def forward(self, weight):
        return torch.where(self.free, weight, self.values)'''

_TIE = '''\
class Tie(nn.Module):
    """Takes each entry whose `group` is not -1 from that place in `shared`, so tied links stay equal."""

    def __init__(self, shared, group):
        super().__init__()
        self.shared = shared
        self.register_buffer("group", group.clone())

    def forward(self, weight):
        return torch.where(self.group >= 0, self.shared[self.group], weight)'''

_PREDICT = '''\
def predict(x, network=None):
    """The outputs of the exported weights, or of a Network that you have trained."""
    network = Network() if network is None else network
    with torch.no_grad():
        x = torch.as_tensor(np.array(x, dtype=float)).to(next(network.parameters()))
        y = network(x[None])[0] if x.ndim == 1 else network(x)
    return y.cpu().numpy()'''

_DENSITY = '''\
def density(x, network=None):
    """Network.density, from rows to NumPy arrays."""
    network = Network() if network is None else network
    with torch.no_grad():
        x = torch.as_tensor(np.array(x, dtype=float)).to(next(network.parameters()))
        return {name: values.cpu().numpy() for name, values in network.density(x).items()}'''


def torch_file(model: Model) -> bytes:
    tables, rules = _constraints(model)
    arrays = source.constants(model) | {part.name: part.values for part in model.weights} | tables
    imports = "import numpy as np\nimport torch\nfrom torch import nn"
    if rules:
        imports += "\nfrom torch.nn.utils.parametrize import register_parametrization"
    summary, predicting = _SUMMARY, [_PREDICT, _DENSITY if model.mixture else ""]
    if model.differs_in_training:
        summary, imports = summary + _MODES, "from contextlib import contextmanager\n\n" + imports
        in_mode = (text.replace("no_grad():", "no_grad(), evaluating(network):") for text in predicting)
        predicting = [_EVALUATING, *in_mode]
    head = [
        source.docstring(model, summary),
        imports,
        source.name_lists(model),
        "# Matrices are W[to, from], as in nn.Linear.\n"
        + "\n".join(source.array(name, values, "torch") for name, values in arrays.items()),
    ]
    methods = [_constructor(model, rules), "", _net_input(model), "", _forward(model)]
    return source.module(
        "\n\n".join(head),
        *source.definitions(model, "torch"),
        *dict.fromkeys(text for layer in model.layers for text in layer.torch_helpers),
        _HOLD if any(name.endswith("_free") for name in tables) else "",
        _TIE if "shared" in tables else "",
        source.block("class Network(nn.Module):", methods),
        *predicting,
        source.encoder(model),
    )


def _places(stage: Stage) -> list[tuple[Weights, str]]:
    """Each array of a layer, with the module and the name under which PyTorch keeps it."""
    places = [(matrix, f'{stage.module(matrix)}, "weight"') for matrix in stage.sources.values()]
    if stage.bias is not None:
        places.append((stage.bias, f'{stage.module()}, "bias"'))
    if norm := stage.norm:
        places += [
            (norm.scale, f'{stage.norm_module}, "weight"'),
            (norm.shift, f'{stage.norm_module}, "bias"'),
        ]
    if isinstance(stage.parameter, Weights):
        places.append((stage.parameter, f'self, "{stage.parameter.name}"'))
    return places


def _constraints(model: Model) -> tuple[dict[str, NDArray[np.number]], list[str]]:
    """The arrays and constructor lines that keep links absent, frozen or tied during further training.

    These are parametrizations because masking the gradient would not hold against weight decay.
    """
    numbers = np.concatenate([part.numbers.ravel() for part in model.weights])
    distinct, first, counts = np.unique(numbers, return_index=True, return_counts=True)
    is_shared = (distinct >= 0) & (counts > 1)
    shared = distinct[is_shared]
    tables: dict[str, NDArray[np.number]] = {}
    rules = []
    if len(shared):
        tables["shared"] = np.concatenate([part.values.ravel() for part in model.weights])[first[is_shared]]
        rules.append("self.shared = nn.Parameter(shared.clone())")
    for part, place in (entry for stage in model.stages for entry in _places(stage)):
        if (part.numbers < 0).any():
            tables[f"{part.name}_free"] = (part.numbers >= 0).astype(int)
            rules.append(f"register_parametrization({place}, Hold({part.name}, {part.name}_free))")
        if (is_tied := np.isin(part.numbers, shared)).any():
            tables[f"{part.name}_group"] = np.where(is_tied, np.searchsorted(shared, part.numbers), -1)
            rules.append(f"register_parametrization({place}, Tie(self.shared, {part.name}_group))")
    return tables, rules


def _constructor(model: Model, rules: list[str]) -> str:
    lines = ["super().__init__()"]
    lines += [f'self.register_buffer("{name}", {name}.clone())' for name in source.constants(model)]
    for stage in model.stages:
        modules = model.layer_of(stage).torch_modules(stage) | additions.torch_modules(stage)
        lines += [f"{name} = {made}" for name, made in modules.items()]
        if isinstance(stage.parameter, Weights):
            lines.append(f"self.{stage.parameter.name} = nn.Parameter({stage.parameter.name}.clone())")
    return source.block("def __init__(self):", lines + rules + ["self.eval()"] * model.differs_in_training)


def _net_input(model: Model) -> str:
    lines = [source.CHECK_SHAPE, "x = x.to(next(self.parameters()).dtype)"]
    lines += source.preprocessing(model, "torch", "self.")
    *hidden, (_, output) = ((stage, model.layer_of(stage).in_torch(stage)) for stage in model.stages)
    lines += [source.hidden_layer(model, stage, net_input, "self.") for stage, net_input in hidden]
    return source.block("def net_input(self, x):", [*lines, f"return {output}"])


def _forward(model: Model) -> str:
    output = source.activated(model.stages[-1], "self.net_input(x)", "self.")
    lines = [f"y = {output}", f"return {source.in_target_units(model, 'self.')}"]
    if not model.mixture:
        return source.block("def forward(self, x):", lines)
    mean = source.block("def forward(self, x):", ['return self.density(x, with_mode=False)["mean"]'])
    return source.block("def density(self, x, with_mode=True):", lines) + "\n\n" + mean
