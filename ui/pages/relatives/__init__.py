"""The relatives of the feed-forward network: kernel machines and memory networks."""

from functools import partial

from playground.messages import mark

from ...runtime.views import PageEntry, View, late
from .options import RelativesOptions

_late = partial(late, __name__)
_memory = partial(PageEntry, needs_examples=False, is_of_network=False)
VIEW = View(
    "relatives",
    mark("Relatives"),
    "family-tree",
    group=3,
    pages=(
        PageEntry("kernels", mark("Basis functions"), _late("kernels.page", "KernelsPage")),
        _memory("hopfield", mark("Hopfield"), _late("hopfield.page", "HopfieldPage")),
        _memory("boltzmann", mark("Boltzmann"), _late("boltzmann.page", "BoltzmannPage")),
        _memory("restricted", mark("Restricted Boltzmann"), _late("restricted.page", "RestrictedPage")),
    ),
    options=RelativesOptions,
    load=late("playground.ui.panels", "pages", "PagedView"),
)
