"""Frames and epochs a second in each view, training flat out. Run it as a script, on a display."""

import gc
import tempfile
import time
from pathlib import Path
from typing import get_args

from PySide6.QtCore import QSettings, QTimer
from threadpoolctl import threadpool_limits

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.experiment import Experiment
from playground.network.architecture import Architecture, Layer
from playground.project import Project
from playground.ui.app import application
from playground.ui.document import Document
from playground.ui.frame import Options, ViewName
from playground.ui.state import State
from playground.ui.window import MainWindow

SECONDS = 5
# 250 training rows, in batches of 10.
EXPERIMENT = Experiment(Data(Generated(points=357)), Architecture(hidden=(Layer(8), Layer(8))))


def measure(app, view, folder):
    state = State(Document(Project.start(EXPERIMENT)), Options(view=view, speed=0))
    window = MainWindow(state, QSettings(f"{folder}/{view}.ini", QSettings.Format.IniFormat), Path(folder))
    window.show()
    app.processEvents()
    frames = []
    state.published.connect(lambda _: frames.append(time.perf_counter()))
    state.set_playing(True)
    QTimer.singleShot(1000 * SECONDS, app.exit)
    app.exec()
    window.close_without_asking()
    return len(frames) / SECONDS, state.project.epoch / SECONDS


def main():
    app = application()
    gc.disable()
    threadpool_limits(1)
    start = time.perf_counter()
    epochs = Project.start(EXPERIMENT).train(2000).epoch
    print(f"no window  {epochs / (time.perf_counter() - start):6.0f} epochs/s")
    with tempfile.TemporaryDirectory() as folder:
        for view in get_args(ViewName):
            frames, epochs = measure(app, view, folder)
            print(f"{view:10} {epochs:6.0f} epochs/s {frames:5.1f} frames/s")


if __name__ == "__main__":
    main()
