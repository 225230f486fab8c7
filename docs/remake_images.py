"""Makes every picture in docs/images anew. It needs no display."""

import gc
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSettings
from threadpoolctl import threadpool_limits

from playground.course.lessons import lesson
from playground.experiment import Experiment
from playground.project import Project
from playground.topics.backprop.stops import Phase, Stop
from playground.ui import pages  # noqa: F401  It registers the views.
from playground.ui.base.language import CHINESE, ENGLISH
from playground.ui.base.language_choice import choose_language
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options, lesson_options
from playground.ui.runtime.state import State
from playground.ui.shell.app import application, settle
from playground.ui.shell.export.sheet import open_buffer
from playground.ui.shell.window import MainWindow

FOLDER = Path(__file__).parent / "images"
SIZE, ANIMATION_SIZE = (1366, 768), (1280, 720)
MILLISECONDS_A_STEP = 1300
# picture: (lesson, or None for the first experiment; further epochs; changed options)
PICTURES: dict[str, tuple[str | None, int, dict[str, object]]] = {
    "train": (None, 200, {}),
    "tutorial-start": (None, 0, {}),
    "tutorial-forward": ("backprop-classroom", 0, {"stop": Stop(Phase.FORWARD, 1, 0)}),
    "tutorial-overfit": ("early-stopping", 3000, {}),
    "gradients": ("vanishing-gradients", 0, {}),
    "backprop": ("backprop-classroom", 0, {"stop": Stop(Phase.BACKWARD, 1, 0)}),
    "matrices": ("mini-batch-mean", 0, {"stop": Stop(Phase.BACKWARD, 1, 1)}),
    "surface": ("valley-and-race", 0, {}),
    "hessian": (None, 200, {"view": "hessian"}),
    "regularize": ("stopping-or-decay", 0, {}),
    "convolution": ("convolution-digits", 0, {}),
    "density": ("inverse-problem", 0, {}),
    "bayes": ("error-bars", 0, {}),
    "autodiff": ("static-and-dynamic-graphs", 0, {}),
    "activation": ("relu-family", 0, {}),
    "relatives": ("support-vectors", 0, {}),
    "hopfield": ("hopfield-recall", 0, {}),
    "boltzmann": ("boltzmann-sampling", 0, {}),
    "beyond": ("two-answers", 0, {}),
}
CHINESE_PICTURES = {"backprop.zh_CN": PICTURES["backprop"]}
# The lesson and the step of the picture "lesson".
GUIDED = ("one-weight-two-paths", 2)
# Those of the picture "editor".
COPIED = ("early-stopping", 1)


@contextmanager
def window_of(lesson_id: str | None, epochs: int, size: tuple[int, int]) -> Iterator[MainWindow]:
    document, options = Document(Project.start(Experiment())), Options()
    if lesson_id:
        document, options = Document.of_lesson(lesson(lesson_id)), lesson_options(lesson(lesson_id), options)
    document = replace(document, project=document.project.train(epochs))
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder) / "settings.ini"), QSettings.Format.IniFormat)
        window = MainWindow(State(document, options), settings, Path(folder))
        window.resize(*size)
        window.show()
        yield window
        window.close_without_asking()
        settings.sync()


def picture(window: MainWindow) -> Image.Image:
    settle(window)
    buffer = open_buffer()
    window.grab().save(buffer, "PNG")
    return Image.open(BytesIO(buffer.data().data())).convert("RGB")


def animate_steps() -> None:
    with window_of("backprop-classroom", 0, ANIMATION_SIZE) as window:
        window.state.command(Document.without_lesson)
        frames = [picture(window)]
        for index in range(1, len(stops := window.state.frame.walk.stops)):
            window.state.look(stop=stops[index])
            frames.append(picture(window))
    # One palette for all, so that a frame need hold only what has changed.
    palette = frames[len(frames) // 2].quantize(method=Image.Quantize.MEDIANCUT)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(
        FOLDER / "backprop.gif", save_all=True, append_images=rest, duration=MILLISECONDS_A_STEP, loop=0
    )


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application()
    gc.disable()  # A collection in a worker thread would crash Qt.
    threadpool_limits(1)
    for language, pictures in ((CHINESE, CHINESE_PICTURES), (ENGLISH, PICTURES)):
        choose_language(language)
        for name, (lesson_id, epochs, changes) in pictures.items():
            with window_of(lesson_id, epochs, SIZE) as window:
                window.state.look(**changes)
                picture(window).save(FOLDER / f"{name}.png", optimize=True)
    with window_of(None, 0, SIZE) as window:
        window.state.lessons.open(lesson(GUIDED[0]), step=GUIDED[1])
        picture(window).save(FOLDER / "lesson.png", optimize=True)
        window.author.copy(lesson(COPIED[0]))
        settle(window)
        window.author.edit(window.author.latest, COPIED[1])
        settle(window)
        window.workspace.editor.tabs[1].click()
        picture(window).save(FOLDER / "editor.png", optimize=True)
    animate_steps()


if __name__ == "__main__":
    main()
