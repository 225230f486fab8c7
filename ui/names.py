"""What layers, units and links are called on the screen."""

from playground.experiment import TASK_HEADS
from playground.network.activations import ACTIVATION_LABELS, ACTIVATIONS
from playground.network.architecture import ACTIVATION_PARAMETER, BIAS, MIXTURE, Link, Unit
from playground.network.heads import FUNCTION_LABELS, HEADS, LOSS_LABELS
from playground.project import Project

from .text import short, tr


def layer_name(project: Project, layer: int) -> str:
    if layer == project.network.architecture.depth:
        return tr("Output")
    return tr("Hidden {number}", number=layer) if layer else tr("Inputs")


def function_name(project: Project, layer: int) -> str:
    architecture = project.network.architecture
    if layer == architecture.depth:
        return tr(FUNCTION_LABELS[project.objective.head.function])
    return tr(ACTIVATION_LABELS[architecture.layer(layer).activation]) if layer else ""


def head_names(project: Project) -> dict[str, str]:
    """The output functions and errors that suit the project's data."""
    heads = {name: HEADS[name] for name in TASK_HEADS[project.dataset.task]}
    return {
        name: f"{tr(FUNCTION_LABELS[head.function])}, {tr(LOSS_LABELS[head.loss])}"
        for name, head in heads.items()
    }


def output_labels(project: Project) -> list[str]:
    """A regression's outputs are its targets; any other's are probabilities."""
    dataset = project.dataset
    return [name if dataset.task == "regression" else f"p({name})" for name in dataset.output_names]


def unit_name(project: Project, unit: Unit) -> str:
    layer, number = unit
    if layer == 0:
        return project.dataset.feature_names[number]
    if layer < project.network.architecture.depth:
        return tr("unit {unit} of hidden layer {layer}", unit=number + 1, layer=layer)
    return (
        tr("output {unit}", unit=number + 1) if project.network.architecture.outputs > 1 else tr("the output")
    )


def parameter_letter(project: Project, layer: int) -> str:
    return ACTIVATIONS[project.network.architecture.layer(layer).activation].parameter_name


def link_name(project: Project, link: Link) -> str:
    if link.source == MIXTURE:
        parts = (tr("mean of component {n}"), tr("log width of component {n}"), tr("logit of component {n}"))
        return parts[link.source_unit].format(n=link.unit + 1)
    target = unit_name(project, (link.layer, link.unit))
    if project.network.architecture.layer(link.layer).pieces > 1:
        target = tr("{unit}, piece {piece}", unit=target, piece=link.piece + 1)
    if link.source == BIAS:
        return tr("bias of {unit}", unit=target)
    if link.source == ACTIVATION_PARAMETER:
        return tr("{parameter} of {unit}", parameter=parameter_letter(project, link.layer), unit=target)
    return f"{unit_name(project, (link.source, link.source_unit))} → {target}"


def penalty_names(project: Project) -> list[str]:
    """Each with its strength, if it has a single one."""
    return [
        tr(term.label) if term.name == "layers" else f"{tr(term.label)} {short(float(term.strengths.max()))}"
        for term in project.objective.penalties
    ]


def shape_summary(project: Project) -> str:
    sizes, count = "–".join(map(str, project.network.architecture.sizes)), project.weights.size
    return sizes + " · " + (tr("1 weight") if count == 1 else tr("{count:,} weights", count=count))
