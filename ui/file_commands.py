"""Opening files: the dialogs, and what happens with their answers."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from playground.data.sources import table_of
from playground.data.table import Table

from .tables.dialog import TableDialog, table_filter
from .text import tr
from .views.train.data_panel import with_source

if TYPE_CHECKING:
    from .window import MainWindow


class FileCommands:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    def ask_for_table(self) -> None:
        folder = str(self._window.settings.value("folder", ""))
        name, _ = QFileDialog.getOpenFileName(self._window, tr("Open a table"), folder, table_filter())
        if name:
            self.open_table(Path(name))

    def open_table(self, path: Path) -> TableDialog:
        self._window.settings.setValue("folder", str(path.parent))
        return self._preview(path)

    def edit_table(self) -> None:
        if (table := table_of(self._window.state.project.experiment.data.source)) is not None:
            self._preview(table)

    def _preview(self, origin: Path | Table) -> TableDialog:
        state = self._window.state
        state.set_playing(False)
        dialog = TableDialog(self._window.theme, origin, self._window)
        dialog.chosen.connect(lambda table: state.replace_problem(partial(with_source, table)))
        dialog.open()
        return dialog
