"""From starting a fresh process to its first painted frame, beside a window with one pyqtgraph plot."""

import os
import subprocess
import sys
import tempfile
import time

from results import Result

ROUNDS, MOST_SLOWING = 9, 2
# Both programs paint their window in the event loop, so this takes the place of that.
UNTIL_PAINTED = """
import os
from PySide6.QtWidgets import QApplication

def until_painted(*_):
    (window,) = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
    while not window.windowHandle().isExposed():  # Qt paints a window as it is exposed.
        QApplication.processEvents()
    QApplication.processEvents()
    os._exit(0)

QApplication.exec = until_painted
"""
PROGRAMS = {
    "ours": "from playground.ui.commands.main import main; main([])",
    "bare": "import pyqtgraph as pg; app = pg.mkQApp(); plot = pg.PlotWidget(); plot.plot([0, 1]); "
    "plot.resize(1440, 900); plot.show(); app.exec()",
}


def seconds_to_start(program, home):
    # With compiled modules, as the libraries have, and as any start but the first has.
    settings = {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home, "PYTHONDONTWRITEBYTECODE": ""}
    # As from a user's shell: this process has set the number of threads.
    usual = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", UNTIL_PAINTED + program], env=usual | settings, check=True)
    return time.perf_counter() - start


def measure():
    with tempfile.TemporaryDirectory() as home:
        rounds = [[seconds_to_start(each, home) for each in PROGRAMS.values()] for _ in range(ROUNDS)]
    ours, bare = map(min, zip(*rounds, strict=True))
    detail = f"{1000 * ours:.0f} ms against {1000 * bare:.0f} ms"
    yield Result("Start to first frame", ours / bare, "× bare pyqtgraph", most=MOST_SLOWING, detail=detail)
