"""Uncertain weights, error bars and the evidence."""

from functools import partial

from playground.messages import mark

from ...runtime.views import PageEntry, View, late
from .options import BayesOptions

_late = partial(late, __name__)
VIEW = View(
    "bayes",
    mark("Bayes"),
    "chart-areaspline",
    group=3,
    pages=(
        PageEntry("posterior", mark("Posterior"), _late("posterior.page", "PosteriorPage")),
        PageEntry("evidence", mark("Evidence"), _late("evidence.page", "EvidencePage")),
        PageEntry("comparison", mark("Model comparison"), _late("comparison.page", "ComparisonPage")),
        PageEntry("three", mark("Three posteriors"), _late("three.page", "ThreePage")),
    ),
    options=BayesOptions,
    load=_late("view", "BayesView"),
)
