"""A git repository's commits as hunks of source code, and its files as they stood before each."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from engine.errors import MidfillError
from infill.project import Project
from infill.text import languages
from infill.text.plain import unix_lines
from midfill.git import Git, GitFailed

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
    """It is only read, and none of its code runs. Of a folder inside it, only that one's changes count."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_dir():
            raise MidfillError(f"{path}: no such folder")
        try:
            inside = Git(path)
            inside.run("rev-parse", "--verify", "HEAD")
            self._folder = inside.line("rev-parse", "--show-prefix")
            self.git = Git(path / inside.line("rev-parse", "--show-cdup"))
        except GitFailed as error:
            raise MidfillError(f"{path}: not a git repository with commits ({error})") from None
        self._texts: dict[str, str | None] = {}

    def commits(self) -> Iterator[Commit]:
        """The newest first, but no merge, none that changes no source file, and none that the clone lacks."""
        for sha in self.git.line("rev-list", "--min-parents=1", "--max-parents=1", "HEAD", "--").split():
            try:
                fields = self.git.fields("diff-tree", "-r", "--diff-filter=M", f"{sha}^", sha, "--")
            except GitFailed:
                continue
            if len(fields) <= 2 * _MOST_FILES:
                pairs = zip(fields[::2], fields[1::2], strict=True)
                ours = [(path, *about.split()[2:4]) for about, path in pairs if path.startswith(self._folder)]
                if changes := [change for each in ours if (change := self._change(*each))]:
                    yield Commit(sha, changes)

    @contextmanager
    def checkout(self) -> Iterator["Checkout"]:
        with tempfile.TemporaryDirectory() as folder:
            yield Checkout(self, Path(folder).resolve())

    def files(self, revision: str) -> dict[str, str]:
        """The blob of each file in a known language, and of those that say what to leave out."""
        entries = (each.split("\t", 1) for each in self.git.fields("ls-tree", "-r", revision))
        return {
            path: about.split()[2]
            for about, path in entries
            if about.startswith("100")
            and (languages.from_path(path) or path.endswith(("ignore", ".mod")))
            and not {"..", ".git"} & set(path.split("/"))
        }

    def texts(self, revision: str) -> dict[str, str]:
        """Those files' texts, by their paths under a made-up root."""
        files = self.files(revision)
        if unread := [blob for blob in files.values() if blob not in self._texts]:
            self._texts = {blob: self._texts.get(blob) for blob in files.values()}
            self._texts.update(zip(unread, map(_text, self.git.blobs(unread)), strict=True))
        return {_key(path): text for path, blob in files.items() if (text := self._texts[blob]) is not None}

    def moved(self, commit: Commit) -> dict[str, str]:
        """The earlier path of each file that it moved, as in `texts`."""
        try:
            fields = self.git.fields(
                "diff-tree", "-r", "-M", "--diff-filter=R", f"{commit.sha}^", commit.sha, "--"
            )
        except GitFailed:
            return {}
        return dict(zip(map(_key, fields[2::3]), map(_key, fields[1::3]), strict=True))

    def _change(self, path: str, old: str, new: str) -> FileChange | None:
        language = languages.from_path(path)
        if not language or not languages.is_source(path):
            return None
        before, after = map(_text, self.git.blobs([old, new]))
        if not before or not after:
            return None
        patch = self.git.run(
            "diff",
            "--no-ext-diff",
            "--no-color",
            "--histogram",
            "-U0",
            "--inter-hunk-context=0",
            old,
            new,
            "--",
        )
        hunks = [Hunk(_lines(a, b), _lines(c, d)) for a, b, c, d in _HUNK.findall(patch)]
        return FileChange(path, language, before.split("\n"), after.split("\n"), hunks)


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
        blobs = self._repository.git.blobs([files[path] for path in changed])
        contents = {path: blob or b"" for path, blob in zip(changed, blobs, strict=True)}
        for change in made:
            contents[change.path], files[change.path] = "\n".join(change.after).encode(), ""
        for path, data in contents.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(data)
        self._files = files
        self.project.index()
        return self.project

    @contextmanager
    def editing(self, commit: Commit) -> Iterator[Callable[[FileChange], None]]:
        """Starts before a commit, and gives a function that makes one file's change as an editor would."""
        self.before(commit)

        def make(change: FileChange) -> None:
            (self.root / change.path).write_bytes("\n".join(change.after).encode())
            self._files[change.path] = ""
            self.project.update(str(self.root / change.path), "\n".join(change.after))

        yield make
        for change in commit.changes:
            self.project.close(str(self.root / change.path))


def _key(path: str) -> str:
    return str(Path("/project", path))


def _text(blob: bytes | None) -> str | None:
    """None if it is missing or large, or if git would count its lines otherwise."""
    if blob is None or len(blob) > _MOST_BYTES or b"\r" in blob.replace(b"\r\n", b""):
        return None
    try:
        return unix_lines(blob.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return None


def _lines(start: bytes, count: bytes) -> range:
    size = int(count or 1)
    return range(int(start) - bool(size), int(start) - bool(size) + size)
