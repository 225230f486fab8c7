"""A page of the workbench as a slide: a step that is never saved, and that changes nothing as it opens."""

from dataclasses import dataclass
from itertools import combinations, product
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QEvent, QPoint, QRect, QTimer
from PySide6.QtWidgets import QWidget

from playground.course.steps import NO_TEXT, Step

from ...base.text import tr
from ...base.theme import Theme
from ...base.worker import Worker
from ...pages import VIEWS
from ...panels.pages import PagedView, build_view
from ...panels.parts import parts_in
from ...runtime.frame import Frame
from ...runtime.state import State
from ...runtime.views import PageEntry
from ..guide.backstage import Backstage
from .large_stage import LargeStage

if TYPE_CHECKING:
    from ..window import MainWindow
    from .hall import Hall

# More figures than this cannot be read from the back.
_MOST_AT_ONCE = 3
# A part that has less of the page than this, against the largest, is shown only when it is picked.
_LEAST_SHARE = 0.25


@dataclass
class PagePlan:
    """It outlives a change of theme, language or screen."""

    page: PageEntry
    # It has all parts of the page.
    step: Step
    # The parts that may be shown together, with their areas on the page. The largest is first.
    together: dict[str, int]
    picked: str | None
    first_stop: int | None = None

    @staticmethod
    def of(view: QWidget, frame: Frame, picked: str | None = None) -> "PagePlan":
        boxes = {p.name: QRect(p.widget.mapTo(view, QPoint()), p.widget.size()) for p in parts_in(view)}
        areas = {name: box.width() * box.height() for name, box in boxes.items()}
        ranked = sorted(areas, key=lambda name: -areas[name])
        together = [name for name in ranked if areas[name] >= _LEAST_SHARE * areas[ranked[0]]]
        # A narrow column at the left holds settings, and the figures matter more.
        together = [name for name in together if name != "variables"][:_MOST_AT_ONCE]
        places = [box for name, box in boxes.items() if name in together[:2]]
        is_stacked = len(places) > 1 and places[1].left() < places[0].center().x()
        controls = ["Play"]
        if isinstance(view, PagedView):
            controls = ["Play"] * (not view.why_no_play(frame)) + ["steps"] * (view.bar is not None)
        step = Step(text=NO_TEXT, show=tuple(boxes), stacked=is_stacked, controls=tuple(controls))
        return PagePlan(frame.options.page, step, {name: areas[name] for name in together}, picked)

    @staticmethod
    def found(theme: Theme, state: State, parent: QWidget) -> "PagePlan":
        """For a page that a control has led to during the lecture. It is laid out once, out of sight."""
        view = build_view(theme, state, VIEWS[state.frame.options.view])
        view.present(state.frame)
        backstage = Backstage(theme, parent, QWidget(), view)
        backstage.show()
        plan = PagePlan.of(view, state.frame)
        backstage.hide()
        for worker in backstage.findChildren(Worker):
            worker.shut_down()
        backstage.deleteLater()
        return plan


class PageSlide(QWidget):
    """The clicker goes through the page's walk. Without one, it enlarges the figures one by one."""

    skips_walk = False
    stop_when_answered = None

    def __init__(self, theme: Theme, window: "MainWindow", hall: "Hall", plan: PagePlan) -> None:
        super().__init__()
        self._theme, self._window, self._hall, self.plan = theme, window, hall, plan
        self._state = window.state
        self.stage: LargeStage | None = None
        self.fitting = QTimer(self, singleShot=True, interval=0)
        self.fitting.timeout.connect(self._fit)

    @property
    def first_stop(self) -> int | None:
        return self.plan.first_stop

    def present(self, frame: Frame) -> None:
        if self.stage is None:
            self._set_stage(1.0)
            self._fit()
        assert self.stage is not None
        self.stage.present(frame)
        self._show_heading()
        if self.plan.first_stop is None:
            self.plan.first_stop = self.stage.stop

    def _set_stage(self, share: float) -> None:
        zooms = self.stage.zooms if self.stage else {}
        self.strike()
        self.stage = stage = LargeStage(self._theme, share, self._window, self._hall.commands, self.plan.step)
        stage.setParent(self)
        stage.show()
        stage.dress(self._state.frame)
        stage.restore_zooms(zooms)
        stage.present(self._state.frame)
        self._arrange()
        self._hall.playback.follow(stage.view, self._state.frame)

    def _show_heading(self) -> None:
        assert self.stage is not None
        options = self._state.frame.options
        view = VIEWS[options.view]
        title = tr(options.page.label if len(view.pages) > 1 else view.label)
        self.setGeometry(self._hall.heading.show_slide(title, "", self.stage, names_figures=True))

    def _arrange(self) -> None:
        """The smallest figures are left out, until the others fit."""
        assert self.stage is not None
        stage, together = self.stage, self.plan.together
        self._show_heading()
        usual = self.plan.step
        largest, others = [*together][:1], [*together][1:]
        choices = (each for count in range(len(others), -1, -1) for each in combinations(others, count))
        for chosen, is_turned in product(choices, (False, True)):
            stage.usual = [name for name in usual.show if name in (*largest, *chosen)]
            shares = tuple(together[name] for name in stage.usual) if len(chosen) == 1 else ()
            stage.step = structs.replace(usual, stacked=usual.stacked != is_turned, shares=shares)
            stage.show_only(None)
            if stage.fill(self.size()) >= 1:
                break
        if self.plan.picked:
            stage.show_only(self.plan.picked)

    def _fit(self) -> None:
        if self.stage is None:
            return
        if self.stage.fill(self.size()) < 1 and len(self.stage.shown) > 1:
            self._arrange()
        if share := self.stage.smaller_share(self.stage.fill(self.size())):
            self._set_stage(share)
        self.stage.place(self.rect())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.fitting.start()
        return super().event(event)

    def pick(self, name: str | None) -> None:
        assert self.stage is not None
        self.plan.picked = name
        self._arrange() if self.stage.share == 1 else self._set_stage(1.0)
        self._fit()
        self._show_heading()

    def reveal(self) -> bool:
        return False

    def conceal(self) -> bool:
        return False

    def turn(self, direction: int, to_end: bool = False) -> None:
        assert self.stage is not None
        if self.stage.walk is not None or len(self.stage.parts) < 2:
            return
        names = [None, *self.stage.parts]
        here = names.index(self.stage.picked)
        there = min(max(here + direction * (len(names) if to_end else 1), 0), len(names) - 1)
        if there != here:
            self.pick(names[there])

    def strike(self) -> None:
        if self.stage is not None:
            if self.stage.isAncestorOf(self._window.focusWidget()):
                self._hall.setFocus()
            self.stage.strike()
            self.stage = None
