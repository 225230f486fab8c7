"""How the paths fold into the deltas, layer by layer from the output, and how much work that saves."""

from playground.files import spreadsheet
from playground.messages import mark
from playground.topics.backprop.paths import DeltaParts, Path
from playground.topics.backprop.savings import multiplications
from playground.topics.backprop.slopes import Quantity

from ....base.text import percent, tr
from ....figures import names
from ....figures.notation import symbol
from .board import Board
from .boxes import Box, Row
from .columns import Columns, rest_row, shown_of, signed
from .path_boards import fitted, path_numbers, path_spot, sum_row
from .wording import count_text, delta_of, index_letter, is_joined, notes, symbol_of

_MOST_LAYERS_WITH_BARS = 5
_ROUTES = {
    "standardize": mark("directly"),
    "to mean": mark("through the mean"),
    "to variance": mark("through the variance"),
}


class FoldingBoard(Board):
    """Each row is a path up to the layer. On the tint is all that follows, and the delta that replaces it."""

    name = "folding"

    @property
    def _is_output(self) -> bool:
        return self.why.folding.layer == self.why.layers[0]

    def name_it(self) -> None:
        layer = names.layer_name(self.why.trace.project, self.why.folding.layer)
        self.title = tr("Folding into deltas: {layer}", layer=layer)
        self.caption = tr("A delta is the sum of all paths from a unit’s net input to the error.")
        self.hint = tr("Point at a path to light it.")

    def _share_out(self, lines: int) -> list[int]:
        """The lines of each row. The first rows get all that they need, so that whole sums are seen."""
        folding, heights = self.why.folding, list[int]()
        for number, parts in enumerate(folding.parts, 1):
            room = lines - sum(heights) - (folding.paths.count > number)
            needed = max(int(min(parts.terms.count, lines)), 1) if parts else 1
            if heights and needed > room:
                break
            heights.append(min(needed, room))
        return heights

    def _term(self, start: Path, parts: DeltaParts, term: Path, is_first: bool) -> Box:
        notation, put = self.notation, self.set
        weight, delta = (factor.value for factor in term.factors)
        sign = Box(put.line("+").width * (parts.terms.count > 1)) if is_first else "+"
        box = put.line(sign, notation.factor(weight), "×", notation.factor(delta, "backward"))
        whole = Path(start.link, (*start.factors[:-1], *parts.shared, *term.factors))
        if term.residuals:
            box = put.line(box, put.words(tr("residual link"), "bypass", bold=True))
        elif parts.is_normalized:
            box = put.line(box, put.words(tr(_ROUTES[term.factors[0].step])))
        return box.saying("", whole)

    def _folded(self, path: Path, parts: DeltaParts | None, lines: int) -> Box:
        put, notation = self.set, self.notation
        if parts is None:
            return put.words(tr("folded before"))
        if self._is_output:
            factors = [notation.factor(factor.value) for factor in parts.terms.largest[0].factors]
            return put.line(factors[0], "×", factors[1]) if len(factors) > 1 else put.line(*factors)
        shown = shown_of(parts.terms, lines)
        terms = [self._term(path, parts, term, not n) for n, term in enumerate(parts.terms.largest[:shown])]
        if (more := parts.terms.count - shown) > 0:
            words = put.words(tr("from {count} more links", count=int(more)))
            terms.append(put.line("+", notation.factor(parts.terms.rest(shown)), words))
        total = put.bracketed(put.stack(*terms))
        return put.line(
            *(part for each in parts.shared for part in (notation.factor(each.value), "×")), total
        )

    def _rule(self, ends: list[Quantity], parts: list[DeltaParts]) -> Box:
        """The heading of what is folded, in symbols."""
        put, notation = self.set, self.notation
        if not parts:
            return Box()
        # Paths that arrive along a residual link skip the layer's own slopes, so they do not set the rule.
        own = [pair for pair in zip(ends, parts, strict=True) if not is_joined(notation, pair[0])]
        if own:
            ends, parts = [end for end, _ in own], [each for _, each in own]
        net_input = symbol_of(notation, ends)
        if parts[0].is_normalized:
            firsts = ([each.terms.largest[route].factors[0].of for each in parts] for route in range(3))
            terms = [
                put.line(put.slope(through, net_input), put.slope(notation.error, through), gap=2)
                for through in (symbol_of(notation, quantities) for quantities in firsts)
            ]
            return put.line(terms[0], "+", terms[1], "+", terms[2])
        activity = symbol_of(notation, [Quantity("activity", *end.owner) for end in ends])
        if self._is_output:
            if len(parts[0].terms.largest[0].factors) == 1:
                return put.slope(notation.error, net_input)
            return put.line(put.slope(activity, net_input), "×", put.slope(notation.error, activity))
        fed = self.why.trace.fed_layers(ends[0].layer)
        index = index_letter(ends[0].layer + 1)
        if len(fed) > 1:
            later, delta = (
                symbol(notation.letters["net"], index),
                notation.toned(symbol("δ", index), "backward"),
            )
        else:
            has_weights = notation.architecture.layer(fed[0]).has_weights
            later = (notation.net_input if has_weights else notation.activity)(fed[0], index)
            delta = notation.delta(fed[0], index)
        total = put.line(symbol("∑", index), put.slope(later, activity), "×", delta)
        total = total.saying(
            tr("One term for each link that leaves the unit: its weight times the delta at its end.")
        )
        if joined := self.why.trace.residual_ends(ends[0].layer):
            sums = (symbol_of(notation, [Quantity("activity", n, end.unit) for end in ends]) for n in joined)
            added = (part for each in sums for part in ("+", put.slope(notation.error, each)))
            total = put.bracketed(put.line(total, *added))
        if not parts[0].shared:
            return total
        return put.line(put.slope(activity, net_input), "×", total)

    def _table(self, heights: list[int], width: float, most: int) -> Box:
        folding, put, notation = self.why.folding, self.set, self.notation
        paths, parts = folding.paths.largest[: len(heights)], folding.parts[: len(heights)]
        columns = Columns(self, paths, most, with_last=False)
        ends = [path.quantities[-1] for path in paths]
        rule = self._rule(
            [end for end in ends if end.layer == folding.layer], [each for each in parts if each]
        )
        delta = put.line("=", delta_of(notation, ends)) if ends else Box()
        rule = put.line(Box(put.sign_width), rule)
        rows = [Row([Box(), *columns.headings(), rule, delta, put.words(tr("product"))])]
        for path, own, lines in zip(paths, parts, heights, strict=True):
            folded = put.line("×", Box(), self._folded(path, own, lines))
            delta = put.line("=", notation.number(path.factors[-1].value, "backward"))
            if is_joined(notation, end := path.quantities[-1]) and not all(
                is_joined(notation, each) for each in ends
            ):
                delta = put.line(delta, "=", delta_of(notation, [end]))
            cells = [columns.label(path), *columns.cells(path), folded, delta, signed(self, path.product)]
            rows.append(Row(cells, path_spot(self, columns, path)))
        rows += [*rest_row(self, folding.paths, len(paths)), sum_row(self, folding.paths.total)]
        first = len(columns.groups) + 1
        return put.table(rows, width, range(first, first + 2))

    def _sentence(self) -> str:
        if self._is_output:
            return tr(
                "All paths through an output end alike. Work the tinted part out once, and call it δ: "
                "it says how the error changes with the unit’s net input."
            )
        if any(parts and parts.is_normalized for parts in self.why.folding.parts):
            return tr(
                "In a normalized layer the paths fan out at once: directly, through the mean, and through "
                "the variance. So δ is a sum of three terms, which “As matrices” works out."
            )
        if any(is_joined(self.notation, path.quantities[-1]) for path in self.why.folding.paths.largest):
            return tr(
                "A path along a residual link passes this layer’s δ by. "
                "What follows it is folded into the error’s slope by the activity."
            )
        if all(parts is None or parts.terms.count <= 1 for parts in self.why.folding.parts):
            return tr(
                "Only one link leaves each of these units, so its δ is a plain product. "
                "Where several leave, they add."
            )
        return tr(
            "The paths through a unit share their start, and then fan out along its links. "
            "Paths add, so the unit’s δ is a sum over those links."
        )

    def compose(self, width: float, lines: int) -> Box:
        why, put, heights = self.why, self.set, self._share_out(lines)
        paths = why.folding.paths.largest[: len(heights)]
        table = fitted(self, lambda most: self._table(heights, width, most), width, paths)
        words = tr(
            "Multiplications for all gradients: {before} path by path, and {after} with the deltas so far.",
            before=count_text(before := multiplications(why.by_paths)),
            after=count_text(after := multiplications(why.so_far)),
        )
        saved = put.words(tr("{count} saved", count=count_text(before - after)), "backward", bold=True)
        done = tr("Now the gradient is just δ times what the weight multiplies.")
        is_done = (
            why.folding.layer == why.layers[-1]
            and why.folding.paths.count == 1
            and len(paths[0].factors) == 2
        )
        remarks = [done] * is_done + notes(why, self.notation)
        band = put.line(put.words(words, "ink"), *[saved] * (before > after), gap=16)
        return self.with_words(self._sentence(), width, table, put.tinted(band, width=width), notes=remarks)

    def numbers(self) -> spreadsheet.Columns:
        paths = self.why.folding.paths
        (_, units), *slopes, (_, products) = path_numbers(self, paths.largest)
        return [("path", [*units, "the others"]), *slopes, ("product", [*products, paths.others])]


class SavingsBoard(Board):
    name = "savings"

    def name_it(self) -> None:
        self.title, self.subtitle = (
            tr("Backprop shares the work"),
            names.shape_summary(self.why.trace.project),
        )
        self.caption = tr("Both ways give the same gradients.")

    def _columns(self) -> dict[str, list[float]]:
        why = self.why
        return {
            mark("trained links and biases"): [cost.links for cost in why.by_paths],
            mark("paths from them"): [cost.paths for cost in why.by_paths],
            mark("multiplications, path by path"): [cost.multiplications for cost in why.by_paths],
            mark("multiplications, by backprop"): [cost.multiplications for cost in why.by_backprop],
        }

    def compose(self, width: float, lines: int) -> Box:
        why, put, project = self.why, self.set, self.why.trace.project
        before, after = multiplications(why.by_paths), multiplications(why.by_backprop)
        # Of many layers, the first ones have the most paths. The total is that of all.
        shown = range(len(why.by_paths))
        if is_cut := len(shown) > _MOST_LAYERS_WITH_BARS:
            shown = shown[: _MOST_LAYERS_WITH_BARS - 1]
        layers = [names.layer_name(project, why.by_paths[place].layer) for place in shown]
        headings = [*layers, *[tr("the others")] * is_cut, tr("in all")]
        rows = [Row([Box(), *map(put.words, headings), Box()])]
        for (name, counts), fill in zip(self._columns().items(), ("", "", "faint", "backward"), strict=True):
            numbers = [*counts[: len(shown)], *[sum(counts[len(shown) :])] * is_cut]
            total = put.words(count_text(sum(counts)), "backward" if fill == "backward" else "ink", bold=True)
            bar = put.bar(sum(counts) / max(before, after, 1), 200, fill) if fill else Box()
            rows.append(
                Row([put.words(tr(name)), *(put.words(count_text(n), "ink") for n in numbers), total, bar])
            )
        result = tr("This network is too small for the deltas to save anything.")
        if before > after:
            words = tr("The deltas save {count} multiplications, which is {share} of the work.")
            share = 1 - after / before
            result = words.format(
                count=count_text(before - after), share=percent(share, 0) if share < 0.99 else tr("over 99 %")
            )
        sentence = tr(
            "All weights into a unit use the same δ. So each gradient takes only one more multiplication: "
            "δ times the activity that the weight carries."
        )
        counted = tr("This counts every multiplication of two slopes that one example’s gradients take.")
        band = put.tinted(put.words(result, "ink"), width=width)
        return self.with_words(sentence, width, put.table(rows, width), band, notes=[counted])

    def numbers(self) -> spreadsheet.Columns:
        return [("layer", [cost.layer for cost in self.why.by_paths]), *self._columns().items()]
