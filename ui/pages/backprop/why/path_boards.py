"""The chain rule in two stages: slopes multiply along a path, and paths add."""

from collections.abc import Callable

from playground.files import spreadsheet
from playground.topics.backprop.paths import Path

from ....base.text import short, tr
from ....figures import names
from .board import Board
from .boxes import Box, Row, Spot, plain
from .columns import Columns, keys_of, rest_row, shown_of, signed, station_symbol, stations
from .wording import count_text, meaning, notes, notes_on_additions, nudge_text, symbol_of

_FEWEST_COLUMNS, _COLUMN_WIDTH = 3, 72


def fitted(board: Board, table: Callable[[int], Box], width: float, paths: list[Path]) -> Box:
    """The table with as many columns of slopes as fit."""
    most = min(
        len({key for path in paths for key in keys_of(path)}), int(width / board.theme.px(_COLUMN_WIDTH))
    )
    while (box := table(max(most, 1))).width > width and most > _FEWEST_COLUMNS:
        most = max(min(most - 1, int(most * width / box.width) + 1), _FEWEST_COLUMNS)
    return box


def path_spot(board: Board, columns: Columns, path: Path) -> Spot:
    """If several slopes share a column, they are all read out."""
    digits = max(board.notation.digits, 3)
    factors = " × ".join(short(factor.value, digits) for factor in path.factors)
    is_abridged = any(len(group) > 1 for group in columns.groups)
    return Spot(f"{factors} = {short(path.product, digits)}" if is_abridged else "", path)


def path_numbers(board: Board, paths: list[Path]) -> list[tuple[str, list[spreadsheet.Cell]]]:
    """Each path's units, and one column for each slope."""
    columns = Columns(board, paths, most=10**6)
    units: list[spreadsheet.Cell] = [
        " → ".join(plain(station_symbol(board, each)) for each in stations(path).values()) for path in paths
    ]
    slopes: list[tuple[str, list[spreadsheet.Cell]]] = [
        (
            heading.text,
            [path.product_of(at) if (at := columns.places(path, group)) else None for path in paths],
        )
        for heading, group in zip(columns.headings(), columns.groups, strict=True)
    ]
    return [("path", units), *slopes, ("product", [path.product for path in paths])]


class OnePath(Board):
    name = "one-path"

    def name_it(self) -> None:
        self.title = tr("Along a path, slopes multiply")
        self.caption = tr("Each slope scales the change that reaches it.")

    def _meaning(self, path: Path, places: list[int]) -> Box:
        if all(path.factors[place].step == "residual" for place in places):
            words = tr("residual link") if len(places) == 1 else tr("residual links")
            return self.set.words(words, "bypass", bold=True)
        return self.set.words(meaning(self.why, path, places[0]) if len(places) == 1 else tr("a product"))

    def _table(self, path: Path, width: float, most: int) -> Box:
        why, put, notation = self.why, self.set, self.notation
        columns, carried = Columns(self, [path], most), path.carried(why.nudge.size)
        places = [columns.places(path, group) for group in columns.groups]
        meanings = [self._meaning(path, at) for at in places]
        changes = [
            put.line(*["→"] * bool(at[0]), notation.number(carried[at[-1]], "forward")).saying(
                tr("Along this path, {name} changes by about {value}.").format(
                    name=plain(symbol_of(notation, [path.factors[at[-1]].of])), value=short(carried[at[-1]])
                )
            )
            for at in places
        ]
        rows = [
            Row([Box(), *columns.headings(), put.words(tr("product"))]),
            Row([put.words(tr("what it is")), *meanings, Box()]),
            Row(
                [put.words(tr("its value")), *columns.cells(path), signed(self, path.product)],
                path_spot(self, columns, path),
            ),
            Row([put.words(tr("Δw = {size} becomes", size=nudge_text(why.nudge.size))), *changes, Box()]),
        ]
        return put.table(rows, width)

    def compose(self, width: float, lines: int) -> Box:
        why, paths = self.why, self.why.paths
        sentence = tr(
            "Each step passes the change on, scaled by its own slope. "
            "So the slope of the whole path is the product of them all."
        )
        if not paths.largest:
            return self.with_words(sentence, width, notes=notes(why, self.notation))
        table = fitted(
            self, lambda most: self._table(paths.largest[0], width, most), width, paths.largest[:1]
        )
        letters = tr("{net} is a unit’s net input, and {activity} its activity.", **self.notation.letters)
        if paths.largest[0].residuals:
            sentence = tr(
                "This is the residual path. A residual link has the slope 1, so the change passes each one "
                "as it is, however many there are."
            )
            onward = tr("It is one of {count} paths. How do they combine?", count=count_text(paths.count))
        elif paths.count > 1:
            onward = tr(
                "This is the strongest of {count} paths. How do they combine?", count=count_text(paths.count)
            )
        else:
            onward = tr("This weight has only one path.")
        added = notes_on_additions(why, paths.largest[:1])
        error = tr(
            "The error here is the {name}. The last stage derives its slope.",
            name=names.error_name(why.trace.project),
        )
        return self.with_words(sentence, width, table, notes=[letters, *added, error, onward])

    def numbers(self) -> spreadsheet.Columns:
        return path_numbers(self, self.why.paths.largest[:1])


class AllPaths(Board):
    name = "paths"

    def name_it(self) -> None:
        self.title = tr("The chain rule: paths add")
        self.caption = tr("Slopes multiply along a path, and the paths add up to the gradient.")
        self.hint = tr("Point at a path to light it.")

    def _table(self, shown: int, width: float, most: int) -> Box:
        paths, put = self.why.paths, self.set
        columns = Columns(self, paths.largest[:shown], most)
        rows = [
            Row(
                [columns.label(path), *columns.cells(path), signed(self, path.product)],
                path_spot(self, columns, path),
            )
            for path in paths.largest[:shown]
        ]
        heading = Row([Box(), *columns.headings(), put.words(tr("product"))])
        return put.table([heading, *rows, *rest_row(self, paths, shown), sum_row(self, paths.total)], width)

    def _prediction(self, width: float) -> Box:
        why, put, notation = self.why, self.set, self.notation
        predicted = put.line(
            put.words(tr("Predicted change of the error"), "ink"),
            put.gap(2),
            notation.factor(why.paths.total, "backward"),
            "×",
            notation.factor(why.nudge.size),
            "=",
            notation.number(why.predicted_change),
        )
        actual = put.line(
            put.words(tr("Actual change"), "ink"), put.gap(2), notation.number(why.nudge.error_change)
        )
        remark = tr("A smaller nudge brings them closer.")
        if why.is_at_corner:
            remark = tr("The error has a corner here, so they can differ.")
        elif predicted.text.endswith(" " + actual.text.rpartition(" ")[2]):
            remark = tr("They agree")
        return put.tinted(put.line(predicted, actual, put.words(remark), gap=30), width=width)

    def compose(self, width: float, lines: int) -> Box:
        paths = self.why.paths
        shown = shown_of(paths, lines)
        sentence = tr("Each path brings its own small change to the error, and the changes add up.")
        if any(path.residuals for path in paths.largest):
            sentence += " " + tr("Each ⊕ is a residual link, whose slope is 1.")
        table = fitted(self, lambda most: self._table(shown, width, most), width, paths.largest[:shown])
        return self.with_words(
            sentence, width, table, self._prediction(width), notes=notes(self.why, self.notation)
        )

    def numbers(self) -> spreadsheet.Columns:
        paths = self.why.paths
        (_, units), *slopes, (_, products) = path_numbers(self, paths.largest)
        counts: list[float] = [1] * len(units)
        if (more := paths.count - len(units)) > 0:
            units, counts, products = [*units, "the others"], [*counts, more], [*products, paths.others]
        return [
            ("path", [*units, "sum"]),
            ("count", [*counts, paths.count]),
            *slopes,
            ("product", [*products, paths.total]),
        ]


def sum_row(board: Board, total: float) -> Row:
    """The paths' own total, with backprop's gradient to compare."""
    why, put, notation = board.why, board.set, board.notation
    name = put.line("∂", notation.error, "/∂", notation.weight(why.link), gap=0)
    check = put.line(put.words(tr("Backprop gets")), notation.number(why.gradient))
    words = put.line(check, put.gap(24), put.words(tr("The sum is the gradient"), "ink", bold=True), name)
    return Row([words, put.math(notation.number(total, "backward"))])
