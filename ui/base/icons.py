"""The font of the icons, which is read from QtAwesome's own folder and installed nowhere."""

from functools import cache
from pathlib import Path

import qtawesome
from PySide6.QtGui import QIcon

_PREFIX = "mdi6"


@cache
def _font() -> qtawesome.IconicFont:
    """On Windows, `qtawesome.icon` would copy twelve fonts into the user's profile and register them.

    A font whose folder is given is only read.
    """
    folder = Path(qtawesome.__file__).with_name("fonts")
    font, names = (max(folder.glob(f"materialdesignicons6-*.{kind}")).name for kind in ("ttf", "json"))
    return qtawesome.IconicFont((_PREFIX, font, names, str(folder)))


def icon(name: str, color: str, disabled_color: str) -> QIcon:
    drawn: QIcon = _font().icon(f"{_PREFIX}.{name}", color=color, color_disabled=disabled_color)
    return drawn
