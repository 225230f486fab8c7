"""The entries of the Export menu."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMenu

from playground.course.lessons import Lesson
from playground.course.practice.record import Practice
from playground.files.atomic import require_apart, write_atomically
from playground.files.project_file import SUFFIX
from playground.files.spreadsheet import write_csv
from playground.messages import Refusal
from playground.progress import Progress
from playground.relatives.machines import KIND_LABELS
from playground.topics.backprop.stops import Phase, Stop

from ...base.text import explain, tr
from ...figures.figure import Figure
from ...runtime.document import Document
from ...runtime.frame import Frame, compose
from ...runtime.options import Options
from ...widgets.typed_text import finish_typing
from ..files.saved_view import save_document

if TYPE_CHECKING:
    from playground.files.listing.lines import Listing

    from ..window import MainWindow


def _listing_in(frame: Frame) -> "Listing":
    """The step that the Backprop view follows, whichever view is shown."""
    from playground.files.listing import listing_of  # Not needed to open the window.

    from ...runtime.walking import trace_of

    return listing_of(trace_of(frame.project, frame.options)[0], frame.options.letters)


class ExportCommands(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        window.state.program_copy_asked.connect(self._copy_program_when_paused)
        window.state.program_file_asked.connect(self._save_program_when_paused)

    def fill(self, menu: QMenu) -> None:
        """Called as the menu opens: the figures are those of the current view."""
        from playground.files.models import MODEL_FORMATS  # Not needed to open the window.

        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()

        def add(submenu: QMenu, text: str, export: Callable[..., None], *arguments: object) -> None:
            submenu.addAction(text, partial(self._when_paused, partial(export, *arguments)))

        self._add_figures(menu)
        machine = self._window.state.project.machine
        used = tr(KIND_LABELS[machine.settings.kind]) if machine else ""
        models = menu.addMenu(tr("Model: {name}", name=used) if used else tr("Model"))
        for name, model_format in MODEL_FORMATS.items():
            add(models, tr(model_format.label) + "…", self.model, name)
        solutions = menu.addMenu(tr("Worked solution"))
        add(solutions, tr("PDF with the graph…"), self.solution, ".pdf")
        add(solutions, tr("Markdown with LaTeX…"), self.solution, ".md")
        add(solutions, tr("PDF in matrix form…"), self.solution, ".pdf", "solution", True)
        add(solutions, tr("Markdown in matrix form…"), self.solution, ".md", "solution", True)
        add(solutions, tr("Program in NumPy…"), self.program)
        exercises = menu.addMenu(tr("Exercise"))
        in_matrix_form = QMenu(tr("In matrix form"), exercises)
        for sheets, as_matrices in ((exercises, False), (in_matrix_form, True)):
            add(sheets, tr("Question sheet as PDF…"), self.solution, ".pdf", "questions", as_matrices)
            add(sheets, tr("Question sheet as Markdown…"), self.solution, ".md", "questions", as_matrices)
            add(sheets, tr("Solution sheet as PDF…"), self.solution, ".pdf", "answers", as_matrices)
            add(sheets, tr("Solution sheet as Markdown…"), self.solution, ".md", "answers", as_matrices)
        exercises.addMenu(in_matrix_form)
        add(exercises, tr("Project that opens in practice…"), self.handout)
        predict = (
            tr("Predictions for a table: {name}…", name=used) if used else tr("Predictions for a table…")
        )
        add(menu, predict, self.predictions)
        if lesson := self._window.state.frame.document.lesson:
            add(menu, tr("Lesson as a PDF handout…"), self.lesson_handout, lesson, False)
            add(menu, tr("Lesson as a PDF with answers…"), self.lesson_handout, lesson, True)

    def _add_figures(self, menu: QMenu) -> None:
        from .storyboard import Storyboard  # Not needed to open the window.

        pictures, movies = menu.addMenu(tr("Figure")), menu.addMenu(tr("Movie"))
        for figure in (card.figure for card in self._window.workspace.cards):
            has_movie = not figure.example and Storyboard.of(figure.paper_kind(), self._window.state.frame)
            title = tr("{title} (demo)", title=figure.title) if figure.example else figure.title
            for submenu in (pictures, movies) if has_movie else (pictures,):
                export = partial(self.figure, figure, as_movie=submenu is movies)
                submenu.addAction(title + "…", export).setEnabled(not figure.message)
        movies.menuAction().setVisible(not movies.isEmpty())

    def _copy_program_when_paused(self) -> None:
        self._when_paused(self.copy_program)

    def _save_program_when_paused(self) -> None:
        self._when_paused(self.program)

    def _when_paused(self, action: Callable[[], object]) -> None:
        """Pause, and wait for the last training step, so that the export matches what the window shows."""
        finish_typing()
        self._window.state.set_playing(False)
        self._window.state.soon(action)

    def figure(self, figure: Figure, as_movie: bool = False) -> None:
        """The dialog starts from the ranges that this figure on the screen is zoomed to."""
        # Not needed to open the window.
        from .axis_ranges import plot_in
        from .figure_dialog import FigureDialog

        window, view = self._window, self._window.state.frame.options.view
        kind, plot = figure.paper_kind(), plot_in(figure)
        zoom = (plot and plot.chosen_ranges) or (None, None)

        def show() -> None:
            frame = window.state.frame
            shown = [card.figure.paper_kind() for card in window.workspace.cards]
            # A command that was still under way may have put another view, page or figure in its place.
            if frame.options.view != view or kind not in shown:
                return
            for card in window.workspace.cards:
                if card.figure is figure and card.frame is not None and card.frame.is_example:
                    frame = card.frame
            try:
                dialog = FigureDialog(
                    window.theme, kind, frame, zoom, window.places.ask_where, window.settings, window
                )
            except Refusal as refusal:  # An edit that was still under way has outdated the analysis.
                window.state.noticed.emit(explain(refusal))
                return
            dialog.saved.connect(lambda path: window.state.informed.emit(tr("Saved {name}.", name=path.name)))
            if as_movie:
                dialog.start_with_a_movie()
            dialog.open()

        self._when_paused(show)

    def _write(self, stem: str, suffix: str, kind: str, job: Callable[[Path, Progress], str | None]) -> bool:
        """Whether the user has named a file.

        The job may return words to add to the confirmation, which then stays until it is dismissed.
        """
        window = self._window
        if (path := window.places.ask_where(window, stem, suffix, kind)) is None:
            return False

        def confirm(words: str | None) -> None:
            saved = tr("Saved {name}.", name=path.name)
            window.state.noticed.emit(f"{saved} {words}") if words else window.state.informed.emit(saved)

        window.tasks.run(tr("Writing {name}…", name=path.name), partial(job, path), confirm)
        return True

    def model(self, name: str) -> None:
        from playground.files.models import MODEL_FORMATS, write_model  # Not needed to open the window.

        project, entry = self._window.state.project, MODEL_FORMATS[name]

        def write(path: Path, _: Progress) -> str:
            return " ".join(map(tr, write_model(project, path, name)))

        self._write("model", entry.suffix, tr(entry.label), write)

    def solution(self, suffix: str, kind: str = "solution", as_matrices: bool = False) -> None:
        """The worked "solution", or an exercise's sheet of "questions" or of "answers"."""
        # Not needed to open the window.
        from playground.course.practice.quiz import Quiz

        from ...pages.backprop.graph import SolutionGraph
        from ...widgets.formula import math_font_family
        from . import exercise, matrix_solution, solution, solution_pdf
        from .sheet import Sheet
        from .words import PAPER

        state = self._window.state
        # At the first stop the graph has no activity or delta; with the first layer's deltas it has all.
        stop = Stop() if kind == "questions" else Stop(Phase.BACKWARD, 1)
        options = state.options.showing("backprop", "neuron")
        # Only matrices can hold a whole batch, and an exercise is on one example.
        on_batch = options.on_batch and not options.practice.on and as_matrices and kind == "solution"
        options = options.changed(stride="layer", stop=stop, practice=Practice(), on_batch=on_batch)
        try:
            frame = compose(state.frame.document, options)
            assert frame.walk is not None
            require = matrix_solution.require_few if as_matrices else solution.require_short
            walk = frame.walk
            if kind == "solution":
                require(walk)
            else:
                exercise.all_questions(walk, as_matrices)
        except Refusal as refusal:
            state.noticed.emit(explain(refusal))
            return
        with Sheet(SolutionGraph, frame) as sheet:
            graph = sheet.svg()
        math_font_family()  # Fonts are loaded on the GUI thread.

        generated = Quiz.at(walk, state.options.practice, options.digits).exercise

        def work_out(colors: Mapping[str, str], progress: Progress) -> solution.Solution:
            if kind == "questions":
                return exercise.question_sheet(walk, options, colors, as_matrices)
            if kind == "answers":
                return exercise.solution_sheet(walk, options, colors, generated, progress, as_matrices)
            return (matrix_solution.work_out if as_matrices else solution.work_out)(
                walk, options, colors, progress
            )

        def write(path: Path, progress: Progress) -> None:
            if suffix == ".md":
                data = solution.markdown(work_out({}, progress))
            else:
                colors = {tone: PAPER.hex(tone) for tone in ("forward", "backward", "muted")}
                worked = work_out(colors, lambda share: progress(0.1 * share))
                data = solution_pdf.pdf(worked, graph, lambda share: progress(0.1 + 0.9 * share))
            write_atomically(path, data)

        self._write(kind, suffix, "PDF" if suffix == ".pdf" else "Markdown", write)

    def program(self) -> None:
        from playground.files.listing.program import write_program  # Not needed to open the window.
        from playground.files.models import MODEL_FORMATS

        frame = self._window.state.frame

        def write(path: Path, progress: Progress) -> None:
            write_program(path, _listing_in(frame), tr, progress)

        self._write("backprop", ".py", tr(MODEL_FORMATS["numpy"].label), write)

    def copy_program(self) -> None:
        from playground.files.listing.program import program  # Not needed to open the window.

        window, frame = self._window, self._window.state.frame

        def write(progress: Progress) -> str:
            return program(_listing_in(frame), tr, progress)

        def put(text: str) -> None:
            QApplication.clipboard().setText(text)
            window.state.informed.emit(tr("Copied the program. Run it to get the same numbers."))

        window.tasks.run(tr("Writing the program…"), write, put)

    def handout(self) -> None:
        """Save a project for students, without the lecturer's answers or lesson notes that may quote them.

        Nor does the file hold the exercise's number, or the cells of ignored columns, even if the lecturer's
        own project keeps them.
        """
        document, shown = self._window.state.frame.document, self._window.state.options
        page = shown.changed(view="backprop").page.name
        options = Options(
            view="backprop",
            example=shown.example,
            digits=shown.digits,
            letters=shown.letters,
            practice=Practice(True),
        ).showing("backprop", "matrices" if page in ("matrices", "code") else "neuron")
        handout = Document(document.project.with_ignored_kept(False).with_runs(()), note=document.note)
        self._write("exercise", SUFFIX, tr("Projects"), lambda path, _: save_document(handout, options, path))

    def lesson_handout(self, lesson: Lesson, with_answers: bool) -> None:
        from .handout import Handout, stem_of  # Not needed to open the window.

        handout = Handout(self._window, lesson, with_answers)
        if not self._write(stem_of(lesson, with_answers), ".pdf", "PDF", handout.write):
            handout.close()

    def predictions(self) -> None:
        from playground.files.predictions import predict_table  # Not needed to open the window.

        from ..tables.findings import prediction_findings

        window, project = self._window, self._window.state.project
        if (table := window.places.ask_which(tr("Predict for a table"), projects=False)) is None:
            return

        def write(path: Path, progress: Progress) -> str:
            require_apart(path, table)
            predictions = predict_table(project, table, progress)
            write_csv(path, predictions.columns)
            return " ".join(prediction_findings(predictions))

        self._write(f"{table.stem}-predictions", ".csv", "CSV", write)
