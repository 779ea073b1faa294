"""An edit as whole lines, and the edits between two versions of a text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property

from infill.next_edit.tokens import WORD, differing
from infill.project.secrets import credential_in_lines
from infill.text.languages import from_path
from infill.text.sequences import shared_ends


@dataclass(frozen=True)
class Edit:
    key: str
    line: int
    """Where `new` starts in the document as it is now."""
    old: tuple[str, ...]
    new: tuple[str, ...]
    holds_secret: bool = field(default=False, compare=False)
    """Judged in its whole file, since a password may stand on the line after its name."""

    @property
    def end(self) -> int:
        return self.line + len(self.new)

    @cached_property
    def core(self) -> tuple[str, str]:
        """The tokens that went and those that came. Two edits with one core are the same change."""
        old, new = "\n".join(self.old), "\n".join(self.new)
        head, tail = differing(old, new)
        return old[head : len(old) - tail].strip(), new[head : len(new) - tail].strip()

    @cached_property
    def gone(self) -> frozenset[str]:
        """The words of the old lines that the new ones lack."""
        return frozenset(WORD.findall("\n".join(self.old))).difference(WORD.findall("\n".join(self.new)))

    @cached_property
    def came(self) -> frozenset[str]:
        return Edit(self.key, self.line, self.new, self.old).gone

    @cached_property
    def only_spacing(self) -> bool:
        return "".join("".join(self.old).split()) == "".join("".join(self.new).split())

    def trimmed(self) -> "Edit":
        head, tail = shared_ends(self.old, self.new)
        old, new = self.old[head : len(self.old) - tail], self.new[head : len(self.new) - tail]
        return replace(self, line=self.line + head, old=old, new=new)

    def by_line(self) -> Iterator["Edit"]:
        """Lines that changed one for one are an edit each."""
        if len(self.old) != len(self.new):
            yield self
            return
        for at, (old, new) in enumerate(zip(self.old, self.new, strict=True)):
            if old != new:
                yield replace(self, line=self.line + at, old=(old,), new=(new,))


def changed_lines(key: str, before: str, after: str) -> Edit:
    """From the first line that differs to the last. Only those are split, so a key costs little."""
    head, tail = shared_ends(before, after)
    start = before.rfind("\n", 0, head) + 1
    rest = before.find("\n", len(before) - tail)
    tail = 0 if rest < 0 else len(before) - rest
    old, new = (tuple(text[start : len(text) - tail].split("\n")) for text in (before, after))
    return Edit(key, before.count("\n", 0, start), old, new).trimmed()


def separate(whole: Edit) -> list[Edit]:
    """From the top down, so each one's line counts those before it as made."""
    if min(len(whole.old), len(whole.new)) <= 1:
        return [whole] if whole.old != whole.new else []
    return [
        replace(whole, line=whole.line + first, old=whole.old[start:stop], new=whole.new[first:last])
        for tag, start, stop, first, last in SequenceMatcher(None, whole.old, whole.new).get_opcodes()
        if tag != "equal"
    ]


def edits_between(key: str, before: str | None, after: str) -> list[Edit]:
    """A new file, with no text `before`, is one insertion."""
    if before is None:
        return [Edit(key, 0, (), tuple(after.split("\n")))]
    made = with_secrets_marked(separate(changed_lines(key, before, after)), before, after)
    return [edit for edit in made if not edit.only_spacing]


def with_secrets_marked(edits: Sequence[Edit], before: str, after: str) -> list[Edit]:
    """`edits` lead from one text to the other, from the top down."""
    marked, grown = [], 0
    for edit in edits:
        language, was_at = from_path(edit.key), edit.line - grown
        went = edit.old and credential_in_lines(before, was_at, was_at + len(edit.old), language)
        came = edit.new and credential_in_lines(after, edit.line, edit.end, language)
        marked.append(replace(edit, holds_secret=bool(went or came)))
        grown += len(edit.new) - len(edit.old)
    return marked
