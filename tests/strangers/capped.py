"""A child process that opens files under a cap on its memory and its processor time.

A reader that crashes, runs on or fills the memory ends only the child, and the test names the file.
"""

import hashlib
import json
import os
import subprocess
import sys
import traceback
import warnings
from pathlib import Path
from typing import NamedTuple

# Windows has no RLIMIT_AS, and macOS does not enforce it.
CAN_CAP = sys.platform == "linux"
# Beyond what the child holds when it is given a file.
MOST_BYTES = 768 * 2**20
MOST_SECONDS = 30


class Outcome(NamedTuple):
    # "opened", "refused", "failed", or "out of memory" for a refusal that only the cap brought about.
    kind: str
    # A digest of what the file held, the refusal, or the traceback.
    text: str


class Capped:
    def __init__(self):
        self._child = None

    def open(self, use, path):
        """`use` names a function of `uses.py`."""
        if self._child is None:
            paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
            # Each thread would set address space aside, the more the more cores there are.
            alone = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
            self._child = subprocess.Popen(
                [sys.executable, "-m", "strangers.capped"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | alone | {"PYTHONPATH": os.pathsep.join(paths)},
                text=True,
            )
        print(json.dumps([use, str(path)]), file=self._child.stdin, flush=True)
        if answer := self._child.stdout.readline():
            return Outcome(*json.loads(answer))
        return Outcome("failed", f"The process ended with status {self.close()}.")

    def close(self):
        if (child := self._child) is None:
            return None
        self._child = None
        child.kill()
        child.communicate()
        return child.returncode


def _cap():
    import resource

    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    spent = round(sum(os.times()[:2]))
    caps = {
        resource.RLIMIT_AS: held + MOST_BYTES,
        resource.RLIMIT_CPU: spent + MOST_SECONDS,
        resource.RLIMIT_CORE: 0,
    }
    for kind, cap in caps.items():
        resource.setrlimit(kind, (cap, resource.getrlimit(kind)[1]))


def _outcome(use, path):
    from playground.messages import Refusal

    try:
        return Outcome("opened", hashlib.sha256(ascii(use(path)).encode()).hexdigest())
    except Refusal as refusal:
        cause = refusal
        while cause and not isinstance(cause, MemoryError):
            cause = cause.__context__
        return Outcome("out of memory" if cause else "refused", str(refusal))
    except BaseException:  # A panic in a Rust library is no `Exception`.
        return Outcome("failed", traceback.format_exc(-3)[-1_500:])


def _serve():
    from strangers import uses

    warnings.simplefilter("error", RuntimeWarning)
    for line in sys.stdin:
        use, path = json.loads(line)
        if CAN_CAP:
            _cap()
        print(json.dumps(_outcome(getattr(uses, use), Path(path))), flush=True)


if __name__ == "__main__":
    _serve()
