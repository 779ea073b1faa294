"""What the user changed lately, as whole edits. It is kept in memory only."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from infill.next_edit.edit import Edit, changed_lines, separate, with_secrets_marked
from infill.next_edit.offer import NextEdit, Reason
from infill.project import real_path
from infill.project.walk import read_code
from infill.text.plain import plain
from infill.text.sequences import shared_ends

MAX_EDITS = 32
MAX_DISMISSED = 256
MAX_DOCUMENT_CHARACTERS = 2**20
MAX_EDIT_CHARACTERS = 12_000
"""More than that is no edit by hand."""
_MAX_COMPARED_LINES = 2000
_MAX_VERSIONS = 512
_ONE_PLACE = 2
"""Changes with at most this many lines between them are in one place."""


@dataclass(frozen=True)
class Dismissal:
    key: str
    line: int
    reason: Reason


@dataclass(frozen=True)
class Recent:
    """The history at one moment. Any thread may read it."""

    edits: tuple[Edit, ...] = ()
    """The oldest first."""
    dismissed: frozenset[Dismissal] = frozenset()

    def is_dismissed(self, offer: NextEdit) -> bool:
        """The model could write on any line what a rule offered there, so its offers go with any other."""
        reasons = {
            each.reason for each in self.dismissed if (each.key, each.line) == (offer.key, offer.start[0])
        }
        return offer.reason in reasons or (
            bool(reasons) and bool({offer.reason, *reasons} & {"nearby", "error"})
        )


@dataclass(frozen=True)
class _Entry:
    edit: Edit
    caret: int
    """The line of its last key, counted from the edit's first."""


class History:
    """One for a workspace. Use it from one thread."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []
        self._dismissed: list[Dismissal] = []
        self._versions: dict[tuple[str, int], list[_Entry]] = {}
        """By a document and its text's hash: its edits at that time, to which an undo goes back."""

    def recent(self) -> Recent:
        edits = tuple(entry.edit for entry in self._entries if not entry.edit.only_spacing)
        return Recent(edits, frozenset(self._dismissed))

    def dismiss(self, offer: NextEdit) -> None:
        self._dismissed = [*self._dismissed, _dismissal(offer)][-MAX_DISMISSED:]

    def forget(self, key: str) -> None:
        self._entries = [entry for entry in self._entries if entry.edit.key != key]
        self._dismissed = [each for each in self._dismissed if each.key != key]
        self._versions = {version: edits for version, edits in self._versions.items() if version[0] != key}

    def record(self, key: str, before: str, after: str, *, by_hand: bool = True) -> None:
        """Notes one change of a document. One that is not `by_hand` only moves or ends the earlier edits."""
        if max(len(before), len(after)) > MAX_DOCUMENT_CHARACTERS:
            self.forget(key)
            return
        before, after = plain(before), plain(after)
        if before == after:
            return
        whole = changed_lines(key, before, after)
        if max(len(whole.old), len(whole.new)) > _MAX_COMPARED_LINES:
            self.forget(key)
            return
        self._versions[key, hash(before)] = [entry for entry in self._entries if entry.edit.key == key]
        parts = separate(whole)
        if all(b.line - a.end <= _ONE_PLACE for a, b in pairwise(parts)) and not _is_one_key(parts):
            parts, looks_typed = [whole][: len(parts)], _is_by_hand(whole, before, after)
        else:
            # Only several cursors change several places at once. Else it is a formatter, or a checkout.
            looks_typed = _is_one_key(parts)
        changes = [line for part in parts for line in (part.by_line() if _is_one_key(parts) else [part])]
        by_hand = by_hand and looks_typed
        for change in with_secrets_marked(changes, before, after) if by_hand else changes:
            self._note(change, by_hand=by_hand, cursors=len(changes))
        if (earlier := self._versions.pop((key, hash(after)), None)) is not None:
            self._entries = [entry for entry in self._entries if entry.edit.key != key] + earlier
        del self._entries[:-MAX_EDITS]
        if len(self._versions) > _MAX_VERSIONS:
            del self._versions[next(iter(self._versions))]

    def _note(self, change: Edit, *, by_hand: bool, cursors: int) -> None:
        entries = self._entries
        undone = Edit(change.key, change.line, change.new, change.old)
        noted = None
        if taken_back := [entry for entry in entries if entry.edit == undone]:
            entries.remove(taken_back[-1])
        elif by_hand:
            edit = change
            if going_on := [
                entry for entry in entries[-cursors:] if _goes_on(entry, change, entries[:-cursors])
            ]:
                entries.remove(going_on[-1])
                edit = _joined(going_on[-1].edit, change)
            if edit.old != edit.new and _size(edit) <= MAX_EDIT_CHARACTERS:
                noted = _Entry(edit, max(change.line, change.end - 1) - edit.line)
        elif not change.only_spacing:
            entries[:] = [entry for entry in entries if not _overlaps(entry.edit, change)]
        self._move(change)
        if noted:
            self._entries.append(noted)

    def _move(self, change: Edit) -> None:
        """Keeps the lines below a change true."""
        if not (grown := len(change.new) - len(change.old)):
            return
        below = change.line + len(change.old)
        for at, entry in enumerate(self._entries):
            if entry.edit.key == change.key and entry.edit.line >= below:
                self._entries[at] = replace(entry, edit=replace(entry.edit, line=entry.edit.line + grown))
        for at, each in enumerate(self._dismissed):
            if each.key == change.key and each.line >= below:
                self._dismissed[at] = replace(each, line=each.line + grown)


def is_saved(path: str, text: str) -> bool:
    """Whether a file holds this text. A buffer that changes to its file's text was reloaded, not edited."""
    return Path(path).is_absolute() and read_code(real_path(path)) == plain(text)


def _goes_on(entry: _Entry, change: Edit, earlier: list[_Entry]) -> bool:
    """Whether a change is one more key of an edit."""
    edit, caret = entry.edit, entry.edit.line + entry.caret
    stop = change.line + len(change.old)
    if edit.key != change.key or change.line > min(caret + 1, edit.end) or stop < max(caret, edit.line):
        return False
    on_its_line = change.line <= caret < stop and _overlaps(edit, change)
    if not on_its_line and edit.new and change.new and "".join(change.old).strip():
        return False
    # One that repeats another is finished. Else `a` to `b` twice, then `b` to `c`, would be `a` to `c`.
    return not (edit.old and edit.new and any(other.edit.core == edit.core for other in earlier))


def _dismissal(offer: NextEdit) -> Dismissal:
    return Dismissal(offer.key, offer.start[0], offer.reason)


def _size(edit: Edit) -> int:
    return max(sum(map(len, edit.old)), sum(map(len, edit.new)))


def _is_by_hand(change: Edit, before: str, after: str) -> bool:
    """A change of nearly all of a document is a paste, or the clearing before one."""
    most = max(len(change.old), len(change.new))
    whole_file = most > 3 and _size(change) + most > 0.9 * max(len(before), len(after))
    return not whole_file and _size(change) <= MAX_EDIT_CHARACTERS


def _is_one_key(parts: list[Edit]) -> bool:
    """Whether the same character, or the same deletion, came to each of several lines."""
    keys = []
    for edit in (line for part in parts for line in part.by_line()):
        if len(edit.old) != 1 or len(edit.new) != 1:
            return False
        head, tail = shared_ends(edit.old[0], edit.new[0])
        keys.append(tuple(line[head : len(line) - tail] for line in (*edit.old, *edit.new)))
    return len(keys) > 1 and len(set(keys)) == 1 and len(keys[0][1]) <= 1


def _overlaps(edit: Edit, change: Edit) -> bool:
    return edit.key == change.key and change.line < edit.end and edit.line < change.line + len(change.old)


def _joined(edit: Edit, change: Edit) -> Edit:
    """Two edits that touch, as one."""
    first = min(edit.line, change.line)
    above = change.old[: edit.line - first]
    below = change.old[edit.end - change.line :]
    between = above + edit.new + below
    at = change.line - first
    new = between[:at] + change.new + between[at + len(change.old) :]
    secret = edit.holds_secret or change.holds_secret
    return Edit(edit.key, first, above + edit.old + below, new, secret).trimmed()
