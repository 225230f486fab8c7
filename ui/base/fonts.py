"""The fonts of the window and of what it exports."""

import os
import re
import sys
from functools import cache
from pathlib import Path

from PySide6.QtGui import QFont, QFontDatabase, QFontInfo
from PySide6.QtWidgets import QApplication

# Left to itself, a system may pick a Japanese font, in which many characters have other shapes.
_USUAL_CHINESE = (
    "Microsoft YaHei UI",
    "Microsoft YaHei",
    "PingFang SC",
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "WenQuanYi Micro Hei",
)
_USUAL_ON_WINDOWS = ("Segoe UI", "Tahoma")


def fonts_to_lend() -> Path | None:
    """On Windows, Qt's "offscreen" platform finds no font by itself. There it gets the system's folder."""
    is_offscreen = os.environ.get("QT_QPA_PLATFORM", "").startswith("offscreen")
    return Path(os.environ["WINDIR"], "Fonts") if sys.platform == "win32" and is_offscreen else None


def lend_fonts(folder: Path) -> None:
    """Qt reads the folder's single fonts. This adds the collections, which hold the Chinese ones."""
    for collection in folder.glob("*.ttc"):
        QFontDatabase.addApplicationFont(str(collection))
    if family := next(filter(QFontDatabase.hasFamily, _USUAL_ON_WINDOWS), None):
        QApplication.setFont(QFont(family, 9))


@cache
def chinese_family() -> str | None:
    installed = QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese)
    return next((name for name in (*_USUAL_CHINESE, *installed) if name in installed), None)


@cache
def main_family() -> str:
    """The real font behind an alias such as "Sans Serif", which other programs would not know."""
    return QFontInfo(QApplication.font()).family()


def font_of(family: str) -> QFont:
    """A Chinese font is the fallback in every language, since users' own names may be Chinese."""
    return QFont([family, *filter(None, [chinese_family()])])


def with_chinese_fonts(svg: bytes) -> bytes:
    """Add the usual Chinese fonts to an SVG, which may be opened on a computer that lacks ours."""
    families = dict.fromkeys(filter(None, (main_family(), chinese_family(), *_USUAL_CHINESE)))
    listed = ", ".join(f"'{family}'" for family in families)
    own = f'font-family="{re.escape(main_family())}(,[^"]*)?"'
    return re.sub(own.encode(), f'font-family="{listed}, sans-serif"'.encode(), svg)
