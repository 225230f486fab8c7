"""The names and folders on which the recipes agree."""

import platform
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
NAME = "nn-playground"
TITLE = "Neural Network Playground"
VERSION: str = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
# The program with a console, and the one without.
COMMAND, WINDOW = "playground", "playground-window"
NOTICES = "THIRD-PARTY-NOTICES.txt"
FILE_TYPES = {"nnp": "project", "nnl": "lesson"}


def work_folder(system: str = SYSTEM) -> Path:
    return ROOT / "build" / system


def frozen_folder(system: str = SYSTEM) -> Path:
    return work_folder(system) / "frozen" / (f"{TITLE}.app" if system == "macos" else NAME)


def download(system: str = SYSTEM) -> Path:
    """The one file that a user gets."""
    ending = {
        "windows": "setup.exe",
        "linux": f"{platform.machine()}.tar.xz",
        "macos": f"{platform.machine()}.zip",
    }
    return ROOT / "dist" / f"{NAME}-{VERSION}-{system}-{ending[system]}"
