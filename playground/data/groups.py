"""The built-in data sets in groups, from the simplest problems to real tables."""

from playground.messages import mark

from .generators import GENERATORS, Generated, usual
from .sources import BUNDLED_LABELS, Bundled

TABLES = mark("Real tables")
# The names of each group's data sets, by the group's label.
GROUPS = {
    mark("Two classes"): ("circle", "xor", "spirals", "moons", "mixture"),
    mark("More classes"): ("blobs", "labels"),
    mark("Curves to fit"): ("sine", "gap", "square", "wave", "absolute", "heaviside"),
    mark("Harder regression"): ("saddle", "relevance", "sums", "inverse", "varying", "arm"),
    mark("Images"): ("shapes", "digits"),
    mark("Sequences, graphs"): ("bit", "marks"),
    TABLES: ("iris", "penguins"),
}


def group_of(name: str) -> str:
    return next(group for group, names in GROUPS.items() if name in names)


def source_named(name: str) -> Generated | Bundled:
    return usual(name) if name in GENERATORS else Bundled(name)


def label_of(name: str) -> str:
    return GENERATORS[name].label if name in GENERATORS else BUNDLED_LABELS[name]
