import pytest
import qtawesome
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon

from playground.ui.base.theme import Theme


@pytest.mark.parametrize("ratio", [1.0, 2.0])
def test_a_kept_icon_is_what_qtawesome_draws(qapp, ratio):
    for theme in (Theme(), Theme(dark=True)):
        drawn = qtawesome.icon("mdi6.undo", color=theme.hex("ink"), color_disabled=theme.hex("faint"))
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Disabled, QIcon.Mode.Normal):
            kept, new = (each.pixmap(QSize(20, 20), ratio, mode) for each in (theme.icon("undo"), drawn))
            assert kept.toImage() == new.toImage()
