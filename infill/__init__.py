"""Text in, suggestions out. The names here are Midfill's Python API; the sub-modules are internal."""

from engine.errors import MidfillError, ModelUnavailable
from infill.completer import Completer
from infill.request import Request, Result, Snippet, Suggestion

__all__ = ["Completer", "MidfillError", "ModelUnavailable", "Request", "Result", "Snippet", "Suggestion"]
