"""The Relatives view: four pages under a row of tabs."""

from ...panels.pages import PagedView


class RelativesView(PagedView):
    pass
