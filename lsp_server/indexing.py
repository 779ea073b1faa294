"""Keeps the project's index in step with the editor's folders, buffers and reports of changed files."""

import asyncio
import math
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path

from infill.project import WATCHED, Project, real_path
from lsp_server.documents import Document
from lsp_server.editor import Editor

REINDEX_SECONDS = 120


class Indexing:
    def __init__(self, folders: Iterable[str], editor: Editor) -> None:
        self._editor = editor
        self._may_register = editor.can("workspace.did_change_watched_files.dynamic_registration")
        self._folders = list(folders)
        self._globs: Sequence[str] | None = ()
        self._project: Project | None = None
        self._buffers: dict[str, Document] = {}
        self._unsent: Document | None = None
        """The buffer being typed in. Its own requests bring its text, so only another's needs it sent."""
        self._walked_at = math.inf

    def project_for(self, document: Document) -> Project | None:
        """None until the settings are known."""
        if self._unsent and self._unsent.uri != document.uri:
            self._send()
        return self._project

    def uri_of(self, path: str) -> str:
        """As the editor would spell it, whose folder may be a link."""
        for folder in filter(None, map(to_fs_path, self._folders)):
            if Path(path).is_relative_to(real := real_path(folder)):
                return from_fs_path(str(folder / Path(path).relative_to(real))) or path
        return (Path(path).is_absolute() and from_fs_path(path)) or path

    def exclude(self, globs: Sequence[str] | None) -> None:
        """Nothing is indexed before the first call. None excludes everything."""
        if not self._project or globs != self._globs:
            self._globs = globs
            self._start()

    def change_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        removed = {folder.uri for folder in params.event.removed}
        self._folders = [uri for uri in self._folders if uri not in removed]
        self._folders += [folder.uri for folder in params.event.added]
        if self._project:
            self._start()

    def change_files(self, params: types.DidChangeWatchedFilesParams) -> None:
        if self._project:
            # A build or a package manager can report thousands, and each is looked up on disk.
            paths = filter(None, (to_fs_path(change.uri) for change in params.changes))
            asyncio.get_running_loop().run_in_executor(None, self._project.files_changed, paths)

    def catch_up(self) -> None:
        """For editors that watch no files. Done on use, and not on a timer, it keeps an idle server idle."""
        if self._project and time.monotonic() >= self._walked_at + REINDEX_SECONDS:
            self._walked_at = time.monotonic()
            self._project.follow()

    def share(self, document: Document) -> None:
        """Lets other documents use this one as context."""
        self.project_for(document)
        self._buffers[document.uri] = self._unsent = document

    def withdraw(self, uri: str) -> None:
        self._send()
        if (document := self._buffers.pop(uri, None)) and self._project:
            self._project.close(document.key)

    def _send(self) -> None:
        document, self._unsent = self._unsent, None
        if document and self._project:
            self._project.update(document.key, document.readable, document.language)

    def _start(self) -> None:
        if self._folders and self._may_register:
            self._may_register = False  # once is enough: the pattern holds for folders that are added later
            options = {"watchers": [{"globPattern": WATCHED}]}
            self._editor.register(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        if self._project:
            self._project.stop()
        roots = [Path(path) for path in map(to_fs_path, self._folders) if path]
        loop = asyncio.get_running_loop()

        def warn(message: str) -> None:
            # It may come from the indexing thread, and only the main loop talks to the editor.
            loop.call_soon_threadsafe(self._editor.show, types.MessageType.Warning, message)

        self._project = Project(roots, self._globs, warn)
        for document in self._buffers.values():
            self._project.update(document.key, document.readable, document.language)
        self._walked_at = time.monotonic()
        self._project.follow()
