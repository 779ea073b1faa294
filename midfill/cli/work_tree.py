"""The git work tree around the current folder: its files, and how they differ from its last commit."""

import os
from functools import cache
from pathlib import Path

from engine.errors import MidfillError
from infill.next_edit.code import Code
from infill.next_edit.codebase import Codebase
from infill.next_edit.edit import Edit, edits_between
from infill.next_edit.history import MAX_DOCUMENT_CHARACTERS
from infill.next_edit.review import is_followed, searching
from infill.project import Exclusions
from infill.text.files import decode_source, read_source
from infill.text.plain import unix_lines
from midfill.cli.terminal import report
from midfill.git import Git, GitFailed

MAX_EDITS = 10_000
_FIELDS_BEFORE_THE_PATH = {"1": 8, "2": 9, "u": 10, "?": 1}
"""In each kind of line of `git status --porcelain=v2`."""


class WorkTree:
    def __init__(self) -> None:
        try:
            self.root = Path(Git(Path.cwd()).line("rev-parse", "--show-toplevel")).resolve()
        except GitFailed as error:
            raise MidfillError(f"{Path.cwd()} is not in a git work tree ({error})") from None
        self._git = Git(self.root)
        try:
            self._git.run("rev-parse", "--verify", "--quiet", "HEAD")
        except GitFailed:
            raise MidfillError(
                f"{self.root} has no commit yet, so there is nothing to compare with"
            ) from None
        self._exclusions = Exclusions([self.root])
        self._passed_over: set[str] = set()

    def own_file(self, name: str) -> Path:
        """A place in git's folder, where no commit or `git clean` reaches."""
        return self.root / self._git.line("rev-parse", "--git-path", name)

    def changed(self) -> dict[str, str | None]:
        """The files that differ, staged or not, with their blobs in the last commit. A new one has none."""
        # Unlike `git diff`, this leaves the index alone when it is told to.
        lines = iter(self._git.fields("status", "--porcelain=v2", "--untracked-files=all", "--find-renames"))
        blobs: dict[str, str | None] = {}
        for line in (line for line in lines if line[0] in _FIELDS_BEFORE_THE_PATH):
            *about, path = line.split(" ", _FIELDS_BEFORE_THE_PATH[line[0]])
            if line[0] == "2":
                next(lines)  # its earlier path
            blob = "" if line[0] == "?" else about[8 if line[0] == "u" else 6]
            blobs.setdefault(str(self.root / path), blob if blob.strip("0") else None)
        return blobs

    def edits(self, changed: dict[str, str | None], codebase: Codebase) -> list[Edit]:
        files = [code for key in changed if is_followed(key) and (code := codebase.read(key))]
        blobs = self._git.blobs([blob for code in files if (blob := changed[code.key])])
        earlier = dict(zip((code.key for code in files if changed[code.key]), blobs, strict=True))
        found = [edit for code in files for edit in self._edits_of(code, earlier.get(code.key))]
        if len(found) > MAX_EDITS:
            raise MidfillError(
                f"{len(found):,} edits are more than the limit of {MAX_EDITS:,}; commit some first"
            )
        return found

    def codebase(self) -> Codebase:
        """Of every file that git does not ignore, as it is now."""
        paths = self._git.fields("ls-files", "--cached", "--others", "--exclude-standard")
        keys = [str(self.root / path) for path in dict.fromkeys(paths)]
        return Codebase(self._read, searching(keys, cache(_rough_text)))

    def _edits_of(self, code: Code, earlier: bytes | None) -> list[Edit]:
        try:
            was = None if earlier is None else unix_lines(decode_source(earlier, code.key).text)
        except MidfillError:
            was = None
        return edits_between(
            code.key, None if self._exclusions.reason(code.key, was or "") else was, code.text
        )

    def _read(self, key: str) -> str | None:
        path = Path(key)
        if not path.is_relative_to(self.root) or not path.is_file() or path.resolve() != path:
            return None
        try:
            if self._exclusions.reason(key):
                return None
            source = read_source(os.path.relpath(path))
            if len(source.text) > MAX_DOCUMENT_CHARACTERS:
                raise MidfillError(
                    f"{source.name}: is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters"
                )
        except MidfillError as error:
            if key not in self._passed_over:
                self._passed_over.add(key)
                report(f"passed over {str(error).partition('; ')[0]}")
            return None
        return None if self._exclusions.reason(key, source.text) else unix_lines(source.text)


def _rough_text(key: str) -> str:
    """Enough to tell whether a file holds a word, so that one which cannot be decoded is still reported."""
    if not Path(key).is_file():
        return ""
    try:
        return read_source(key).text
    except MidfillError:
        try:
            return read_source(key, "latin-1").text
        except MidfillError:
            return ""
