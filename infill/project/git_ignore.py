"""What git ignores. Each function raises `OSError` if a list or a configuration cannot be read."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from infill.project.disk_view import DiskView
from infill.project.git_config import git_settings
from infill.project.patterns import IgnorePatterns

_compiled = lru_cache(maxsize=256)(IgnorePatterns)


@dataclass(frozen=True)
class _IgnoreFile:
    folder: Path
    lines: tuple[str, ...]
    ignore_case: bool

    def verdict(self, path: Path, *, is_folder: bool) -> bool | None:
        below = "/".join(path.parts[len(self.folder.parts) :])
        return self._patterns.verdict(below, is_folder=is_folder)

    def without_mention_of(self, folder: Path) -> "_IgnoreFile":
        kept = (
            line for line in self.lines if not replace(self, lines=(line,)).verdict(folder, is_folder=True)
        )
        return replace(self, lines=tuple(kept))

    @cached_property
    def _patterns(self) -> IgnorePatterns:
        return _compiled(self.lines, ignore_case=self.ignore_case)


@dataclass(frozen=True)
class GitIgnores:
    """The lists that hold in one folder, the outermost first."""

    lists: tuple[_IgnoreFile, ...] = ()
    ignore_case: bool = False

    @classmethod
    def above(cls, root: Path, view: DiskView) -> "GitIgnores":
        """A workspace may be one folder of a repository, whose rules then hold in it too."""
        top = next((folder for folder in (root, *root.parents) if view.stamp(f"{folder}/.git")), None)
        if top is None:
            return cls()._with_settings(root, view)
        ignores = cls()
        for name in root.relative_to(top).parts:
            ignores = ignores.entering(top, view)
            top /= name
            if ignores.match(top, is_folder=True):
                # Whoever opens an ignored folder as the workspace wants to work in it.
                ignores = replace(
                    ignores, lists=tuple(each.without_mention_of(top) for each in ignores.lists)
                )
        return ignores

    def entering(self, folder: Path, view: DiskView) -> "GitIgnores":
        ignores = self._with_settings(folder, view) if view.stamp(f"{folder}/.git") else self
        return ignores._with(folder, view.lines(f"{folder}/.gitignore"), ignores.ignore_case)

    def match(self, path: Path, *, is_folder: bool) -> bool:
        """Whether this very path is ignored. The folders above it are the caller's to ask about."""
        verdicts = (each.verdict(path, is_folder=is_folder) for each in reversed(self.lists))
        return next((verdict for verdict in verdicts if verdict is not None), False)

    def _with_settings(self, top: Path, view: DiskView) -> "GitIgnores":
        return self._with(top, *git_settings(top, view))

    def _with(self, folder: Path, lines: tuple[str, ...], ignore_case: bool) -> "GitIgnores":
        own = [_IgnoreFile(folder, lines, ignore_case)] if lines else []
        return GitIgnores((*self.lists, *own), ignore_case)


def is_ignored(root: Path, path: Path, view: DiskView, *, is_folder: bool = False) -> bool:
    """Whether git ignores `path`, or a folder between `root` and it."""
    ignores = GitIgnores.above(root, view)
    for name in path.relative_to(root).parts:
        ignores = ignores.entering(root, view)
        root /= name
        if name == ".git" or ignores.match(root, is_folder=is_folder or root != path):
            return True
    return False
