"""Builds the download for this system into `dist`. It needs nothing but Python, and NSIS for Windows."""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
import venv
from pathlib import Path

from .product import (
    COMMAND,
    HERE,
    NAME,
    NOTICES,
    ROOT,
    SYSTEM,
    VERSION,
    WINDOW,
    download,
    frozen_folder,
    work_folder,
)

_SOURCE = ("playground", "ui", "assets")
# Wine puts one of these near the start of each of its own libraries.
_WINE_MARKS = (b"Wine builtin DLL", b"Wine placeholder DLL")


def _run(*command: str | Path, folder: Path = ROOT) -> None:
    if subprocess.run(command, cwd=folder).returncode:
        raise SystemExit(f"This command failed: {' '.join(map(str, command))}")


def freeze() -> None:
    """An environment of its own keeps whatever else is installed out of the app."""
    work = work_folder()
    python = work / "venv" / ("Scripts/python.exe" if SYSTEM == "windows" else "bin/python")
    if not python.exists():
        venv.create(work / "venv", with_pip=True)
    # In a fresh copy, setuptools finds no deleted module left over from an earlier build.
    shutil.rmtree(source := work / "source", ignore_errors=True)
    for name in _SOURCE:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    _run(python, "-m", "pip", "install", "-q", "--no-compile", "./source[installers]", folder=work)
    folders = ("--workpath", "pyinstaller", "--distpath", "frozen")
    _run(
        python, "-m", "PyInstaller", "-y", "--log-level=WARN", *folders, HERE / "playground.spec", folder=work
    )
    if SYSTEM != "macos":
        shutil.copy(work / NOTICES, frozen_folder())


def refuse_stand_ins(folder: Path) -> None:
    """On Windows, a library of Wine's or our empty icuuc.dll would be loaded in place of the real one."""
    for path in folder.rglob("*"):
        if path.suffix.lower() == ".dll":
            with path.open("rb") as file:
                head = file.read(128)
            if path.name.lower() == "icuuc.dll" or any(mark in head for mark in _WINE_MARKS):
                raise SystemExit(f"{path} is a stand-in for a part of Windows, and must not be shipped.")


def removal_of(folder: Path) -> str:
    """NSIS commands that delete these files by name, and each of their folders only if it is then empty."""
    lines = []
    for path in sorted(folder.rglob("*"), reverse=True):
        name = "\\".join(path.relative_to(folder).parts).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def _makensis() -> str:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", "")) / "NSIS"
    if program := shutil.which("makensis") or shutil.which("makensis", path=usual):
        return program
    raise SystemExit("The Windows installer needs NSIS 3.08 or newer, whose makensis was not found.")


def _pack_windows() -> None:
    work, frozen = work_folder("windows"), frozen_folder("windows")
    refuse_stand_ins(frozen)
    (work / "removal.nsh").write_text(removal_of(frozen), "utf-8")
    kilobytes = sum(path.stat().st_size for path in frozen.rglob("*")) // 1024
    values = {
        "VERSION": VERSION,
        "WORK": work,
        "FROZEN": frozen,
        "KILOBYTES": kilobytes,
        "OUT": download("windows"),
    }
    defined = (f"-D{name}={value}" for name, value in values.items())
    _run(_makensis(), "-V2", "-WX", "-INPUTCHARSET", "UTF8", *defined, HERE / "windows.nsi")


def _pack_linux() -> None:
    def ownerless(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        return entry

    # On Linux the two programs differ only in their names, and the archive stores a linked file once.
    (window := frozen_folder() / WINDOW).unlink()
    window.hardlink_to(frozen_folder() / COMMAND)
    # The usual preset, 6, takes several times as long.
    with tarfile.open(download(), "w:xz", preset=2) as archive:
        archive.add(frozen_folder(), NAME, filter=ownerless)


def _pack_macos() -> None:
    _run("ditto", "-c", "-k", "--keepParent", frozen_folder(), download())


def main() -> None:
    parser = argparse.ArgumentParser("python -m installers.build", description=__doc__)
    parser.add_argument("--wine", action="store_true", help="build the Windows installer on Linux")
    parser.add_argument("--only", choices=("freeze", "pack"), help="do one of the two steps")
    arguments = parser.parse_args()
    system = "windows" if arguments.wine else SYSTEM
    if system == "windows" and arguments.only != "freeze":
        _makensis()  # Its absence should show before the long step.
    if arguments.only != "pack":
        if arguments.wine:
            _run(HERE / "wine" / "prepare")
            _run(HERE / "wine" / "run", "wine", "python", "-m", "installers.build", "--only", "freeze")
        else:
            freeze()
    if arguments.only != "freeze":
        download(system).parent.mkdir(exist_ok=True)
        {"windows": _pack_windows, "linux": _pack_linux, "macos": _pack_macos}[system]()
        print(f"{download(system)}: {download(system).stat().st_size / 1e6:.1f} MB", file=sys.stderr)


if __name__ == "__main__":
    main()
