"""The engine of Neural Network Playground. What is named here is public; see docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playground.api.comparing import compare
    from playground.api.creating import new_project
    from playground.api.estimators import Classifier, Regressor
    from playground.api.files import export_model, open_project, save_project
    from playground.api.importing import import_model
    from playground.api.project import Project
    from playground.api.window import show
    from playground.messages import Refusal

__all__ = [
    "Classifier",
    "Project",
    "Refusal",
    "Regressor",
    "compare",
    "export_model",
    "import_model",
    "new_project",
    "open_project",
    "save_project",
    "show",
]

# A name is imported at its first use. The window starts through this package and needs none of `api`, and the
# estimators need scikit-learn, which takes a second to import.
_MODULES = {
    "Classifier": "api.estimators",
    "Project": "api.project",
    "Refusal": "messages",
    "Regressor": "api.estimators",
    "compare": "api.comparing",
    "export_model": "api.files",
    "import_model": "api.importing",
    "new_project": "api.creating",
    "open_project": "api.files",
    "save_project": "api.files",
    "show": "api.window",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'playground' has no attribute {name!r}")
    return getattr(import_module(f"playground.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
