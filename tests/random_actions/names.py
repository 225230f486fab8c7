"""Names of what is on the screen that stay the same in either language, so that uses can be counted."""

import re
from functools import cache

from playground.ui.base.language import CHINESE, catalog
from playground.ui.base.nndl_terms import with_nndl_terms
from playground.ui.base.text import without_mnemonic
from playground.ui.pages import VIEWS

# The entries of these menus are the user's files, or the figures of the page.
_CHANGING = ("Open recent", "Figure", "Movie")
ANY = "(any)"
_LONGEST_NAME = 60


@cache
def _english():
    """By the Chinese, in the terms of either book. Where two texts share theirs, a view's name counts."""
    chinese = catalog(CHINESE)
    texts = [
        *(each for each in chinese if len(each) < _LONGEST_NAME),
        *(view.label for view in VIEWS.values()),
    ]
    return {words: each for each in texts for words in (chinese[each], with_nndl_terms(chinese[each], each))}


def in_english(words):
    stem = words.removesuffix("…")
    return _english().get(words) or _english().get(stem, stem) + words[len(stem) :]


def entry_name(action, menu_name=""):
    if menu_name in _CHANGING:
        return ANY
    # A name after a colon is that of the machine in use, and what follows a tab is a key.
    words = re.sub(r"(\s*[:：]|\t).*?(…?)$", r"\2", action.text())
    name = without_mnemonic(in_english(words))
    return "Play" if name == "Pause" else name


def commands_in(menu, path=()):
    """The names that lead to each command of a menu or a menu bar, with its action."""
    for action in menu.actions():
        if action.isVisible() and not action.isSeparator():
            names = (*path, entry_name(action, path[-1] if path else ""))
            if submenu := action.menu():
                yield from commands_in(submenu, names)
            else:
                yield names, action
