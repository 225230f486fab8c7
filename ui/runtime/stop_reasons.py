"""Why a run stopped by itself, and what to do about it."""

from playground.project import Project

from ..base.text import short, tr

# With numbers this large, the data are a likelier cause of divergence than the learning rate.
_LARGE_DATA = 1000


def _has_large_data(project: Project) -> bool:
    return not project.experiment.data.standardize and project.dataset.largest_number >= _LARGE_DATA


def remedy_for_divergence(project: Project) -> str:
    """Advice for when a network that an analysis trains has diverged."""
    if _has_large_data(project):
        return tr(
            "The data reach {size}. Switch on Standardize in the Train view, under Split and seed.",
            size=short(project.dataset.largest_number),
        )
    return tr("Lower the learning rate.")


def why_stopped(project: Project) -> str:
    training, best = project.experiment.training, project.run.history.best
    if project.run.stopped == "patience" and best:
        return tr(
            "Stopped early: the validation error has not improved since epoch {epoch}. "
            "Restore returns to it.",
            epoch=best.epoch,
        )
    if project.run.stopped == "converged":
        words = tr("Training has converged at epoch {epoch}: the gradient has vanished.", epoch=project.epoch)
        has_other_minima = bool(project.network.architecture.hidden)
        return words + " " + tr("Other initial weights may end elsewhere.") if has_other_minima else words
    if project.run.stopped == "stalled":
        return tr(
            "Training has stalled at epoch {epoch}: the gradient is not zero, but this optimizer finds no "
            "lower point. Kinks (ReLU, the L1 penalty) and unscaled data do that; Adam may get further.",
            epoch=project.epoch,
        )
    decay = project.experiment.regularization.l2
    # Adam and RMSProp scale a decay down with the rest of the gradient, but AdamW's acts on the weights.
    is_tamed = project.optimizer.is_adaptive and not project.optimizer.decouples_decay
    if not is_tamed and training.rate * decay >= 2:
        advice = tr(
            "Learning rate × weight decay is {product:g}; from 2 up, every update overshoots. "
            "Lower one of them and press Rewind.",
            product=training.rate * decay,
        )
    elif _has_large_data(project):
        advice = tr(
            "The data reach {size}. Switch on Standardize, under Split and seed, and press Rewind.",
            size=short(project.dataset.largest_number),
        )
    else:
        advice = tr("Try a learning rate of {rate:g} and press Rewind.", rate=min(training.rate / 10, 0.1))
    words = tr("Training diverged, and is paused at epoch {epoch}, the last finite one.", epoch=project.epoch)
    return f"{words} {advice}"
