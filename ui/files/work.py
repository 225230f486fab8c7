"""Which file the open project belongs to, and whether that file holds it."""

from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from playground.data.dataset import Dataset
from playground.notes import Note
from playground.project import Project

from ..document import Document


@dataclass(eq=False)
class Work:
    """A project through all its edits. A lesson or a new table begins another, with a file of its own."""

    # The project as it is in the file, or as it comes with the app.
    saved: Project | None = None
    path: Path | None = None
    # When the file was last changed, as far as this window knows.
    stamp: int | None = None
    saved_note: Note | None = None


def stamp_of(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


class Works:
    """Undo and Redo cross from one work into another. A dataset never does, so it tells which is open."""

    def __init__(self, first: Document) -> None:
        self._by_dataset = WeakKeyDictionary[Dataset, Work]()
        self.begin(first, Work(first.project, saved_note=first.note))

    def of(self, document: Document) -> Work:
        return self._by_dataset[document.project.dataset]

    def begin(self, document: Document, work: Work) -> Document:
        self._by_dataset[document.project.dataset] = work
        return document

    def follow(self, before: Document, after: Document) -> Document:
        self._by_dataset.setdefault(after.project.dataset, self.of(before))
        return after

    def is_unsaved(self, document: Document) -> bool:
        work = self.of(document)
        return document.project is not work.saved or document.note != work.saved_note

    def unsaved_behind(self, document: Document) -> tuple[int, Document] | None:
        """The latest other work that was left unsaved, and how many undo steps lead back to it."""
        seen = {self.of(document)}
        for steps, step in enumerate(reversed(document.past), start=1):
            if (work := self.of(step.document)) not in seen and self.is_unsaved(step.document):
                return steps, step.document
            seen.add(work)
        return None

    def give_file(self, document: Document, path: Path) -> None:
        """The document has been written there, so the file is no other work's any more."""
        for step in (*document.past, *document.future):
            if (other := self.of(step.document)).path == path:
                other.path = None
        work = self.of(document)
        work.saved, work.path, work.stamp = document.project, path, stamp_of(path)
        work.saved_note = document.note
