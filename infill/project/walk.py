"""Finding a project's folder, and the source files in it."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from engine.errors import MidfillError
from infill.project.disk_view import DiskView
from infill.project.exclusions import Exclusions
from infill.project.git_ignore import GitIgnores, is_ignored
from infill.project.paths import real_path
from infill.project.secrets import holds_private_key
from infill.text.files import decode_source
from infill.text.languages import is_source
from infill.text.plain import unix_lines

MAX_INDEXED_BYTES = 512 * 1024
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
    queue = deque[tuple[Path, GitIgnores | None]]([(root, None)])
    room = MAX_ENTRIES
    while queue and room > 0:
        folder, ignores = queue.popleft()
        entries = _entries(folder, room)
        room -= len(entries)
        if folder != root and any(entry.name in _FOREIGN_MARKS for entry in entries):
            continue
        try:
            ignores = (ignores or GitIgnores.above(root, view)).entering(folder, view)
        except OSError as error:
            exclusions.warn_of(error)
            continue
        for entry in entries:
            if stop and stop():
                return
            if _is_foreign(entry.name):
                continue
            path = folder / entry.name
            if entry.is_dir(follow_symlinks=False):
                # A Windows junction is a link that reports itself as a folder.
                if not ignores.match(path, is_folder=True) and real_path(path) == path:
                    queue.append((path, ignores))
            elif (
                entry.is_file(follow_symlinks=False)
                and is_source(entry.name)
                and not ignores.match(path, is_folder=False)
                and not exclusions.reason_in(view, path, is_real=True)
            ):
                yield path


def is_skipped(root: Path, path: Path, view: DiskView, *, is_folder: bool = False) -> bool:
    """Whether a walk from `root` would pass over `path` for its name, or for what git ignores."""
    try:
        names = path.relative_to(root).parts
        return any(map(_is_foreign, names)) or is_ignored(root, path, view, is_folder=is_folder)
    except OSError:
        return True


def read_code(path: Path) -> str | None:
    """A file's text with "\\n" line ends; None if it is unreadable, too large, minified or holds a key."""
    try:
        # It may have become a link since it was listed.
        if real_path(path) != path or not path.is_file():
            return None
        with path.open("rb") as file:
            data = file.read(MAX_INDEXED_BYTES + 1)
        if len(data) > MAX_INDEXED_BYTES:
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
            return sorted(islice(listing, most), key=lambda entry: entry.name)
    except OSError:
        return []
