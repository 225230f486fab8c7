"""Words that the engine hands to the user, kept translatable without importing Qt."""


def mark(text: str) -> str:
    """Mark text that the window translates when it shows it."""
    return text


class Refusal(ValueError):
    """Something the user asked for cannot be done, and why.

    The template and its values stay apart so that the window can translate the template first.
    """

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(template.format(**values))
        self.template = template
        self.values = values
