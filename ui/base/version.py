"""The version of the app."""


def version() -> str:
    from importlib import metadata  # Not needed to open the window.

    return metadata.version("nn-playground")
