"""The page's controls, and the numbers that describe the posterior."""

from PySide6.QtWidgets import QWidget

from playground.posterior.gaussian import CURVATURE_LABELS, Posterior
from playground.topics.bayes.pictures import has_spread_map
from playground.topics.fit.noise import has_several_noises

from ....base.text import fixed, short, tr
from ....base.theme import Theme
from ....figures import names
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice
from ....widgets.controls import Section, button, check_box, column, label, labeled, panel
from ....widgets.readings import ReadingGrid
from ..options import BayesOptions
from .analyses import POSTERIOR, kept_posterior
from .choices import ChoicesPanel
from .remedy import CurvatureChoice, set_posterior


def _alpha_text(posterior: Posterior) -> str:
    alphas = posterior.alphas[posterior.alphas > 0]
    if not alphas.size:
        return "0"
    low, high = short(alphas.min()), short(alphas.max())
    return low if low == high else f"{low} … {high}"


def _noise_notes(frame: Frame, beta: float, is_shared: bool) -> list[str]:
    if not has_several_noises(frame.project):
        return []
    if is_shared:
        return [tr("This kept posterior has one β for all targets. Run the evidence procedure for one each.")]
    words = tr("Each target has its own β, and that of {name} is shown. α takes their pooled β, {beta}.")
    return [words.format(name=names.output_names(frame.project)[frame.output], beta=short(beta))]


class Readings(QWidget):
    """α, β, γ and the evidence, with a note on whatever is unusual about them."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        lines = {
            "alpha": (tr("Prior α"), tr("The precision of the prior. It follows from the weight decay λ.")),
            "beta": (
                tr("Noise β"),
                tr("The precision of the noise, in the units that the network is trained in."),
            ),
            "gamma": (tr("Determined γ"), tr("How many of the weights the data determine.")),
            "evidence": (tr("Log evidence"), tr("ln p(D | α, β). It needs a prior on every weight.")),
        }
        self.grid, self.note = ReadingGrid(theme, lines), label(look="small", wrap=True)
        self.setLayout(column(self.grid, self.note, spacing=theme.px(3)))

    def present(self, frame: Frame, posterior: Posterior | None) -> None:
        texts, count = dict[str, str](), frame.project.dataset.batches["training"].size
        if frame.project.dataset.task == "regression" and frame.project.objective.head.error_factor == 2:
            notes = [tr("Errors are summed and have no ½, so α = Nβλ/2, with N = {count:,}.", count=count)]
        elif frame.project.dataset.task == "regression":
            notes = [tr("Errors are summed, so α = Nβλ, with N = {count:,}.", count=count)]
        else:
            notes = [tr("Errors are summed, so α = Nλ, with N = {count:,}. Classes have no β.", count=count)]
        if posterior is not None:
            texts["alpha"] = _alpha_text(posterior)
            if posterior.beta is not None:
                texts["beta"] = short(posterior.betas[frame.output if posterior.targets else 0])
                notes += _noise_notes(frame, posterior.beta, is_shared=not posterior.targets)
            texts["gamma"] = tr(
                "{gamma} of {count:,}", gamma=fixed(posterior.gamma, 1), count=len(posterior.numbers)
            )
            if posterior.log_evidence is None:
                notes.append(
                    tr("Weights without a prior: {count:,}.", count=int((posterior.alphas == 0).sum()))
                )
            else:
                texts["evidence"] = fixed(posterior.log_evidence, 2)
            if posterior.curvature == "exact":
                notes.append(tr("Negative eigenvalues clipped to 0: {count:,}.", count=posterior.clipped))
        self.grid.show_values(texts)
        self.note.setText(" ".join(notes))


class PosteriorPanel(ChoicesPanel):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__(theme, state, width=224)
        self.curvature, self.readings = CurvatureChoice(state), Readings(theme)
        self.keep = button(tr("Keep with the project"), self._keep)
        self.kept = label(look="small", wrap=True)
        shown = {
            "both": tr("all four figures"),
            "predictions": tr("the predictions"),
            "weights": tr("the weights"),
        }
        self.shown = self._choice(tr("Show"), "shown", shown)
        self._build_prediction_controls()
        self._build_ellipse_controls(theme)
        controls = (self.shown, self.output, self.along, self.spread_map, *self.plane, self.linearized)
        self._figures = Section(theme, tr("Figures"), *controls, folded=False)
        self._ellipse = Section(theme, tr("Ellipse"), self.ellipse, self._picks, folded=False)
        title = label(tr("Laplace approximation"), "title")
        items = (title, labeled(tr("Curvature"), self.curvature), self.readings, self.keep, self.kept)
        self.lay_out(items, self._figures, self._ellipse)

    def _choice(self, name: str, field: str, choices: dict[str, str] | None = None) -> Choice:
        choice = Choice(name, choices)
        choice.setToolTip(name)
        choice.chosen.connect(lambda value: set_posterior(self._state, **{field: value}))
        return choice

    def _build_prediction_controls(self) -> None:
        state = self._state
        self.spread_map = check_box(tr("Map of the spread"), lambda on: set_posterior(state, spread_map=on))
        self.linearized = check_box(tr("Linearize the draws"), lambda on: set_posterior(state, linearized=on))

    def _build_ellipse_controls(self, theme: Theme) -> None:
        kinds = {
            "conditional": tr("conditional"),
            "marginal": tr("marginal"),
            "axes": tr("widest, narrowest axis"),
        }
        self.ellipse = self._choice(tr("Kind of ellipse"), "ellipse", kinds)
        picks = (labeled(each.accessibleName(), each) for each in self.links)
        self._picks = panel(column(*picks, spacing=theme.px(4)))

    def _keep(self) -> None:
        if posterior := self._state.frame.found(POSTERIOR, Posterior):
            self._state.change(lambda project: project.with_posterior(posterior))

    def present(self, frame: Frame, is_refused: bool) -> None:
        posterior = frame.found(POSTERIOR, Posterior)
        self.curvature.present(frame)
        self.readings.present(frame, posterior)
        self._show_keeping(frame, posterior)
        options = frame.options[BayesOptions].posterior
        self._figures.setVisible(not is_refused)
        self._ellipse.setVisible(not is_refused and options.shown != "predictions")
        if self._state.is_current and not is_refused:
            self.shown.show_value(options.shown)
            self._show_prediction_controls(frame)
            self.ellipse.show_value(options.ellipse)
            has_two = self._show_links(frame)
            self._picks.setVisible(has_two and options.ellipse != "axes")

    def _show_keeping(self, frame: Frame, posterior: Posterior | None) -> None:
        kept = frame.project.posterior
        is_fresh = (
            posterior is not None
            and posterior.weights is frame.project.weights
            and posterior.curvature == frame.options[BayesOptions].curvature
        )
        self.keep.setEnabled(is_fresh and kept_posterior(frame) is None and not self._state.playing)
        if kept is None:
            self.kept.setText(tr("None is kept, so saved files and their predictions have no posterior."))
        else:
            words = tr("Kept ({curvature}): it is saved and used for predictions until the weights change.")
            self.kept.setText(words.format(curvature=tr(CURVATURE_LABELS[kept.curvature])))

    def _show_prediction_controls(self, frame: Frame) -> None:
        options, dataset = frame.options[BayesOptions].posterior, frame.project.dataset
        is_shown = options.shown != "weights"
        is_regression = is_shown and dataset.task == "regression"
        self._show_inputs(frame, is_shown, has_map=options.spread_map or dataset.task != "regression")
        self.spread_map.setChecked(options.spread_map)
        self.spread_map.setVisible(is_regression and has_spread_map(dataset))
        self.linearized.setChecked(options.linearized)
        self.linearized.setVisible(is_regression)
