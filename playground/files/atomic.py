"""Writing a file so that a failure leaves the old one whole."""

import errno
import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from playground.messages import Refusal


def write_atomically(path: Path, data: bytes) -> None:
    target = Path(os.path.realpath(path))  # Through a symbolic link, not over it.
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        # Renaming asks only the folder's permission, and would replace a file that was made read-only.
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise Refusal(
            "{path} could not be written: {cause}.", path=path, cause=error.strerror or error
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
