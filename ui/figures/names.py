"""What layers, units and links are called on the screen. Without `letters`, the reader's book is followed."""

from functools import lru_cache

from playground.course.books import Letters
from playground.data.dataset import PARTS, Dataset
from playground.data.examples import numbered, subscript
from playground.data.generators import Generated
from playground.data.sources import Listed
from playground.experiment import TASK_HEADS
from playground.messages import mark
from playground.network.activations import ACTIVATIONS
from playground.network.families import Family, Recurrent, Shared, family_of, originals
from playground.network.heads import HEADS
from playground.network.heads.mixture import MixtureHead
from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, SCALE, SHIFT, Link, Unit
from playground.project import Project
from playground.training.penalties.regularization import L2

from ..base.book import followed, letter
from ..base.text import short, tr

_MOST_LISTED = 4
_ROLE_LETTERS = {"mixing": "π", "mean": "μ", "width": "σ"}
_ROLE_FUNCTIONS = {"mixing": mark("softmax"), "mean": mark("linear"), "width": mark("exponential")}
_ROLE_NAMES = {
    "mixing": mark("mixing weight {symbol}"),
    "mean": mark("mean {symbol}"),
    "width": mark("width {symbol}"),
}


def layer_name(project: Project, layer: int) -> str:
    if layer == project.network.architecture.depth:
        return tr("Output")
    if layer and (family := family_of(project.network.architecture)):
        is_recurrent = isinstance(family, Recurrent)
        return tr("Step {number}", number=layer) if is_recurrent else tr("Round {number}", number=layer)
    return tr("Hidden {number}", number=layer) if layer else tr("Inputs")


def family_layer_words(family: Family, layer: int) -> str:
    """What a layer of a recurrent or graph network is called inside a sentence."""
    if layer == 0:
        return tr("input")
    if layer == len(family.sizes) - 1:
        return tr("output")
    if isinstance(family, Recurrent):
        return tr("step {number}", number=layer)
    return tr("round {number}", number=layer)


def layer_heading(project: Project, layer: int) -> str:
    """The layer's kind, such as a convolution, if it has maps, and otherwise its name."""
    architecture = project.network.architecture
    if not architecture.shapes[layer]:
        return layer_name(project, layer)
    if layer == 0:
        return tr("Image")
    return tr(architecture.layer(layer).heading)


def layer_facts(project: Project, layer: int) -> tuple[str, str]:
    """Its shape, and how many weights lead into it."""
    architecture = project.network.architecture
    size, shape = architecture.sizes[layer], architecture.shapes[layer]
    if shape is None:
        units = tr("{count} units", count=size)
    else:
        units = " × ".join(map(str, shape if layer else shape[1:]))
    count = int((project.network.layout.weight_layers == layer).sum())
    weights = tr("{count:,} weights", count=count) if count else tr("no weights")
    return units, weights if layer else tr("pixels")


def function_name(project: Project, layer: int) -> str:
    architecture = project.network.architecture
    if layer == architecture.depth:
        return tr(project.objective.head.label)
    return tr(architecture.layer(layer).function_label) if layer else ""


def head_names(project: Project) -> dict[str, str]:
    """The output functions and errors that suit the project's data."""
    heads = {name: HEADS[name] for name in TASK_HEADS[project.dataset.task]}
    # The error's own name would be cut off just before its ½.
    errors = {
        name: tr("squared, no ½" if head.error_factor == 2 else head.error_label)
        for name, head in heads.items()
    }
    return {
        name: tr(head.label) if head.is_density else f"{tr(head.label)}, {errors[name]}"
        for name, head in heads.items()
    }


def error_name(project: Project) -> str:
    return tr(project.objective.head.error_label)


def target_weight_list(project: Project) -> str:
    """The first few targets, each with its weight in the error."""
    pairs = zip(output_names(project), project.objective.head.target_weights, strict=False)
    listed = [f"{name} {short(weight)}" for name, weight in pairs]
    return ", ".join(listed[:_MOST_LISTED]) + ", …" * (len(listed) > _MOST_LISTED)


def mixture_head(project: Project) -> MixtureHead | None:
    head = project.objective.head
    return head if isinstance(head, MixtureHead) else None


def mixture_letter(head: MixtureHead, unit: int) -> tuple[str, str]:
    """A mixture output's letter and index. With several targets, a mean's second index is its target."""
    role, component, target = head.units[unit]
    is_double = role == "mean" and head.targets > 1
    return _ROLE_LETTERS[role], f"{component + 1},{target + 1}" if is_double else str(component + 1)


@lru_cache(maxsize=4)
def _mixture_symbols(head: MixtureHead) -> tuple[str, ...]:
    letters = (mixture_letter(head, unit) for unit in range(len(head.units)))
    return tuple(base + ",".join(subscript(int(n)) for n in index.split(",")) for base, index in letters)


def output_letter(letters: Letters | None) -> str:
    return letter("output", letters)


def _lettered(project: Project, names: tuple[str, ...], new: str) -> tuple[str, ...]:
    """Where the app has called the targets t, they take the `new` letter. A table's own names stay."""
    is_made_up = isinstance(project.experiment.data.source, Generated | Listed)
    return numbered(new, len(names)) if is_made_up and names == numbered("t", len(names)) else names


def target_names(project: Project, letters: Letters | None) -> tuple[str, ...]:
    return _lettered(project, project.dataset.examples.target_names, letter("target", letters))


def output_names(project: Project, letters: Letters | None = None) -> tuple[str, ...]:
    """What each output stands for: a class, or a target."""
    is_class = project.dataset.task in ("binary", "multiclass")
    return project.dataset.output_names if is_class else target_names(project, letters)


def output_unit_names(project: Project) -> tuple[str, ...]:
    """A name for each unit of the output layer."""
    head = mixture_head(project)
    return _mixture_symbols(head) if head else output_names(project)


def _mixture_unit_name(project: Project, head: MixtureHead, number: int, letters: Letters | None) -> str:
    output, symbol = head.units[number], _mixture_symbols(head)[number]
    if output.role == "mean" and head.targets > 1:
        target = output_names(project, letters)[output.target]
        return tr("mean {symbol} of {name}", symbol=symbol, name=target)
    return tr(_ROLE_NAMES[output.role], symbol=symbol)


def _family_unit_name(family: Family, layer: int, number: int) -> str:
    is_output = layer == len(family.sizes) - 1
    if isinstance(family, Recurrent):
        return tr("the output") if is_output else tr("unit {unit} at step {step}", unit=number, step=layer)
    if is_output:
        return tr("the output of node {node}", node=number)
    return tr("node {node} in round {round}", node=number, round=layer)


def unit_function(project: Project, unit: Unit) -> str:
    """The name of a unit's activation function. In a mixture density it depends on the output's role."""
    if unit[0] == project.network.architecture.depth and (head := mixture_head(project)):
        return tr(_ROLE_FUNCTIONS[head.units[unit[1]].role])
    return function_name(project, unit[0])


def output_labels(project: Project, letters: Letters | None = None) -> list[str]:
    """A regression's outputs are estimates of its targets; any other's are probabilities."""
    if project.dataset.task != "regression":
        return [f"p({name})" for name in output_names(project, letters)]
    estimate = letter("output" if (letters or followed()) == "nndl" else "target", letters)
    return list(_lettered(project, project.dataset.output_names, estimate))


def map_name(layer: int, number: int) -> str:
    return tr("map {map} of hidden layer {layer}", map=number + 1, layer=layer) if layer else tr("the image")


def example_name(dataset: Dataset, row: int) -> str:
    part = next(part for part, rows in dataset.rows.items() if row in rows)
    return tr("{part} example {number}", part=tr(PARTS[part]), number=row + 1)


def unit_name(project: Project, unit: Unit, letters: Letters | None = None) -> str:
    layer, number = unit
    architecture = project.network.architecture
    if shape := architecture.shapes[layer]:
        on, row, column = (index + 1 for index in shape.place(number))
        if layer == 0:
            return tr("pixel ({row}, {column})", row=row, column=column)
        return tr("unit ({row}, {column}) of {map}", row=row, column=column, map=map_name(layer, on - 1))
    if layer == 0:
        return project.dataset.feature_names[number]
    if family := family_of(architecture):
        return _family_unit_name(family, layer, number + 1)
    if layer < architecture.depth:
        return tr("unit {unit} of hidden layer {layer}", unit=number + 1, layer=layer)
    if head := mixture_head(project):
        return _mixture_unit_name(project, head, number, letters)
    return tr("output {unit}", unit=number + 1) if architecture.outputs > 1 else tr("the output")


def parameter_letter(project: Project, layer: int) -> str:
    return ACTIVATIONS[project.network.architecture.layer(layer).activation].parameter_name


def norm_letter(project: Project, layer: int, source: int) -> str:
    """A normalization's γ or β. Both get a tilde if the layer's activation has a γ or β of its own."""
    activation = ACTIVATIONS.get(project.network.architecture.layer(layer).activation)
    return ("γ" if source == SCALE else "β") + ("\u0303" if activation and activation.parameter_name else "")


def shared_symbol(shared: Shared) -> str:
    return shared.letter + "".join(subscript(number + 1) for number in shared.place)


def link_name(project: Project, link: Link, letters: Letters | None = None) -> str:
    """In a recurrent or graph network, the name ends with the shared weight that the link is a copy of."""
    family, name = family_of(project.network.architecture), _place_of_link(project, link, letters)
    shared = originals(family).get(link) if family else None
    return f"{name} ({shared_symbol(shared)})" if shared else name


def _place_of_link(project: Project, link: Link, letters: Letters | None) -> str:
    if link.source == MIXTURE:
        parts = (tr("mean of component {n}"), tr("log width of component {n}"), tr("logit of component {n}"))
        return parts[link.source_unit].format(n=link.unit + 1)
    architecture = project.network.architecture
    windows = architecture.windows(link.layer)
    on, position = divmod(link.unit, architecture.positions(link.layer))
    # All units of a map share their weights, so these are named after the map.
    target = map_name(link.layer, on) if windows else unit_name(project, (link.layer, link.unit), letters)
    if architecture.layer(link.layer).pieces > 1:
        target = tr("{unit}, piece {piece}", unit=target, piece=link.piece + 1)
    if link.source == BIAS:
        return tr("bias of {unit}", unit=target)
    if link.source in (SCALE, SHIFT):
        words = tr("scale {symbol} of {unit}") if link.source == SCALE else tr("shift {symbol} of {unit}")
        return words.format(symbol=norm_letter(project, link.layer, link.source), unit=target)
    if link.source == ACTIVATION_PARAMETER:
        return tr("{parameter} of {unit}", parameter=parameter_letter(project, link.layer), unit=target)
    if windows and (entry := windows.entry(position, link.source_unit)) is not None:
        source, place = divmod(entry, windows.kernel**2)
        row, column = (index + 1 for index in divmod(place, windows.kernel))
        words = tr("kernel entry ({row}, {column}) of {map}", row=row, column=column, map=target)
        return words if windows.source.maps == 1 else tr("{entry}, on map {map}", entry=words, map=source + 1)
    return f"{unit_name(project, (link.source, link.source_unit))} → {target}"


def penalty_names(project: Project) -> list[str]:
    """The name of each penalty, with its strength if it has a single one."""
    return [
        tr(term.label)
        if term.name in ("layers", "inputs")
        else f"{tr(term.label)} {short(float(term.strengths.max()))}"
        for term in project.objective.penalties
    ]


def _family_outline(family: Family) -> str:
    if isinstance(family, Recurrent):
        return tr("unrolled over {count} steps", count=family.steps)
    if family.rounds == 1:
        return tr("unrolled over 1 round")
    return tr("unrolled over {count} rounds", count=family.rounds)


def shape_summary(project: Project) -> str:
    architecture = project.network.architecture
    family = family_of(architecture)
    layers = [
        "×".join(map(str, shape if layer else shape[1:])) if shape else str(size)
        for layer, (size, shape) in enumerate(zip(architecture.sizes, architecture.shapes, strict=True))
    ]
    mixture = int((project.network.layout.weight_sources == MIXTURE).sum())
    outline = _family_outline(family) if family else (" – " if architecture.image else "–").join(layers)
    text = outline + " · " + tr("{count:,} weights", count=project.weights.size - mixture)
    return text + " + " + tr("{count} mixture parameters", count=mixture) if mixture else text


def mode_notes(project: Project, as_one_batch: bool = False) -> list[str]:
    """Which function an analysis is of, if the network trains with another one than it predicts with."""
    network = project.network
    notes = [tr("no unit dropped")] if network.dropouts else []
    if network.batch_norms:
        notes.append(tr("normalized as one batch") if as_one_batch else tr("running statistics held fixed"))
    return notes


def decay_notes(project: Project) -> list[str]:
    """For a view of the objective. AdamW does not descend the penalty that stands for its decay."""
    has_decay = any(isinstance(term, L2) for term in project.objective.penalties)
    return [tr("AdamW’s decay is drawn as a penalty")] * (has_decay and project.optimizer.decouples_decay)


def with_mode(line: str, project: Project, as_one_batch: bool = False) -> str:
    """The notes come first, since a long line is cut short at its end."""
    notes = " · ".join(mode_notes(project, as_one_batch))
    return " · ".join(filter(None, [notes[:1].upper() + notes[1:], line]))


def examples_line(terms: str, count: int) -> str:
    """What a derivative is taken of, and on how many examples."""
    if count == 1:
        return tr("Of the {terms}, on the one training example", terms=terms)
    return tr("Of the {terms}, on {count:,} training examples", terms=terms, count=count)
