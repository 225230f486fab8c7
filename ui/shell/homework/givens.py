"""The drawing and the given numbers of an answer sheet."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from playground.course.practice.questions import Question
from playground.network.links import BIAS, Unit

from ...base.text import tr
from ...base.theme import Theme
from ...figures.explanation import Explanation
from ...figures.matrix_layout import MatrixLayout
from ...figures.notation import Notation
from ...widgets.math_lines import MathLine, Typesetting, as_words
from ..export.solution import MatrixLine, MatrixSection, Section
from ..worked.sketch import draw_sketch

_MATH_SIZE, _GRID_SCALE = 17, 0.8
# Matrices are never shrunk to fit a height, since their card scrolls.
_AMPLE_HEIGHT = 2_000


class Drawing(QWidget):
    """It lights the unit or the link that the focused box asks about."""

    def __init__(self, theme: Theme, notation: Notation) -> None:
        super().__init__()
        self._theme, self._notation = theme, notation
        self.lit: Sequence[Unit] = ()
        self.setAccessibleName(tr("Network"))
        self.setFixedHeight(theme.px(34 * max(*notation.architecture.sizes, 2) + 8))

    def light(self, question: Question) -> None:
        link = question.link
        if link is None:
            self.lit = [] if question.kind == "error" else [question.unit]
        else:
            self.lit = [(link.source, link.source_unit)] * (link.source != BIAS) + [(link.layer, link.unit)]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_sketch(painter, self._theme, QRectF(self.rect()), self._notation, self.lit)


class _Numbers(QWidget):
    def __init__(self, theme: Theme, section: Explanation, width: int) -> None:
        super().__init__()
        # A line may break between two numbers, but not between a name and its value.
        lines = [MathLine(row.math.html.replace(" = ", "\u00a0= "), row.remark) for row in section.rows]
        self._setting = Typesetting(theme, lines, width, _MATH_SIZE)
        self.setAccessibleName(as_words(lines))
        self.setFixedSize(width, round(self._setting.height) + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._setting.draw(painter, QRectF(self.rect()))


class _Matrices(QWidget):
    def __init__(self, theme: Theme, lines: Sequence[MatrixLine], digits: int, width: int) -> None:
        super().__init__()
        room = QSizeF(width / _GRID_SCALE, _AMPLE_HEIGHT)
        self._grids = MatrixLayout(theme, [line.tokens for line in lines], digits, room, keeps_digits=True)
        self.setAccessibleName(
            as_words([MathLine(f"{each.name} = {each.values.tolist()}") for each in self._grids.grids])
        )
        self.setFixedSize(width, round(_GRID_SCALE * self._grids.height) + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.scale(_GRID_SCALE, _GRID_SCALE)
            self._grids.draw(painter)


def given_numbers(theme: Theme, section: Section, width: int) -> list[QWidget]:
    """Matrices stand in pairs: the inputs with the targets, and each layer's weights with its biases."""
    if isinstance(section, MatrixSection):
        starts = range(0, len(section.lines), 2)
        return [_Matrices(theme, section.lines[n : n + 2], section.digits, width) for n in starts]
    assert isinstance(section, Explanation)
    return [_Numbers(theme, section, width)]
