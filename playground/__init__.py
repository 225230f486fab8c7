"""The engine of Neural Network Playground. What is named here is public; see docs/scripting.md."""

from playground.files.models import export_model
from playground.files.project_file import open_project, save_project
from playground.messages import Refusal
from playground.project import Project

__all__ = ["Project", "Refusal", "export_model", "open_project", "save_project"]
