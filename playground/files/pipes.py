"""Writing to a program that has stopped reading."""

import errno
import sys


def is_closed_pipe(error: BaseException) -> bool:
    """Windows reports it as an invalid argument. It says the same of a bad file name, but gives the name."""
    if isinstance(error, OSError) and sys.platform == "win32" and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)
