"""What this page is set to."""

from msgspec import Struct


class SharingOptions(Struct, frozen=True, forbid_unknown_fields=True):
    pass
