"""An argument parser whose complaints are one line, like every other failure."""

import argparse
from typing import NoReturn

from playground.messages import Refusal


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str, epilog: str | None = None) -> None:
        # An abbreviation that works today would become ambiguous with the next flag.
        super().__init__(f"playground {command}".strip(), None, description, epilog, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise Refusal("{message}. See `{command} --help`.", message=message, command=self.prog)
