"""Writing a file so that a failure leaves the old one whole."""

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
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise Refusal("{path} could not be written: {cause}.", path=path, cause=error.strerror) from error
    finally:
        with suppress(OSError):
            draft.unlink()
