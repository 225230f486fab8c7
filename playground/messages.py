"""Words that the engine hands to the user, kept translatable without importing Qt."""

import re
from collections.abc import Mapping
from numbers import Integral

# Messages are written in the plural. List here every noun whose count can be 1.
_NOUNS = "cell column draw example input link map network neuron output row round step unit value weight"
_SINGULARS = {f"{noun}s": noun for noun in _NOUNS.split()} | {"classes": "class"}
_COUNTED = re.compile(
    r"(\{(count|total|more|rows|width)(?::,)?\} (?:\{part\} |training |test |hidden |more )?)"
    rf"({'|'.join(_SINGULARS)})\b"
)
# A refusal may quote a file, which can hold control characters, and words of any length.
_UNSHOWABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_ENDLESS_WORD = re.compile(r"(\S{300})\S+")


def mark(text: str) -> str:
    """Mark text that the window translates when it shows it."""
    return text


class Text(str):
    """English words that carry their own translations, as the texts of a lesson do."""

    translations: Mapping[str, str]

    def __new__(cls, english: str = "", translations: Mapping[str, str] | None = None) -> "Text":
        text = super().__new__(cls, english)
        text.translations = translations or {}
        return text


class Verbatim(Text):
    """Words that a user has written. They are never translated, and no term in them is swapped."""


def filled(template: str, values: Mapping[str, object]) -> str:
    """The template with its values put in, and with "1 example" in place of "1 examples"."""
    if any(isinstance(value, Integral) and value == 1 for value in values.values()):
        template = _COUNTED.sub(
            lambda found: found[1] + _SINGULARS[found[3]] if values[found[2]] == 1 else found[0], template
        )
    return template.format(**values)


def _showable(text: str) -> str:
    return _ENDLESS_WORD.sub(r"\1…", _UNSHOWABLE.sub("\N{REPLACEMENT CHARACTER}", text))


class Refusal(ValueError):
    """Something the user asked for cannot be done, and why.

    The template and its values stay apart so that the window can translate the template first.
    """

    def __init__(self, template: str, /, **values: object) -> None:
        values = {name: _showable(value) if type(value) is str else value for name, value in values.items()}
        super().__init__(filled(template, values))
        self.template = template
        self.values = values

    def to_keep(self) -> "Refusal":
        """Drop the traceback before storing a refusal.

        A traceback keeps all the job's variables alive, so each stored refusal would keep the one before it.
        """
        self.__context__ = self.__cause__ = None
        return self.with_traceback(None)
