"""Finding a project's folder, and the source files in it."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from engine.errors import MidfillError
from infill.project.exclusions import Exclusions, real_path
from infill.project.patterns import read_patterns
from infill.project.secrets import holds_private_key
from infill.text.files import decode_source
from infill.text.languages import from_path

MAX_FILE_BYTES = 512 * 1024
MAX_ENTRIES = 200_000
"""Files and folders looked at under one root."""

_REPOSITORY_MARKS = (".git", ".hg", ".svn", ".jj")
_PACKAGE_MARKS = (
    *("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle"),
    *("build.gradle.kts", "CMakeLists.txt", "meson.build", "Gemfile", "composer.json", ".midfillignore"),
)
_FOREIGN_FOLDERS = frozenset({"node_modules", "site-packages", "__pycache__", "bower_components"})
# A virtual environment, a conda environment, and a cache such as Cargo's `target`.
_FOREIGN_MARKS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})

_Ignores = tuple[tuple[Path, GitIgnoreSpec], ...]


def find_root(file: Path) -> Path | None:
    """The repository that holds `file`, else the nearest folder with a package's manifest.

    A home folder is never a project, even where its dotfiles are kept in git.
    """
    home = real_path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises for a user without one)
    folders = [
        folder
        for folder in real_path(file).parents
        if folder != folder.parent and not home.is_relative_to(folder)
    ]
    for marks in (_REPOSITORY_MARKS, _PACKAGE_MARKS):
        for folder in folders:
            if any(os.path.lexists(folder / mark) for mark in marks):
                return folder
    return None


def source_files(
    root: Path, exclusions: Exclusions, stop: Callable[[], bool] | None = None
) -> Iterator[Path]:
    """The files that may be read, the shallowest first, in the same order every time. No link is followed."""
    root = real_path(root)
    is_excluded = exclusions.snapshot()
    queue = deque([(root, _ignores_above(root))])
    room = MAX_ENTRIES
    while queue and room > 0:
        folder, ignores = queue.popleft()
        entries = _entries(folder, room)
        room -= len(entries)
        if folder != root and any(entry.name in _FOREIGN_MARKS for entry in entries):
            continue
        ignores += _ignores_in(folder)
        for entry in entries:
            if stop and stop():
                return
            if entry.name.startswith(".") or entry.name in _FOREIGN_FOLDERS:
                continue
            path = folder / entry.name
            if entry.is_dir(follow_symlinks=False):
                # A Windows junction is a link that reports itself as a folder.
                if not _is_ignored(path, "/", ignores) and real_path(path) == path:
                    queue.append((path, ignores))
            elif (
                entry.is_file(follow_symlinks=False)
                and from_path(entry.name) not in (None, "json")
                and not _is_ignored(path, "", ignores)
                and not is_excluded(str(path))
            ):
                yield path


def read_code(path: Path) -> str | None:
    """A file's text with "\\n" line ends; None if it is unreadable, too large, minified or holds a key."""
    try:
        # It may have become a link since it was listed.
        if real_path(path) != path or not path.is_file():
            return None
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            return None
        text = unix_lines(decode_source(data, path.name).text)
    except (OSError, MidfillError):
        return None
    if len(text) > 200 * (text.count("\n") + 1) or holds_private_key(text):
        return None
    return text


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _entries(folder: Path, most: int) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return sorted(
                (entry for _, entry in zip(range(most), listing, strict=False)), key=lambda e: e.name
            )
    except OSError:
        return []


def _ignores_in(folder: Path) -> _Ignores:
    files = (folder / ".git" / "info" / "exclude", folder / ".gitignore")
    return tuple((folder, rules) for file in files if (rules := read_patterns(str(file))))


def _ignores_above(root: Path) -> _Ignores:
    """A workspace may be one folder of a repository, whose rules then hold in it too."""
    ignores: _Ignores = ()
    for folder in (root, *root.parents):
        if folder != root:
            ignores = _ignores_in(folder) + ignores
        if os.path.lexists(folder / ".git"):
            # Whoever opens an ignored folder wants to work in it.
            return () if _is_ignored(root, "/", ignores) else ignores
    return ()


def _is_ignored(path: Path, ending: str, ignores: _Ignores) -> bool:
    for folder, rules in reversed(ignores):
        verdict = rules.check_file(path.relative_to(folder).as_posix() + ending).include
        if verdict is not None:
            return verdict
    return False
