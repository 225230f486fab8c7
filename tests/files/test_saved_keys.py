from pathlib import Path

from saved_keys import option_keys, saved_keys

LISTED = set((Path(__file__).parent / "saved" / "keys.txt").read_text("utf-8").splitlines())


def test_every_key_that_was_ever_saved_is_still_read():
    assert LISTED - saved_keys() - option_keys() == set()


def test_no_key_is_saved_unlisted():
    """An earlier release refuses unknown keys as damage, so a new one needs a new format. Options do not."""
    assert saved_keys() - LISTED == set()
