"""The card with the arithmetic of a Hopfield network or a Boltzmann machine."""

from ...figures.explanation import Explanation
from ...panels.formula_card import FormulaCard, math_lines
from ...widgets.math_rows import Rows


class Working(FormulaCard):
    def explain(self, explanation: Explanation) -> None:
        if explanation != self.explanation:
            self.take(
                explanation, Rows(self._theme, math_lines(self._theme, explanation, 0, with_checks=False))
            )
            self.fit()
