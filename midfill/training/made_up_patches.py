"""Patches made by rule, in any language. Each rule takes real code as the outcome, and undoes one change."""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence

from infill.models.passage import Lines
from midfill.training.patches import Patch

_NAME = re.compile(r"\b[^\W\d]\w+")
_TOKEN = re.compile(r"\s*(?:\w+|\S)")
_PART = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}")
_ITEM = r"""(?:[\w.&*:=<>!? "'-]|\[[^\[\],]*\]|\(\))*"""
"""Of a list with commas, to one side of a name."""
_PROSE = re.compile(r"^\s*(?:/[/*]|[*#] )|(?:\b[A-Za-z]+,? ){5}")
_PLAIN_WORDS = "old", "new", "base", "raw", "tmp", "get", "default", "data", "value", "item", "result", "info"
_UNDEFINED = "undefined name `{}`", '"{}" is not defined', "Cannot find name '{}'.", "undefined: {}"
_UNUSED = '"{}" is not accessed', "unused variable: `{}`", "new parameter `{}`", "missing `{}`"

Undone = tuple[Callable[[str], str | None], str]
"""What a line was before, or None if it was not there; and a hint."""


def made_up(lines: Sequence[str], rng: random.Random) -> Patch | None:
    """None if the rule that was drawn does not fit this code."""
    code = [line for line in lines if not _PROSE.search(line)]
    counts = Counter(name for line in code for name in dict.fromkeys(_NAME.findall(line)))
    # Keywords are mostly too common to be chosen.
    if not (names := [name for name, count in counts.items() if 2 <= count <= 8]):
        return None
    rule = rng.choices([_renamed, _added, _wrapped, _repeated], [2, 5, 6, 6])[0]
    undo, hint = rule(rng.choice(names), code, rng)
    pairs: list[tuple[Lines, Lines]]
    pairs = [(() if (old := undo(line)) is None else (old,), (line,)) for line in lines]
    if rule is not _renamed and rng.random() < 0.25:
        pairs, hint = [(new, old) for old, new in pairs], ""
    patch = Patch(pairs, hint if rng.random() < 0.3 else "")
    return patch if 2 <= len(patch.changed) <= 12 else None


def _renamed(name: str, lines: Sequence[str], rng: random.Random) -> Undone:
    """The name, or one word of it wherever that stands, in any case."""
    other = rng.choice([*_PLAIN_WORDS, *_PART.findall("".join(lines))[::8]]).lower()
    part = rng.choice(_PART.findall(name) or [name])

    def in_the_case_of(word: str) -> str:
        return other.upper() if word.isupper() else other.title() if word.istitle() else other

    def in_every_name(line: str) -> str:
        return _PART.sub(
            lambda word: in_the_case_of(word[0]) if word[0].lower() == part.lower() else word[0], line
        )

    old = rng.choice([name.replace(part, in_the_case_of(part)), name[: len(name) // 2], f"{other}_{name}"])
    if rng.random() < 0.4:
        return in_every_name, ""
    return lambda line: re.sub(rf"\b{name}\b", old, line), rng.choice(_UNDEFINED).format(old)


def _added(name: str, lines: Sequence[str], rng: random.Random) -> Undone:
    """A parameter, field, variant or import: it was in no list, and the lines that use it were not there."""
    listed = _NAME.findall(" ".join(re.findall(r"[,(] ?\w+ ?[,:=)]", "\n".join(lines))))
    name = rng.choice(listed) if listed and rng.random() < 0.6 else name
    item = rf"{_ITEM}\b{name}\b{_ITEM}"

    def undo(line: str) -> str | None:
        documents = re.search(rf"param\b.*\b{name}\b|^\W*{name}\W*[:(-]", line[:200])
        if not re.search(rf"\b{name}\b", line) or _PROSE.search(line):
            return None if documents else line
        if len(line) < 200:
            shorter = re.sub(rf",{item}?(?=,| ?[)\]}}]|$)|(?<=[(\[{{]){item}, ", "", line)
            if shorter != line:
                return shorter
        return None if _balanced(line) and line[-1] != ":" else line

    return undo, rng.choice(_UNUSED).format(name)


def _wrapped(name: str, lines: Sequence[str], rng: random.Random) -> Undone:
    """A call around an expression, a call after one, or what qualifies a name."""
    name = rng.choice(re.findall(r"(\w+)\(", "\n".join(lines)) or [name])
    inside = r"((?:[^()]|\([^()]*\))"
    pattern = rng.choice(
        [
            rf"(?:(?<=[=,:] )|(?<=\()|(?<=return ))(?:\w+\.)*{name}\({inside}+)\)",
            rf"()\.{name}\({inside}*)\)",
            rf"\b\w+(?:\.|::)({name})\b",
        ]
    )
    return lambda line: re.sub(pattern, r"\1", line) if len(line) < 200 else line, ""


def _repeated(name: str, lines: Sequence[str], rng: random.Random) -> Undone:
    """A few tokens that stand in several lines were others, or were not there."""

    def some_tokens(line: str) -> str:
        tokens = _TOKEN.findall(line.strip())
        runs = ("".join(tokens[at : at + rng.randint(1, 5)]).lstrip() for at in range(len(tokens)))
        return rng.choice([run for run in runs if _balanced(run)] or [name])

    new = some_tokens(rng.choice([line for line in lines if name in line]))
    others = (some_tokens(rng.choice([new, rng.choice(lines)])) for _ in range(20))
    alike = (each for each in others if all(each[end].isalnum() == new[end].isalnum() for end in (0, -1)))
    old = "" if new[0].isalnum() != new[-1].isalnum() else next(alike, new)
    pattern = re.compile(r"\b" * new[0].isalnum() + re.escape(new) + r"\b" * new[-1].isalnum())
    return lambda line: pattern.sub(lambda _: old, line), ""


def _balanced(code: str) -> bool:
    closed = all(code.count(a) == code.count(b) for a, b in ("()", "[]", "{}"))
    return closed and not (code.count('"') % 2 or code.count("'") % 2)
