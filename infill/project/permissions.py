"""Whether a document may still be quoted. It was read some time ago, and the disk has moved on."""

from collections.abc import Callable, Sequence
from pathlib import Path

from infill.project.disk_view import Decisions, DiskView
from infill.project.exclusions import Exclusions
from infill.project.segment import IndexedText
from infill.project.spellings import is_uri
from infill.project.walk import is_skipped


class Permissions:
    """It asks the disk, so that nothing depends on an editor's report of a change, or on its speed."""

    def __init__(
        self, roots: Sequence[Path], exclusions: Exclusions, on_outdated: Callable[[], None]
    ) -> None:
        self._roots, self._exclusions, self._on_outdated = roots, exclusions, on_outdated
        self._names: Decisions[str | None] = Decisions()

    def name(self, view: DiskView, document: IndexedText) -> str | None:
        """None if it has been excluded; or, for a file, if it has changed, gone, or been ignored."""
        return self._names.get((document.path, document.stamp), view, lambda own: self._name(own, document))

    def _name(self, view: DiskView, document: IndexedText) -> str | None:
        if not document.path:
            return ""
        if self._exclusions.reason_in(view, document.path, is_real=document.path == document.key):
            return None
        if is_uri(document.key):
            return document.key
        path = Path(document.key)
        roots = [root for root in self._roots if path.is_relative_to(root)]
        if document.stamp and (
            view.stamp(document.key) != document.stamp or all(is_skipped(root, path, view) for root in roots)
        ):
            self._on_outdated()
            return None
        return path.relative_to(roots[0]).as_posix() if roots else path.name
