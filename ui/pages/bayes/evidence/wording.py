"""What the groups of weights are called, how the rounds ended, and why a card is empty."""

from playground.posterior.gaussian import Evidence
from playground.project import Project
from playground.topics.bayes.evidence import MOST_ROUNDS, TOLERANCE, evidence_of
from playground.topics.bayes.findings import Findings
from playground.topics.bayes.groups import Group
from playground.topics.fit.noise import has_several_noises
from playground.topics.retraining import converging_optimizer
from playground.training.optimizers.table import OPTIMIZERS

from ....base.text import percent, short, tr
from ....figures.figure import Figure
from ....figures.names import target_weight_list
from ....runtime.frame import Frame
from .analyses import BY_INPUT, NAME, before_rounds, obstacle_in


def group_name(project: Project, group: Group) -> str:
    if group.kind == "all":
        return tr("all weights")
    if group.kind == "input":
        return tr("from {input}", input=project.dataset.feature_names[group.number])
    if group.number == project.network.architecture.depth:
        return tr("output weights") if group.kind == "weights" else tr("output biases")
    text = tr("hidden {number} weights") if group.kind == "weights" else tr("hidden {number} biases")
    return text.format(number=group.number)


def with_rounds(figure: Figure, frame: Frame, promise: str) -> Findings | None:
    """Without any rounds, the figure's message is the promise of what it will show."""
    figure.subtitle, figure.caption = "", ""
    findings = figure.take(frame, BY_INPUT if BY_INPUT in frame.results else NAME, Findings)
    if findings is not None and findings.evidence is not None:
        return findings
    if findings is not None:
        figure.message = (
            tr("No rounds can be run yet; the note above says why.") if obstacle_in(frame) else promise
        )
    return None


def ending(evidence: Evidence, is_at_mode: bool) -> str:
    doubt = tr("Training has not quite reached a mode, so its evidence is rough.")
    return _ending(evidence) + ("" if is_at_mode else " " + doubt)


def _ending(evidence: Evidence) -> str:
    count = len(evidence.rounds)
    if evidence.ending == "converged":
        return tr(
            "Converged in round {count}: another would change the estimates by less than {share}.",
            count=count,
            share=percent(TOLERANCE, 0),
        )
    if evidence.ending == "peaked":
        return tr(
            "Went back to its peak in round {count}: the next {more} rounds found no higher evidence.",
            count=count,
            more=len(evidence.abandoned),
        )
    if count >= MOST_ROUNDS:
        return tr("Ran out of rounds: not converged after {count}. Run goes on from here.", count=count)
    return tr("Round {count} is done, and the estimates are still moving.", count=count)


def changed_settings(frame: Frame) -> str:
    """What the rounds will change besides the weights, or have changed."""
    project, has_run = frame.project, evidence_of(frame.project) is not None
    present = ((before_rounds(frame.document) if has_run else None) or project).experiment.training
    used = converging_optimizer(project.weights.size, present.optimizer)
    names = {"old": tr(OPTIMIZERS[present.optimizer].label), "new": tr(OPTIMIZERS[used].label)}
    penalties = project.experiment.regularization
    if not has_run:
        sentences = [tr("Each round replaces your weight decay.")]
    elif penalties.layers:
        sentences = [tr("Each group of weights now has a weight decay of its own.")]
    else:
        formula = "α/(Nβ)" if project.dataset.task == "regression" else "α/N"
        examples = project.dataset.batches["training"].size
        words = tr("Your weight decay is now {formula} = {decay}, with N = {count:,} examples.")
        sentences = [words.format(formula=formula, decay=short(penalties.l2, 4), count=examples)]
    if has_run and (weights := target_weight_list(project)):
        words = tr("Each target’s error has the weight βₖ/β, where β is pooled from all: {weights}.")
        sentences.append(words.format(weights=weights))
    elif not has_run and has_several_noises(project):
        sentences.append(tr("It weights each target’s error by its own noise precision."))
    if used != present.optimizer and not has_run:
        sentences.append(tr("To reach a mode it switches from {old} to {new}.", **names))
    elif used != present.optimizer and project.experiment.training.optimizer == used:
        sentences.append(tr("To reach a mode it switched from {old} to {new}.", **names))
    if present.patience and project.experiment.training.patience is None:
        sentences.append(tr("It switched early stopping off."))
    elif present.patience and not has_run:
        sentences.append(tr("It switches early stopping off."))
    return " ".join(sentences)
