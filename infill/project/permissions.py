"""The one decision on text from another file: may it be quoted here?

The index, open buffers and the edit history all hold another file as an `IndexedText`. Building one masks its
credentials, and drops all of a table of data or a private key. The rest is decided here, at each request, by
asking the disk: nothing depends on an editor's report of a change, or on its speed.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

from infill.project.disk_view import DiskCache, DiskView
from infill.project.exclusions import Exclusions
from infill.project.git_ignore import is_ignored
from infill.project.paths import is_uri
from infill.project.segment import IndexedText


class Permissions:
    def __init__(
        self, roots: Sequence[Path], exclusions: Exclusions, on_outdated: Callable[[], None]
    ) -> None:
        self._exclusions, self._on_outdated = exclusions, on_outdated
        self._roots_of = lru_cache(maxsize=2048)(partial(_roots_around, roots))
        self._names = lru_cache(maxsize=2048)(partial(_name_under, self._roots_of))
        self._allowed: DiskCache[bool] = DiskCache()

    def name(self, view: DiskView, key: str, family: str, source: IndexedText) -> str | None:
        """The name to quote `source` under in the document at `key`, or None if that is not allowed."""
        if source.key != key and not (
            source.family == family
            and source.is_quotable
            and self._allowed.get((source.path, source.stamp), view, lambda own: self._allows(own, source))
        ):
            return None
        return self.relative(source.key)

    def relative(self, key: str) -> str:
        """No name that is quoted tells where the workspace lies."""
        return self._names(key)

    def _allows(self, view: DiskView, source: IndexedText) -> bool:
        """It is in the workspace, neither excluded nor ignored by git, and unchanged since it was read."""
        path, roots = Path(source.key), self._roots_of(source.key)
        if not roots or self._exclusions.reason_in(view, source.path, is_real=source.path == source.key):
            return False
        is_stale = source.stamp is not None and view.stamp(source.key) != source.stamp
        try:
            is_allowed = not is_stale and not all(is_ignored(root, path, view) for root in roots)
        except OSError as error:
            self._exclusions.warn_of(error)
            is_allowed = False
        if source.stamp and not is_allowed:
            self._on_outdated()
        return is_allowed


def _name_under(roots_of: Callable[[str], list[Path]], key: str) -> str:
    path = Path(key)
    inside = (path.relative_to(root).as_posix() for root in roots_of(key))
    return next(inside, "" if is_uri(key) else path.name)


def _roots_around(roots: Sequence[Path], key: str) -> list[Path]:
    """By the names alone, so the answer can be cached."""
    path = Path(key)
    around = {path, *path.parents}
    return [root for root in roots if root in around]
