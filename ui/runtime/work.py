"""What stays the same through all edits of a document: its file, and what that file holds."""

import weakref
from collections.abc import Iterable, Mapping
from pathlib import Path

from playground.course.notes import Note
from playground.kept_runs import Study
from playground.project import Project
from playground.relatives.machines import Machine


def stamp_of(path: Path) -> int | None:
    """When the file was last changed; None if it is not there."""
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


class Work:
    """New work is unsaved. Undo does not change this object, so undoing to the saved state needs no save."""

    def __init__(self, name: str | None = None) -> None:
        # Recovered work has no file, but keeps the name that it had.
        self.name = name
        self.path: Path | None = None
        # The file's stamp when this window last read or wrote it.
        self.stamp: int | None = None
        # The Autodiff view's expression as it was last saved. The present one is among the view's options.
        self.saved_expression: str | None = None
        # What finished analyses have trained, by the name of the analysis. They are saved with the project.
        self.studies: Mapping[str, Study] = {}
        # The kernel machines that were fitted last. They are saved too.
        self.machines: tuple[Machine, ...] = ()
        self._saved: tuple[weakref.ref[Project], Note | None] | None = None

    def holds(self, project: Project, note: Note | None) -> bool:
        return self._saved is not None and self._saved[0]() is project and self._saved[1] == note

    def mark_saved(self, project: Project, note: Note | None) -> None:
        """Record that this state is in the file or comes with the app, so closing it would lose nothing."""
        self._saved = weakref.ref(project), note

    def add_study(self, name: str, study: Study, was_asked_for: bool) -> None:
        """A short study starts by itself, so only one that the user has asked for counts as unsaved work."""
        if study.plan != getattr(self.studies.get(name), "plan", None) and was_asked_for:
            self._saved = None
        self.studies = {**self.studies, name: study}

    def add_machines(self, machines: Iterable[Machine]) -> None:
        """Each replaces those of other data, and the one of its kind and number of examples."""
        for new in machines:
            place = new.settings.kind, new.examples
            others = (old for old in self.machines if (old.settings.kind, old.examples) != place)
            self.machines = (*(old for old in others if old.dataset is new.dataset), new)

    def give_file(self, path: Path, stamp: int | None) -> None:
        self.name, self.path, self.stamp = path.name, path, stamp

    def lose_file(self) -> None:
        """Forget the file, because something else has been written over it."""
        self.path = self.stamp = self._saved = None
