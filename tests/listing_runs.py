"""Runs the program of one step, as a student would after copying it."""

import runpy
from contextlib import redirect_stdout
from dataclasses import replace
from io import StringIO

import numpy as np

from playground.files.listing import listing_of
from playground.files.listing.program import program
from playground.network.families import family_of, originals
from playground.network.links import ACTIVATION_PARAMETER, BIAS, MIXTURE, SCALE, SHIFT
from playground.topics.backprop.walk import stops_of


def assert_close(found, expected, name=""):
    assert np.shape(found) == np.shape(expected), name
    assert np.all(np.abs(found - expected) <= 1e-9 * np.maximum(np.abs(expected), 1e-3)), name


def run(text, folder, **given):
    """Gives the program's names, and what it prints."""
    (path := folder / "backprop.py").write_text(text, "utf-8")
    with redirect_stdout(StringIO()) as printed:
        return runpy.run_path(str(path), given), printed.getvalue()


def checked_run(trace, letters, folder):
    """Before and after each line, every value that the window would show must be the program's own."""
    listing, checked = listing_of(trace, letters), []
    assert {stop for line in listing.lines for stop in line.stops} == {*stops_of(trace.project, "layer")}

    def check(names, number, part):
        for value in getattr(listing.lines[number], part):
            assert_close(names[value.name], value.numbers, listing.lines[number].code)
        checked.append(number)

    def watched(number, line):
        before, after = (f"check(globals(), {number}, '{part}')" for part in ("operands", "results"))
        return line if line.is_given else replace(line, code=f"{before}\n{line.code}\n{after}")

    lines = tuple(watched(*each) for each in enumerate(listing.lines))
    names, _ = run(program(replace(listing, lines=lines)), folder, check=check)
    assert len(checked) == 2 * sum(not line.is_given for line in lines)
    return names


def _entry(architecture, layout, link):
    """The array that holds a link's weight, and its place in there."""
    if link.layer != MIXTURE and (family := family_of(architecture)):
        letter, place = originals(family)[link]
        return letter, np.ravel_multi_index(place, (family.units,) * len(place)) if place else 0
    letter = "gamma" if link.layer < 1 or architecture.layer(link.layer).activation == "prelu" else "beta"
    names = {BIAS: "b{}", ACTIVATION_PARAMETER: letter + "{}", MIXTURE: "mixture", link.layer - 1: "W{}"}
    names |= {SCALE: "scale{}", SHIFT: "shift{}"}
    block = layout.block(link.layer, link.source)
    name = names.get(link.source, "W{}_from{}").format(link.layer, link.source)
    return name, block.slot(link) - block.slots.start


def gathered(trace, names, prefix=""):
    """The program's weights, or with the prefix "d" their gradients, as the engine's flat vector.

    All links of a tied weight must agree.
    """
    layout, found = trace.network.layout, {}
    for link in layout.links:
        if (number := layout.weight_number(link)) is not None:
            name, place = _entry(trace.network.architecture, layout, link)
            entry = np.ravel(names[prefix + name])[place]
            assert found.setdefault(number, entry) == entry
    return np.array([found[number] for number in range(layout.size)])
