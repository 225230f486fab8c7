"""The page's controls, and the numbers that describe the posterior."""

from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from playground.network.links import Link
from playground.network.network import Network
from playground.posterior.gaussian import CURVATURE_LABELS, Posterior
from playground.topics.bayes.obstacles import MAX_WEIGHTS, uncertain_weights
from playground.topics.bayes.pictures import EXAMPLES, has_spread_map, sliceable
from playground.topics.fit.noise import has_several_noises

from ....base.text import fixed, plain_tooltip, short, tr
from ....base.theme import Theme
from ....figures import names
from ....panels.side_panel import SidePanel
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice
from ....widgets.controls import Section, button, check_box, column, label, labeled, panel
from ....widgets.readings import ReadingGrid
from ..options import BayesOptions
from .analyses import POSTERIOR, axis_links, kept_posterior
from .remedy import CurvatureChoice, set_posterior

T = TypeVar("T")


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


class PosteriorPanel(SidePanel):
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
        self.output = Choice(tr("Output shown"))
        self.output.chosen.connect(lambda output: state.look(output=output))
        self.along = self._choice(tr("Draw the predictions along"), "along")
        self.spread_map = check_box(tr("Map of the spread"), lambda on: set_posterior(state, spread_map=on))
        self.plane = (Choice(tr("Input across")), Choice(tr("Input upward")))
        for axis, choice in enumerate(self.plane):
            choice.chosen.connect(partial(self._choose_input, axis))
        self.linearized = check_box(tr("Linearize the draws"), lambda on: set_posterior(state, linearized=on))

    def _build_ellipse_controls(self, theme: Theme) -> None:
        kinds = {
            "conditional": tr("conditional"),
            "marginal": tr("marginal"),
            "axes": tr("widest, narrowest axis"),
        }
        self.ellipse = self._choice(tr("Kind of ellipse"), "ellipse", kinds)
        self.links = (Choice("", look="slim"), Choice("", look="slim"))
        for axis, choice in enumerate(self.links):
            choice.chosen.connect(partial(self._choose_link, axis))
        titles = (tr("↔ Weight across"), tr("↕ Weight upward"))
        self._picks = panel(column(*map(labeled, titles, self.links), spacing=theme.px(4)))
        self._listed: Network | None = None

    def _keep(self) -> None:
        if posterior := self._state.frame.found(POSTERIOR, Posterior):
            self._state.change(lambda project: project.with_posterior(posterior))

    def _choose_input(self, axis: int, index: int) -> None:
        self._state.look(plane=with_pick(list(self._state.frame.scene.inputs), axis, index))

    def _choose_link(self, axis: int, link: Link) -> None:
        links = axis_links(self._state.project, self._state.options[BayesOptions].posterior)
        set_posterior(self._state, links=with_pick(links, axis, link))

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
            self._show_ellipse_controls(frame)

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
        is_per_output = dataset.task == "regression" or (dataset.task == "multilabel" and not dataset.image)
        self.output.offer(dict(enumerate(names.output_names(frame.project))))
        self.output.show_value(frame.output)
        self.output.setVisible(is_shown and is_per_output and self.output.count() > 1)
        ways = sliceable(dataset)
        along = {way: tr("along {input}", input=dataset.input_names[way]) for way in ways if way != EXAMPLES}
        self.along.offer({way: along.get(way, tr("along the examples")) for way in ways})
        self.along.show_value(options.along if options.along in ways else ways[0])
        self.along.setVisible(is_regression and len(ways) > 1)
        self.spread_map.setChecked(options.spread_map)
        self.spread_map.setVisible(is_regression and has_spread_map(dataset))
        self.linearized.setChecked(options.linearized)
        self.linearized.setVisible(is_regression)
        has_map = options.spread_map if dataset.task == "regression" else True
        is_sliced = is_shown and has_map and len(dataset.input_names) > 2 and has_spread_map(dataset)
        for axis, (choice, sign) in enumerate(zip(self.plane, "↔↕", strict=True)):
            choice.setVisible(is_sliced)
            if is_sliced:
                choice.offer({number: f"{sign} {name}" for number, name in enumerate(dataset.input_names)})
                choice.show_value(frame.scene.inputs[axis])

    def _show_ellipse_controls(self, frame: Frame) -> None:
        options, project = frame.options[BayesOptions].posterior, frame.project
        layout, links = project.network.layout, axis_links(project, options)
        self.ellipse.show_value(options.ellipse)
        self._picks.setVisible(options.ellipse != "axes" and len(links) == 2)
        if project.network is not self._listed:
            self._listed = project.network
            every = map(layout.first_link, uncertain_weights(project)[:MAX_WEIGHTS].tolist())
            listed = {link: names.link_name(project, link) for link in every}
            for choice in self.links:
                choice.offer(listed)
        for choice, link in zip(self.links, links, strict=False):
            choice.show_value(layout.first_link(layout.weight_number(link) or 0))
            choice.setToolTip(plain_tooltip(choice.currentText()))  # Few names fit the closed list.


def with_pick(pair: list[T], axis: int, pick: T) -> tuple[T, ...]:
    """Picking what the other axis has swaps the two."""
    if pick in pair:
        pair[pair.index(pick)] = pair[axis]
    pair[axis] = pick
    return tuple(pair)
