"""One table of colors and sizes for the light and the dark look."""

from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from string import Template

from PySide6.QtGui import QColor, QFont, QIcon, QPalette

from .fonts import font_of, main_family
from .icons import icon_of

# token: (light, dark)
_COLORS = {
    "ground": ("#f3f5f9", "#12161d"),
    "card": ("#ffffff", "#1c222c"),
    "border": ("#dde2ea", "#323b49"),
    "grid": ("#e9edf2", "#29313d"),
    "ink": ("#1c2330", "#e8ecf2"),
    "muted": ("#5a667a", "#9ca8ba"),
    "faint": ("#aab3c2", "#5d6879"),
    "selected": ("#e4ebf7", "#2b384d"),
    "positive": ("#2166ac", "#4f9be8"),
    "negative": ("#e07b1a", "#f0913a"),
    "forward": ("#0d8a72", "#35c4a6"),
    "backward": ("#b0308f", "#e673c6"),
    "backward_tint": ("#f8e3f2", "#41243c"),
    "bypass": ("#6a4fd0", "#ab9bf5"),
    "bypass_glow": ("#d3c9f7", "#4d4385"),
    "dropped": ("#1c2330", "#000000"),
    "struck": ("#ffffff", "#e8ecf2"),
    "validation": ("#c53a3a", "#ff7b72"),
    "valley": ("#fffdf2", "#2f3750"),
    "peak": ("#7f77ad", "#8f86c9"),
    "last_layer": ("#c9a400", "#e8c547"),
    "glow": ("#f2b705", "#ffd54a"),
    "right_tint": ("#e3f4ee", "#1b3a35"),
    "warning_tint": ("#fff4dd", "#41351b"),
}
# After Okabe and Ito, and Paul Tol: told apart with any common color blindness.
_MORE_CLASSES = ("#009e73", "#cc79a7", "#b8a200", "#56b4e9", "#882255", "#999933", "#7f7f7f", "#6f5bd0")
# For those that would vanish on the dark ground.
_ON_DARK = {"#882255": "#c2406f"}
_BASE_FONT_PIXELS = 13


def asset(name: str) -> Path:
    return Path(str(resources.files("playground.assets") / name))


@dataclass(frozen=True)
class Theme:
    dark: bool = False
    scale: float = 1.0

    def hex(self, token: str) -> str:
        return _COLORS[token][self.dark]

    def color(self, token: str, opacity: float = 1.0) -> QColor:
        color = QColor(self.hex(token))
        color.setAlphaF(opacity)
        return color

    def class_color(self, number: int) -> QColor:
        """Class 0 is orange and class 1 blue, like a negative and a positive output."""
        colors = (self.hex("negative"), self.hex("positive"), *_MORE_CLASSES)
        color = colors[number % len(colors)]
        return QColor(_ON_DARK.get(color, color) if self.dark else color)

    def px(self, pixels: float) -> int:
        return round(pixels * self.scale)

    def font(self, pixels: float = _BASE_FONT_PIXELS, bold: bool = False) -> QFont:
        font = font_of(main_family())
        font.setPixelSize(self.px(pixels))
        font.setBold(bold)
        return font

    def icon(self, name: str, token: str = "ink") -> QIcon:
        return icon_of(name, self.hex(token), self.hex("faint"))

    def palette(self) -> QPalette:
        role = QPalette.ColorRole
        palette = QPalette(self.color("card"), self.color("ground"))
        for token, roles in {
            "card": (role.Base, role.ToolTipBase),
            "ground": (role.AlternateBase,),
            "ink": (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText),
            "selected": (role.Highlight,),
            "faint": (role.PlaceholderText,),
            "positive": (role.Link, role.Accent),
        }.items():
            for each in roles:
                palette.setColor(each, self.color(token))
        for each in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, self.color("faint"))
        return palette

    def style_sheet(self) -> str:
        values = {token: self.hex(token) for token in _COLORS}
        values |= {f"px{size}": f"{self.px(size)}px" for size in range(1, 50)}
        values |= {name: asset(f"{name}.svg").as_posix() for name in ("chevron", "check")}
        return Template(asset("style.qss").read_text("utf-8")).substitute(values)
