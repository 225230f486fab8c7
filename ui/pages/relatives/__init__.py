"""The relatives of the feed-forward network: kernel machines and memory networks."""

from functools import partial

from playground.messages import mark

from ...runtime.views import PageEntry, View, late
from .options import RelativesOptions

_late = partial(late, __name__)
VIEW = View(
    "relatives",
    mark("Relatives"),
    "family-tree",
    group=3,
    pages=(
        PageEntry("kernels", mark("Basis functions"), _late("kernels.page", "KernelsPage")),
        PageEntry("hopfield", mark("Hopfield"), _late("hopfield.page", "HopfieldPage"), needs_examples=False),
        PageEntry(
            "boltzmann", mark("Boltzmann"), _late("boltzmann.page", "BoltzmannPage"), needs_examples=False
        ),
        PageEntry(
            "restricted",
            mark("Restricted Boltzmann"),
            _late("restricted.page", "RestrictedPage"),
            needs_examples=False,
        ),
    ),
    options=RelativesOptions,
    load=late("playground.ui.panels", "pages", "PagedView"),
)
