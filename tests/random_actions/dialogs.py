"""What the random user does in a dialog. Chance alone would seldom come to its end, so they often mean to."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox, QPushButton

from playground.files.movies import MOVIE_FORMATS
from playground.ui.shell.course.browser import LessonBrowser
from playground.ui.shell.export.figure_dialog import FigureDialog
from playground.ui.shell.homework.marks_dialog import MarkHomeworkDialog
from playground.ui.shell.homework.set_dialog import SetHomeworkDialog
from playground.ui.shell.tables.dialog import TableDialog
from playground.ui.shell.tasks import _Task

from . import hands, stock
from .controls import shown
from .names import in_english

# How often a file of each kind is opened. The last are those that the user has written.
_KINDS = {
    stock.TABLES: 10,
    stock.PROJECTS: 3,
    stock.MODELS: 1.5,
    stock.SHEETS: 2.5,
    stock.LESSONS: 0.5,
    stock.DAMAGED: 0.5,
    ".": 2,
}
# How long the user waits for a file to be read or written, before they do something else.
_PATIENCE_SECONDS = 4


def _is_for_a_movie(dialog):
    return list(dialog.format.choices)[dialog.format.currentIndex()] in MOVIE_FORMATS


class Dialogs:
    def __init__(self, random, folder, note, controls):
        self._random, self._folder, self._note, self._controls = random, folder, note, controls

    def act(self, window, dialog):
        random, controls = self._random, self._controls
        if isinstance(dialog, QFileDialog):
            return self._name_a_file(window, dialog)
        if isinstance(dialog, QMessageBox):
            return controls.use(window, random.choice(dialog.buttons()))
        if isinstance(dialog, _Task) and random.random() < 0.7:
            return hands.wait(lambda: not hands.is_there(dialog), _PATIENCE_SECONDS / 2)
        aims = {
            LessonBrowser: (0.4, self._open_a_lesson),
            TableDialog: (0.35, self._use_the_table),
            FigureDialog: (0.25, self._save_the_figure),
            SetHomeworkDialog: (0.4, self._set_homework),
            MarkHomeworkDialog: (0.2, self._mark_homework),
        }
        chance, aim = aims.get(type(dialog), (0.08, self._confirm))
        if isinstance(dialog, FigureDialog) and _is_for_a_movie(dialog):
            chance = 0.85  # A movie takes several steps and some time.
        if random.random() < chance:
            return aim(window, dialog)
        if random.random() < 0.08:
            return self._press(window, random.choice(("Escape", "Return")))
        return controls.use_any(window, dialog) if random.random() < 0.95 else controls.press_any(window)

    def _press(self, window, key):
        self._note(f"press {key}")
        yield from hands.press(window, key)

    def _confirm(self, window, dialog):
        buttons = [each for each in shown(dialog) if isinstance(each, QPushButton) and each.isEnabled()]
        if main := [each for each in buttons if each.property("look") == "primary"]:
            yield from self._controls.use(window, main[0])

    def _drop(self, top, path):
        self._note(f"drop {path.name}")
        yield from hands.drop(top, path)

    def _any_file(self, kinds):
        (kind,) = self._random.choices([*kinds], [*kinds.values()])
        paths = sorted((self._folder / kind).glob("?.*" if kind == "." else "*")) or [
            self._folder / stock.ROSTER
        ]
        return self._controls.seldom_used([(f"file {path.name}", path, 1) for path in paths], 3)[1]

    def drop_a_file(self, window):
        yield from self._drop(window, self._any_file(_KINDS))

    def _open_a_lesson(self, window, browser):
        if not browser.list.count():
            yield from self._press(window, "Escape")
            return
        item = browser.list.item(self._random.randrange(browser.list.count()))
        self._note(f"open the lesson “{item.text()}”")
        browser.list.scrollToItem(item)
        yield from hands.click(browser.list.viewport(), browser.list.visualItemRect(item).center())
        yield from hands.click(self._random.choice([browser.open_button] * 2 + [browser.explore_button]))

    def _use_the_table(self, window, dialog):
        yield from hands.wait(lambda: not (hands.is_there(dialog) and dialog.worker.busy), _PATIENCE_SECONDS)
        if not hands.is_there(dialog):
            return
        if dialog.use.isEnabled():
            yield from self._confirm(window, dialog)
        elif targets := [each for each in shown(dialog.question) if isinstance(each, QPushButton)]:
            yield from self._controls.use(window, self._random.choice(targets))
        else:
            yield from self._press(window, "Escape")

    def _save_the_figure(self, window, dialog):
        """A movie is kept short, since it costs as much as a hundred other actions."""
        is_movie = _is_for_a_movie(dialog)
        if dialog.progress.isVisible():
            if not (yield from hands.wait(lambda: not hands.is_there(dialog), 2 * _PATIENCE_SECONDS)):
                self._note("give up the movie")
                for _ in ("the filming", "the dialog"):
                    yield from hands.press(window, "Escape") if hands.is_there(dialog) else ()
        elif not is_movie and self._random.random() < 0.5:
            yield from self._controls.use(window, dialog.format)
        elif is_movie and dialog.seconds.value() > 1:
            yield from self._controls.enter(window, dialog.seconds, "1")
        else:
            yield from self._confirm(window, dialog)

    def _set_homework(self, window, dialog):
        if dialog.names.count():
            return self._confirm(window, dialog)
        return self._drop(dialog, self._folder / stock.ROSTER)

    def _mark_homework(self, window, dialog):
        if dialog.grades:
            return self._confirm(window, dialog)
        return self._drop(dialog, self._folder / self._random.choice((stock.HOMEWORK, stock.RETURNED)))

    def _path_for(self, dialog):
        random, folder, title = self._random, self._folder, in_english(dialog.windowTitle())
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            return folder / random.choice("abcdef")
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            usual = {"Folder of the homework": stock.HOMEWORK, "Handed in": stock.RETURNED}.get(title, ".")
            return folder / random.choice((usual, usual, usual, ".", stock.HOMEWORK, stock.RETURNED))
        if random.random() < 0.2 or title == "Open":
            return self._any_file(_KINDS)
        if title == "Open a roster":
            return folder / stock.ROSTER
        return self._any_file(
            {stock.RETURNED: 2, stock.SHEETS: 1} if title == "Handed in" else {stock.TABLES: 1}
        )

    def _name_a_file(self, window, dialog):
        """Never a random click here: this dialog can delete files, and leave the run's own folder."""
        if self._random.random() < 0.1:
            yield from self._press(window, "Escape")
            return
        path, field = self._path_for(dialog), dialog.findChild(QLineEdit, "fileNameEdit")
        self._note(f"name the file {path.name}")
        field.setCompleter(None)
        yield from hands.click(field, QPoint(4, 4))
        yield from hands.press(window, "Ctrl+A")
        yield from hands.write(window, str(path))
        if hands.is_there(field) and field.text() == str(path):
            yield from hands.press(window, "Return")
