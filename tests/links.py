"""Symbolic links, which Windows lets only administrators and developers make."""

import sys

import pytest


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        if sys.platform != "win32":
            raise
    if sys.platform == "win32" and not path.is_symlink():
        pytest.skip("This user cannot make a symbolic link.")
