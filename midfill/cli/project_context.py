"""The project around a text: whether it may be completed, and which other code the model should see."""

import dataclasses
from pathlib import Path

from engine.errors import MidfillError
from infill.project import Project, with_context
from infill.project.context import without_credentials
from infill.request import Request
from midfill.cli.gaps import MARKER
from midfill.cli.terminal import report


class ProjectContext:
    """With no `root`, no code is read from disk. Secrets are refused all the same."""

    def __init__(self, root: Path | None, *, context: bool = True, is_remote: bool = False) -> None:
        self._root, self._is_remote = root, is_remote
        self._project = Project([root] if root else [], warn=report)
        self._has_context = bool(root and context)
        self._indexed = False

    def check_allowed(self, path: str | None, text: str, language: str | None) -> None:
        """Raises for a secret or an excluded file."""
        # A URI, because an empty path would be judged as the current folder.
        if reason := self._project.exclusions.reason(self._full_path(path) or "untitled:", text, language):
            raise MidfillError(f"refused: {reason}")

    def with_context(self, request: Request) -> Request:
        """The request with related code from the project; for a remote model, with its credentials masked."""
        path = self._full_path(request.path)
        if not self._has_context:
            return without_credentials(request, self._project, path) if self._is_remote else request
        if not self._indexed:
            # Not in the background, because the same command has to give the same completions.
            self._project.index()
            self._indexed = True
        request = with_context(request, self._project, path, is_remote=self._is_remote)
        # Other files may be waiting to be filled too.
        related = tuple(
            dataclasses.replace(each, text=each.text.replace(MARKER, "")) for each in request.related
        )
        return dataclasses.replace(request, related=related)

    def _full_path(self, path: str | None) -> str | None:
        return str(self._root / path) if self._root and path else path
