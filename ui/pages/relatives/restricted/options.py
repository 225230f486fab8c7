"""What the page is set to."""

from msgspec import Struct


class RestrictedOptions(Struct, frozen=True, forbid_unknown_fields=True):
    pass
