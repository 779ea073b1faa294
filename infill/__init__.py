"""Text in, suggestions out. The names here are Midfill's Python API; the sub-modules are internal."""

from engine.errors import MidfillError
from infill.request import Request, Result, Snippet, Suggestion

__all__ = ["MidfillError", "Request", "Result", "Snippet", "Suggestion"]
