"""The columns of a table of paths: one for each slope on the way, under its ∂ fraction."""

from collections.abc import Sequence
from typing import get_args

from playground.topics.backprop.edges import Step
from playground.topics.backprop.paths import Factor, Path, Paths
from playground.topics.backprop.slopes import Quantity

from ....base.text import tr
from ....figures.notation import Math, joined
from .board import Board
from .boxes import Box, Row, plain
from .wording import count_text, meaning, symbol_of

# A slope's place among the columns: its layer, and the place of its step in a layer.
Key = tuple[int, int]
_STEPS = get_args(Step)
_MOST_NAMED_UNITS = 3


def keys_of(path: Path) -> list[Key]:
    """A path's first slope has the first column, in whichever layer the path starts."""
    return [(0, 0), *map(_key, path.factors[1:])]


def _key(factor: Factor) -> Key:
    is_pooled = factor.step == "link" and factor.of.kind == "activity"
    return factor.of.layer, _STEPS.index("activation" if is_pooled else factor.step)


def stations(path: Path) -> dict[tuple[int, int | str], Quantity]:
    """The units on a path, and each μ or σ² that it passes."""
    return {(each.layer, each.kind) if each.is_shared else each.owner: each for each in path.quantities}


def station_symbol(board: Board, station: Quantity) -> Math:
    notation = board.notation
    return symbol_of(notation, [station]) if station.is_shared else notation.activity(*station.owner)


def shown_of(paths: Paths, lines: int) -> int:
    """How many paths to write out in so many lines. The rest take one of them."""
    return min(len(paths.largest), lines if paths.count <= min(lines, len(paths.largest)) else lines - 1)


class Columns:
    """A path that skips a layer leaves its columns empty. Of too many, the middle ones become one."""

    def __init__(self, board: Board, paths: Sequence[Path], most: int, with_last: bool = True) -> None:
        self._board, self._set, self._paths = board, board.set, paths
        keys = sorted({key for path in paths for key in keys_of(path)[: None if with_last else -1]})
        self.groups = [[key] for key in keys]
        if len(keys) > most:
            first, last = most // 2, len(keys) - (most - 1) // 2
            self.groups[first:last] = [keys[first:last]]

    @staticmethod
    def places(path: Path, group: list[Key]) -> list[int]:
        return [place for place, key in enumerate(keys_of(path)) if key in group]

    def _heading(self, group: list[Key]) -> Box:
        why, notation = self._board.why, self._board.notation
        spans = [(path, places) for path in self._paths if (places := self.places(path, group))]
        ends = [path.factors[places[-1]].of for path, places in spans]
        before = [path.factors[places[0] - 1].of for path, places in spans if places[0]]
        if len(group) > 1 and any(len({each.kind for each in side}) > 1 for side in (ends, before)):
            return self._set.words(tr("the slopes between"))  # No one fraction names them on all paths.
        of = symbol_of(notation, ends)
        by = symbol_of(notation, before) if before else notation.weight(why.link)
        what = meaning(why, spans[0][0], spans[0][1][0]) if len(group) == 1 else tr("a product")
        words = tr("How fast {of} changes with {by}: {what}.", of=plain(of), by=plain(by), what=what)
        heading = self._set.slope(of, by)
        if len(group) > 1:
            heading = self._set.line(heading, self._set.words(tr("{count} slopes", count=len(group))))
        return heading.saying(words)

    def headings(self) -> list[Box]:
        """They stand over their numbers, to the right of the × sign."""
        sign = self._set.sign_width
        return [
            self._set.line(Box(sign * bool(place)), self._heading(group), gap=0)
            for place, group in enumerate(self.groups)
        ]

    def cells(self, path: Path) -> list[Box]:
        cells, notation = [], self._board.notation
        for group in self.groups:
            if not (places := self.places(path, group)):
                cells.append(Box())
            elif all(path.factors[place].step == "residual" for place in places):
                ones = "1" if len(places) == 1 else "1 × 1" if len(places) == 2 else "1 × ⋯ × 1"
                cells.append(
                    self._set.line("×", self._set.tinted(self._set.line(ones), "bypass_glow", 0), gap=3)
                )
            elif places[0]:
                cells.append(self._set.line("×", notation.factor(path.product_of(places))))
            else:
                cells.append(self._set.math(notation.number(path.product_of(places))))
        return cells

    def _route(self, path: Path) -> list[Quantity]:
        """The units that set a path apart from the others, or all its units if it is alone."""
        units, others = stations(path), [stations(other) for other in self._paths]
        apart = [each for owner, each in units.items() if not all(owner in other for other in others)]
        return apart or list(units.values())

    def route(self, path: Path) -> list[Math]:
        return [station_symbol(self._board, each) for each in self._route(path)]

    def label(self, path: Path) -> Box:
        units = self.route(path)
        if len(units) > _MOST_NAMED_UNITS:
            units[1:-1] = [Math("⋯", "")]
        if path == self._board.why.paths.largest[0] and path.residuals:
            return self._set.words(tr("the residual path"), "bypass", bold=True)
        joins = [self._set.words("⊕" + f" × {path.residuals}" * (path.residuals > 1), "bypass", bold=True)]
        return self._set.line(
            self._set.words(tr("through")), joined(" ", units), *joins * bool(path.residuals)
        )


def rest_row(board: Board, paths: Paths, shown: int) -> list[Row]:
    """The count and the total of the paths that are not written out, so that the column still adds up."""
    if paths.count <= shown:
        return []
    more = paths.count - shown
    words = tr("{count} more paths, none of them larger, add up to", count=count_text(more))
    words = words if more > 1 else tr("one more path gives")
    return [Row([board.set.words(words), signed(board, paths.rest(shown))])]


def signed(board: Board, value: float) -> Box:
    """Blue if positive and orange if negative, like a weight."""
    return board.set.math(
        board.notation.number(value, "positive" if value > 0 else "negative" if value else "")
    )
