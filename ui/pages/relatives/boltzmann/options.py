"""What the page is set to."""

from msgspec import Struct


class BoltzmannOptions(Struct, frozen=True, forbid_unknown_fields=True):
    pass
