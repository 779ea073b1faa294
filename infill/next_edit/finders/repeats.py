"""Lines were changed, deleted or inserted: the lines like them, each with a draft of the same edit."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from infill.next_edit.analogy import aligned, spliced, transfer
from infill.next_edit.changes import Change, changes, paired_lines
from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.place import MOST_LINES, Place, Rule
from infill.next_edit.spelling import carry
from infill.next_edit.tokens import WORD, imbalance, likeness, tokens
from infill.syntax.lexing import indentation

_MAX_LINES = 12
_NEAR = 6
_EXAMPLES = 2
_CLOSE = 0.75
Identity = tuple[tuple[str, ...], ...]


def learn(edits: Sequence[Edit], documents: Mapping[str, Code], renames: Collection[Identity]) -> list[Rule]:
    """One rule for each set of edits that are alike. `renames` are only repeated on other names."""
    rules: list[Repeat | Insertion] = []
    parts = [part for whole in edits for part in _parts(whole)]
    counts = Counter(
        each.identity for edit in parts if len(edit.old) == len(edit.new) for each in changes(edit)
    )
    for edit in parts:
        code = documents[edit.key]
        if "".join(edit.old).strip():
            rule: Repeat | Insertion = Repeat(edit, renames, counts)
        elif not edit.old and code.holds(edit):
            rule = Insertion(edit, code)
        else:
            continue
        if earlier := next((each for each in rules if rule.follows(each)), None):
            rules.remove(earlier)
            rule.edits[:0] = earlier.edits
            rule.words = tuple(sorted(frozenset.intersection(*(each.gone for each in rule.edits))))
        rules.append(rule)
    return [*rules]


def _parts(edit: Edit) -> Iterator[Edit]:
    """An edit of several lines teaches as a whole, and by each line that it changed."""
    if len(edit.old) > 1 or len(edit.new) > 1:
        pairs = (each for each in paired_lines(edit) if tokens(each[1]) != tokens(each[2]))
        yield from (replace(edit, line=line, old=(old,), new=(new,)) for line, old, new in pairs)
    if max(len(edit.old), len(edit.new)) <= _MAX_LINES and WORD.search("".join(edit.old + edit.new)):
        yield edit


class Repeat(Rule):
    def __init__(self, edit: Edit, renames: Collection[Identity], counts: Mapping[Identity, int]) -> None:
        self.edits, self._renames, self._counts = [edit], renames, counts
        self.reason = "repeat" if edit.new else "deletion"

    def follows(self, other: Rule) -> bool:
        edit, earlier = self.edits[-1], other.edits[-1]
        if type(other) is not Repeat or other.reason != self.reason or len(edit.old) != len(earlier.old):
            return False
        if not edit.new:
            return likeness(" ".join(edit.old), " ".join(earlier.old)) > 0.6
        draft = self.draft(earlier, edit.old)
        return edit.core == earlier.core or bool(draft and draft[0] == edit.new)

    def places(self, code: Code, near: int) -> Iterator[Place]:
        seen = set()
        for edit in {each.old: each for each in self.edits[-_EXAMPLES:]}.values():
            lead = max(range(len(edit.old)), key=lambda at: len(WORD.findall(edit.old[at])))
            for line in _lines_like(edit.old[lead], edit.gone if edit.new else (), code, near):
                first, stop = line - lead, line - lead + len(edit.old)
                if first < 0 or stop > len(code.lines) or self.taught_at(code, line):
                    continue
                draft = self.draft(edit, tuple(code.lines[first:stop]))
                if draft and (first, draft[0]) not in seen:
                    seen.add((first, draft[0]))
                    yield Place.of_lines(code, self, first, stop, *draft)

    def draft(self, edit: Edit, lines: tuple[str, ...]) -> tuple[tuple[str, ...], dict[str, float]] | None:
        """What an edit makes of other lines, and the evidence that it is meant for them."""
        old, there = _flush(edit.old, edit.old[0]), _flush(lines, lines[0])
        alike = max(likeness(" ".join(each.old), there) for each in self.edits[-4:])
        if not edit.new:
            is_alike = alike > _CLOSE or (alike > 0.4 and WORD.findall(old)[:1] == WORD.findall(there)[:1])
            size = math.log(min(len(tokens(old)), 30))
            evidence = {"deletion": 1, "deletion_alike": alike, "deletion_same": alike == 1}
            return (
                ((), evidence | {"deletion_size": size, "closely_alike": alike > _CLOSE})
                if is_alike
                else None
            )
        new = _flush(edit.new, edit.old[0])
        wanted = changes(Edit("", 0, (old,), (new,))) or (Change("", (old,), (new,), (), "", 0),)
        made = [(each, found) for each in wanted if (found := transfer(each, old, there))]
        made = [
            (each, found) for each, found in made if not (each.identity in self._renames and found.is_literal)
        ]
        if not made or (text := spliced(there, [s for _, found in made for s in found.splices])) == there:
            return None
        if tokens(text) == tokens(laid_out := carry(new, aligned(old, there).names)):
            text = laid_out
        removed = "".join(WORD.findall(" ".join(part for each, _ in made for part in each.removed)))
        left, right = max(found.left for _, found in made), max(found.right for _, found in made)
        if (imbalance(old) == imbalance(new)) != (imbalance(there) == imbalance(text)):
            return None
        return _indented(text, lines[0]), {
            "repeat": 1,
            "change_made_twice": min(self._counts[each.identity] for each, _ in made) > 1,
            "left": math.log1p(left),
            "right": math.log1p(right),
            "both_sides": min(min(found.left, found.right) for _, found in made) > 0,
            "lines_alike": alike,
            "same_line": alike == 1,
            "same_opening": tokens(old)[:1] == tokens(there)[:1],
            "removed_words": math.log1p(min(len(removed), 30)),
            "only_inserts": not any("".join(each.removed) for each, _ in made),
            "only_deletes": not any("".join(each.inserted) for each, _ in made),
            "wraps": any(each.kept for each, _ in made),
            "carried": not all(found.is_literal for _, found in made),
            "partly": len(made) < len(wanted),
            "all_changes": len(made) == len(wanted) > 1,
            "breaks_pattern": len(self.edits) > 1 and not self._shared <= set(tokens(there)),
        }

    @property
    def _shared(self) -> set[str]:
        """The tokens that every example had."""
        return set.intersection(*(set(tokens(" ".join(each.old))) for each in self.edits))


class Insertion(Rule):
    """The same new lines, between neighbours like theirs."""

    reason = "insertion"

    def __init__(self, edit: Edit, code: Code) -> None:
        self.edits = [edit]
        up, down = _neighbours(code, edit.line, edit.end)
        self._above, self._below = code.lines[up], code.lines[down]
        self._offsets = edit.line - up, edit.end - down

    def follows(self, other: Rule) -> bool:
        alike = likeness(" ".join(self.edits[-1].new), " ".join(other.edits[-1].new))
        return type(other) is Insertion and alike > 0.6

    def places(self, code: Code, near: int) -> Iterator[Place]:
        edit, ours = self.edits[-1], (self._above, self._below)
        longest = max(edit.new, key=len)
        spots = {
            line + offset
            for neighbour, offset in zip(ours, self._offsets, strict=True)
            for line in _lines_like(neighbour, (), code, near)
        }
        for line in sorted(spot for spot in spots if 0 <= spot < len(code.lines)):
            up, down = _neighbours(code, line, line)
            pairs = zip(ours, (code.lines[up], code.lines[down]), strict=True)
            (worst, *_), (best, example, there) = sorted((likeness(*pair), *pair) for pair in pairs)
            is_there = any(
                likeness(longest, code.lines[at]) > 0.85 for at in code.around(line, len(edit.new))
            )
            if best < 0.45 or is_there or self.taught_at(code, up) or self.taught_at(code, down):
                continue
            new = _flush(edit.new, example)
            carried = carry(new, aligned(example, there).names)
            evidence = {
                "insertion": 1,
                "best_neighbour": best,
                "worst_neighbour": worst,
                "same_neighbour": best == 1,
                "both_neighbours": worst > 0.5,
                "closely_alike": worst > 0.5 and best > _CLOSE,
                "telling_neighbour": math.log1p(len(set(WORD.findall(example)) & set(tokens(there)))),
                "same_spacing": (line - up, line - down) == self._offsets,
                "uses_neighbour": carried != new,
            }
            yield Place.of_lines(code, self, line, line, _indented(carried, there), evidence)


def _lines_like(line: str, gone: Collection[str], code: Code, near: int) -> list[int]:
    """Those that have a word which is `gone`, or share a rare word with a line; and those at the cursor."""
    words = sorted(set(WORD.findall(line)), key=lambda word: (-len(word), word))[:6]
    rare = sorted(words, key=lambda word: len(code.find(word)))
    cues = [*sorted(gone)[:3], *rare[: 3 + sum(len(code.find(word)) < 2 for word in rare)]]
    return sorted({*code.lines_with(cues, near, MOST_LINES // 2), *code.around(near, _NEAR)})


def _neighbours(code: Code, first: int, stop: int) -> tuple[int, int]:
    """The nearest lines with text above `first`, and from `stop` on."""
    above = (line for line in range(first - 1, max(-1, first - 4), -1) if code.lines[line].strip())
    below = (line for line in range(stop, min(len(code.lines), stop + 3)) if code.lines[line].strip())
    return next(above, max(0, first - 1)), next(below, min(stop, len(code.lines) - 1))


def _flush(lines: Sequence[str], model: str) -> str:
    """Without the indentation of `model`."""
    return "\n".join(line.removeprefix(indentation(model)) for line in lines)


def _indented(text: str, model: str) -> tuple[str, ...]:
    return tuple(line and indentation(model) + line for line in text.split("\n"))
