"""Users' names as text that every kind of document can hold."""

import re

# Control characters but tabs and line ends, halves of surrogate pairs, and what XML calls no character.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def writable(text: str) -> str:
    """Put the replacement character, �, for each character that XML, Markdown or a PDF cannot hold."""
    return _UNWRITABLE.sub("\N{REPLACEMENT CHARACTER}", text)
