"""Saving or copying one figure, with a preview."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QWidget

from playground.messages import Refusal

from ...base.text import explain, tr
from ...base.theme import Theme
from ...figures.figure import Figure
from ...runtime.frame import Frame
from ...widgets.choices import Choice, translated
from ...widgets.controls import button, column, label, labeled, row
from ...widgets.number_field import NumberField
from .sheet import FORMATS, SIDES, Sheet

# (parent, stem, suffix, the format's name) -> where to save, or None
AskWhere = Callable[[QWidget, str, str, str], Path | None]


class FigureDialog(QDialog):
    def __init__(
        self, theme: Theme, kind: type[Figure], frame: Frame, ask_where: AskWhere, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Export the figure"))
        self._kind, self._frame, self._ask_where, px = kind, frame, ask_where, theme.px
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setProperty("look", "preview")
        self.preview.setAccessibleName(tr("Preview"))
        self.preview.setFixedSize(min(px(700), parent.width() - 80), min(px(460), parent.height() - 160))
        self.format = Choice("", translated(FORMATS)).fitted()
        self.sides = [NumberField("", SIDES[0], SIDES[-1]) for _ in range(2)]
        with Sheet(kind, frame) as sheet:
            for field, side in zip(self.sides, (sheet.pixels.width(), sheet.pixels.height()), strict=True):
                field.show_value(side)
                field.entered.connect(self._show_preview)
        self.problem = label(look="problem", wrap=True)
        self.problem.hide()
        self.copy = button(tr("Copy the picture"), self._copy)
        self.save = button(tr("Save…"), self._save, "primary")
        names = (tr("Format"), tr("Width, pixels"), tr("Height"))
        settings = map(labeled, names, (self.format, *self.sides))
        buttons = column(None, row(button(tr("Cancel"), self.reject), self.copy, self.save))
        bottom = row(*settings, None, buttons, spacing=px(8))
        self.setLayout(column(self.preview, self.problem, bottom, spacing=px(10), margins=(px(16),) * 4))
        self._show_preview()

    def _sheet(self) -> Sheet:
        return Sheet(self._kind, self._frame, QSize(*(field.value() for field in self.sides)))

    def _show_preview(self) -> None:
        ratio, room = self.devicePixelRatioF(), self.preview.size() - QSize(20, 20)
        with self._sheet() as sheet:
            fitted = sheet.pixels.scaled(room * ratio, Qt.AspectRatioMode.KeepAspectRatio)
            picture = QPixmap.fromImage(sheet.image(fitted))
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)

    def _copy(self) -> None:
        self._take_typed_sides()
        with self._sheet() as sheet:
            QApplication.clipboard().setImage(sheet.image())
        self.accept()

    def _take_typed_sides(self) -> None:
        for field in self.sides:
            field.interpretText()

    def _save(self) -> None:
        self._take_typed_sides()
        suffix = list(FORMATS)[self.format.currentIndex()]
        if (path := self._ask_where(self, self._kind.name, suffix, self.format.currentText())) is None:
            return
        try:
            with self._sheet() as sheet:
                sheet.save(path)
        except Refusal as refusal:
            self.problem.setText(explain(refusal))
            self.problem.show()
        else:
            self.accept()
