"""Whole lines were inserted, deleted or changed: the lines like them, where names and literals may differ."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from infill.next_edit.code import Code, is_prose
from infill.next_edit.edit import Edit
from infill.next_edit.place import MOST_LINES, Place, Rule
from infill.next_edit.spelling import carry, respell
from infill.next_edit.tokens import LITERAL, WORD, is_word, likeness, tokens
from infill.syntax.lexing import indentation, unmatched

_MAX_LINES = 12
_NEAR = 8
_ATOM = re.compile(r""""[^"\n]*"|'[^'\n]*'|\w+|\S""")


def learn(edits: Sequence[Edit], documents: Mapping[str, Code], renamed: Collection[str]) -> list[Rule]:
    found: dict[object, Rule] = {}
    for edit in edits:
        if max(len(edit.old), len(edit.new)) > _MAX_LINES or not WORD.search("".join(edit.old + edit.new)):
            continue
        code = documents[edit.key]
        rules: list[Rule] = [Replacement(edit, edit.core[0] in renamed)] if "".join(edit.old).strip() else []
        if not edit.old and code.holds(edit):
            rules += [Insertion(edit, code), Sibling(edit, code)]
        for rule in rules:
            identity = (type(rule), _shape(" ".join(edit.old)), _shape(" ".join(edit.new)))
            if (earlier := found.get(identity)) and _is_repeat(earlier.edits[-1], edit):
                rule.edits[:0] = earlier.edits
                rule.words = tuple(WORD.findall(earlier.edits[-1].core[0])) * (
                    earlier.edits[-1].core == edit.core
                )
            elif earlier:
                found[earlier] = earlier
            found[identity] = rule
    return list(found.values())


class Replacement(Rule):
    """Lines of the same shape as those that were changed or deleted."""

    def __init__(self, edit: Edit, renames: bool) -> None:
        self.edits, self._renames = [edit], renames
        self.reason = "repeat" if edit.new else "deletion"

    def places(self, code: Code, near: int) -> Iterator[Place]:
        edit = self.edits[-1]
        lead = max(range(len(edit.old)), key=lambda at: len(WORD.findall(edit.old[at])))
        old, shape = "\n".join(edit.old), _shape(edit.old[lead])
        for line in _candidates(edit.old[lead], code, near):
            first, stop = line - lead, line - lead + len(edit.old)
            if first < 0 or stop >= len(code.lines) or _shape(code.lines[line]) != shape:
                continue
            there = "\n".join(code.lines[first:stop])
            if _shape(there) != _shape(old) or self.taught_at(code, line):
                continue
            names = _counterparts(old, there)
            if (self._renames and edit.core[0] not in names) or (LITERAL.fullmatch(edit.core[0]) and names):
                continue  # the one goes by its scope, and the other is the value of something else
            new = _indented([carry(each, names) for each in edit.new], edit.old[lead], code.lines[line])
            if edit.new:
                # A word that the edit removed is what it was about, unless the new text is made of it.
                stray = [w for w in edit.gone & names.keys() if not any(_holds(each, w) for each in edit.new)]
                if stray or carry(old, names).split() != there.split() or new == code.lines[first:stop]:
                    continue
            alike = likeness(old, there)
            if not edit.new and alike < 0.75 and WORD.findall(old)[:1] != WORD.findall(there)[:1]:
                continue  # much code has the shape of a short line
            name = "replacement" if edit.new else "deletion"
            evidence = {name: 1, f"{name}_alike": alike, f"{name}_same": alike == 1}
            evidence[f"{name}_size"] = math.log(min(len(tokens(old)), 30))
            evidence["several_lines"] = len(edit.old) > 1
            yield Place(code, self, code.starts[first], code.starts[stop], _ended(new), evidence)


class Insertion(Rule):
    """The same new lines, between neighbours like theirs."""

    reason = "insertion"

    def __init__(self, edit: Edit, code: Code) -> None:
        self.edits = [edit]
        self._above, self._below = _neighbours(code, edit.line, edit.end)
        self._offsets = edit.line - self._above[0], edit.end - self._below[0]

    def places(self, code: Code, near: int) -> Iterator[Place]:
        edit, (_, above), (_, below) = self.edits[-1], self._above, self._below
        spots = {line + self._offsets[0] for line in _candidates(above, code, near)}
        spots |= {line + self._offsets[1] for line in _candidates(below, code, near)}
        for line in sorted(spot for spot in spots if 0 <= spot < len(code.lines)):
            (up, over), (down, under) = _neighbours(code, line, line)
            sides = likeness(above, over), likeness(below, under)
            if max(sides) < 0.45 or self.taught_at(code, up) or self.taught_at(code, down):
                continue
            pairs = sorted(zip(sides, (above, below), (over, under), strict=True))
            names = {k: v for alike, a, b in pairs if alike > 0.3 for k, v in _counterparts(a, b).items()}
            new = _indented([carry(each, names) for each in edit.new], *pairs[-1][1:])
            if not _is_near(new, code, line):
                evidence = {
                    "insertion": 1,
                    "best_neighbour": max(sides),
                    "worst_neighbour": min(sides),
                    "same_neighbour": max(sides) == 1,
                    "both_neighbours": min(sides) > 0.5,
                    "telling_neighbour": math.log1p(
                        len(set(WORD.findall(pairs[-1][1])) & set(tokens(pairs[-1][2])))
                    ),
                    "same_spacing": (line - up, line - down) == self._offsets,
                    "uses_neighbour": bool(set(WORD.findall(" ".join(new))) & set(names.values())),
                    "declares": _declares(edit, code),
                }
                yield Place(code, self, code.starts[line], code.starts[line], _ended(new), evidence)


class Sibling(Rule):
    """A line for `height` was put after its like for `width`: so it goes after each line about `width`."""

    reason = "insertion"

    def __init__(self, edit: Edit, code: Code) -> None:
        self.edits = [edit]
        self._names: dict[str, str] = {}
        if len(edit.new) == 1 and edit.line:
            self._model = code.lines[edit.line - 1]
            if indentation(self._model) == indentation(edit.new[0]) and not _declares(edit, code):
                self._names = _counterparts(self._model, edit.new[0])

    def places(self, code: Code, near: int) -> Iterator[Place]:
        if not (old := next((name for name in self._names if name.isidentifier()), None)):
            return
        names = {old: self._names[old]}
        for line in code.lines_with([old], near, MOST_LINES // 2):
            there = code.lines[line]
            new = carry(there, names)
            whole = not unmatched(there, code.language).count and line + 1 < len(code.lines)
            done = any(names[old] in tokens(code.lines[each]) for each in code.around(line, 3))
            word = code.analysis.at(code.starts[line] + there.index(old))
            if whole and not done and word and not is_prose(word):
                evidence = {
                    "sibling": 1,
                    "in_a_row": any(
                        _shape(code.lines[each]) == _shape(there)
                        for each in code.around(line, 1)
                        if each != line
                    ),
                    "only_about_it": len(set(WORD.findall(new)) & set(WORD.findall(there)) - {"self", "this"})
                    == 0,
                    "twice": sum(word != carry(word, names) for word in WORD.findall(there)) > 1,
                    "new_name": all(self.taught_at(code, code.line_at(at)) for at in code.find(names[old])),
                }
                yield Place(code, self, code.starts[line + 1], code.starts[line + 1], new + "\n", evidence)


def _candidates(line: str, code: Code, near: int) -> list[int]:
    """Lines that share a rare word with this one, and those around the cursor."""
    words = sorted(set(WORD.findall(line)), key=lambda word: (-len(word), word))[:6]
    rare = sorted((word for word in words if len(code.find(word)) > 1), key=lambda word: len(code.find(word)))
    single = [word for word in words if len(code.find(word)) == 1]
    return sorted({*code.lines_with(rare[:3] + single, near, MOST_LINES // 2), *code.around(near, _NEAR)})


def _shape(text: str) -> tuple[str, ...]:
    return tuple("a" if is_word(atom) or len(atom) > 1 else atom for atom in _ATOM.findall(text))


def _is_repeat(one: Edit, other: Edit) -> bool:
    if one.old and one.new:
        names = _counterparts("\n".join(one.old), "\n".join(other.old))
        return carry("\n".join(one.new), names).split() == "\n".join(other.new).split()
    return likeness(" ".join(one.old + one.new), " ".join(other.old + other.new)) > 0.6


def _counterparts(one: str, other: str) -> dict[str, str]:
    """The names and literals of one text, and what stands in their places in a similar one."""
    ours, theirs = _ATOM.findall(one), _ATOM.findall(other)
    pairs = list(zip(ours, theirs, strict=False))
    if _shape(one) != _shape(other):
        blocks = SequenceMatcher(None, ours, theirs, False).get_opcodes()
        pairs = [(ours[a], theirs[c]) for tag, a, _, c, _ in blocks if tag == "replace"]
    names: dict[str, str] = {}
    for a, b in pairs:
        if a != b and _shape(a) == _shape(b) == ("a",):
            names.setdefault(a, b)
            if a[1:-1].isidentifier() and b[1:-1].isidentifier() and a[0] == b[0] in "\"'":
                names.setdefault(a[1:-1], b[1:-1])
    return names


def _holds(line: str, name: str) -> bool:
    return any(respell(word, name, "other") != word for word in WORD.findall(line))


def _neighbours(code: Code, first: int, stop: int) -> tuple[tuple[int, str], tuple[int, str]]:
    """The nearest lines with text above `first` and from `stop` on, and their numbers."""
    above = (line for line in range(first - 1, max(-1, first - 4), -1) if code.lines[line].strip())
    below = (line for line in range(stop, min(len(code.lines), stop + 3)) if code.lines[line].strip())
    up, down = next(above, None), next(below, None)
    return (first - 1, "") if up is None else (up, code.lines[up]), (stop, "") if down is None else (
        down,
        code.lines[down],
    )


def _declares(edit: Edit, code: Code) -> bool:
    """Whether it starts with an import, which a file needs once."""
    if edit.key != code.key:
        return False
    words = code.analysis.occurrences(code.starts[edit.line], code.starts[edit.line + 1])
    return any(word.defines == "import" for word in words)


def _is_near(new: list[str], code: Code, line: int) -> bool:
    """Whether such lines are there already."""
    longest = max(new, key=len)
    return any(likeness(longest, code.lines[each]) > 0.85 for each in code.around(line, len(new) + 1))


def _indented(lines: list[str], model: str, there: str) -> list[str]:
    old, new = indentation(model), indentation(there)
    if old.startswith(new):
        return [line.removeprefix(old[len(new) :]) for line in lines]
    return [new.removeprefix(old) + line if line.strip() else line for line in lines]


def _ended(lines: list[str]) -> str:
    return "".join(line + "\n" for line in lines)
