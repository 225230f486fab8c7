"""The Python text that the NumPy and PyTorch files share.

A user's name enters only through `repr`, which escapes line breaks and whatever else is not printable.
"""

from collections.abc import Iterable
from textwrap import fill, indent
from typing import Any, Literal

from numpy.typing import NDArray

from playground.arrays import Array
from playground.files.models import additions, mixture
from playground.files.models.description import InputFeature, Model
from playground.files.models.functions import FUNCTIONS
from playground.network.layers.export import Stage, Weights, activity

Library = Literal["np", "torch"]

_LINE_LENGTH = 100
_NUMBERS_PER_LINE = 4

_ENCODE = '''\
def encode(row):
    """One value per entry of COLUMNS, words included, to a row for predict. None is a missing value."""
    if len(row) != len(COLUMNS):
        raise ValueError(f"Give {len(COLUMNS)} values: {[name for name, _ in COLUMNS]}")
    numbers = []
    for value, (name, categories) in zip(row, COLUMNS):
        if value is None or value != value:
            numbers += [float("nan")] * (len(categories) or 1)
        elif categories:
            word = value if isinstance(value, str) else f"{value:.15g}"
            word = "…" if word in POOLED.get(name, ()) else word
            if word not in categories:
                raise ValueError(f"{name!r} must be one of {categories}, not {value!r}")
            numbers += [float(word == category) for category in categories]
        else:
            numbers.append(float(value))
    return numbers'''

CHECK_SHAPE = """\
if x.ndim != 2 or x.shape[1] != len(INPUT_NAMES):
    raise ValueError(f"Give one row per example, each with {len(INPUT_NAMES)} inputs.")"""


def module(*sections: str) -> bytes:
    return ("\n\n\n".join(section for section in sections if section) + "\n").encode()


def block(header: str, lines: Iterable[str]) -> str:
    return header + "\n" + indent("\n".join(lines), "    ")


def docstring(model: Model, summary: str) -> str:
    lines = [summary, "", "Inputs, one column each, in their own units:"]
    if model.image:
        lines.append("    the {} × {} pixels of an image, row by row from the top left".format(*model.image))
    else:
        lines += [f"    {n}: {name!r}" for n, name in enumerate(model.names["input_names"])]
    if has_categories(model):
        lines.append("A category is one column of 0 or 1 per value; encode(row) makes them from words.")
    lines += [f"{name!r} is given in days since {origin}." for name, origin in model.origins.items()]
    if model.fill is not None:
        lines.append("A missing input (NaN) is replaced by its mean over the training examples,")
        lines.append("or by the category '?' where there is one.")
    lines += ["", "Outputs, one column each:"]
    lines += [f"    {n}: {meaning}" for n, meaning in enumerate(_output_meanings(model))]
    if model.mixture:
        lines += ["", mixture.SUMMARY]
    for note in model.notes:
        lines += ["", fill(note, _LINE_LENGTH, break_on_hyphens=False)]
    return '"""' + "\n".join(lines).replace("\\", "\\\\").replace('"', '\\"') + '\n"""'


def _output_meanings(model: Model) -> list[str]:
    targets, outputs = model.names["target_names"], model.names["output_names"]
    if model.task == "regression":
        return [f"{target!r}, in its own units" for target in targets]
    if model.task == "multilabel":
        pairs = zip(targets, model.names["class_names"] or ("1",) * len(targets), strict=True)
        return [f"the probability that {target!r} is {value!r}" for target, value in pairs]
    return [f"the probability that {targets[0]!r} is {value!r}" for value in outputs]


def has_categories(model: Model) -> bool:
    return any(variable.categories for variable in model.variables)


def name_lists(model: Model) -> str:
    lines = [
        _list(key.upper(), list(names), model.image[1] if model.image and key == "input_names" else 1)
        for key, names in model.names.items()
    ]
    if has_categories(model):
        lines.append("# The table's input columns, each with its categories if it has any.")
        lines.append(_list("COLUMNS", [(v.name, list(v.categories)) for v in model.variables]))
        lines.append("# The rare values that share a column's category '…'.")
        pooled = [f"{v.name!r}: {_in_lines(list(v.pooled), 5)}," for v in model.variables if v.pooled]
        lines.append(block("POOLED = {", pooled) + "\n}" if pooled else "POOLED = {}")
    return "\n".join(lines)


def _list(name: str, items: list[Any], per_line: int = 1) -> str:
    line = f"{name} = {items!r}"
    return line if len(line) <= _LINE_LENGTH else f"{name} = {_in_lines(items, per_line)}"


def _in_lines(items: list[Any], step: int) -> str:
    return block("[", (repr(items[n : n + step])[1:-1] + "," for n in range(0, len(items), step))) + "\n]"


def encoder(model: Model) -> str:
    return _ENCODE if has_categories(model) else ""


def array(name: str, values: NDArray[Any], library: Library) -> str:
    """Every digit is written, so the numbers are the app's to the bit."""
    if library == "np":
        return f"{name} = np.array({_nested(values.tolist())})"
    dtype = ", dtype=torch.float64" if values.dtype.kind == "f" else ""
    return f"{name} = torch.tensor({_nested(values.tolist())}{dtype})"


def _nested(items: list[Any]) -> str:
    if isinstance(items[0], list):
        return block("[", (_nested(row) + "," for row in items)) + "\n]"
    if len(items) <= _NUMBERS_PER_LINE or len(repr(items)) <= _LINE_LENGTH - 20:
        return repr(items)
    return _in_lines(items, _NUMBERS_PER_LINE * (1 if isinstance(items[0], float) else 5))


def constants(model: Model) -> dict[str, Array]:
    """Everything that is not a weight."""
    arrays = model.column_constants
    if model.image and model.input_scaling is not None:  # All pixels are scaled alike.
        arrays |= {name: arrays[name][:1] for name in ("input_shift", "input_scale")}
    for number, feature in enumerate(model.features, 1):
        if feature.kind == "bump":
            arrays |= {f"center{number}": feature.center, f"width{number}": feature.width}
    return arrays


def definitions(model: Model, library: Library) -> list[str]:
    """The functions that this model uses, and no others."""
    used = [stage.function for stage in model.stages if not _is_identity(stage)]
    used += ["softmax"] if model.mixture else []
    if library == "np":
        used = [needed for name in used for needed in (*FUNCTIONS[name].numpy_needs, name)]
    texts = []
    if any(feature.kind == "bump" for feature in model.features):
        gaussian = f"return {library}.exp(-0.5 * (((x - center) / width) ** 2).sum(1))"
        texts.append(block("def bump(x, center, width):", [gaussian]))
    for name in dict.fromkeys(used):
        function = FUNCTIONS[name]
        *steps, result = (function.numpy if library == "np" else function.torch).splitlines()
        arguments = f"a, {function.parameter}" if function.parameter else "a"
        texts.append(block(f"def {name}({arguments}):", [*steps, f"return {result}"]))
    texts += additions.helpers(model.stages, library == "torch")
    return texts + (mixture.definitions(model.mixture, library) if model.mixture else [])


def _is_identity(stage: Stage) -> bool:
    return FUNCTIONS[stage.function].numpy == "a"


def preprocessing(model: Model, library: Library, owner: str = "") -> list[str]:
    """Lines that turn the raw `x` into what the first layer takes. `owner` prefixes the constants."""
    lines = []
    if model.fill is not None:
        lines.append(f"x = {library}.where({library}.isnan(x), {owner}input_fill, x)")
    if model.input_scaling is not None:
        lines.append(f"x = (x - {owner}input_shift) / {owner}input_scale")
    if model.features:
        columns = (
            f"{_feature(feature, number, library, owner)},  # {feature.name!r}"
            for number, feature in enumerate(model.features, 1)
        )
        lines.append(block(f"x = {library}.column_stack([", columns) + "\n])")
    if shape := model.first_maps:
        lines.append(f"image = x.reshape{(-1, *shape)}  # [example, map, row, column]")
    return lines


def _feature(feature: InputFeature, number: int, library: Library, owner: str) -> str:
    if feature.kind == "bump":
        return f"bump(x[:, {list(feature.inputs)}], {owner}center{number}, {owner}width{number})"
    if feature.kind == "sine":
        return f"{library}.sin({library}.pi * x[:, {feature.inputs[0]}])"
    if feature.kind == "radius":
        return f"{library}.sqrt({' + '.join(f'x[:, {index}] ** 2' for index in feature.inputs)})"
    return " * ".join(f"x[:, {index}]" for index in feature.inputs)


def per_unit(stage: Stage, name: str) -> str:
    """A bias or parameter, ready to be combined with the layer's net inputs."""
    return f"{name}[:, None, None]" if stage.windows else name


def hidden_layer(model: Model, stage: Stage, net_input: str, owner: str = "") -> str:
    in_torch = bool(owner)
    result = activated(stage, additions.normalized_in_python(stage, net_input, in_torch), owner)
    line = f"{activity(stage.number)} = {additions.activity_in_python(stage, result, in_torch)}"
    shape = model.shapes[stage.number]
    return line + ("  # {} × {} × {}".format(*shape) if shape else "")


def activated(stage: Stage, net_input: str, owner: str = "") -> str:
    parameter = stage.parameter
    if isinstance(parameter, Weights):
        return f"{stage.function}({net_input}, {per_unit(stage, owner + parameter.name)})"
    if parameter is not None:
        return f"{stage.function}({net_input}, {FUNCTIONS[stage.function].parameter}={parameter!r})"
    return net_input if _is_identity(stage) else f"{stage.function}({net_input})"


def in_target_units(model: Model, owner: str = "") -> str:
    if model.mixture:
        scaling = "" if model.target_scaling is None else f", {owner}target_scale, {owner}target_shift"
        return f"mixture(y, with_mode{scaling})"
    return "y" if model.target_scaling is None else f"y * {owner}target_scale + {owner}target_shift"
