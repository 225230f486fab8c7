"""The fonts of the window and of what it exports."""

import re
from functools import cache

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
