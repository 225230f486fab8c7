"""The folder of a homework: what the students get, the solutions, the key, and the record that marks it."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from playground.course.homework.items import items_of
from playground.course.homework.sheets import Homework
from playground.course.practice.record import DIGITS
from playground.course.practice.tolerance import tolerance
from playground.files.archive import damaged
from playground.files.atomic import move, require_apart, unwritable, write_atomically
from playground.files.homework.names import Names, file_stem
from playground.files.homework.sheet_file import AnswerSheet, write_answer_sheet
from playground.files.project_file import SUFFIX, Stamp, too_new
from playground.files.spreadsheet import write_csv
from playground.messages import Refusal
from playground.progress import Progress

STUDENTS, SOLUTIONS, KEY, BLANK_TABLE, RECORD = (
    "students",
    "solutions",
    "key.csv",
    "answers.csv",
    "homework.json",
)
# The key comes last, so a folder with a key is whole.
_ENTRIES = (STUDENTS, SOLUTIONS, BLANK_TABLE, RECORD, KEY)
_FORMAT, _VERSION = "nn-playground homework", 1
_MOST_BYTES = 64 * 2**20

# From the place of a sheet in the homework, the PDFs of its questions and of its solution.
Printer = Callable[[int], tuple[bytes, bytes]]


class _Record(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    homework: Homework


def new_secret() -> str:
    return secrets.token_hex(16)


def require_room(folder: Path) -> None:
    """The folder may hold other files, such as the roster, but no part of a homework."""
    for name in reversed(_ENTRIES):
        if os.path.lexists(folder / name):
            raise Refusal(
                "{path} is there already, and a homework is never written over. Choose another folder.",
                path=folder / name,
            )


def require_outside(path: Path, folder: Path) -> None:
    """Refuse to write the marks over a part of the homework, or among the files that the class gets."""
    require_apart(path, *(folder / name for name in _ENTRIES))
    if Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder / STUDENTS)):
        raise Refusal("The folder “{name}” is for handing out, so save the marks elsewhere.", name=STUDENTS)


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def _drafting(folder: Path) -> Iterator[Path]:
    """A hidden folder to write into. Its entries move into `folder` if the block ends well."""
    draft, moved = folder / f".{secrets.token_hex(8)}.part", list[Path]()
    made = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    try:
        draft.mkdir(parents=True)
        yield draft
        require_room(folder)  # Another run may have ended in the meantime.
        for name in _ENTRIES:
            moved.append(move(draft / name, folder / name))
        moved, made = [], []
    except OSError as error:
        raise unwritable(folder, error.strerror or error) from error
    finally:
        for path in (*moved, draft):
            _remove(path)
        for path in made:
            with suppress(OSError):
                path.rmdir()


def write_homework(folder: Path, homework: Homework, printer: Printer, progress: Progress) -> None:
    """Write all of it or nothing."""
    require_room(folder)
    plan, sheets, rows = homework.plan, homework.sheets, list[tuple[str, str, float, float]]()
    names = Names([sheet.student for sheet in sheets])
    with _drafting(folder) as draft:
        for name in (STUDENTS, SOLUTIONS):
            (draft / name).mkdir()
        for place, sheet in enumerate(sheets):
            progress(place / len(sheets))
            stem, (questions, solution) = file_stem(place + 1, len(sheets), sheet.student), printer(place)
            write_atomically(draft / STUDENTS / f"{stem}.pdf", questions)
            write_answer_sheet(
                draft / STUDENTS / f"{stem}{SUFFIX}", AnswerSheet(plan=plan, sheet=sheet, answers={})
            )
            write_atomically(draft / SOLUTIONS / f"{stem}-solution.pdf", solution)
            trace = plan.trace(sheet.givens)
            for item in items_of(trace, plan.form):
                answer, allowed = (
                    round(item.question.answer, 10) + 0.0,
                    tolerance(trace, item.question, DIGITS),
                )
                rows.append((names.cells[sheet.student], item.id, answer, allowed))
        key = list(zip(("student", "question", "answer", "tolerance"), zip(*rows, strict=True), strict=True))
        write_csv(draft / KEY, key)
        write_csv(draft / BLANK_TABLE, [*key[:2], ("answer", [None] * len(rows))])
        write_atomically(draft / RECORD, msgspec.json.encode(_Record(_FORMAT, _VERSION, homework)))
        progress(1.0)


def read_homework(folder: Path) -> Homework:
    path = folder / RECORD
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise damaged(path, ValueError("it is far larger than the record of any class"))
        text = path.read_bytes()
        stamp = msgspec.json.decode(text, type=Stamp)
        if stamp.format == _FORMAT and stamp.version > _VERSION:
            raise too_new(path, stamp.version, _VERSION)
        homework = msgspec.json.decode(text, type=_Record).homework
    except (FileNotFoundError, NotADirectoryError):
        raise Refusal(
            "{path} has no {name}. Choose the folder that the homework was written into.",
            path=folder,
            name=RECORD,
        ) from None
    except OSError as error:
        raise Refusal(
            "{path} could not be read: {cause}.", path=path, cause=error.strerror or error
        ) from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise damaged(path, error) from error
    try:
        homework.plan.check()
        for sheet in homework.sheets:
            homework.plan.check_givens(sheet.givens)
        if not 0 < len({sheet.student for sheet in homework.sheets}) == len(homework.sheets):
            raise Refusal("It must list each student once.")
    except Refusal as refusal:
        raise damaged(path, refusal) from refusal
    return homework
