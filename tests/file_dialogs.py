"""Answers Qt's own file dialogs, which hold up their caller until they close."""

from contextlib import contextmanager

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox


@contextmanager
def naming(app, *names, replace=False):
    """Types each name into the next file dialog; None cancels. Gives the questions that the dialogs ask."""
    left, questions = list(names), []

    def type_name():
        if not isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
            return
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        if not field.hasFocus():
            dialog.activateWindow()
            field.setFocus()
            return
        if not left or (name := left.pop(0)) is None:
            dialog.reject()
            return
        field.setCompleter(None)
        field.selectAll()
        QTest.keyClicks(field, str(name))
        QTest.keyClick(field, Qt.Key.Key_Return)

    def answer():
        box = QApplication.activeModalWidget()
        if isinstance(box, QMessageBox) and isinstance(box.parent(), QFileDialog):
            questions.append(box.text())
            choice = QMessageBox.StandardButton.Yes if replace else QMessageBox.StandardButton.No
            QTest.mouseClick(box.button(choice), Qt.MouseButton.LeftButton)

    timers = [QTimer(interval=5), QTimer(interval=5)]
    for timer, act in zip(timers, (type_name, answer), strict=True):
        timer.timeout.connect(act)
        timer.start()
    try:
        yield questions
        app.wait(lambda: not left)
        app.settle()
    finally:
        for timer in timers:
            timer.stop()


def save_as(app, path):
    with naming(app, path):
        app.press("Ctrl+Shift+S")
    return path


@contextmanager
def when_asked(*acts):
    """Hands each file dialog that opens to the next of `acts`, and cancels the rest. Gives them all."""
    opened, timers = [], []

    def look():
        if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog) and dialog not in opened:
            opened.append(dialog)
            watch()  # A timer does not fire again while its own call is held up by a dialog.
            (acts[len(opened) - 1] if len(opened) <= len(acts) else QFileDialog.reject)(dialog)

    def watch():
        timers.append(QTimer(interval=5, timeout=look))
        timers[-1].start()

    watch()
    try:
        yield opened
    finally:
        for timer in timers:
            timer.stop()
