"""What Jupyter shows for a project and for a trace."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from playground.api import qt_process, wire
from playground.api.figure import Figure, checked
from playground.files.report import report
from playground.files.text import writable
from playground.messages import Refusal, filled
from playground.posterior.draws import NOT_MIXED
from playground.project import Project
from playground.topics.backprop.trace import Trace

_MOST_NAMES, _LONGEST_NAME = 8, 40
_SCORES = {"error": "Error", "rmse": "RMSE", "error_rate": "Accuracy", "nll": "Negative log likelihood"}


def _text(words: str) -> str:
    """Jupyter looks for formulas in HTML too, but never across an element."""
    return escape(writable(words)).replace("$", "<span>&#36;</span>").replace("\\", "<span>&#92;</span>")


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f"<th>{_text(each)}</th>" for each in headings)
    body = "".join("<tr>" + "".join(f"<td>{_text(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _listed(names: Sequence[str]) -> str:
    shown = [
        name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}…" for name in names[:_MOST_NAMES]
    ]
    return ", ".join(shown) + (f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else "")


def _score(name: str, value: float | None) -> str:
    return "–" if value is None else f"{1 - value:.1%}" if name == "error_rate" else f"{value:.4g}"


def _scores(project: Project) -> str:
    if not project.dataset.has_examples:
        return "<p>It has no examples, and so no scores.</p>"
    results, rows = report(project), project.dataset.rows
    parts = {part: found for part in rows if isinstance(found := results[part.removesuffix("ing")], dict)}
    names = [name for name in _SCORES if any(name in found for found in parts.values())]
    return _table(
        ["", "Examples", *(_SCORES[name] for name in names)],
        [
            [part, f"{len(rows[part]):,}", *(_score(name, found.get(name)) for name in names)]
            for part, found in parts.items()
        ],
    )


def _network(project: Project) -> str:
    try:
        png, size = Figure(project, "network", title="", subtitle="", caption="")._repr_png_()
    except Refusal as refusal:
        return f"<p>{_text(f'The network cannot be drawn. {refusal}')}</p>"
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return f'<img alt="The network" width="{size["width"]}" style="max-width:100%" src="{source}">'


def project_html(project: Project) -> str:
    dataset, shape = project.dataset, "–".join(map(str, project.network.architecture.sizes))
    values = {"shape": shape, "count": project.weights.size, "epoch": project.epoch}
    heading = filled("Network {shape} with {count:,} weights, at epoch {epoch:,}", values)
    classes = dataset.examples.class_names
    outputs = f"Classes: {_listed(classes)}" if classes else f"Targets: {_listed(dataset.output_names)}"
    columns = f"Inputs: {_listed(dataset.input_names)}. {outputs}."
    words = f"<p><b>{_text(heading)}</b><br>{_text(columns)}</p>"
    if project.machine:
        return f"<div><p><b>{_text(repr(project)[1:-1])}</b><br>{_text(columns)}</p></div>"
    words += f"<p><b>{_text(NOT_MIXED)}</b></p>" if project.is_unmixed else ""
    return f"<div>{words}{_network(project)}{_scores(project)}</div>"


@dataclass(frozen=True, repr=False)
class Solution:
    """A worked solution. `str` gives it as Markdown with LaTeX."""

    markdown: str

    def __str__(self) -> str:
        return self.markdown

    def __repr__(self) -> str:
        return f"<Solution of {len(self.markdown):,} characters>"

    def _repr_markdown_(self) -> str:
        return self.markdown


def solution_of(trace: Trace, language: str | None = None, book: str | None = None) -> Solution:
    example = {"inputs": trace.inputs, "targets": trace.raw_targets}
    request = checked(wire.Solve, **example, language=language, book=book)
    return Solution(qt_process.ask(request, trace.project))


def _summary(trace: Trace, cause: Refusal) -> str:
    architecture = trace.network.architecture
    rows = [
        [
            str(layer),
            f"{architecture.sizes[layer]:,}",
            *(f"{np.abs(each).max():.4g}" for each in (trace.activities(layer), trace.deltas(layer))),
        ]
        for layer in range(1, architecture.depth + 1)
    ]
    words = (
        f"One update on this example takes its error, with any penalties, from {trace.objective:.4g} to "
        f"{trace.objective_after:.4g}. The gradient has the length {np.linalg.norm(trace.gradient):.4g}."
    )
    table = _table(["Layer", "Units", "Largest |activity|", "Largest |δ|"], rows)
    reason = _text(" ".join(f"This is only a summary. {cause}".split()))
    return f"<div><p>{words}</p>{table}<p>{reason}</p></div>"


def trace_markdown(trace: Trace) -> str:
    """The worked solution, or a summary that says why there is none."""
    try:
        return solution_of(trace).markdown
    except Refusal as refusal:
        return _summary(trace, refusal)
