"""The `playground` command: it runs a subcommand or opens the window, and reports failures."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from playground.files.pipes import is_closed_pipe
from playground.messages import Refusal

from ..base import blas
from ..base.display import require_display
from ..base.language import speak
from ..base.text import explain
from .parser import asked_language

# The module and function of each subcommand. They are imported on demand, so the window starts sooner.
_COMMANDS = {
    "train": ("train", "train"),
    "compare": ("compare", "compare"),
    "import": ("importing", "import_model"),
    "predict": ("results", "predict"),
    "export": ("results", "export"),
    "plot": ("plot", "plot"),
    "homework": ("homework", "homework"),
    "grade": ("homework", "grade"),
    "lessons": ("results", "list_lessons"),
}


def _is_command(arguments: Sequence[str]) -> bool:
    return bool(arguments) and arguments[0] in _COMMANDS


def _run(arguments: Sequence[str]) -> None:
    if _is_command(arguments[2:]) and arguments[0] == "--lang":
        arguments = [arguments[2], *arguments[:2], *arguments[3:]]
    if _is_command(arguments):
        module, function = _COMMANDS[arguments[0]]
        getattr(import_module(f".{module}", __package__), function)(arguments[1:])
        sys.stdout.flush()
    else:
        # Garbage collection would only slow the imports down. The window collects on a timer of its own.
        gc.disable()
        from .window import open_window

        open_window(arguments, _COMMANDS)


def _abandon_output() -> None:
    """Discard output that cannot be written, or Python would try again at exit and print an error."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _failure_of(arguments: Sequence[str]) -> Refusal | OSError | None:
    """Run the command. The answer is what stopped it, if anything did."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # Windows gives a program without a console neither of them.
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8", errors="replace"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # JSON and CSV are the same bytes on every system.
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    blas.use_one_thread()
    speak(asked_language(arguments))
    try:
        _run(arguments)
    except Refusal as refusal:
        return refusal
    except KeyboardInterrupt:
        return Refusal("Interrupted.")
    except MemoryError:
        return Refusal("There is not enough memory.")
    except OSError as error:
        _abandon_output()
        return error
    return None


def _words(failure: Refusal | OSError) -> str:
    return explain(failure) if isinstance(failure, Refusal) else f"{failure}."


def _exit_code(failure: Refusal | OSError | None) -> int:
    # A reader that has seen enough, such as `head`, needs no message.
    if failure is not None and not is_closed_pipe(failure):
        print("playground:", *_words(failure).splitlines(), file=sys.stderr)
    return int(failure is not None)


def main(arguments: Sequence[str] | None = None) -> int:
    return _exit_code(_failure_of(sys.argv[1:] if arguments is None else arguments))


def main_without_console(arguments: Sequence[str] | None = None) -> int:
    """`playground-window`, for a shortcut or a double click. A failure is also shown in a box."""
    arguments = sys.argv[1:] if arguments is None else arguments
    failure = _failure_of(arguments)
    code = _exit_code(failure)
    # A script reads the exit code, and would wait forever for someone to close a box.
    is_script = _is_command(arguments) or any(word.startswith("--screenshot") for word in arguments)
    if failure is not None and not is_script:
        with suppress(Refusal):  # Without a display, the printed line is all that there can be.
            require_display()
            from ..shell.failure_box import show_failure

            show_failure(lambda: _words(failure))
    return code
