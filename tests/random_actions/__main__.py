"""Drives the real window with random input, and exits with 1 if it finds a fault.

    python -m tests.random_actions --seed 1 --actions 20000

The seed fixes the choices, but not how far the background work has come when each is made.
"""

import argparse
import json
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from playground.ui.base import blas

os.environ["QT_QPA_PLATFORM"] = "offscreen:configfile=screen.json"

from .session import Session

# The usual offscreen screen is 800 pixels wide, which leaves no room for a lecture or for larger text.
_SCREEN = {"name": "laptop", "x": 0, "y": 0, "width": 1440, "height": 900, "logicalDpi": 96, "dpr": 1}

parser = argparse.ArgumentParser(prog="python -m tests.random_actions", description=__doc__.splitlines()[0])
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--actions", type=int, default=1000)
parser.add_argument("--verbose", action="store_true", help="print every action, to trace a crash")
arguments = parser.parse_args()

blas.use_one_thread()
print(f"Seed {arguments.seed}, {arguments.actions:,} actions", flush=True)
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    Path("screen.json").write_text(json.dumps({"screens": [_SCREEN]}), "utf-8")
    faults = Session(Path(folder), arguments.seed, arguments.verbose).run(arguments.actions)
sys.exit(1 if faults else 0)
