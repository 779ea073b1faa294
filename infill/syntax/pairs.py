"""What opens and closes in a few lines, found without a grammar: brackets, quotes, interpolations and tags.

The innermost open pair decides how the next characters are read:

    <a href={`/u/${id}`}>Home</a>
    └ tag ──────────────┘└ text ┘
            └ code ────┘
             └ string ┘
"""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from infill.languages import Table, language_named
from infill.syntax.lexing import CLOSER_OF
from infill.syntax.vicinity import Vicinity

Inside = Literal["code", "string", "comment", "tag", "text"]

_VOID = re.compile("area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr", re.IGNORECASE)
_ONE_LINE = ('"', "'", "\n")

_BRACE = r"\{"
_NAME = r"(?:[A-Za-z][\w:.-]*+|(?=>))"
_CODE_ATTRIBUTE = re.compile(r"\s(?:[:@#]|v-|on)[^\s=]*=$")


@dataclass(frozen=True)
class PairSyntax(Table):
    key = "pairs"

    quote: str = r""""{3}|'{3}|["`]|(?<!\d)'"""
    """What opens a string. One with a prefix, such as `f"`, has code between braces."""
    escape: str = r"\\."
    raw_quotes: list[str] = field(default_factory=list)
    """Between these nothing is escaped."""
    interpolations: dict[str, str] = field(default_factory=dict)
    """By the opening quote: what starts code inside the string."""
    nests_quotes: bool = True
    """A string in an interpolation may have the quotes of the string around it."""
    opaque: str = ""
    """Code whose brackets and quotes are none, such as a regular expression."""
    may_have_tags: bool = False
    """In its code, as with JSX. Markup always has."""
    text_interpolation: str = r"\{[{%]"
    """What starts code in a tag, or between tags."""
    attribute_interpolation: str = ""
    code_attributes: bool = True
    """The value of `onclick`, `v-if` or `:key` is code."""
    void_elements: bool = True
    """`<br>` and its like have no closing tag."""
    code_spans: bool = False
    """Its text holds code between backticks."""


class Pair(NamedTuple):
    at: int
    """Where it opens; negative on an earlier line."""
    closer: str
    inside: Inside
    interpolation: str = ""
    """The pattern that starts code inside it."""
    name: str = ""
    """A tag's or an element's. That of a closing tag starts with a slash."""
    loose: bool = False
    """A bracket in a string, a comment or prose. It need not be closed, but editors close it too."""
    embedded: bool = False
    """It holds code, and stands in a tag, a string or prose."""


class Closing(NamedTuple):
    at: int
    end: int
    pair: Pair | None
    """None if nothing in sight opened it."""


@dataclass
class Pairs:
    open: list[Pair]
    """At the end of the text, the outermost first."""
    closings: list[Closing] = field(default_factory=list)
    abandoned: list[Pair] = field(default_factory=list)
    """Cut short by the end of their line, or by the closer of a pair around them."""
    code: list[tuple[int, int]] = field(default_factory=list)
    """The stretches that are code, and not string, comment, tag or prose."""

    @property
    def unclosed(self) -> list[Pair]:
        """Those that need a closer and have none."""
        return [pair for pair in (*self.abandoned, *self.open) if not pair.loose and pair.closer != "\n"]


def pairs_in(near: Vicinity, line: str) -> Pairs:
    """For text that starts where the cursor's line does."""
    tags = has_tags(near)
    earlier = _open_after(near.above, near.language) if tags else ()
    return _Scan(line, near.language, earlier, tags=tags).pairs


def has_tags(near: Vicinity) -> bool:
    if not PairSyntax.of(near.language).may_have_tags:
        return near.is_markup
    lines = "\n".join((*near.above, near.before, near.after, *near.below))
    return "</" in lines or "/>" in lines


@lru_cache(maxsize=4)
def _open_after(lines: tuple[str, ...], language: str | None) -> tuple[Pair, ...]:
    left = _Scan("\n".join(lines) + "\n", language, (), tags=True).pairs.open
    return tuple(pair._replace(at=index - len(left)) for index, pair in enumerate(left))


@cache
def _pattern(
    language: str | None, inside: Inside, closer: str, interpolation: str, tags: bool
) -> re.Pattern[str]:
    known, syntax = language_named(language), PairSyntax.of(language)
    parts = {"end": re.escape(closer)} if closer else {}
    if inside == "code":
        parts["skip"] = syntax.opaque
        parts["tag"] = rf"</{_NAME}|(?<![\w)\]<])<{_NAME}(?!,| extends)" * (tags and not known.is_markup)
        comments = [known.line_comment, *map(re.escape, known.block_comment[:1])]
        parts["comment"] = r"/\*" if known.is_markup else "|".join(filter(None, comments))
        parts["quote"] = syntax.quote
    elif inside == "string":
        doubled = interpolation == _BRACE != syntax.attribute_interpolation
        skipped = [syntax.escape * (closer not in syntax.raw_quotes), r"\{\{" * doubled]
        parts["skip"] = "|".join(filter(None, skipped))
    elif inside == "tag":
        parts = {"tag_end": "/?>", "quote": "[\"']"}
    elif inside == "text":
        parts["tag"] = rf"</?{_NAME}|</"
        parts["comment"] = "<!--|<!\\[CDATA\\["
        parts["quote"] = "(?<!`)`(?!`)" * syntax.code_spans
    if inside in ("tag", "text"):
        interpolation = syntax.text_interpolation
    parts |= {"interpolation": interpolation, "opener": r"[(\[{]", "closer": r"[)\]}]", "line_end": "\n"}
    return re.compile("|".join(f"(?P<{name}>{part})" for name, part in parts.items() if part), re.DOTALL)


class _Scan:
    def __init__(self, text: str, language: str | None, earlier: tuple[Pair, ...], *, tags: bool) -> None:
        self.pairs = Pairs([*earlier])
        self._text, self._syntax = text, PairSyntax.of(language)
        self._is_markup = language_named(language).is_markup
        outermost = Pair(-len(earlier) - 1, "", "text" if self._is_markup else "code")
        at = 0
        while True:
            host = next((pair for pair in reversed(self.pairs.open) if not pair.loose), outermost)
            closer = "" if host.inside == "text" else host.closer
            found = _pattern(language, host.inside, closer, host.interpolation, tags).search(text, at)
            if host.inside == "code":
                whole = found and found.lastgroup in ("opener", "closer", "end", "line_end")
                self.pairs.code.append(
                    (at, len(text) if not found else found.end() if whole else found.start())
                )
            if not found:
                return
            self._read(found, host)
            at = found.end()

    def _read(self, found: re.Match[str], host: Pair) -> None:
        stack, token, at = self.pairs.open, found[0], found.start()
        match found.lastgroup:
            case "end":
                self._close(host, at, found.end())
            case "opener":
                stack.append(Pair(at, CLOSER_OF[token], "code", loose=host.inside != "code"))
            case "closer" if stack and stack[-1].closer == token:
                self._close(stack[-1], at, found.end())
            case "closer" if host.inside == "code":
                self.pairs.closings.append(Closing(at, found.end(), None))
            case "quote":
                stack.append(self._string(found, host))
            case "comment":
                closer = {"/*": "*/", "<!--": "-->", "<![CDATA[": "]]>"}.get(token, "\n")
                stack.append(Pair(at, closer, "comment"))
            case "interpolation":
                closer = {"{{": "}}", "{%": "%}"}.get(token) or CLOSER_OF[token[-1]]
                stack.append(Pair(at, closer, "code", embedded=True))
            case "tag":
                stack.append(Pair(at, ">", "tag", name=token[1:]))
            case "tag_end":
                self._end_tag(host, found)
            case "line_end":
                in_tag = any(pair.inside == "tag" for pair in stack)
                while stack and stack[-1].loose:
                    stack.pop()
                if (host.closer in _ONE_LINE and not in_tag) or (
                    host.closer == "`" and self._syntax.code_spans
                ):
                    self.pairs.abandoned.append(stack.pop())

    def _string(self, found: re.Match[str], host: Pair) -> Pair:
        quote = found[0].lstrip("rRfFt$@")
        if host.inside == "tag":
            attribute = _CODE_ATTRIBUTE.search(self._text, max(0, found.start() - 60), found.start())
            if attribute and self._syntax.code_attributes:
                return Pair(found.start(), quote, "code", embedded=True)
            return Pair(found.start(), quote, "string", self._syntax.attribute_interpolation)
        interpolation = _BRACE if quote != found[0] else self._syntax.interpolations.get(quote, "")
        return Pair(found.start(), quote, "string", interpolation)

    def _end_tag(self, tag: Pair, found: re.Match[str]) -> None:
        stack = self.pairs.open
        if not tag.name.startswith("/"):
            self._close(tag, *found.span())
            void = _VOID.fullmatch(tag.name) and self._syntax.void_elements
            if found[0] == ">" and not void:
                raw = tag.name in ("script", "style") and self._is_markup
                stack.append(Pair(tag.at, f"</{tag.name}>", "comment" if raw else "text", name=tag.name))
            return
        del stack[stack.index(tag) :]
        element = next((pair for pair in reversed(stack) if pair.closer == f"<{tag.name}>"), None)
        if element:
            self._close(element, tag.at, found.end())
        else:
            self.pairs.closings.append(Closing(tag.at, found.end(), None))

    def _close(self, pair: Pair, at: int, end: int) -> None:
        while (inner := self.pairs.open.pop()) is not pair:
            self.pairs.abandoned.append(inner)
        self.pairs.closings.append(Closing(at, end, pair))
