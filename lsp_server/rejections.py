"""What the user has just turned down, by deleting it, undoing it or pressing Esc. Typing ends the silence."""

from dataclasses import dataclass, field, replace

from lsp_server.documents import Document

_LEAD = 200
"""Characters before the cursor that tell one place from another."""


@dataclass(frozen=True)
class Rejections:
    """Of one document. A suggestion is known by the line that it would make, which typing along keeps."""

    before_deleting: Document | None = field(default=None, repr=False)
    dismissed: frozenset[str] = frozenset()

    def after_change(self, before: Document, removed: str, inserted: str) -> "Rejections":
        """White space alone changes nothing: deleting a line and opening a new one there is one act."""
        growth = _ink(inserted) - _ink(removed)
        if growth > 0:
            return Rejections()
        return replace(self, before_deleting=before) if growth and not self.before_deleting else self

    def after_dismissal(self, line: str) -> "Rejections":
        return replace(self, dismissed=self.dismissed | {line}) if line else self

    def holds(self, document: Document, line: str) -> bool:
        """Whether a suggestion that makes this line brings back what was turned down."""
        if any(line.startswith(other) or other.startswith(line) for other in self.dismissed):
            return True
        # Counting needs no positions, which a diff cannot give for sure among similar lines.
        old = self.before_deleting
        return old is not None and old.text.count(line) > document.text.count(line)


def line_made(prefix: str, text: str) -> str:
    """The first line to which `text` adds more than white space, as it would then read."""
    head, *later = text.splitlines() or [""]
    if head.strip():
        lead = prefix[-_LEAD:]
        return (lead[max(lead.rfind("\n"), lead.rfind("\r")) + 1 :] + head).strip()
    return next((line.strip() for line in later if line.strip()), "")


def _ink(text: str) -> int:
    return sum(map(len, text.split()))
