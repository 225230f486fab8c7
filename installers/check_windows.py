"""Installs the Windows build, uses it as a student would, and uninstalls it.

It refuses to run for a user who has the app or its settings, since it would remove them.
"""

import ctypes
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes import wintypes
from pathlib import Path

from PIL import ImageGrab

from .check import App, check_app, pictures_folder, require, wants_quick, without_python, write_own_lesson
from .product import COMMAND, NAME, NOTICES, TITLE, WINDOW, download

assert sys.platform == "win32"
import winreg  # noqa: E402

_HOME, _LOCAL = Path.home(), Path(os.environ["LOCALAPPDATA"])
_INSTALLED, _DATA = _LOCAL / "Programs" / NAME, _LOCAL / NAME / NAME
_START_MENU = Path(os.environ["APPDATA"]) / "Microsoft/Windows/Start Menu/Programs"
_WORK = _HOME / "Documents" / "我的 作业"
_CHINESE_TITLE = "神经网络实验场"
_WM_CLOSE = 0x10
_user32 = ctypes.windll.user32


def _wait(condition: Callable[[], object], claim: str, seconds: float = 120) -> None:
    end = time.monotonic() + seconds
    while not condition() and time.monotonic() < end:
        time.sleep(0.2)
    require(condition(), claim)


def _registry(key: str = "Software") -> Iterator[str]:
    """Each key and each value of this user, as a line."""
    yield key
    with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
        keys, values, _ = winreg.QueryInfoKey(opened)
        for number in range(values):
            yield "{}: {} = {}".format(key, *winreg.EnumValue(opened, number))
        for number in range(keys):
            yield from _registry(f"{key}\\{winreg.EnumKey(opened, number)}")


def _our_registry() -> list[str]:
    """Windows keeps its own history of programs and files, which is not ours to remove."""
    words = (NAME, "\\.nnp", "\\.nnl", "materialdesignicons")
    history = ("\\Explorer\\", "\\Local Settings\\", "\\AppCompatFlags\\", "\\Search\\", "\\UFH\\", "Toasts")
    lines = (line for line in _registry() if any(word in line for word in words))
    return [line for line in lines if not any(part in line for part in history)]


def _files(*folders: Path) -> set[Path]:
    return {path for folder in folders for path in folder.rglob("*") if path.is_file()}


def _shortcuts() -> list[Path]:
    return [path for title in (TITLE, _CHINESE_TITLE) for path in _START_MENU.glob(f"{title}.lnk")]


def _windows(words: str) -> list[int]:
    found = []

    def note(window: int, _: int) -> bool:
        title = ctypes.create_unicode_buffer(300)
        _user32.GetWindowTextW(wintypes.HWND(window), title, len(title))
        if words in title.value and _user32.IsWindowVisible(wintypes.HWND(window)):
            found.append(window)
        return True

    _user32.EnumWindows(ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.HWND, wintypes.LPARAM)(note), 0)
    return found


def _is_running() -> bool:
    try:
        (_INSTALLED / f"{WINDOW}.exe").open("ab").close()
    except PermissionError:
        return True
    return False


@contextmanager
def _window(title: str, picture: str, claim: str) -> Iterator[None]:
    """Wait for the window. Afterwards save a picture of the screen, and close it."""
    _wait(lambda: _windows(title), claim)
    yield
    time.sleep(8)  # Formulas are typeset after the window has opened.
    ImageGrab.grab().save(pictures_folder() / f"screen-{picture}.png")
    for window in _windows(title):
        _user32.PostMessageW(wintypes.HWND(window), _WM_CLOSE, 0, 0)
    _wait(lambda: not _is_running(), "it closes")


def _install() -> int:
    return subprocess.run([download(), "/S"], env=without_python()).returncode


def _start(*words: str) -> None:
    subprocess.Popen([_INSTALLED / f"{WINDOW}.exe", *words], env=without_python())


def _subsystem(program: str) -> int:
    """A program's header has 2 here if it opens no console, and 3 if it does."""
    head = (_INSTALLED / f"{program}.exe").read_bytes()
    return head[int.from_bytes(head[60:64], "little") + 92]


def _check_first_start() -> None:
    start = time.monotonic()
    require(_install() == 0, "the installer runs")
    installed = time.monotonic() - start
    _start("--lesson", "one-neuron", "--lang", "en")
    with _window(TITLE, "lesson-en", "a lesson opens in English"):
        print(f"Installed after {installed:.0f} s, and in the lesson after {time.monotonic() - start:.0f} s.")
        require(_install() == 2 and (_INSTALLED / NOTICES).exists(), "an open app is not installed over")
    _start("--lesson", "one-neuron", "--lang", "zh_CN")
    with _window(_CHINESE_TITLE, "lesson-zh_CN", "a lesson opens in Chinese"):
        pass
    require((_subsystem(WINDOW), _subsystem(COMMAND)) == (2, 3), "only the command line has a console")
    require(not list(_INSTALLED.rglob("icuuc.dll")), "icuuc.dll is not installed")
    print(f"Installed size: {sum(path.stat().st_size for path in _files(_INSTALLED)) / 1e6:.0f} MB.")


def _double_click(path: Path) -> None:
    """Wine's shell does not find a user's own file types, so under Wine we look the command up."""
    if path.suffix == ".lnk" or not hasattr(ctypes.windll.ntdll, "wine_get_version"):
        os.startfile(path)
        return
    with winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Software\Classes") as classes:
        command = winreg.QueryValue(classes, winreg.QueryValue(classes, path.suffix) + r"\shell\open\command")
    subprocess.Popen(command.replace("%1", str(path)), env=without_python())


def _check_double_clicks(project: Path, lesson: Path) -> None:
    (shortcut,) = _shortcuts()
    for path, words, picture in (
        (shortcut, shortcut.stem, "start-menu"),
        (project, project.stem, "project"),
        (lesson, shortcut.stem, "own-lesson"),
    ):
        _double_click(path)
        with _window(words, picture, f"a double click on a {path.suffix} file opens it"):
            pass


def _check_removal(project: Path) -> None:
    """An update into another folder shows that none of the older version's files stay behind."""
    (_DATA / "recovery").mkdir(parents=True, exist_ok=True)
    shutil.copy(project, _DATA / "recovery" / "unsaved.nnp")
    beside = Path(shutil.copy(project, _INSTALLED))
    work = {path: path.read_bytes() for path in {beside, *_files(_WORK, _DATA)}}
    require(any(path.parent.name == "my-lessons" for path in work), "the app has kept the opened lesson")
    settings = list(_registry(f"Software\\{NAME}"))
    require(len(settings) > 2, "the app has saved settings")

    # NSIS wants this folder without quotes.
    require(subprocess.run(f'"{download()}" /S /D={_WORK}').returncode == 0, "an update runs")
    require(
        list(_INSTALLED.iterdir()) == [beside], "it removes the older version, but not a project beside it"
    )
    require(list(_registry(f"Software\\{NAME}")) == settings, "it keeps the settings")

    subprocess.run([_WORK / NAME / "uninstall.exe", "/S"], check=True)
    _wait(lambda: not (_WORK / NAME).exists(), "the uninstaller removes the app's folder")
    _wait(lambda: not _our_registry(), "nothing of ours is in the registry", 20)
    require(not _shortcuts(), "the Start menu entry is gone")
    left = {path: path.read_bytes() for path in _files(_WORK, _INSTALLED, _LOCAL / NAME)}
    require(left == work, f"the user's {len(work)} files are unchanged, and nothing else is left")


def main() -> None:
    is_quick = wants_quick("check_windows", __doc__)
    folders = (_INSTALLED, _LOCAL / NAME, _WORK)
    if _our_registry() or any(map(Path.exists, folders)):
        raise SystemExit("This user has the app, or has had it. Run the check as another user.")
    before = _files(_LOCAL / "Microsoft/Windows/Fonts", _START_MENU)
    _WORK.mkdir(parents=True)
    _check_first_start()
    project = check_app(App(_INSTALLED / f"{COMMAND}.exe", _WORK), is_quick)
    # A workbook is loaded by a second process, with which the app must be able to talk without a console.
    App(_INSTALLED / f"{WINDOW}.exe", _WORK).run(
        "train", "table.xlsx", "--target", "label", "--out", "book.nnp"
    )
    require((_WORK / "book.nnp").exists(), "the program without a console reads a workbook")
    _check_double_clicks(project, write_own_lesson(_WORK / "第一 周.nnl"))
    _check_removal(project)
    require(
        _files(_LOCAL / "Microsoft/Windows/Fonts", _START_MENU) == before, "no font or shortcut was added"
    )
    for folder in folders:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
