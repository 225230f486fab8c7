"""The Hessian view: its pages, and a line on what they are computed from."""

from playground.topics.hessian.studies import examples_used

from ...base.text import tr
from ...figures import names
from ...panels.pages import PagedView
from ...runtime.frame import Frame


class HessianView(PagedView):
    def summary(self, frame: Frame) -> str:
        project = frame.project
        error = tr("mean {error}", error=names.error_name(project))
        terms = " + ".join([error, *names.penalty_names(project)])
        terms = " · ".join([terms, *names.decay_notes(project)])
        count, total = examples_used(project).size, project.dataset.training_size
        if count < total:
            # The count comes first: the line is cut short at its end.
            words = tr("On only {count:,} of {total:,} training examples, for speed: the {terms}")
            return names.with_mode(words.format(count=count, total=total, terms=terms), project)
        return names.with_mode(names.examples_line(terms, count), project)
