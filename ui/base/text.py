"""Translation, and the one way in which numbers are written and read."""

import html
import re
from collections.abc import Iterable

from playground.messages import Refusal, Verbatim, filled

from .book import in_book
from .language import translated

MINUS = "−"
_MOST_QUOTED = 40


def tr(text: str, /, **values: object) -> str:
    if isinstance(text, Verbatim):
        return str(text)
    words = in_book(translated(text), text)
    return filled(words, values) if values else words


def explain(refusal: Refusal) -> str:
    return tr(refusal.template, **refusal.values)


def listed(items: Iterable[str]) -> str:
    """Words in a row, with the comma that the language has for lists."""
    return tr("{items}, {item}", items="", item="").join(items)


def without_mnemonic(text: str) -> str:
    """A menu's text without the mark of its key, which Chinese adds in brackets."""
    return re.sub(r"\(&\w\)|&(?=\w)", "", text)


def plain_tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is rich text; users' names must never be taken for markup."""
    return f"<p style='white-space:pre'>{html.escape(text)}</p>"


def fixed(value: float, digits: int) -> str:
    """Write `digits` decimals, or use an exponent if the number is too small or too large for that."""
    if value != 0 and not 0.95 * 10.0**-digits <= abs(value) < 1e6:
        mantissa, exponent = f"{value:.{min(digits, 4) - 1}e}".split("e")
        return f"{mantissa}e{int(exponent)}".replace("-", MINUS)
    return f"{value + 0.0:.{digits}f}".replace("-", MINUS)


def short(value: float, significant: int = 3) -> str:
    """As few characters as give `significant` digits; whole digits are not rounded away."""
    if 10**significant <= abs(value) + 0.5 < 1e7:
        return f"{value:.0f}".replace("-", MINUS)
    mantissa, _, exponent = f"{value + 0.0:.{significant}g}".partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", MINUS)


def percent(share: float, digits: int = 1) -> str:
    return f"{100 * share:.{digits}f} %"


def parse_number(text: str) -> float:
    """The value of a number or an expression, such as 1e-3 or 1 + sin(pi/4)."""
    from playground.topics.autodiff.arithmetic import value_of  # Not needed to open the window.

    try:
        return value_of(text.strip())
    except Refusal as refusal:
        shown = text if len(text) <= _MOST_QUOTED else text[:_MOST_QUOTED] + "…"
        raise Refusal("“{text}” is not a number. {cause}", text=shown, cause=explain(refusal)) from None
