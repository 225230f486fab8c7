"""Runs a frozen app through everything that it loads late, since only then does a missing file show.

Run it with the Python that `build.py` made. That has the same app unfrozen, which prepares the inputs.
"""

import argparse
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import onnx
import openpyxl
from PIL import Image, ImageChops
from scipy.io import savemat

from .product import COMMAND, NAME, NOTICES, ROOT, SYSTEM, download, frozen_folder, work_folder

# `python -m` searches the source folder first, and that would hide the installed package.
sys.path.sort(key=lambda folder: Path(folder).resolve() == ROOT)

from playground.course.own_lessons import own_lesson, typed
from playground.course.steps import Step
from playground.experiment import Experiment
from playground.files.lesson_file import SavedProject, save_lesson
from playground.project import Project
from playground.ui.pages import VIEWS
from playground.ui.runtime.document import Document
from playground.ui.runtime.options import Options
from playground.ui.shell.files.saved_view import save_document

_ROWS = [(n % 7, n % 5 / 2, int(n % 7 > 3)) for n in range(40)]
_SECONDS = 300


def require(is_true: object, claim: str) -> None:
    if not is_true:
        raise SystemExit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)


def without_python() -> dict[str, str]:
    """The environment of a user who has no Python."""
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_ENV"))
    }
    kept.pop("WINEPATH", None)
    return kept | {"PATH": str(Path(kept["SYSTEMROOT"]) / "System32") if SYSTEM == "windows" else "/nowhere"}


class App:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder

    def run(self, *words: str | Path) -> str:
        """The window survives its own faults and only prints them, so a traceback counts as a failure."""
        command = [self.program, *words]
        done = subprocess.run(
            command, cwd=self.folder, env=without_python(), capture_output=True, timeout=_SECONDS
        )
        complaint = done.stderr.decode(errors="replace")
        if done.returncode or "Traceback" in complaint:
            raise SystemExit(f"FAILED with status {done.returncode}: {command}\n{complaint}")
        return done.stdout.decode()


def _write_tables(folder: Path) -> list[str]:
    lines = "".join(f"{a},{b},{label}\n" for a, b, label in _ROWS)
    (folder / "utf8.csv").write_text(f"a,b,label\n{lines}", "utf-8")
    attributes = "".join(f"@attribute {name} numeric\n" for name in ("a", "b", "label"))
    (folder / "table.arff").write_text(f"@relation table\n{attributes}@data\n{lines}", "utf-8")
    (folder / "table.libsvm").write_text("".join(f"{label} 1:{a} 2:{b}\n" for a, b, label in _ROWS), "utf-8")
    columns = dict(zip(("a", "b", "label"), np.array(_ROWS).T, strict=True))
    savemat(folder / "table.mat", columns, oned_as="column")
    book = openpyxl.Workbook()
    for row in [list(columns), *_ROWS]:
        book.active.append(row)
    book.save(folder / "table.xlsx")
    return ["utf8.csv", "table.arff", "table.libsvm", "table.mat", "table.xlsx"]


def check_tables(app: App) -> None:
    for name in _write_tables(app.folder):
        report = json.loads(app.run("train", name, "--target", "label", "--epochs", "3"))
        require(report["rows"] == len(_ROWS) and len(report["inputs"]) == 2, f"{name} is read")


def check_own_table(app: App) -> Path:
    """Train, save, export and import again. The answer is the saved project."""
    table, project, model = (app.folder / f"成绩 表{suffix}" for suffix in (".csv", ".nnp", ".onnx"))
    lines = "".join(f"{a},{b},{a + 1} March 2024,{('不及格', '及格')[label]}\n" for a, b, label in _ROWS)
    table.write_text(f"学习时间,睡眠时间,考试日期,结果\n{lines}", "gbk")
    report = json.loads(app.run("train", table, "--target", "结果", "--epochs", "200", "--out", project))
    require("学习时间" in report["inputs"], "a table in GBK is read from a path with spaces and Chinese")
    require(report["train"]["error_rate"] < 0.1, "its network learns")
    answers = app.run("predict", project, table)
    require("不及格" in answers, "the saved project predicts")
    app.run("export", project, model)
    onnx.checker.check_model(model, full_check=True)
    app.run("import", model, "--out", "imported.nnp")
    classes = [
        [line.split(",")[0] for line in each.splitlines()]
        for each in (answers, app.run("predict", "imported.nnp", table))
    ]
    require(
        classes[0] == classes[1], "its ONNX file is valid, and gives the same classes once it is imported"
    )
    for suffix, start in ((".pdf", b"%PDF"), (".svg", b"<?xml"), (".png", b"\x89PNG")):
        app.run("plot", project, "error", figure := project.with_suffix(suffix))
        require(figure.read_bytes().startswith(start), f"a figure is exported as {suffix}")
    app.run("plot", project, "error", "movie.gif", "--seconds", "1", "--size", "480x320")
    with Image.open(app.folder / "movie.gif") as movie:
        require(getattr(movie, "n_frames", 1) > 1, "a GIF is exported")
    return project


def check_models(app: App) -> None:
    """These need scikit-learn, and the parts of SciPy that the window does not."""
    for flags, key in (
        ("--model svm", "vectors"),
        ("--model rvm", "vectors"),
        ("--epochs 5 --evidence --posterior laplace", "posterior"),
    ):
        report = json.loads(app.run("train", "utf8.csv", "--target", "label", *flags.split()))
        require(report[key], f"train {flags} works")


def write_own_lesson(path: Path) -> Path:
    text = typed(r"Backprop: $$\delta_j = h'(a_j) \sum_k w_{kj} \delta_k \quad \text{误差}$$")
    step = Step(id="one", text=text, show=("network",), snapshot=SavedProject.of(Project.start(Experiment())))
    save_lesson(own_lesson(typed("第一周"), [step]), path)
    return path


def check_looks(app: App, pictures: Path) -> None:
    """A missing font, icon or translation raises nothing, so the unfrozen app's picture is the measure."""
    unfrozen = Path(sys.executable).with_stem(COMMAND)
    for name, words in {
        "formula": [write_own_lesson(app.folder / "formula.nnl").name],
        "lesson-en": ["--lesson", "one-neuron", "--lang", "en"],
        "lesson-zh_CN": ["--lesson", "one-neuron", "--lang", "zh_CN"],
    }.items():
        app.run(*words, "--screenshot", ours := pictures / f"{name}.png")
        subprocess.run([unfrozen, *words, "--screenshot", "unfrozen.png"], cwd=app.folder, check=True)
        with Image.open(ours) as first, Image.open(app.folder / "unfrozen.png") as second:
            difference = ImageChops.difference(first.convert("RGB"), second.convert("RGB")).getbbox()
        require(difference is None, f"{name}.png is the same as without freezing")


def check_pages(app: App, pictures: Path) -> None:
    document = Document(Project.start(Experiment()).train(5))
    for view in VIEWS.values():
        for page in view.pages:
            save_document(document, Options().showing(view.name, page.name), app.folder / "page.nnp")
            app.run("page.nnp", "--screenshot", picture := pictures / f"page-{view.name}-{page.name}.png")
            require(picture.stat().st_size, f"{view.label} ▸ {page.label} opens")


def pictures_folder() -> Path:
    (folder := work_folder() / "pictures").mkdir(exist_ok=True)
    return folder


def check_app(app: App, is_quick: bool) -> Path:
    """The answer is a project that the app has saved."""
    check_tables(app)
    project = check_own_table(app)
    check_models(app)
    check_looks(app, pictures_folder())
    if not is_quick:
        check_pages(app, pictures_folder())
    return project


def wants_quick(name: str, description: str | None) -> bool:
    parser = argparse.ArgumentParser(f"python -m installers.{name}", description=description)
    parser.add_argument("--quick", action="store_true", help="do not open every page")
    return bool(parser.parse_args().quick)


def main() -> None:
    is_quick = wants_quick("check", __doc__)
    with tempfile.TemporaryDirectory(suffix=" 我的 作业") as name:
        folder = Path(name)
        if SYSTEM == "linux":
            with tarfile.open(download()) as archive:
                archive.extractall(folder, filter="data")
            program, notices = folder / NAME / COMMAND, folder / NAME / NOTICES
        elif SYSTEM == "macos":
            inside = frozen_folder() / "Contents"
            program, notices = inside / "MacOS" / COMMAND, inside / "Resources" / NOTICES
        else:
            raise SystemExit("On Windows, run installers.check_windows.")
        require("LESSER GENERAL PUBLIC LICENSE" in notices.read_text("utf-8"), "the notices are there")
        check_app(App(program, folder), is_quick)


if __name__ == "__main__":
    main()
