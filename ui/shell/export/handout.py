"""A lesson as a PDF: each step with its words, its figures and its question, and perhaps the answers.

Widgets and texts are drawn in the GUI thread, a little at a time. In between, a worker does what is slow.
"""

import time
from collections.abc import Callable, Generator, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QAbstractTextDocumentLayout, QPageSize, QPainter, QPalette

from playground.course.lessons import Lesson
from playground.course.steps import Step
from playground.files.atomic import file_stem, require_writable, write_atomically
from playground.kept_runs import Study
from playground.messages import Refusal
from playground.progress import Progress

from ...base.text import explain, short, tr
from ...panels.cards import Card
from ...runtime.document import Document
from ...widgets.prose_document import Passage, ProseDocument
from ..course.questions import question_of
from .blocks import HALF_HEIGHT, HEIGHT, WIDTH, Block, Pages, height_of, plain, rule, side_by_side, stacked
from .errands import Errands
from .printed_parts import (
    SHARES,
    SHARES_AT_FULL_TYPE,
    Message,
    Printed,
    PrintedFigure,
    PrintedPanel,
    Rows,
    printed_card,
)
from .rehearsal import Rehearsal
from .sheet import open_buffer, pdf_writer
from .words import PAPER, one_line, width_of

if TYPE_CHECKING:
    from ..window import MainWindow

T = TypeVar("T")
# It runs in the GUI thread. It yields a job for the worker and is sent the result, or yields None to pause.
Work = Generator[Callable[[], object] | None, Any, T]

_TEXT_PIXELS = 13.5
# A formula has this many dots for each unit of the page, which makes 384 to the inch.
_FORMULA_RATIO = 4
_INDENT, _BLANK = 24, 220
_WAIT_SECONDS = 0.01
_DIGITS = 10


def stem_of(lesson: Lesson, with_answers: bool) -> str:
    """A file name from the title, which any system takes."""
    title = file_stem(tr(lesson.title).replace(".", " "))
    return tr("{title} (with answers)", title=title) if with_answers else tr("{title} (handout)", title=title)


def _document_at(lesson: Lesson, number: int) -> Document | Refusal:
    try:
        return Document.of_lesson(lesson, step=number)
    except Refusal as refusal:
        return refusal.to_keep()


def _heading(number: int, step: Step) -> Block:
    name = tr("Step {number}", number=number + 1)
    return plain(f"{name} · {tr(step.title)}" if step.title else name, "title")


class Handout(Errands):
    """It is made in the GUI thread, and `write` is called once, in a worker."""

    _ended = Signal()

    def __init__(self, window: "MainWindow", lesson: Lesson, with_answers: bool) -> None:
        super().__init__(window)
        self._window, self._lesson, self._with_answers = window, lesson, with_answers
        self._options = window.state.options
        self._share, self._pdf = 0.0, b""
        self._studies: Mapping[str, Study] = {}
        self._work = self._whole()
        self._ended.connect(self.close, Qt.ConnectionType.QueuedConnection)

    def close(self) -> None:
        self._work.close()
        super().close()

    def write(self, path: Path, progress: Progress) -> None:
        """The file is not touched until the whole PDF is ready."""
        try:
            require_writable(path)
            result = None
            while not self._pdf:
                progress(self._share)
                job = self._in_gui_thread(partial(self._go_on, result))
                result = job() if job else None
            progress(1.0)
            write_atomically(path, self._pdf)
        finally:
            self._ended.emit()

    def _go_on(self, result: object) -> Callable[[], object] | None:
        try:
            return self._work.send(result)
        except StopIteration as end:
            self._pdf = end.value
            return None

    def _whole(self) -> Work[bytes]:
        lesson, buffer = self._lesson, open_buffer()
        writer = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4), one_line(tr(lesson.title)))
        with QPainter(writer) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            pages = Pages(writer, painter)
            about = yield from self._prose(tr(lesson.about), ink="muted")
            yield from pages.section([plain(tr(lesson.title), "headline"), about, rule(1)])
            for number in range(len(lesson.steps)):
                self._share = number / (len(lesson.steps) + 0.5)
                with ExitStack() as props:
                    yield from self._step(pages, number, props)
            if lesson.learned:
                learned = yield from self._prose(tr(lesson.learned))
                yield from pages.section([stacked(plain(tr("What you have learned"), "title"), learned)])
            if self._with_answers:
                yield from self._answers(pages)
        return bytes(buffer.data().data())

    # Words

    def _prose(self, text: str, width: float = WIDTH, bold: bool = False, ink: str = "ink") -> Work[Block]:
        passage, font = Passage(text, self._options.letters), PAPER.font(_TEXT_PIXELS, bold)
        pictures = yield partial(passage.typeset, PAPER.hex(ink), font.pixelSize())
        document = ProseDocument(passage, pictures, PAPER, font, ink)
        document.fit(width, _FORMULA_RATIO)

        def draw(painter: QPainter) -> None:
            context = QAbstractTextDocumentLayout.PaintContext()
            context.palette.setColor(QPalette.ColorRole.Text, PAPER.color(ink))
            context.clip = painter.clipBoundingRect() if painter.hasClipping() else QRectF()
            document.documentLayout().draw(painter, context)

        return Block(document.size().height() if text.strip() else 0, draw)

    def _labeled(self, label: str, text: str, ink: str = "ink") -> Work[Block]:
        """The text hangs beside its label. An empty one takes no room."""
        indent = max(width_of(label, "label") + 8, _INDENT)
        words = yield from self._prose(text, WIDTH - indent, ink=ink)
        return side_by_side((0, plain(label, "label")), (indent, words)) if words.height else words

    def _question(self, step: Step) -> Work[Block]:
        if step.goal:
            return (yield from self._labeled(tr("Your task:"), question_of(step)))
        blocks = [(yield from self._prose(tr(step.ask), bold=True))]
        for letter, choice in zip(ascii_uppercase, step.choices, strict=False):
            blocks.append((yield from self._labeled(f"{letter}.", tr(choice.text))))
        if step.answer is not None:
            left = width_of(label := tr("Your answer:"), "label") + 8
            blank = side_by_side((0, plain(label, "label")), (0, rule(17, left, left + _BLANK, "muted")))
            blocks += [Block(4, lambda _: None), blank]
        return stacked(*blocks, gap=5)

    # Steps

    def _parts(self, number: int, props: ExitStack) -> Work[list[Printed]]:
        document = yield partial(_document_at, self._lesson, number)
        if isinstance(document, Refusal):
            return [Message("", explain(document))]
        # As in the window, what an earlier step has trained is not trained again.
        document.work.studies = {**self._studies, **document.work.studies}
        rehearsal = Rehearsal(self._window, document, self._options)
        props.callback(rehearsal.strike)
        while not rehearsal.is_ready():
            yield partial(time.sleep, _WAIT_SECONDS)
        self._studies = document.work.studies
        parts: list[Printed] = []
        for part in rehearsal.parts:
            if isinstance(part, Card):
                parts.append(printed := printed_card(part, rehearsal.step))
                if isinstance(printed, PrintedFigure):
                    props.callback(printed.sheet.close)
            else:
                parts.append(PrintedPanel(part, rehearsal))
            yield None
        return parts or [Message("", rehearsal.notice or tr("The figures of this step cannot be shown."))]

    def _step(self, pages: Pages, number: int, props: ExitStack) -> Work[None]:
        step = self._lesson.steps[number]
        words = stacked(_heading(number, step), (yield from self._prose(tr(step.text))), gap=5)
        question = yield from self._question(step)
        rows = Rows((yield from self._parts(number, props)), step)
        taken = height_of([words, question])
        # Two steps to a page are best. Failing that, it fills up this page, or else takes the next.
        rooms = (min(pages.room, HALF_HEIGHT), pages.room, HALF_HEIGHT)
        ways = [*product(rooms, SHARES_AT_FULL_TYPE), *product([HEIGHT], SHARES)]
        heights = {share: taken + rows.height(share) for share in SHARES}
        share = next((share for room, share in ways if heights[share] <= room), 1.0)
        blocks = [words, *rows.blocks(share), question]
        yield None
        yield from pages.section(blocks)

    # Answers

    def _answer(self, step: Step) -> Work[list[Block]]:
        blocks = []
        lettered = list(zip(ascii_uppercase, step.choices, strict=False))
        answers = [", ".join(letter for letter, choice in lettered if choice.right)] if lettered else []
        if step.answer is not None:
            margin = f" ± {short(step.tolerance, _DIGITS)}" if step.tolerance else ""
            answers.append(short(step.answer, _DIGITS) + margin)
        if answers:
            blocks.append(plain(tr("Answer: {answer}", answer="; ".join(answers)), "label"))
        if step.goal and not question_of(step):
            blocks.append(plain(tr("The app checks: {condition}", condition=step.goal), "subtitle"))
        blocks.append((yield from self._prose(tr(step.why))))
        for letter, choice in sorted(lettered, key=lambda each: not each[1].right):
            ink = "ink" if choice.right else "muted"
            blocks.append((yield from self._labeled(f"{letter}.", tr(choice.why), ink)))
        for slip in step.slips:
            label = tr("Not {number}:", number=short(slip.number, _DIGITS))
            blocks.append((yield from self._labeled(label, tr(slip.why), "muted")))
        return [*blocks, (yield from self._labeled(tr("Hint:"), tr(step.hint), "muted"))]

    def _answers(self, pages: Pages) -> Work[None]:
        """They start on a new page, so that the pages before them can be handed out alone."""
        asking = [(n, step) for n, step in enumerate(self._lesson.steps) if step.kind != "look"]
        if asking:
            pages.turn()
            yield from pages.section([plain(tr("Answers"), "headline"), rule(1)])
        for number, step in asking:
            blocks = yield from self._answer(step)
            yield from pages.section([stacked(_heading(number, step), *blocks, gap=5)])
