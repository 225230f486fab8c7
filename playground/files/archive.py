"""The container of a project file: a ZIP archive of one JSON document and raw arrays."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from playground.data.tables import files, limits
from playground.files.atomic import write_atomically
from playground.messages import Refusal
from playground.progress import checkpoint

MAX_UNPACKED_BYTES = 2**30
MAX_MEMBERS = 5_000
_LONGEST_CAUSE = 160
# Only a long run of equal bytes packs this well.
_MOST_GROWTH = 100
_SMALL_BYTES = 4 * 2**20
_ZIP_SIGNATURE = b"PK\x03\x04"


def zipped(members: Mapping[str, bytes]) -> bytes:
    """The same members always give the same bytes. One that is an archive itself is not packed again."""
    if sum(map(len, members.values())) > MAX_UNPACKED_BYTES:
        raise Refusal("This project is larger than 1 GB, which is more than a project file can hold.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            checkpoint()
            method = zipfile.ZIP_STORED if data.startswith(_ZIP_SIGNATURE) else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), data, method, compresslevel=1)
    return buffer.getvalue()


def write_archive(path: Path, members: Mapping[str, bytes]) -> None:
    write_atomically(path, zipped(members))


def read_member(archive: zipfile.ZipFile, name: str, may_take: int = 0) -> bytes:
    """Read no more than the member's stated size, since that size was checked against the limit.

    A few packed bytes must not fill the memory. So a large member that may rightly hold little but zeros
    needs `may_take`, the most bytes that it can have.
    """
    try:
        member = archive.getinfo(name)
    except KeyError:
        raise ValueError(f"its part “{name}” is missing") from None
    if member.compress_type not in files.ZIP_METHODS or member.header_offset < 0:
        raise zipfile.BadZipFile
    if member.file_size > max(may_take, _SMALL_BYTES, _MOST_GROWTH * member.compress_size):
        raise ValueError(f"its part “{name}” unpacks to a far larger size than it should have")
    with archive.open(member) as file:
        return file.read(member.file_size)


def damaged(path: Path, error: Exception) -> Refusal:
    """The cause may quote the file, so it is cut to one short sentence."""
    if isinstance(error, RecursionError):
        error = ValueError("its parts are nested too deeply")
    cause = " ".join(str(error).split()).split(". ")[0].removesuffix(".")[:_LONGEST_CAUSE]
    if not cause[:2].isupper():
        cause = cause[:1].lower() + cause[1:]
    return Refusal("“{name}” is damaged: {cause}.", name=path.name, cause=cause)


def not_a_project(path: Path) -> Refusal:
    return Refusal("“{name}” is not a project file of this app.", name=path.name)


@contextmanager
def open_archive(path: Path, data: bytes | None = None) -> Iterator[zipfile.ZipFile]:
    """Open a file, or its `data`. Any error while reading it becomes a `Refusal` that gives the cause."""
    too_large = Refusal("“{name}” holds more than 1 GB, which is the limit for a project.", name=path.name)
    try:
        with limits.within_memory(path.name), path.open("rb") if data is None else io.BytesIO(data) as file:
            if data is None and path.stat().st_size > MAX_UNPACKED_BYTES:
                raise too_large
            if file.read(len(_ZIP_SIGNATURE)) != _ZIP_SIGNATURE:
                raise not_a_project(path)
            with zipfile.ZipFile(file) as archive:
                members = archive.infolist()
                if len(members) > MAX_MEMBERS:
                    raise not_a_project(path)
                if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                    raise too_large
                yield archive
    except Refusal:
        raise
    except OSError as error:
        raise Refusal(
            "{path} could not be read: {cause}.", path=path, cause=error.strerror or error
        ) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise files.damaged(path.name) from error
    except (ValueError, LookupError, RuntimeError, OverflowError) as error:
        raise damaged(path, error) from error
