"""Is the window showing this experiment? It must match a new workspace with new results."""

import time
from contextlib import nullcontext
from dataclasses import replace
from unittest import mock

import numpy as np
from msgspec import structs
from PySide6.QtWidgets import QCheckBox, QLabel, QSplitter

from playground.messages import Refusal
from playground.topics import trends
from playground.ui.base.worker import Worker
from playground.ui.pages.backprop.practice.answer_box import AnswerBox
from playground.ui.pages.bayes.evidence.table import RoundsTable
from playground.ui.pages.compare.table import RunsTable
from playground.ui.pages.surface.options import SurfaceOptions
from playground.ui.pages.train.data_picker import DataPicker
from playground.ui.panels.status import AnalysisStatus
from playground.ui.runtime.frame import Result, compose
from playground.ui.shell.workspace import Workspace
from playground.ui.widgets.choices import Choice
from playground.ui.widgets.controls import Section

# These report how long they took, which is never the same twice.
_TIMED = ("costs",)


class TooSlow(Exception):
    pass


def _as_asked(frame, name, shown):
    """A surface's axes stand still while the weights move inside them, so they are taken from the screen."""
    if name != "landscape" or shown.value is None:
        return frame
    asked = frame.options[SurfaceOptions]
    surface = structs.replace(asked, kind=asked.kind_for(frame.project), window=shown.value.surface.window)
    return replace(frame, options=frame.options.with_parts(surface))


def _at_shown_epochs(project, shown):
    """A trend keeps the epochs that it measured while training went on. They must be this very run's."""
    if not isinstance(shown.value, trends.Trend):
        return nullcontext()
    records, of_run = shown.value.records, {each.epoch: each for each in project.run.history.records}
    is_whole = (records[0].epoch, records[-1].epoch) == (min(of_run), project.epoch)
    if is_whole and all(
        np.array_equal(each.weights, of_run.get(each.epoch, each).weights) for each in records
    ):
        return mock.patch.object(trends, "path_records", return_value=records)
    return nullcontext()


def _was_started_earlier(analysis, result, frame):
    """What a long job had found stays up while its plan waits for Start again. It must be this very plan."""
    if result is None or not analysis.stands_alone:
        return False
    return result.request == analysis.request(replace(frame, asks_all=True))


def afresh(shown, seconds):
    """The frame for the same document and options, owing nothing to earlier frames."""
    deadline = time.monotonic() + seconds

    def progress(_):
        if time.monotonic() > deadline:
            raise TooSlow

    frame = replace(compose(shown.document, shown.options), asked=shown.asked)
    for analysis in shown.options.page.load().analyses:
        name = analysis.name
        if frame.lacks_examples:
            break
        if (request := analysis.request(frame)) is None:
            if _was_started_earlier(analysis, shown.results.get(name), frame):
                frame = replace(frame, results={**frame.results, name: shown.results[name]})
            continue
        result = Result(None, frame.project, request, is_complete=True)
        on_screen = shown.results.get(name, result)
        try:
            with np.errstate(all="ignore"), _at_shown_epochs(frame.project, on_screen):
                if name in _TIMED:
                    result = shown.results[name]
                else:
                    for value in analysis.steps(_as_asked(frame, name, on_screen), progress, {}):
                        result = replace(result, value=value)
        except Refusal as refusal:
            result = replace(result, value=None, refusal=refusal)
        frame = replace(frame, results={**frame.results, name: result})
    return frame


def _remarks_on_typing(workspace):
    """Practice has answered an empty field, or one without a number. A new window has not seen that key."""
    return any(box.remarks_on_typing for box in workspace.view.findChildren(AnswerBox))


def _contents(workspace, with_reply):
    """What it shows, by name. Left out: what is under the pointer, and how the work is getting on."""
    view, found = workspace.view, {}
    for number, card in enumerate(view.cards):
        figure = card.figure
        name = f"{type(figure).__name__} {number}"
        found[f"{name}: message"] = figure.message
        if not figure.message:
            found[f"{name}: titles"] = figure.title, figure.subtitle
            found |= {f"{name}: {column}": list(values) for column, values in figure.numbers()}
    passing = {card.caption for card in view.cards} | {
        status.words for status in view.findChildren(AnalysisStatus)
    }
    if not with_reply:
        passing |= {box.reply for box in view.findChildren(AnswerBox)}
    for part in (view, workspace.top_bar):
        name = type(part).__name__
        found[f"{name}: labels"] = {
            getattr(label, "full_text", label.text())
            for label in part.findChildren(QLabel)
            if label.isVisibleTo(workspace) and label not in passing and not label.isWindow()
        }
        found[f"{name}: controls"] = {
            (box.text(), box.isChecked())
            for box in part.findChildren(QCheckBox)
            if box.isVisibleTo(workspace)
        } | {
            (choice.accessibleName(), choice.currentText())
            for choice in part.findChildren(Choice)
            if choice.isVisibleTo(workspace) and not choice.isEditable()
        }
    return found


def _agree(shown, expected):
    if isinstance(expected, set):
        return shown == expected
    if shown is None or expected is None or isinstance(expected, str):
        return shown is not None and expected is not None and shown == expected
    shown, expected = np.asarray(shown), np.asarray(expected)
    if shown.shape != expected.shape or shown.dtype.kind != "f":
        return np.array_equal(shown, expected)
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    return np.allclose(shown, expected, rtol=1e-6, atol=1e-9 * scale, equal_nan=True)


def _shown_in(workspace, kind):
    return [card.figure for card in workspace.view.cards if isinstance(card.figure, kind)]


def _fold_alike(workspace, fresh):
    """Only the widgets know the unfolded sections, the browsed group of data, and the chosen rows."""
    for table, other in zip(*(each.view.findChildren(RunsTable) for each in (workspace, fresh)), strict=True):
        for item in table.grid.selectedItems():
            other.grid.item(item.row(), item.column()).setSelected(True)
        other.seed.setCurrentIndex(table.seed.currentIndex())
    for table, other in zip(_shown_in(workspace, RoundsTable), _shown_in(fresh, RoundsTable), strict=True):
        other.grid.setCurrentCell(table.grid.currentRow(), 0)
    headers = (each.header for each in workspace.view.findChildren(Section) if each.isVisible())
    is_open = {header.text(): header.isChecked() for header in headers}
    for picker, other in zip(
        *(each.view.findChildren(DataPicker) for each in (workspace, fresh)), strict=True
    ):
        other.group.setCurrentIndex(picker.group.currentIndex())
        other.group.activated.emit(picker.group.currentIndex())
    for section in fresh.view.findChildren(Section):
        section.header.setChecked(is_open.get(section.header.text(), False))


def differences(window, seconds):
    """(what, shown, expected) for a window that has settled."""
    frame = afresh(window.state.frame, seconds)
    fresh = Workspace(window, window.theme)
    try:
        fresh.present(frame)
        # A view that is short of room hides cards, and one that is never shown is not laid out.
        fresh.view.resize(window.workspace.view.size())
        sizes = {each.objectName(): each.size() for each in window.workspace.view.findChildren(QSplitter)}
        for splitter in fresh.view.findChildren(QSplitter):
            splitter.resize(sizes.get(splitter.objectName(), splitter.size()))
        fresh.view.present(frame)
        _fold_alike(window.workspace, fresh)
        with_reply = not _remarks_on_typing(window.workspace)
        shown, expected = _contents(window.workspace, with_reply), _contents(fresh, with_reply)
    finally:
        window.state.published.disconnect(fresh.present)
        for worker in fresh.findChildren(Worker):
            worker.shut_down()
        fresh.commands.menu_bar.deleteLater()
        fresh.deleteLater()
    return [
        (name, one - other, other - one) if isinstance(one, set) else (name, one, other)
        for name in shown | expected
        if not _agree(one := shown.get(name), other := expected.get(name))
    ]
