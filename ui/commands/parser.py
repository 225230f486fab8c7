"""An argument parser whose complaints are one line, like every other failure."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from playground.messages import Refusal

from ..base.language import ENGLISH, LANGUAGES, speak


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str, epilog: str | None = None) -> None:
        # An abbreviation that works today would become ambiguous with the next flag.
        super().__init__(f"playground {command}".strip(), None, description, epilog, allow_abbrev=False)
        self.add_argument("--lang", choices=LANGUAGES, help="the language of labels and messages")

    def read(self, argument_list: Sequence[str]) -> argparse.Namespace:
        arguments = self.parse_args(argument_list)
        speak(arguments.lang or ENGLISH)
        return arguments

    def error(self, message: str) -> NoReturn:
        raise Refusal("{message}. See `{command} --help`.", message=message, command=self.prog)
