"""A git repository's commits as hunks of source code, and its files as they stood before each."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from engine.errors import MidfillError
from infill.project import Project
from infill.text import languages
from infill.text.plain import unix_lines

_HUNK = re.compile(rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_MOST_FILES = 40
"""A commit that changes more was not typed."""
_MOST_BYTES = 500_000


@dataclass(frozen=True)
class Hunk:
    """Lines, counted from 0."""

    old: range
    new: range


@dataclass(frozen=True)
class FileChange:
    path: str
    language: str
    before: list[str]
    """Lines without their ends."""
    after: list[str]
    hunks: list[Hunk]

    def until(self, hunk: Hunk) -> list[str]:
        """The file with the earlier hunks made."""
        return self.after[: hunk.new.start] + self.before[hunk.old.start :]


@dataclass(frozen=True)
class Commit:
    sha: str
    changes: list[FileChange]
    """Of source files that were there before."""


class Repository:
    """It is only read, and none of its code runs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_dir():
            raise MidfillError(f"{path}: no such folder")
        self._git("rev-parse", "--verify", "HEAD")

    def commits(self) -> Iterator[Commit]:
        """The newest first, without merges and those that change no source file."""
        for sha in self._git("rev-list", "--min-parents=1", "--max-parents=1", "HEAD").decode().split():
            fields = self._git("diff-tree", "-r", "-z", "--diff-filter=M", f"{sha}^", sha).split(b"\0")[:-1]
            if len(fields) <= 2 * _MOST_FILES:
                pairs = zip(fields[::2], map(os.fsdecode, fields[1::2]), strict=True)
                found = (self._change(path, *about.decode().split()[2:4]) for about, path in pairs)
                if changes := [change for change in found if change]:
                    yield Commit(sha, changes)

    @contextmanager
    def checkout(self) -> Iterator["Checkout"]:
        with tempfile.TemporaryDirectory() as folder:
            yield Checkout(self, Path(folder).resolve())

    def files(self, revision: str) -> dict[str, str]:
        """Each source file's blob, and those of the files that say what to leave out."""
        entries = (
            each.split(b"\t", 1) for each in self._git("ls-tree", "-r", "-z", revision).split(b"\0")[:-1]
        )
        plain = {
            os.fsdecode(path): about.decode().split()[2] for about, path in entries if about[:3] == b"100"
        }
        return {
            path: blob
            for path, blob in plain.items()
            if (_language(path) or path.endswith("ignore"))
            and not {"..", ".git"} & set(PurePosixPath(path).parts)
        }

    def blobs(self, names: Sequence[str]) -> list[bytes]:
        """One that a partial clone lacks is empty."""
        data, at, found = (
            self._git("cat-file", "--batch", given="".join(f"{name}\n" for name in names)),
            0,
            [],
        )
        for _ in names:
            header = data[at : data.index(b"\n", at)]
            at += len(header) + 1
            size = -1 if header.endswith(b"missing") else int(header.split()[2])
            found.append(data[at : at + max(size, 0)])
            at += size + 1
        return found

    def _change(self, path: str, old: str, new: str) -> FileChange | None:
        if not (language := _language(path)):
            return None
        sides = self.blobs([old, new])
        if not all(
            0 < len(side) <= _MOST_BYTES and b"\r" not in side.replace(b"\r\n", b"") for side in sides
        ):
            return None
        try:
            before, after = (unix_lines(side.decode("utf-8-sig")).split("\n") for side in sides)
        except UnicodeDecodeError:
            return None
        patch = self._git(
            "diff", "--no-ext-diff", "--no-color", "--histogram", "-U0", "--inter-hunk-context=0", old, new
        )
        hunks = [Hunk(_lines(a, b), _lines(c, d)) for a, b, c, d in _HUNK.findall(patch)]
        return FileChange(path, language, before, after, hunks)

    def _git(self, *arguments: str, given: str = "") -> bytes:
        command = ["git", "-C", str(self.path), *arguments]
        try:
            environment = {**os.environ, "GIT_NO_LAZY_FETCH": "1"}
            done = subprocess.run(command, input=given.encode(), capture_output=True, env=environment)
        except FileNotFoundError:
            raise MidfillError("replaying commits needs git, which is not on PATH") from None
        if done.returncode:
            why = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise MidfillError(f"{self.path}: not a git repository with commits ({why})")
        return done.stdout


class Checkout:
    """A temporary copy of the source files, indexed as an editor's workspace would be."""

    def __init__(self, repository: Repository, root: Path) -> None:
        self.root, self.project = root, Project([root])
        self._repository = repository
        self._files: dict[str, str] = {}

    def before(self, commit: Commit, made: Sequence[FileChange] = ()) -> Project:
        """As things stood before the commit, but for the changes that are `made`."""
        files = self._repository.files(f"{commit.sha}^")
        for path in self._files.keys() - files.keys():
            (self.root / path).unlink()
        changed = [path for path, blob in files.items() if self._files.get(path) != blob]
        contents = dict(zip(changed, self._repository.blobs([files[path] for path in changed]), strict=True))
        for change in made:
            contents[change.path], files[change.path] = "\n".join(change.after).encode(), ""
        for path, data in contents.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(data)
        self._files = files
        self.project.index()
        return self.project


def _language(path: str) -> str | None:
    return languages.from_path(path) if languages.is_source(path) else None


def _lines(start: bytes, count: bytes) -> range:
    size = int(count or 1)
    return range(int(start) - bool(size), int(start) - bool(size) + size)
