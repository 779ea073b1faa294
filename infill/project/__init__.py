"""What the rest of a workspace can tell the model, and what it must never be told."""

from infill.project.context import with_context
from infill.project.exclusions import Exclusions
from infill.project.paths import real_path
from infill.project.walk import find_root
from infill.project.workspace import WATCHED, Project

__all__ = ["WATCHED", "Exclusions", "Project", "find_root", "real_path", "with_context"]
