"""The user's last edits as snippets: small diffs, cut from their files once those have been judged."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from infill.project.near_lines import MAX_LINE_CHARACTERS
from infill.project.secrets import LINES_AROUND, SecretParameters, credential_in_lines
from infill.project.tables import is_row
from infill.request import Snippet

MAX_SNIPPETS = 3
MAX_OLD_LINES, MAX_NEW_LINES = 4, 8
_MAX_TRIED = 12


class RecentEdit(Protocol):
    """`infill.next_edit` keeps these. `line` is where `new` starts in the document as it is now."""

    @property
    def key(self) -> str: ...
    @property
    def line(self) -> int: ...
    @property
    def old(self) -> tuple[str, ...]: ...
    @property
    def new(self) -> tuple[str, ...]: ...
    @property
    def holds_secret(self) -> bool: ...


class EditedFile(NamedTuple):
    name: str
    text: str
    """As it is now."""


def edit_snippets(
    edits: Sequence[RecentEdit],
    file_of: Callable[[str], EditedFile | None],
    family: str,
    known: SecretParameters,
) -> list[Snippet]:
    """The oldest first. `file_of` gives None for a document that may not be quoted."""

    def newest_first() -> Iterator[Snippet]:
        for edit in reversed(edits[-_MAX_TRIED:]):
            file = None if edit.holds_secret else file_of(edit.key)
            if file and (diff := _diff(edit, file.text, family, known)):
                yield Snippet(file.name, diff, "edit")

    return list(itertools.islice(newest_first(), MAX_SNIPPETS))[::-1]


def _diff(edit: RecentEdit, text: str, family: str, known: SecretParameters) -> str:
    """Empty if the edit no longer stands in its file, has a credential on either side, or deletes data."""
    end = edit.line + len(edit.new)
    lines = text.split("\n", end + LINES_AROUND)
    if tuple(lines[edit.line : end]) != edit.new:
        return ""
    above, below = lines[max(0, edit.line - LINES_AROUND) : edit.line], lines[end : end + LINES_AROUND]
    for side in (edit.old, edit.new):
        if _is_private("\n".join([*above, *side, *below]), len(above), len(side), family, known):
            return ""
    # The table or the call that these lines were part of may have gone since, so they cannot be judged.
    if any(map(is_row, edit.old)) and not any(map(is_row, edit.new)):
        return ""
    signed = [("-", edit.old, MAX_OLD_LINES), ("+", edit.new, MAX_NEW_LINES)]
    return "".join(
        f"{sign}{line[:MAX_LINE_CHARACTERS]}\n"
        for sign, side, most in signed
        for line in [line for line in side if line.strip()][:most]
    )


@lru_cache(maxsize=4 * _MAX_TRIED)  # most edits are out of reach of the key that was just typed
def _is_private(text: str, first: int, count: int, family: str, known: SecretParameters) -> bool:
    return credential_in_lines(text, first, first + count, family, known)
