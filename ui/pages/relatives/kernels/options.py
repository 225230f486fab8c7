"""What the page is set to."""

from msgspec import Struct


class KernelOptions(Struct, frozen=True, forbid_unknown_fields=True):
    pass
