"""What stays the same through all edits of a document: its file, and what that file holds."""

import weakref
from pathlib import Path

from playground.course.notes import Note
from playground.project import Project


def stamp_of(path: Path) -> int | None:
    """When the file was last changed; None if it is not there."""
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


class Work:
    """It starts unsaved. Undo leaves it alone, so undoing back to what was saved needs no new save."""

    def __init__(self, name: str | None = None) -> None:
        # Recovered work has no file, but keeps the name that it had.
        self.name = name
        self.path: Path | None = None
        # The file's stamp when this window last read or wrote it.
        self.stamp: int | None = None
        # The expression of the Autodiff view that needs no saving. It is kept among the view's options.
        self.saved_expression: str | None = None
        self._saved: tuple[weakref.ref[Project], Note | None] | None = None

    def holds(self, project: Project, note: Note | None) -> bool:
        return self._saved is not None and self._saved[0]() is project and self._saved[1] == note

    def mark_saved(self, project: Project, note: Note | None) -> None:
        """This is in the file, or it comes with the app. Either way it can be had again."""
        self._saved = weakref.ref(project), note

    def give_file(self, path: Path, stamp: int | None) -> None:
        self.name, self.path, self.stamp = path.name, path, stamp

    def lose_file(self) -> None:
        """Something else has been written over it."""
        self.path = self.stamp = self._saved = None
