"""The procedure's controls, and what it says of itself."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar

from playground.posterior.gaussian import GROUPING_LABELS
from playground.progress import Progress
from playground.project import Project
from playground.topics.bayes.evidence import evidence_of, next_round, rounds, rounds_so_far
from playground.topics.bayes.findings import Findings

from ....base.text import tr
from ....base.theme import Theme
from ....runtime.frame import Frame
from ....runtime.state import State
from ....widgets.choices import Choice, translated
from ....widgets.controls import button, check_box, column, label, labeled, panel, row, scrolling
from ..options import BayesOptions
from ..posterior.remedy import CurvatureChoice
from . import wording
from .analyses import NAME, obstacle_in


class EvidencePanel(QFrame):
    def __init__(self, theme: Theme, state: State) -> None:
        super().__init__()
        self._state, px = state, theme.px
        self.setProperty("look", "card")
        self.setFixedWidth(px(216))
        self.grouping, self.curvature = (
            Choice(tr("Prior"), translated(GROUPING_LABELS)),
            CurvatureChoice(state),
        )
        self.grouping.chosen.connect(
            lambda value: state.look_within("bayes", "evidence", grouping=value, group=0)
        )
        self.step = button(tr("One round"), self._step)
        self.run = button(tr("Run"), self._run, "primary")
        self.cancel = button(tr("Cancel"), state.procedure.stop, "slim")
        self.bar = QProgressBar(maximum=100, textVisible=False)
        self.bar.setAccessibleName(tr("Progress"))
        self._working = panel(row(self.bar, self.cancel))
        self.ending, self.note = label(look="prose", wrap=True), label(look="small", wrap=True)
        self.standardize = button(tr("Standardize the data"), lambda: state.edit_data(standardize=True))
        self.before = check_box(
            tr("Show the fit before"), lambda on: state.look_within("bayes", "evidence", before=on)
        )
        self.before.setToolTip(tr("Show the network from before the first round"))
        content = column(
            label(tr("Evidence procedure"), "title"),
            labeled(tr("Prior"), self.grouping),
            labeled(tr("Curvature"), self.curvature),
            row(self.step, self.run),
            self._working,
            self.ending,
            self.note,
            self.standardize,
            self.before,
            None,
            spacing=px(7),
            margins=(px(13), px(9), px(11), px(6)),
        )
        self.setLayout(column(scrolling(panel(content)), margins=(1, px(3), 1, px(3))))
        state.procedure.progressed.connect(self._show_progress)
        state.procedure.busy_changed.connect(self._show_busy)

    def _step(self) -> None:
        options = self._state.options[BayesOptions]

        def one_round(project: Project, progress: Progress) -> Iterator[Project]:
            yield next_round(project, options.evidence.grouping, options.curvature, progress)

        self._state.procedure.start(one_round)

    def _run(self) -> None:
        options = self._state.options[BayesOptions]
        self._state.procedure.start(
            lambda project, progress: rounds(project, options.evidence.grouping, options.curvature, progress)
        )

    def _show_progress(self, share: float) -> None:
        self.bar.setValue(round(100 * share))

    def _show_busy(self) -> None:
        self.bar.setValue(0)
        self.present(self._state.frame)

    def present(self, frame: Frame) -> None:
        options, project, is_busy = frame.options[BayesOptions], frame.project, self._state.procedure.busy
        self.curvature.present(frame)
        if self._state.is_current:
            self.grouping.show_value(options.evidence.grouping)
            self.before.setChecked(options.evidence.before)
        evidence, is_possible = evidence_of(project), obstacle_in(frame) is None
        done = len(rounds_so_far(project, options.evidence.grouping, options.curvature))
        has_ended = bool(done and evidence and evidence.ending)
        for widget, is_enabled in (
            (self.grouping, not is_busy),
            (self.curvature, not is_busy),
            (self.step, is_possible and not is_busy),
            (self.run, is_possible and not is_busy and not has_ended),
            (self.cancel, is_busy),
        ):
            if widget.hasFocus() and not is_enabled:
                # Else the focus would fall to the next button, and Space would press that.
                self.setFocus(Qt.FocusReason.OtherFocusReason)
            widget.setEnabled(is_enabled)
        self._working.setVisible(is_busy)
        if is_busy:
            self.ending.setText(tr("Round {number}: training to the mode…", number=done + 1))
        elif evidence is None:
            self.ending.setText(tr("Finds the weight decay from the training rows alone."))
        elif not done:
            self.ending.setText(tr("The rounds shown had other settings. With these they start anew."))
        else:
            assert project.posterior is not None
            self.ending.setText(wording.ending(evidence, project.posterior.is_at_mode))
        self.note.setText(wording.changed_settings(frame) if is_possible else "")
        findings = frame.found(NAME, Findings)
        self.before.setVisible(bool(findings and findings.before))
        is_unfair = options.evidence.grouping == "inputs" and findings and not findings.has_comparable_inputs
        self.standardize.setVisible(bool(is_unfair) and not project.experiment.data.standardize)
