"""Finding a project's folder, and the source files in it."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from engine.errors import MidfillError
from infill.project.disk_view import DiskView
from infill.project.exclusions import Exclusions
from infill.project.patterns import Patterns
from infill.project.secrets import holds_private_key
from infill.project.spellings import real_path
from infill.text.files import decode_source
from infill.text.languages import is_source
from infill.text.plain import unix_lines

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

_Ignores = tuple[tuple[Path, Patterns], ...]


def find_root(file: Path) -> Path | None:
    """The repository that holds `file`, else the nearest folder with a package's manifest.

    A home folder is never a project, even where its dotfiles are kept in git. The folder is spelled as in
    `file` where it can be, since an exclusion may name either spelling.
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
                return next((each for each in file.absolute().parents if real_path(each) == folder), folder)
    return None


def source_files(
    root: Path, exclusions: Exclusions, stop: Callable[[], bool] | None = None
) -> Iterator[Path]:
    """The files that may be read, the shallowest first, in the same order every time. No link is followed."""
    root = real_path(root)
    view = DiskView()
    queue = deque([(root, _ignores_above(root, view))])
    room = MAX_ENTRIES
    while queue and room > 0:
        folder, ignores = queue.popleft()
        entries = _entries(folder, room)
        room -= len(entries)
        if folder != root and any(entry.name in _FOREIGN_MARKS for entry in entries):
            continue
        ignores += _ignores_in(folder, view)
        for entry in entries:
            if stop and stop():
                return
            if _is_foreign(entry.name):
                continue
            path = folder / entry.name
            if entry.is_dir(follow_symlinks=False):
                # A Windows junction is a link that reports itself as a folder.
                if not _is_ignored(path, ignores, is_folder=True) and real_path(path) == path:
                    queue.append((path, ignores))
            elif (
                entry.is_file(follow_symlinks=False)
                and is_source(entry.name)
                and not _is_ignored(path, ignores, is_folder=False)
                and not exclusions.reason_in(view, path, is_real=True)
            ):
                yield path


def is_skipped(root: Path, path: Path, view: DiskView, *, is_folder: bool = False) -> bool:
    """Whether a walk from `root` would pass over `path` for its name, or for what git ignores."""
    ignores = _ignores_above(root, view)
    for name in path.relative_to(root).parts:
        ignores += _ignores_in(root, view)
        root /= name
        if _is_foreign(name) or _is_ignored(root, ignores, is_folder=is_folder or root != path):
            return True
    return False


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


def _is_foreign(name: str) -> bool:
    return name.startswith(".") or name in _FOREIGN_FOLDERS


def _entries(folder: Path, most: int) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return sorted(
                (entry for _, entry in zip(range(most), listing, strict=False)), key=lambda e: e.name
            )
    except OSError:
        return []


def _ignores_in(folder: Path, view: DiskView) -> _Ignores:
    lines: tuple[str, ...] = ()
    for name in (".git/info/exclude", ".gitignore") if view.stamp(f"{folder}/.git") else (".gitignore",):
        with contextlib.suppress(OSError):
            lines += view.lines(f"{folder}/{name}")
    return ((folder, _compiled(lines)),) if lines else ()


@lru_cache(maxsize=256)
def _compiled(lines: tuple[str, ...]) -> Patterns:
    return Patterns(lines)


def _ignores_above(root: Path, view: DiskView) -> _Ignores:
    """A workspace may be one folder of a repository, whose rules then hold in it too."""
    top = next((folder for folder in (root, *root.parents) if view.stamp(f"{folder}/.git")), root)
    ignores: _Ignores = ()
    for name in root.relative_to(top).parts:
        ignores += _ignores_in(top, view)
        top /= name
        if _is_ignored(top, ignores, is_folder=True):
            return ()  # whoever opens an ignored folder wants to work in it
    return ignores


def _is_ignored(path: Path, ignores: _Ignores, *, is_folder: bool) -> bool:
    for folder, rules in reversed(ignores):
        verdict = rules.verdict("/".join(path.parts[len(folder.parts) :]), is_folder=is_folder)
        if verdict is not None:
            return verdict
    return False
