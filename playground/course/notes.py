"""The title and the words that make a user's own project a lesson. They are only ever plain text."""

from msgspec import Struct

from playground.messages import Refusal

LONGEST_TITLE = 100
LONGEST_TEXT = 20_000


class Note(Struct, frozen=True):
    title: str
    text: str = ""

    @staticmethod
    def typed(title: str, text: str) -> "Note":
        # Pasted text can hold half of a Unicode surrogate pair, which cannot be saved as UTF-8.
        title, text = (each.encode(errors="replace").decode() for each in (title, text))
        return Note(" ".join(title.split()), text.rstrip())

    def __post_init__(self) -> None:
        if not self.title.strip():
            raise Refusal("A lesson needs a title.")
        if len(self.title) > LONGEST_TITLE:
            raise Refusal(
                "A title has at most {limit} characters, not {count:,}.",
                limit=LONGEST_TITLE,
                count=len(self.title),
            )
        if len(self.text) > LONGEST_TEXT:
            raise Refusal(
                "A note has at most {limit:,} characters, not {count:,}.",
                limit=LONGEST_TEXT,
                count=len(self.text),
            )
