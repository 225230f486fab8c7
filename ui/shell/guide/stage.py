"""The figures and controls of one step. They are a page's own, so they work as they do on the workbench."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QFrame,
    QLabel,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from playground.course.steps import Step, WeightSlider, Zoom

from ...base.text import short, tr
from ...base.theme import Theme
from ...base.worker import Worker
from ...figures.figure import Figure
from ...pages import VIEWS
from ...panels.cards import Card, GraphCard, zooms_of
from ...panels.maximizing import ANY_SIZE, Maximizer, swap
from ...panels.pages import PagedView, build_view
from ...panels.stepper import Stepper
from ...runtime.frame import Frame
from ...widgets.controls import Slider, button, column, detach, label, labeled, panel, row, splitter
from ..actions import Actions
from ..training_settings import TrainingSettings
from .backstage import Backstage, controls_in, is_named
from .spotlight import Lit, Spotlight

if TYPE_CHECKING:
    from ..window import MainWindow

RUN_BUTTONS = ("Play", "One epoch", "Rewind", "New weights", "Keep this run")


class Stage(QWidget):
    def __init__(
        self,
        theme: Theme,
        window: "MainWindow",
        actions: Actions,
        step: Step,
        sliders: Sequence[WeightSlider] = (),
    ) -> None:
        """Call `dress` once it is in the window."""
        super().__init__()
        self._theme, self._window, self._state = theme, window, actions.state
        self.step, self._weights = step, sliders
        self._actions = actions
        self._bar = TrainingSettings(theme, self._state, actions.playback)
        self.view = build_view(theme, self._state, VIEWS[self._state.frame.options.view])
        self.backstage = Backstage(theme, self, self._bar, self.view)
        self.parts: dict[str, QWidget] = {}
        self.controls: dict[str, QWidget] = {}
        # These keep the places of the parts in their page.
        self._gaps: list[QWidget] = []
        self._chips: dict[str, QPushButton] = {}
        self._sliders: dict[WeightSlider, Slider] = {}
        self._buttons: dict[QAction, QPushButton] = {}
        self._zooms_due: dict[str, Zoom] = dict(step.zooms)
        self._epoch = label(look="title")
        # The control that the app is working in the student's place. It glows instead of all else.
        self.working: QWidget | None = None
        actions.play.changed.connect(self._name_buttons)

    def dress(self, frame: Frame) -> None:
        """Bring the step's cards and controls out of the page."""
        step, px = self.step, self._theme.px
        self.backstage.show()
        self.view.present(frame)
        self.parts = {name: part for name in step.show if (part := self.backstage.card(name))}
        for part in self.parts.values():
            self._gaps.append(QWidget())
            swap(part, self._gaps[-1])
            part.setMaximumSize(ANY_SIZE, ANY_SIZE)
            part.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self._cards = cards = self._arranged(step.show)
        self.strip = strip = self._strip()
        for part in self.parts.values():
            part.show()
            if isinstance(part, Card):
                self._clear_tools(part)
            for maximizer in part.findChildren(Maximizer):
                maximizer.button.hide()
        for card in self.cards:
            card.export_asked.connect(self._window.exports.figure)
        self._rows = rows = column(strip, cards, spacing=px(8))
        rows.setStretch(1, 1)
        self.setLayout(rows)
        if isinstance(self.view, PagedView) and not self.view.status.isHidden():
            detach(self.view.status)
            rows.addWidget(self.view.status)
        strip.setVisible(bool(strip.findChildren(QWidget)))
        self.spotlight = Spotlight(self._theme, self, self._lit)
        self.spotlight.show()

    def _arranged(self, names: Sequence[str]) -> QSplitter:
        """More than two parts form pairs. If one is left over, that is the first, which so gets more room."""
        along, across = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        along, across = (across, along) if self.step.stacked else (along, across)
        parts, shares = [self.parts[name] for name in names if name in self.parts], self.step.shares
        if len(parts) > 2 and len(shares) != len(parts):
            odd = len(parts) % 2
            pairs = zip(parts[odd::2], parts[odd + 1 :: 2], strict=True)
            parts = [*parts[:odd], *(splitter(self._theme, "", across, dict.fromkeys(p, 50)) for p in pairs)]
        shares = shares if len(shares) == len(parts) else (50,) * len(parts)
        return splitter(self._theme, "", along, dict(zip(parts, shares, strict=True)))

    @property
    def zooms(self) -> dict[str, Zoom]:
        """How the figures are zoomed, or will be once they have their data."""
        return zooms_of(self.cards) | self._zooms_due

    def restore_zooms(self, zooms: Mapping[str, Zoom] | None = None) -> None:
        """Each figure gets this zoom or the step's once it has its data, and no longer changes by itself."""
        zoomed = (name for name, zoom in zooms_of(self.cards).items() if zoom)
        self._zooms_due = {**dict.fromkeys(zoomed, ()), **(self.step.zooms if zooms is None else zooms)}

    def _zoom(self) -> None:
        for name, kept in list(self._zooms_due.items()):
            if figure := self.figure(name):
                figure.restore_zoom(kept)
                if not self._state.analyst.busy:
                    del self._zooms_due[name]

    @property
    def cards(self) -> list[Card]:
        found = (each for part in self.parts.values() for each in (part, *part.findChildren(Card)))
        return [each for each in found if isinstance(each, Card) and not each.isHidden()]

    @property
    def walk(self) -> Stepper | None:
        """The page's walk, if the step shows its stepper or its Play, or says how far it goes."""
        bar = self.view.bar if isinstance(self.view, PagedView) else None
        is_shown = {"steps", "Play"} & {*self.step.controls, *self.step.show} or self.step.stops
        return bar if is_shown else None

    @property
    def stop(self) -> int | None:
        """Where the walk is. None if there is no walk, or while it is being computed."""
        state = self._state
        is_known = state.is_current and (state.playing or not state.analyst.busy)
        return self.walk.timeline.index if self.walk and is_known else None

    def _strip(self) -> QFrame:
        """A control that belongs to one of the cards stays there. All others stand above the cards."""
        px, step = self._theme.px, self.step
        layout = row(spacing=px(10), margins=(px(14), px(8), px(14), px(8)))
        strip = panel(layout, "card")
        strip.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        for name in step.controls:
            inside = [
                each for part in self.parts.values() for each in controls_in(part) if is_named(each, name)
            ]
            if (control := self._own_control(name)) is None and inside:
                self.controls[name] = min(inside, key=QWidget.isHidden)
            elif control := control or self.backstage.control(name):
                self.controls[name] = control.slider if isinstance(control, Slider) else control
                detach(field := self._field_of(control))
                is_wide = isinstance(control, Slider | Stepper) or isinstance(field, Slider)
                layout.addWidget(field, 4 * is_wide, Qt.AlignmentFlag.AlignBottom)
        trains = any(move.train for move in (*step.first, *step.then))
        has_walk = isinstance(self.view, PagedView) and self.view.bar is not None
        layout.addStretch(1)
        if trains or "One epoch" in step.controls or ("Play" in step.controls and not has_walk):
            layout.addWidget(self._epoch)
        return strip

    def _own_control(self, name: str) -> QWidget | None:
        """The buttons of the run carry their names here. A lesson also has its variants and its sliders."""
        actions, state = self._actions, self._state
        run = actions.play, actions.one_epoch, actions.rewind, actions.new_weights, actions.keep_run
        if action := dict(zip(RUN_BUTTONS, run, strict=True)).get(name):
            made = self._buttons[action] = button(
                action.iconText(), action.trigger, "primary" * (name == "Play")
            )
            made.setIconSize(QSize(1, 1) * self._theme.px(16))
            self._name_buttons()
            return made
        if variant := self.step.variant_named(name):
            chip = self._chips[name] = button(
                tr(variant.label), partial(state.lessons.open_variant, variant), "choice"
            )
            chip.setCheckable(True)
            return chip
        if weight := next((each for each in self._weights if each.name == name), None):
            slider = self._sliders[weight] = Slider(name, weight.values, short)
            slider.setContentsMargins(0, 0, self._theme.px(18), 0)
            for words in slider.findChildren(QLabel):
                words.setProperty("look", "figure")
            slider.moved.connect(
                lambda value, drag: state.pause_and_change(
                    lambda old: old.with_weight(weight.link, value), drag
                )
            )
            return slider
        return None

    def _name_buttons(self) -> None:
        for action, made in self._buttons.items():
            if made.icon().cacheKey() != action.icon().cacheKey():
                made.setIcon(action.icon())
            made.setEnabled(action.isEnabled())
            made.setToolTip(action.toolTip())
            if action is self._actions.play:
                made.setText(action.iconText())

    def _field_of(self, control: QWidget) -> QWidget:
        """The control with its name beside it."""
        parent = control.parentWidget()
        if isinstance(control, Stepper) and control.transport is not None:
            return control.transport
        if isinstance(control, QComboBox):
            control.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        if parent is not None and (parent.property("is_field") or isinstance(parent, QStackedWidget)):
            return parent
        lacks_name = control in controls_in(control) and not isinstance(control, QAbstractButton)
        detach(control)
        return labeled(control.accessibleName(), control) if lacks_name else control

    def _clear_tools(self, card: Card) -> None:
        """The card keeps its export and zoom buttons, and those of its controls that the step names."""
        kept = [card.export_button, *self.controls.values()]
        kept += card.zoom_buttons if isinstance(card, GraphCard) else []
        for child in card.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            controls, holds_figure = (
                controls_in(child),
                child is card.figure or child.isAncestorOf(card.figure),
            )
            if controls and not (holds_figure or child.property("stays") or {child, *controls} & {*kept}):
                self.backstage.put_away(child)

    def control(self, name: str) -> QWidget | None:
        """Any control of the page, whether or not the step shows it."""
        shown = [each for each in controls_in(self) if is_named(each, name) and each.isVisible()]
        return self.controls.get(name) or next(iter(shown), None) or self.backstage.control(name)

    def figure(self, name: str) -> Figure | None:
        """Any figure of the page that has been drawn, whether or not the step shows it."""
        named = [each for each in self.findChildren(Figure) if getattr(each, "name", "") == name]
        return next((each for each in named if each.isVisible() and each.has_content), None)

    def _lit(self) -> Iterator[Lit]:
        if self.working is not None:
            yield self.working, None
            return
        for name in self.step.light:
            whole, _, detail = name.partition("/")
            if detail and (figure := self.figure(whole)):
                part, *numbers = detail.split()
                yield figure, figure.outline_of(part, [*map(float, numbers)])
            elif not detail and (widget := self.parts.get(name) or self.controls.get(name)):
                parent = widget.parentWidget()
                yield parent if parent is not None and parent.property("is_field") else widget, None

    def present(self, frame: Frame) -> None:
        self._bar.present(frame)
        self._name_buttons()
        self.view.present(frame)
        self._zoom()
        self._epoch.setText(tr("Epoch {epoch:,}", epoch=frame.project.epoch))
        chosen = frame.document.variant
        for name, chip in self._chips.items():
            chip.setChecked(chosen is not None and chosen.label == name)
        layout = frame.project.network.layout
        for weight, slider in self._sliders.items():
            slider.setEnabled(weight.link in layout.links)
            if slider.isEnabled() and self._state.is_current:
                slider.show_value(frame.project.weight(weight.link))
        if self.step.light:
            self.spotlight.update()

    def strike(self) -> None:
        self.hide()
        detach(self)
        for worker in self.findChildren(Worker):
            worker.shut_down()
        self.deleteLater()
