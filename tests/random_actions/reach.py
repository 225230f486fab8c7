"""Counts what a run has reached, and names what it has not."""

import re
import textwrap
from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

import playground.ui
from playground.data.sources import Listed
from playground.data.tables.table import Table
from playground.ui.base.language import CHINESE, spoken
from playground.ui.pages import VIEWS
from playground.ui.shell.export.sheet import FORMATS

from . import stock
from .names import commands_in

_WRITTEN = (*FORMATS, ".nnp", ".nnl", ".onnx", ".py", ".npz", ".md")


def _dialogs():
    sources = (path.read_text("utf-8") for path in Path(playground.ui.__file__).parent.rglob("*.py"))
    own = [
        name for source in sources for name in re.findall(r"^class (\w+)\(QDialog\)", source, re.MULTILINE)
    ]
    return [*own, "QFileDialog", "QMessageBox"]


def _circumstances(window, dialog):
    state, workspace = window.state, window.workspace
    frame, is_guided = state.frame, workspace.stage is not None
    document, experiment, practice = frame.document, frame.project.experiment, frame.options.practice
    layers, lesson = experiment.architecture.hidden, document.lesson
    step = lesson.steps[document.step or 0] if is_guided and lesson else None
    is_asked = step is not None and step.kind != "look"
    attempt = window.student._attempt
    return {
        "training": state.playing,
        "busy": not state.is_idle,
        "guided lesson": is_guided,
        "lesson's question": is_asked and step.kind == "predict",
        "lesson's task": is_asked and step.kind == "do",
        "answered rightly": is_asked and attempt is not None and attempt.is_solved,
        "answered wrongly": is_asked and attempt is not None and attempt.has_failed,
        "own lesson": lesson is not None and lesson.is_own,
        "lesson editor": workspace.editor is not None and workspace.editor.isVisible(),
        "presenting a page": window.is_presenting and not lesson,
        "presenting a lesson": window.is_presenting and lesson is not None,
        "tour": window.student.tour_stop is not None,
        "practice": frame.quiz is not None,
        "practice answered rightly": any(each.outcome == "right" for each in practice.attempts),
        "homework marked": getattr(dialog, "grades", None) is not None,
        "worked example": isinstance(experiment.data.source, Listed),
        "imported model": experiment.data.model is not None,
        "kept runs": bool(frame.project.kept_runs),
        "dropout": any(each.dropout for each in layers),
        "layer normalization": any(each.norm == "layer" for each in layers),
        "batch normalization": any(each.norm == "batch" for each in layers),
        "residual link": any(each.residual for each in layers),
        "schedule": experiment.training.schedule != "constant",
        "clipping": bool(experiment.training.clip),
        "undone": bool(document.future),
        "Chinese": spoken() == CHINESE,
        "NNDL": window.book == "NNDL",
        "dark": window.theme.dark,
        "larger text": window.theme.scale > 1,
    }


class Reach:
    def __init__(self, folder):
        self._folder = folder
        pages = (f"{view.name}/{page.name}" for view in VIEWS.values() for page in view.pages)
        known = {
            "Views": VIEWS,
            "Pages": pages,
            "Dialogs": _dialogs(),
            "Circumstances": (),
            "Tables": (path.name for path in (folder / stock.TABLES).iterdir() if "labels" not in path.name),
            "Menu commands given": (),
            "Files written": (*_WRITTEN, "homework"),
        }
        self._counts = {title: Counter(dict.fromkeys(names, 0)) for title, names in known.items()}
        # Each is a path of names through the menus.
        self.commands = dict[tuple[str, ...], None]()
        self._menu_bar = None

    def follow_menus(self, window):
        """A command counts whether it is given by its menu, its key or its button."""
        bar = window.workspace.commands.menu_bar
        if bar is self._menu_bar:
            return
        if self._menu_bar is None:
            window.exports.fill(window.workspace.commands.export)
            window.files.fill_recent(window.workspace.commands.recent)
        self._menu_bar = bar
        for menu in (window.workspace.commands.export, window.workspace.commands.recent):
            menu.aboutToShow.connect(lambda: self._follow(self._menu_bar))  # These are filled as they open.
        self._follow(bar)

    def _follow(self, bar):
        counts = self._counts["Menu commands given"]
        for path, action in commands_in(bar):
            if not action.property("is_counted"):
                action.setProperty("is_counted", True)
                self.commands[path] = None
                counts[name := " ▸ ".join(path)] += 0
                action.triggered.connect(partial(self._count_command, name))

    def _count_command(self, name, *_):
        self._counts["Menu commands given"][name] += 1

    def place_of(self, window):
        """Where the next action will be, as pairs of a title and a name."""
        dialog, frame = QApplication.activeModalWidget(), window.state.frame
        circumstances = _circumstances(window, dialog)
        self._counts["Circumstances"].update(dict.fromkeys(circumstances, 0))
        place = [("Circumstances", name) for name, holds in circumstances.items() if holds]
        if isinstance(source := frame.project.experiment.data.source, Table):
            name = source.name.replace("labels-idx1", "images-idx3")
            place += [("Tables", name)] * (name in self._counts["Tables"])
        if dialog:
            return [*place, ("Dialogs", type(dialog).__name__)]
        view = frame.options.view
        return [*place, ("Views", view), ("Pages", f"{view}/{frame.options.page.name}")]

    def count(self, place):
        for title, name in place:
            self._counts[title][name] += 1

    def report(self):
        written = self._counts["Files written"]
        written.update(path.suffix for path in self._folder.glob("?.*") if path.suffix in written)
        written["homework"] = sum(
            path.parent.name != stock.HOMEWORK for path in self._folder.rglob("homework.json")
        )
        lines, never = [], []
        for title, counts in self._counts.items():
            ordered = counts.items() if "Menu" in title else sorted(counts.items())
            lines.append(f"{title}: " + ", ".join(f"{name} {number:,}" for name, number in ordered if number))
            if missed := [name for name, number in ordered if not number]:
                never.append(f"NEVER REACHED, {title.lower()}: {', '.join(missed)}")
        wrapped = (textwrap.fill(line, 150, subsequent_indent="    ") for line in (*lines, *never))
        return "\n".join([*wrapped, *["Everything was reached."] * (not never)])
