"""A short run of `python -m tests.random_actions`, in a process of its own so that a crash at exit shows."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_random_actions_find_no_fault():
    command = [sys.executable, "-m", "tests.random_actions", "--seed", "1", "--actions", "40", "--verbose"]
    result = subprocess.run(
        command, cwd=Path(__file__).parents[2], capture_output=True, encoding="utf-8", timeout=110
    )
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert "40 actions in" in result.stdout
