"""What the random user does next: any control that is in sight, or one of the things that a class brings."""

import shutil
from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from playground.files.project_file import SUFFIX
from playground.ui.base.theme import asset
from playground.ui.pages import VIEWS
from playground.ui.shell.course.browser import LessonBrowser

from . import hands
from .controls import Controls

_PASTED = (
    "a,b,kind\n" + "".join(f"{n},{n * n % 7},{'uvw'[n % 3]}\n" for n in range(12)),
    "1 2\n2 4\n3 7",
    "?",
)
# Of the window: how often each is pressed.
_SHORTCUTS = {
    "Space": 4,
    "Ctrl+.": 2,
    "Ctrl+Z": 4,
    "Ctrl+Y": 2,
    "Ctrl+R": 0.4,
    "Ctrl+Shift+R": 0.4,
    "Ctrl+S": 0.5,
    "Ctrl+O": 0.6,
    "Ctrl+N": 0.2,
    "Ctrl+W": 1,
    "Ctrl+D": 0.15,
    "Ctrl+Q": 0.15,
    "F5": 1.5,
}
# Of a lecture: how often each is pressed.
_CLICKER = {"PgDown": 8, "PgUp": 3, "Shift+PgDown": 2, "Down": 1, "Ctrl+End": 0.3, "B": 0.5, "L": 0.2}
_CLICKER |= {"1": 1.5, "2": 1.5, "3": 1, "F1": 0.3, "Escape": 3}


class User:
    def __init__(self, random, folder, note):
        self._random, self._folder, self._note = random, folder, note
        self.controls = Controls(random, note)
        # Even a short run comes to every view.
        self._unseen = random.sample([*VIEWS], len(VIEWS))
        for name in ("iris.csv", "penguins.csv"):
            shutil.copy(asset("data") / name, folder)
        for saved in (Path(__file__).parents[1] / "files" / "saved").glob("format-5-*"):
            shutil.copy(saved, folder)
        (folder / f"damaged{SUFFIX}").write_bytes(b"PK\x03\x04 and no more")

    def act(self, window):
        random, front = self._random, hands.front(window)
        if front is QApplication.activePopupWidget():
            return self.controls.choose_in(window, front)
        if isinstance(front, QFileDialog):
            return self._name_a_file(window, front)
        if isinstance(front, QMessageBox):
            return self.controls.use(window, random.choice(front.buttons()))
        if isinstance(front, LessonBrowser) and random.random() < 0.7:
            return self._open_a_lesson(front)
        if front is not window:
            if random.random() < 0.15:
                return self._press(window, random.choice(("Escape", "Return")))
            return self.controls.use_any(window, front)
        if window.is_presenting:
            return self._in_a_lecture(window)
        if window.workspace.workbench.isHidden():
            return self._in_a_lesson(window)
        if self._unseen:
            return self._first_look(window, self._unseen.pop())
        ways = {
            # While it trains, every event waits for a frame.
            lambda: self.controls.use(window, window.workspace.top_bar.play): 25 * window.state.playing,
            lambda: self.controls.use_any(window, window.workspace.view): 55,
            lambda: self.controls.use_any(window, window.workspace): 8,
            lambda: self.controls.press_any(window): 2,
            lambda: self._press(window, *random.choices([*_SHORTCUTS], [*_SHORTCUTS.values()])): 14,
            lambda: self._press(window, f"Ctrl+{random.randint(1, 9)}"): 4,
            lambda: self._go_to(window, random.choice([*VIEWS])): 2,
            lambda: self._press(window, "Ctrl+L"): 1.5,
            lambda: self._turn_the_page(window): 3,
            lambda: self._open_a_menu(window): 1.5,
            lambda: self.controls.use(window, window.workspace.top_bar.export): 0.7,
            lambda: self._edit_while_training(window): 1.5,
            lambda: self._change_data_during_an_analysis(window): 1,
            lambda: self._step_or_practise(window): 1,
            lambda: self._switch_language(window): 0.1,
            lambda: self._paste(window): 0.3,
            lambda: self._resize(window): 0.2,
        }
        return random.choices([*ways], [*ways.values()])[0]()

    def _in_a_lesson(self, window):
        random, guide = self._random, window.workspace.guide
        ways = {
            lambda: self.controls.use_any(window, guide.stage): 40,
            lambda: self.controls.use_any(window, guide.panel): 30,
            lambda: self._press(window, random.choice(("PgDown", "PgDown", "PgUp"))): 12,
            lambda: self.controls.press_any(window): 3,
            lambda: self._press(window, *random.choices([*_SHORTCUTS], [*_SHORTCUTS.values()])): 10,
            lambda: self._open_a_menu(window): 2,
            lambda: self._resize(window): 0.5,
        }
        return random.choices([*ways], [*ways.values()])[0]()

    def _in_a_lecture(self, window):
        random = self._random
        ways = {
            lambda: self.controls.use_any(window, window.workspace): 30,
            lambda: self._press(window, *random.choices([*_CLICKER], [*_CLICKER.values()], k=2)): 40,
            lambda: self.controls.press_any(window): 3,
            lambda: self._press(window, *random.choices([*_SHORTCUTS], [*_SHORTCUTS.values()])): 15,
            lambda: self._resize(window): 3,
        }
        return random.choices([*ways], [*ways.values()])[0]()

    def _press(self, window, *keys):
        self._note(f"press {', '.join(keys)}")
        yield from hands.press(window, *keys)

    def _go_to(self, window, view):
        self._note(f"go to {view}")
        yield from hands.click(window.workspace.view_buttons[view])
        while window.state.frame.options.view != window.state.options.view:
            yield 1

    def _first_look(self, window, view):
        yield from self._go_to(window, view)
        yield from self.controls.use_any(window, window.workspace.view)

    def _turn_the_page(self, window):
        if tabs := getattr(window.workspace.view, "tabs", None):
            yield from self.controls.use(window, self._random.choice([*tabs.values()]))
        else:
            yield from self._go_to(window, self._random.choice([*window.workspace.view_buttons]))

    def _open_a_menu(self, window):
        bar = window.menuBar()
        menu = self._random.choice(bar.actions())
        self._note(f"open the menu {menu.text()}")
        yield from hands.click(bar, bar.actionGeometry(menu).center())

    def _switch_language(self, window):
        yield from self._press(
            window, "Alt+V", "Up", "Right", *["Down"] * self._random.randint(0, 1), "Return"
        )

    def _edit_while_training(self, window):
        yield from self._go_to(window, "train")
        if not window.state.playing:
            yield from self.controls.use(window, window.workspace.top_bar.play)
        if (graph := window.workspace.view_named("train").graph).isVisible():
            yield from self.controls.use(window, graph)

    def _change_data_during_an_analysis(self, window):
        view = self._random.choice(("hessian", "hessian", "surface", "bayes", "regularize"))
        yield from self._go_to(window, view)
        yield from self._go_to(window, "train")
        yield from self.controls.use_any(window, window.workspace.view_named("train").data)
        if hands.front(window) is window:
            yield from self._go_to(window, view)
            yield from self._press(window, self._random.choice(("Ctrl+Z", "Ctrl+.")))

    def _step_or_practise(self, window):
        yield from self._go_to(window, "backprop")
        yield from self._press(window, *self._random.choices(("Right", "Right", "Left", "End"), k=4))
        yield from self.controls.use_any(window, window.workspace.view)

    def _paste(self, window):
        QApplication.clipboard().setText(self._random.choice(_PASTED))
        yield from self._press(window, "Ctrl+V")

    def _resize(self, window):
        size = self._random.choice(((1280, 720), (1440, 900), (600, 400)))
        self._note(f"resize to {size}")
        yield lambda: window.resize(*size)

    def _open_a_lesson(self, browser):
        if not browser.list.count():
            yield from self._press(browser, "Escape")
            return
        item = browser.list.item(self._random.randrange(browser.list.count()))
        self._note(f"open the lesson “{item.text()}”")
        browser.list.scrollToItem(item)
        yield from hands.click(browser.list.viewport(), browser.list.visualItemRect(item).center())
        yield from hands.click(self._random.choice((browser.open_button, browser.explore_button)))

    def _name_a_file(self, window, dialog):
        """Never a random click here: this dialog can delete files, and leave the run's own folder."""
        random, field = self._random, dialog.findChild(QLineEdit, "fileNameEdit")
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self._folder / random.choice("abc")
        else:
            files = sorted(each for each in self._folder.iterdir() if each.suffix in (SUFFIX, ".csv"))
            path = random.choice(files)
        if random.random() < 0.1:
            yield from self._press(window, "Escape")
            return
        self._note(f"name the file {path.name}")
        field.setCompleter(None)
        yield from hands.click(field, QPoint(4, 4))
        yield from hands.press(window, "Ctrl+A")
        yield from hands.write(window, str(path))
        if hands.is_there(field) and field.text() == str(path):
            yield from hands.press(window, "Return")
