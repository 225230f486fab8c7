"""Writing a file so that a failure leaves the old one whole."""

import errno
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playground.messages import Refusal

# Windows' codes for "access is denied", "used by another process" and "a part of the file is locked".
_HELD = (5, 32, 33)
_PAUSES_IN_SECONDS = (0.01, 0.03, 0.06, 0.1, 0.2, 0.4, 0.6, 0.6)


def unwritable(path: Path, cause: object) -> Refusal:
    return Refusal("{path} could not be written: {cause}.", path=path, cause=cause)


def require_writable(path: Path) -> None:
    """Refuse a read-only path, which is useful before a long computation. A full disk is not foreseen."""
    target = Path(os.path.realpath(path))
    # Renaming asks only the folder's permission, and would replace a file that was made read-only.
    with suppress(OSError):  # Any other fault is reported when the file is written.
        if any(each.exists() and not os.access(each, os.W_OK) for each in (target.parent, target)):
            raise unwritable(path, os.strerror(errno.EACCES))


def require_apart(path: Path, *inputs: Path) -> None:
    """Refuse to write over a file that is being read, by whatever name or link it is given."""
    for each in inputs:
        with suppress(OSError):  # One of them is not there, so they are not the same.
            if path.samefile(each):
                raise Refusal(
                    "The result would replace “{name}” itself. Choose another name.", name=each.name
                )


def move(source: Path, target: Path) -> Path:
    """Rename, in place of any file of that name.

    Windows refuses while another program has either file open. A virus scanner or a sync tool lets go
    after a moment, so this tries again for two seconds.
    """
    for pause in _PAUSES_IN_SECONDS:
        try:
            return source.replace(target)
        except OSError as error:
            if getattr(error, "winerror", None) not in _HELD:
                raise
        time.sleep(pause)
    return source.replace(target)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """An empty file to write into. It replaces `path` if the block ends well, and is removed otherwise."""
    target = Path(os.path.realpath(path))  # Write to the target of a symbolic link, and keep the link.
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    require_writable(path)
    try:
        draft.touch(exist_ok=False)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        move(draft, target)
    except OSError as error:
        raise unwritable(path, error.strerror or error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    with drafting(path) as draft:
        draft.write_bytes(data)


def file_stem(title: str) -> str:
    """A file name made from a title, without the characters that some file systems refuse."""
    words = re.sub(r'[\x00-\x1f<>:"/\\|?*]', " ", title).split()
    return " ".join(words)[:60].strip(". ") or "lesson"
