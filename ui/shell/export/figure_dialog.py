"""Saving or copying one figure, or saving its movie, with a preview."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QImage, QKeyEvent, QKeySequence, QPixmap
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel, QProgressBar, QWidget

from playground.files.movies import MOVIE_FORMATS
from playground.messages import Refusal
from playground.topics.replay import past_records

from ...base.text import explain, tr
from ...base.theme import Theme
from ...base.worker import Worker
from ...figures.figure import Figure
from ...runtime.frame import Frame
from ...widgets.choices import Choice, translated
from ...widgets.controls import button, column, label, labeled, panel, row
from ...widgets.number_field import NumberField
from .filming import Camera, check_movie
from .sheet import FORMATS, Sheet
from .storyboard import EPOCHS, SECONDS, Storyboard
from .style import SHAPES, SIDES, Style, Zoom
from .style_form import StyleForm

# (parent, stem, suffix, the format's name, other suffixes that may be typed) -> where to save, or None
AskWhere = Callable[[QWidget, str, str, str, Collection[str]], Path | None]

_TEXT_PERCENTS = (70, 85, 100, 125, 150, 175, 200)
# The preview waits for a pause in the typing.
_PAUSE_MILLISECONDS = 250
_FORM_WIDTH = 340


class FigureDialog(QDialog):
    saved = Signal(Path)

    def __init__(
        self,
        theme: Theme,
        kind: type[Figure],
        frame: Frame,
        zoom: Zoom,
        ask_where: AskWhere,
        settings: QSettings,
        parent: QWidget,
    ) -> None:
        # This may refuse, and so comes before there is a dialog to clean up.
        sheet = Sheet(kind, frame)
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(tr("Export the figure"))
        self._kind, self._frame, self._ask_where, self._settings = kind, frame, ask_where, settings
        self.sheet, self._board = sheet, Storyboard.of(kind, frame)
        self._camera: Camera | None = None
        self._worker = Worker(self)
        self._worker.finished.connect(self._finish)
        self._worker.failed.connect(self._fail)
        self.pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self.pause.timeout.connect(self._refresh)
        self.form = StyleForm(theme, sheet, zoom)
        self.form.edited.connect(self.pause.start)
        self._make_controls()
        self._arrange(theme, parent)
        self._recall()
        self._refresh()
        self.format.setFocus()

    def start_with_a_movie(self) -> None:
        if self._board and _value_of(self.format) not in MOVIE_FORMATS:
            self.format.show_value(".gif")
            self._refresh()

    def _make_controls(self) -> None:
        board = self._board
        formats = {suffix: name for suffix, name in FORMATS.items() if board or suffix not in MOVIE_FORMATS}
        shapes = {"figure": tr("As the figure needs")} | {key: tr(each.label) for key, each in SHAPES.items()}
        self.format, self.shape = (
            Choice("", translated(formats)),
            Choice("", shapes | {"free": tr("Free size")}),
        )
        self.text_size = Choice("", {percent: f"{percent} %" for percent in _TEXT_PERCENTS})
        self.text_size.setToolTip(tr("Lines and marks grow with the text. 150 % suits a large hall."))
        self.sides = [NumberField("", SIDES[0], SIDES[-1]) for _ in range(2)]
        self.seconds, self.epochs = (NumberField("", each[0], each[-1]) for each in (SECONDS, EPOCHS))
        if board:
            self.seconds.show_value(board.usual_seconds)
            self.epochs.show_value(board.usual_epochs)
        for choice in (self.format, self.shape, self.text_size):
            choice.chosen.connect(self._refresh)
        for field in self.sides:
            field.entered.connect(lambda: self.shape.show_value("free"))
        for field in (*self.sides, self.seconds, self.epochs):
            field.entered.connect(self._refresh)

    def _arrange(self, theme: Theme, window: QWidget) -> None:
        px = theme.px
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setProperty("look", "preview")
        self.preview.setAccessibleName(tr("Preview"))
        width = min(px(760), window.width() - px(_FORM_WIDTH) - 110)
        self.preview.setFixedSize(width, min(px(500), window.height() - px(170)))
        self.note, self.problem = label(look="muted", wrap=True), label(look="problem", wrap=True)
        self.progress = QProgressBar(maximum=100, textVisible=False)
        self.progress.setAccessibleName(tr("Progress"))
        self.progress.hide()
        self._worker.progressed.connect(self._show_progress)
        self.cancel = button(tr("Cancel"), self.reject)
        self.copy = button(tr("Copy the picture"), self._copy)
        self.save = button(tr("Save…"), self._save, "primary")
        self.save.setShortcut(QKeySequence(QKeySequence.StandardKey.Save))

        def fields(*named: tuple[str, QWidget], first: int = 1) -> QWidget:
            line = row(*(labeled(*each) for each in named), spacing=px(6))
            for place in range(len(named)):
                line.setStretch(place, 1 if place else first)
            return panel(line)

        self._movie = fields((tr("Length, seconds"), self.seconds), (tr("Epochs to train"), self.epochs))
        self._sizes = fields((tr("Width, pixels"), self.sides[0]), (tr("Height"), self.sides[1]))
        self._look = panel(
            column(
                fields((tr("Proportions"), self.shape), (tr("Text size"), self.text_size), first=2),
                self._sizes,
                panel(look="rule"),
                self.form,
                spacing=px(8),
            )
        )
        parts = fields((tr("Format"), self.format)), self._movie, self._look, None
        self._controls = panel(column(*parts, spacing=px(8)))
        self._controls.setFixedWidth(px(_FORM_WIDTH))
        words = panel(column(self.problem, self.note, self.progress, spacing=px(4)))
        words.setFixedWidth(width)
        words.setMinimumHeight(px(40))
        buttons = row(None, self.cancel, self.copy, self.save, spacing=px(8))
        top = row(column(self.preview, None), self._controls, spacing=px(16))
        bottom = row(words, column(None, buttons), spacing=px(16))
        self.setLayout(column(top, bottom, spacing=px(10), margins=(px(16),) * 4))
        order = [self.format, self.seconds, self.epochs, self.shape, self.text_size, *self.sides]
        order += [*self.form.fields, self.cancel, self.copy, self.save]
        for first, second in pairwise(order):
            self.setTabOrder(first, second)

    # What is remembered from one export to the next

    def _remembered(self) -> dict[str, Choice]:
        return {"format": self.format, "shape": self.shape, "text": self.text_size}

    def _recall(self) -> None:
        for (name, choice), usual in zip(self._remembered().items(), (".png", "figure", 100), strict=True):
            saved = str(self._settings.value(f"export/{name}"))
            choice.show_value(next((each for each in choice.choices if str(each) == saved), usual))
        size = self._settings.value("export/size")
        size = size if isinstance(size, QSize) else self.sheet.pixels
        self._show_sides(size)

    def _remember(self) -> None:
        for name, choice in self._remembered().items():
            self._settings.setValue(f"export/{name}", str(_value_of(choice)))
        self._settings.setValue("export/size", QSize(*(field.value() for field in self.sides)))

    # The preview

    def _show_sides(self, size: QSize) -> None:
        for field, side in zip(self.sides, (size.width(), size.height()), strict=True):
            field.show_value(side)

    @property
    def _more_epochs(self) -> int:
        return self.epochs.value() if self._board and self._board.needs_training else 0

    def _style(self, suffix: str) -> Style:
        """Lay the preview's sheet out for this format, or refuse."""
        shape, board = str(_value_of(self.shape)), self._board if suffix in MOVIE_FORMATS else None
        pixels = QSize(*(field.value() for field in self.sides)) if shape == "free" else None
        percent = _TEXT_PERCENTS[self.text_size.currentIndex()]
        style = replace(self.form.chosen(), shape=SHAPES.get(shape), pixels=pixels, text_percent=percent)
        if board is None:
            self.sheet.restyle(style)
            return style
        check_movie(suffix, pixels)
        if not board.needs_training:
            board.check()
        # A range with one end can be judged only against the trained figure, which gives the other.
        x, y = ((None, None) if board.needs_training and None in ends else ends for ends in style.ranges)
        shown = replace(style, ranges=(x, y))
        self.sheet.restyle(shown, board.widest_stamp(self._more_epochs), board.present_stamp)
        return style

    def _refresh(self) -> None:
        self.pause.stop()
        suffix = str(_value_of(self.format))
        is_movie, is_table = suffix in MOVIE_FORMATS, suffix == ".csv"
        self._movie.setVisible(is_movie)
        self.epochs.parentWidget().setVisible(bool(self._more_epochs))  # type: ignore[union-attr]
        self._look.setVisible(not is_table)
        # The size that a walk needs is known only once all its stops have been measured.
        is_walk = is_movie and bool(self._board and self._board.stops)
        self._sizes.setVisible(not (is_walk and _value_of(self.shape) == "figure"))
        self.copy.setVisible(not (is_movie or is_table))
        try:
            if not is_table:
                self._style(suffix)
                self._show_sides(self.sheet.pixels)
                self.form.show_own_ranges(self.sheet, not (is_movie and self._more_epochs))
                self._show_picture(self.sheet.image(self._fitted(self.sheet.pixels)))
        except Refusal as refusal:
            self._tell(problem=explain(refusal))
            self._offer_saving(False)
        else:
            self._tell(tr("The plotted numbers, at full precision.") if is_table else self._notes(is_movie))
            self._offer_saving(True)

    def _notes(self, is_movie: bool) -> str:
        notes, board, project = [], self._board, self._frame.project
        if is_movie and board and board.stops:
            notes.append(tr("The movie has a picture for each of the {count} steps.", count=len(board.stops)))
        elif is_movie and self._more_epochs:
            notes.append(tr("A copy of the network is trained for the movie. Yours stays as it is."))
        elif is_movie:
            first, last = past_records(project)[0].epoch, project.epoch
            notes.append(
                tr(
                    "The movie plays epochs {first:,} to {last:,}, and ends on this picture.",
                    first=first,
                    last=last,
                )
            )
        if self.sheet.layout.text_percent < self.sheet.style.text_percent:
            notes.append(
                tr(
                    "In these proportions the figure has room for text of {percent} %.",
                    percent=self.sheet.layout.text_percent,
                )
            )
        return " ".join(notes)

    def _tell(self, note: str = "", problem: str = "") -> None:
        for place, text in ((self.note, note), (self.problem, problem)):
            place.setText(text)
            place.setVisible(bool(text))

    def _offer_saving(self, is_offered: bool) -> None:
        self.copy.setEnabled(is_offered)
        self.save.setEnabled(is_offered)

    def _fitted(self, size: QSize) -> QSize:
        room = (self.preview.size() - QSize(20, 20)) * self.devicePixelRatioF()
        return size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))

    def _show_picture(self, image: QImage) -> None:
        if (size := self._fitted(image.size())) != image.size():
            image = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        picture = QPixmap.fromImage(image)
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(picture)

    # Saving

    def _take_typed(self) -> bool:
        """Whether all that was typed can be used."""
        self._refresh()
        return self.save.isEnabled()

    def _copy(self) -> None:
        if self._take_typed():
            QApplication.clipboard().setImage(self.sheet.image())
            self._remember()
            self.accept()

    def _save(self) -> None:
        if not self._take_typed():
            return
        stem, suffix = getattr(self._kind, "name", "figure"), str(_value_of(self.format))
        stem = f"demo-{stem}" if self._frame.is_example else stem
        if (path := self._ask_where(self, stem, suffix, self.format.currentText(), FORMATS)) is None:
            return
        suffix = path.suffix.lower()
        try:
            if suffix not in MOVIE_FORMATS:
                if suffix != ".csv":
                    self._style(suffix)
                self.sheet.save(path)
                self._finish(path)
            else:
                self._film(self._board or Storyboard.required(self._kind, self._frame), path)
        except Refusal as refusal:
            self._tell(problem=explain(refusal))

    def _film(self, board: Storyboard, path: Path) -> None:
        style = self._style(path.suffix.lower())
        camera = self._camera = Camera(self)
        camera.painted.connect(self._show_picture)
        film = partial(camera.film, board, style, path, self._more_epochs, self.seconds.value())
        self._tell(tr("Writing {name}…", name=path.name))
        self._show_filming(True)
        self._worker.start(film)

    def _show_progress(self, share: float) -> None:
        self.progress.setValue(round(100 * share))

    def _show_filming(self, is_filming: bool) -> None:
        self.progress.setValue(0)
        self.progress.setVisible(is_filming)
        self.cancel.setFocus()
        self._controls.setEnabled(not is_filming)
        self._offer_saving(not is_filming)

    def _stop_filming(self) -> None:
        self._worker.cancel()
        if self._camera:
            self._camera.close()
        self._camera = None
        self._show_filming(False)

    def _finish(self, path: Path) -> None:
        self._remember()
        self.saved.emit(path)
        self.accept()

    def _fail(self, error: Exception) -> None:
        self._stop_filming()
        self._refresh()
        if not isinstance(error, Refusal):
            raise error
        self._tell(problem=explain(error))

    def reject(self) -> None:
        """While a movie is being made, only that is cancelled, and the settings stay."""
        if self._camera is None:
            super().reject()
        else:
            self._stop_filming()
            self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        """A window that quits only hides its dialogs, so this is the place to clean up, and not `done`."""
        if not event.spontaneous():  # Minimizing is spontaneous.
            self.pause.stop()
            self._stop_filming()
            self._worker.shut_down()
            self.sheet.close()
        super().hideEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter presses the button that has the focus, and elsewhere takes what was typed."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and isinstance(focused := self.focusWidget(), QAbstractButton):
            focused.click()
        elif is_enter and self._camera is None:
            self._refresh()
        else:
            super().keyPressEvent(event)


def _value_of(choice: Choice) -> object:
    return list(choice.choices)[choice.currentIndex()]
