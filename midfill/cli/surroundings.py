"""The project around a text: whether it may be completed, and which other code the model should see."""

import dataclasses
from pathlib import Path

from engine.errors import MidfillError
from infill.project import Exclusions, Project
from infill.request import Request
from midfill.cli.gaps import MARKER


class Surroundings:
    """With no `root`, no code is read from disk. Secrets are refused all the same."""

    def __init__(self, root: Path | None, *, context: bool = True) -> None:
        self._root = root
        self._exclusions = Exclusions([root] if root else [])
        self._project = Project([root]) if root and context else None
        self._indexed = False

    def admit(self, path: str | None, text: str, language: str | None) -> None:
        # A URI, because an empty path would be judged as the current folder.
        if reason := self._exclusions.reason(self._located(path) or "untitled:", text, language):
            raise MidfillError(f"refused: {reason}")

    def inform(self, request: Request) -> Request:
        """The request with related code from the project."""
        if self._project is None:
            return request
        if not self._indexed:
            # To the end, and not in the background: the same command has to give the same completions.
            self._project.index()
            self._indexed = True
        found = self._project.related(
            self._located(request.path), request.prefix, request.suffix, request.language
        )
        # Other files may be waiting to be filled too.
        related = tuple(dataclasses.replace(each, text=each.text.replace(MARKER, "")) for each in found)
        return dataclasses.replace(request, related=related)

    def _located(self, path: str | None) -> str | None:
        return str(self._root / path) if self._root and path else path
