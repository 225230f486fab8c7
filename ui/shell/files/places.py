"""Asking for file names, and remembering the last folder and the recent files."""

from collections.abc import Collection
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget
from shiboken6 import isValid

from playground.files.lesson_file import LESSON_SUFFIX
from playground.files.project_file import SUFFIX

from ...base.text import tr
from ...runtime.work import stamp_of
from ..tables.patterns import TABLE_PATTERNS, table_filter

MOST_RECENT = 8


class Places:
    def __init__(self, window: QWidget, settings: QSettings) -> None:
        self._window, self._settings = window, settings
        self._is_asking = False

    @property
    def _folder(self) -> Path:
        return Path(str(self._settings.value("folder", "")))

    @property
    def recent(self) -> list[Path]:
        names = self._settings.value("recent", [], list)
        return [Path(name) for name in names] if isinstance(names, list) else []

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent])
        self._settings.setValue("recent", [str(each) for each in paths][:MOST_RECENT])
        self._settings.setValue("folder", str(path.absolute().parent))

    def ask_which(self, title: str, projects: bool, parent: QWidget | None = None) -> Path | None:
        """A dialog that asks gives itself as `parent`, so that the question ends if it is closed."""
        kinds = tr("Projects, lessons, models and tables")
        both = f"{kinds} (*{SUFFIX} *{LESSON_SUFFIX} *.onnx {TABLE_PATTERNS});;" if projects else ""
        parent = parent or self._window
        name, _ = QFileDialog.getOpenFileName(parent, title, str(self._folder), both + table_filter())
        return Path(name) if name else None

    def ask_where(
        self, parent: QWidget, stem: str, suffix: str, kind: str, others: Collection[str] = ()
    ) -> Path | None:
        """Ask for a name that ends in `suffix` or one of `others`. Overwriting needs the user's consent."""
        proposal = self._folder / (stem + suffix)
        while (path := self._ask_for_name(parent, proposal, suffix, kind)) is not None:
            self._settings.setValue("folder", str(path.parent))
            if path.suffix.lower() in (suffix, *others):
                return path
            # The dialog takes the ".1" of "rate 0.1" for a suffix, and so has not asked about the real name.
            proposal = path.with_name(path.name + suffix)
            if stamp_of(proposal) is None:
                return proposal
        return None

    def _ask_for_name(self, parent: QWidget, proposal: Path, suffix: str, kind: str) -> Path | None:
        # The second half of a double click can reach a button under the dialog before `exec` has returned.
        if self._is_asking:
            return None
        dialog = QFileDialog(parent, tr("Save"), str(proposal), f"{kind} (*{suffix})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        # The dialog adds the suffix itself, so that its question about overwriting is about the real name.
        dialog.setDefaultSuffix(suffix)
        self._is_asking = True
        is_accepted = dialog.exec()
        self._is_asking = False
        if not isValid(dialog):  # Its parent has closed in the meantime.
            return None
        dialog.deleteLater()
        return Path(dialog.selectedFiles()[0]) if is_accepted else None
