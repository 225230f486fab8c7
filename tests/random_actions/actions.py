"""What the random user does next: any control that is in sight, or one of the things that a class brings."""

from PySide6.QtWidgets import QApplication

from playground.ui.pages import VIEWS
from playground.ui.pages.backprop.practice.answer_box import AnswerBox
from playground.ui.pages.train.layer_controls import LayerControls
from playground.ui.shell.guide.step_words import StepWords

from . import hands
from .controls import Controls, name_of, shown
from .dialogs import Dialogs
from .names import commands_in, entry_name

_PASTED = (
    "a,b,kind\n" + "".join(f"{n},{n * n % 7},{'uvw'[n % 3]}\n" for n in range(12)),
    "1 2\n2 4\n3 7",
    "?",
)
# Of the window: how often each is pressed.
_SHORTCUTS = {
    "Space": 2.5,
    "Ctrl+.": 2,
    "Ctrl+Z": 4,
    "Ctrl+Y": 2,
    "Ctrl+R": 0.4,
    "Ctrl+Shift+R": 0.4,
    "Ctrl+S": 0.5,
    "Ctrl+O": 0.6,
    "Ctrl+N": 0.2,
    "Ctrl+W": 1,
    "Ctrl+K": 0.7,
    "Ctrl+D": 0.1,
    "Ctrl+Q": 0.3,
    "F5": 0.8,
}
# Of a lecture: how often each is pressed.
_CLICKER = {"PgDown": 8, "PgUp": 3, "Shift+PgDown": 2, "Down": 1, "Ctrl+End": 0.3, "B": 0.5, "L": 0.2}
_CLICKER |= {"1": 1.5, "2": 1.5, "3": 1, "F1": 0.3, "Escape": 3}


# These commands lead to much else, and so are given more often than the others.
_DOORS = {
    "Add this as a step (slide)…": 4,
    "Edit my lesson": 4,
    "Set homework…": 3,
    "Mark homework…": 3,
    "Worked example…": 3,
    "Glossary": 2,
    "Quit": 4,
    "(any)": 6,
}
_PAGES = [(view.name, page.name) for view in VIEWS.values() for page in view.pages]


class User:
    def __init__(self, random, folder, note, commands):
        """`commands` has the way through the menus to each command that has been seen."""
        self._random, self._note, self._commands = random, note, commands
        self.controls = Controls(random, note)
        self._dialogs = Dialogs(random, folder, note, self.controls)
        # Even a short run comes to every view.
        self._unseen = random.sample([*VIEWS], len(VIEWS))

    def act(self, window):
        front = hands.front(window)
        if front is QApplication.activePopupWidget():
            return self.controls.choose_in(window, front)
        self.controls.way = []
        if front is not window:
            return self._dialogs.act(window, front)
        if window.is_presenting:
            return self._in_a_lecture(window)
        if window.workspace.workbench.isHidden():
            return self._in_a_lesson(window)
        if self._unseen:
            return self._first_look(window, self._unseen.pop())
        return self._on_the_workbench(window)

    def _one_of(self, ways):
        return self._random.choices([*ways], [*ways.values()])[0]()

    def _on_the_workbench(self, window):
        random, workspace, frame = self._random, window.workspace, window.state.frame
        lacks_examples = not frame.project.dataset.has_examples
        ways = {
            # While it trains, every event waits for a frame.
            lambda: self.controls.use(window, workspace.top_bar.play): 60 * window.state.playing,
            lambda: self.controls.use_any(window, workspace.view): 60,
            lambda: self.controls.use_any(window, workspace): 8,
            lambda: self.controls.press_any(window): 2,
            lambda: self._press_one_of(window, _SHORTCUTS): 11,
            lambda: self._press(window, f"Ctrl+{random.randint(1, 9)}"): 1,
            lambda: self._go_to_a_page(window): 7,
            lambda: self._go_to(window, "train"): 1,
            lambda: self._press(window, "Ctrl+L"): 1.2,
            lambda: self._give_a_command(window): 7,
            lambda: self.controls.use(window, workspace.top_bar.export): 0.3,
            lambda: self._edit_while_training(window): 0.7,
            lambda: self._change_data_during_an_analysis(window): 0.5,
            lambda: self._step_or_practise(window): 1,
            lambda: self._answer_in_practice(window): 25 * (frame.quiz is not None),
            lambda: self._use_the_one(window, workspace.view, "New exercise…"): 4 * (frame.quiz is not None),
            lambda: self._add_to_a_layer(window): 0.7 + 10 * (frame.options.view == "train"),
            lambda: self._use_the_one(window, workspace.top_bar, "Schedule and clipping"): 0.4,
            lambda: self._press(window, "Ctrl+E"): 0.6 * bool(window.author.latest),
            lambda: self._dialogs.drop_a_file(window): 3 + 10 * lacks_examples,
            lambda: self._press(window, "Ctrl+N"): 6 * lacks_examples,
            lambda: self._paste(window): 0.2,
            lambda: self._resize(window): 0.2,
        }
        return self._one_of(ways)

    def _in_a_lesson(self, window):
        random, guide, editor = self._random, window.workspace.guide, window.workspace.editor
        ways = {
            lambda: self._press(window, "F7"): 40 * window.state.playing,
            lambda: self.controls.use_any(window, guide.stage): 40,
            lambda: self.controls.use_any(window, guide.panel): 20,
            lambda: self.controls.use_any(window, editor): 250 * bool(editor and editor.isVisible()),
            lambda: self._answer_the_question(window): 20,
            lambda: self._press(window, random.choice(("PgDown", "PgDown", "PgUp"))): 8,
            lambda: self.controls.press_any(window): 3,
            lambda: self._press_one_of(window, _SHORTCUTS): 10,
            lambda: self._press(window, "Ctrl+W"): 2,
            lambda: self._give_a_command(window): 4,
            lambda: self._resize(window): 0.5,
        }
        return self._one_of(ways)

    def _in_a_lecture(self, window):
        random = self._random
        ways = {
            lambda: self.controls.use_any(window, window.workspace): 30,
            lambda: self._press(window, *random.choices([*_CLICKER], [*_CLICKER.values()], k=2)): 40,
            lambda: self.controls.press_any(window): 3,
            lambda: self._press_one_of(window, _SHORTCUTS): 15,
            lambda: self._answer_the_question(window): 8,
            lambda: self._resize(window): 2,
        }
        return self._one_of(ways)

    def _press_one_of(self, window, keys):
        (key,) = self._random.choices([*keys], [*keys.values()])
        return self._press(window, key) if key not in self.controls.shunned else ()

    def _press(self, window, *keys):
        self._note(f"press {', '.join(keys)}")
        yield from hands.press(window, *keys)

    def _go_to(self, window, view):
        self._note(f"go to {view}")
        yield from hands.click(window.workspace.view_buttons[view])
        while window.state.frame.options.view != window.state.options.view:
            yield 5

    def _first_look(self, window, view):
        yield from self._go_to(window, view)
        yield from self.controls.use_any(window, window.workspace.view)

    def _go_to_a_page(self, window):
        _, (view, page) = self.controls.seldom_used([(f"page {each}", each, 1) for each in _PAGES], 3)
        if view != window.state.options.view:
            yield from self._go_to(window, view)
        if tab := getattr(window.workspace.view, "tabs", {}).get(page):
            yield from self.controls.use(window, tab)

    def _give_a_command(self, window):
        """This opens the menu, and the next actions go on through it."""
        bar = window.menuBar()
        disabled = {way for way, action in commands_in(bar) if not action.isEnabled() and len(way) == 2}
        ways = [way for way in self._commands if way not in disabled and way[-1] not in self.controls.shunned]
        named = [(" ▸ ".join(way), way, _DOORS.get(way[-1], 1) ** 3) for way in ways]
        name, (title, *self.controls.way) = self.controls.seldom_used(named, 3)
        self._note(f"open the menu for {name}")
        (menu,) = (each for each in bar.actions() if entry_name(each) == title)
        yield from hands.click(bar, bar.actionGeometry(menu).center())

    def _answer_the_question(self, window):
        """Of a lesson's step. A typed answer is right half of the time."""
        document = window.state.frame.document
        for words in (each for each in shown(window.workspace) if isinstance(each, StepWords)):
            offered = [each for each in (*words.choices, words.hint, words.show_me) if each.isVisible()]
            if words.field.isVisible() and words.field.isEnabled() and self._random.random() < 0.7:
                answer = document.lesson.steps[document.step].answer
                return self.controls.enter(window, words.field, str(self._random.choice((answer, 17))))
            if offered:
                return self.controls.use(window, self._random.choice(offered))
        return ()

    def _answer_in_practice(self, window):
        asked = window.state.frame.quiz.asked
        for box in (each for each in shown(window.workspace.view) if isinstance(each, AnswerBox)):
            if asked is None:
                return self.controls.use(window, box.go)
            right = "{} x {}".format(*asked.shape) if asked.shape else f"{asked.answer:.6f}"
            return self.controls.enter(window, box.field, self._random.choice((right, right, f"-{right}")))
        return ()

    def _add_to_a_layer(self, window):
        """Dropout and the like are behind a layer's menu, which opens their table."""
        if window.state.options.view != "train":
            yield from self._go_to(window, "train")
        train = window.workspace.view_named("train")
        if train.additions.isVisible():
            yield from self.controls.use_any(window, train.additions)
        elif kinds := [each.kind for each in shown(train) if isinstance(each, LayerControls)]:
            self.controls.way = ["Show these in a table"]
            yield from self.controls.use(window, self._random.choice(kinds))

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
        if self._random.random() < 0.6:
            yield from self._use_the_one(window, window.workspace.view, "Practice")
        else:
            yield from self.controls.use_any(window, window.workspace.view)

    def _use_the_one(self, window, within, name):
        found = (each for each in shown(within) if name_of(each).endswith(f"“{name}”"))
        return self.controls.use(window, control) if (control := next(found, None)) else ()

    def _paste(self, window):
        QApplication.clipboard().setText(self._random.choice(_PASTED))
        yield from self._press(window, "Ctrl+V")

    def _resize(self, window):
        size = self._random.choice(((1280, 720), (1366, 768), (1440, 900), (600, 400)))
        self._note(f"resize to {size}")
        yield lambda: window.resize(*size)
