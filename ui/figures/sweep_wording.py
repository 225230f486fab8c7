"""What the quantities, measures and networks of a sweep are called."""

from playground.network.editing import joined_layers
from playground.project import Project
from playground.topics.regularization.choices import Measure
from playground.topics.regularization.sweep_plan import Plan
from playground.topics.regularization.sweep_trials import Trial

from ..base.text import listed, percent, short, tr


def _sweeps_maps(plan: Plan) -> bool:
    return plan.experiment.architecture.layer(plan.layer).kind == "convolution"


def axis_name(plan: Plan) -> str:
    if plan.quantity != "units":
        return tr("weight decay λ") if plan.quantity == "decay" else tr("training examples")
    architecture = plan.experiment.architecture
    if len(joined := joined_layers(architecture, plan.layer)) > 1:
        words = tr("width of hidden layers {numbers}")
        return words.format(numbers=listed(map(str, joined)))
    if len(architecture.weighted_hidden_layers) == 1:
        return tr("feature maps") if _sweeps_maps(plan) else tr("hidden units")
    text = tr("maps in hidden layer {number}") if _sweeps_maps(plan) else tr("units in hidden layer {number}")
    return text.format(number=plan.layer)


def value_name(plan: Plan, value: float) -> str:
    if plan.quantity == "decay":
        return f"λ = {short(value)}"
    if plan.quantity == "rows":
        return tr("{count:,} examples", count=round(value))
    return tr("{count:,} maps" if _sweeps_maps(plan) else "{count:,} units", count=round(value))


def trial_name(plan: Plan, trial: Trial) -> str:
    return tr("{value}, start {number}", value=value_name(plan, trial.value), number=trial.start)


def measure_names(project: Project) -> dict[Measure, str]:
    is_regression = project.dataset.task == "regression"
    return {"error": tr("mean error"), "score": tr("RMSE") if is_regression else tr("share of mistakes")}


def trial_words(plan: Plan, trial: Trial, measure: Measure) -> str:
    is_share = measure == "score" and trial.fit.project.dataset.task != "regression"
    training, validation = (
        percent(value) if is_share else short(value, 4)
        for value in (trial.measured(measure, "training"), trial.measured(measure, "validation"))
    )
    return tr(
        "{network}: training {training}, validation {validation}",
        network=trial_name(plan, trial),
        training=training,
        validation=validation,
    )
