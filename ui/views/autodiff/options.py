"""What the Autodiff view is set to."""

from msgspec import Struct


class AutodiffOptions(Struct, frozen=True, forbid_unknown_fields=True):
    page: str = "graph"
