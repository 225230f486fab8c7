"""Plays a lesson as a student would, by real events, and holds it to what it says."""

import re

from driver import lay_out
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QAbstractSlider, QComboBox

from playground.course.conditions import NotYet, check, evaluate, holds
from playground.ui.base.text import tr
from playground.ui.base.worker import Worker
from playground.ui.shell.guide.performer import key_of, position_of
from playground.ui.shell.guide.quantities import quantities_of
from playground.ui.widgets.prose import Prose
from playground.ui.widgets.prose_document import FORMULA


class Player:
    """`seen` is called with a step's number and "opens", "wrong" or "solved", for taking pictures."""

    def __init__(self, app, lesson, seen=lambda number, moment: None):
        self.app, self.lesson, self.seen = app, lesson, seen

    @property
    def guide(self):
        return self.app.workspace.guide

    @property
    def quantities(self):
        return quantities_of(self.app.state.frame, self.guide.stage)

    def settle(self):
        self.app.wait(lambda: self.app.window.is_settled)
        self.app.settle()
        lay_out()

    def play(self):
        app = self.app
        app.window.student.start(self.lesson)
        self.settle()
        for number, step in enumerate(self.lesson.steps):
            self.where = f"{self.lesson.id}, step {number + 1}"
            assert (self.guide.stage.step, self.guide.attempt.step) == (step, number), self.where
            self.play_step(number, step)
            app.click(self.guide.panel.next)
            self.settle()
        self.seen(len(self.lesson.steps), "end")
        assert tr(self.lesson.learned) in self.guide.panel.words.text
        self.assert_words_fit()
        assert app.window.student.progress.is_done(self.lesson)

    def play_step(self, number, step):
        self.seen(number, "opens")
        self.assert_stage_is_set(step)
        self.assert_words_fit()
        for condition in filter(None, (step.goal, *step.facts, *step.facts_after)):
            check(condition, self.quantities)  # `holds` would pass over a misspelt quantity.
        self.assert_facts(step.facts)
        assert not self.guide.attempt.is_solved, f"{self.where}: the goal holds before the student acts"
        if step.choices:
            self.choose(step)
        elif step.answer is not None:
            self.give_number(step)
        elif step.goal:
            self.reach_goal(number, step)
        else:
            return
        self.settle()
        self.seen(number, "solved")
        self.assert_solved(step)

    def assert_solved(self, step):
        assert self.guide.attempt.is_solved, f"{self.where}: not solved"
        assert self.guide.attempt.step in self.app.window.student.progress.steps_done(self.lesson)
        assert self.app.notice == "" or self.app.workspace.notice.property("look") == "news", self.app.notice
        self.assert_cards_are_filled()
        self.assert_words_fit()
        self.assert_facts(step.facts_after)

    def assert_facts(self, facts):
        for fact in facts:
            try:
                evaluate(fact, self.quantities)
            except NotYet as missing:
                raise AssertionError(f"{self.where}: {fact} has no value for {missing}") from None
            assert holds(fact, self.quantities), f"{self.where}: {fact} is false"

    def assert_stage_is_set(self, step):
        stage = self.guide.stage
        assert list(stage.parts) == list(step.show), f"{self.where}: a figure is missing"
        assert list(stage.controls) == list(step.controls), f"{self.where}: a control is missing"
        assert all(each.isVisible() for each in stage.parts.values()), f"{self.where}: a figure is hidden"
        outlines = stage.spotlight.outlines()
        assert len(outlines) == len(step.light), f"{self.where}: something to light is missing"
        assert not any(each.isEmpty() for each in outlines), f"{self.where}: something to light is not drawn"
        least = self.app.window.minimumSizeHint()
        assert least.boundedTo(QSize(1280, 720)) == least, f"{self.where}: needs {least}"
        self.assert_cards_are_filled()

    def assert_cards_are_filled(self):
        for card in self.guide.stage.cards:
            assert card.figure.has_content, f"{self.where}: an empty card: {card.figure.message}"

    def assert_words_fit(self):
        panel = self.guide.panel
        self.app.wait(lambda: not any(worker.busy for worker in panel.findChildren(Worker)))
        lay_out()
        assert panel.scroller.verticalScrollBar().maximum() == 0, f"{self.where}: the words do not fit"
        for prose in filter(Prose.isVisible, panel.findChildren(Prose)):
            assert not prose.mistakes, f"{self.where}: {prose.mistakes}"
            shown = prose.document.toPlainText()
            assert not re.search(r"[$*\\`]|\{book", shown), f"{self.where}: markup is left in {shown}"
            assert shown.count("\ufffc") == len(FORMULA.findall(prose.text)), self.where

    def assert_reply(self, words, is_solved):
        assert (self.guide.panel.reply.text, self.guide.attempt.is_solved) == (tr(words), is_solved), (
            self.where
        )
        self.assert_words_fit()

    def choose(self, step):
        before = self.app.project
        for choice, made in sorted(
            zip(step.choices, self.guide.panel.choices, strict=False), key=lambda pair: pair[0].right
        ):
            assert self.app.project is before, f"{self.where}: it ran before the prediction"
            self.app.click(made)
            self.assert_reply(choice.why, choice.right)

    def give_number(self, step):
        far = 2 * abs(step.answer) + 10 * step.tolerance + 1234.5
        for number, words in [(far, step.hint), *((slip.number, slip.why) for slip in step.slips)]:
            self.app.enter(self.guide.panel.field, repr(number))
            self.assert_reply(words, False)
        self.app.enter(self.guide.panel.field, f"{step.answer:.12g}")
        self.assert_reply(step.why, True)

    def reach_goal(self, number, step):
        """First with the step's own controls, where its moves name them, and then with "Show me"."""
        app, panel = self.app, self.guide.panel
        app.click(panel.hint)
        self.assert_reply(step.hint, False)
        if not any(move.look or move.start for move in step.then):
            for move in (each for each in step.then for _ in range(each.times)):
                if not self.guide.attempt.is_solved:
                    self.make(move)
                    self.settle()
            self.assert_reply(step.why, True)
            app.click(panel.segments[number])
            self.settle()
            assert not self.guide.attempt.is_solved, f"{self.where}: it does not start over"
        app.click(panel.show_me)

    def make(self, move):
        app, stage = self.app, self.guide.stage
        if name := move.press or move.set:
            control = stage.control(name)
            assert control, f"{self.where}: there is no control {name}"
            assert not stage.backstage.isAncestorOf(control), f"{self.where}: {name} is not shown"
            if move.press:
                app.click(control)
            elif isinstance(control, QAbstractSlider):
                self.slide(control, position_of(control, move.to))
            elif isinstance(control, QComboBox) and key_of(control, move.to) in control.choices:
                app.choose(control, control.choices[key_of(control, move.to)])
            else:
                app.enter(control, move.to if isinstance(move.to, str) else f"{move.to:g}")
        if move.train:
            assert "Play" in stage.controls, f"{self.where}: training needs Play"
            app.click(stage.controls["Play"], settle=False)
            app.wait(lambda: not app.state.playing or app.project.epoch >= move.train)
            if app.state.playing:
                app.click(stage.controls["Play"])

    def slide(self, slider, position):
        self.app.slide(slider, position)
        slider.setFocus()
        for _ in range(abs(position - slider.value())):  # A pixel may be several positions.
            self.app.press("Right" if position > slider.value() else "Left")
