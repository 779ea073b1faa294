"""Reads each word of a document as an occurrence: its role, its scope, and what it defines."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import cast

from tree_sitter import Node

from infill.languages import lexer
from infill.languages.captures import PAGE, Capture, Page
from infill.languages.grammars import load_query
from infill.languages.language import Language
from infill.languages.parsers import Parsed
from infill.languages.symbols import EVERYWHERE, Kind, Occurrence, Offsets, Scope, ScopeKind, WordRole

_ROLES: tuple[WordRole, ...] = ("other", "imported", "keyword", "key", "member", "name")
_NESTING = ("class", "block", "function")
"""The order, from the outside in, of scopes that one node opens."""
_TYPE = re.compile(
    r"""(?:&'\w+ |[\s:&*?"'(\\]|->|(?:mut|const|struct|dyn|impl|readonly) )*+"""
    r"""(?P<name>\w+(?:(?:\.|::|\\)\w+)*+)(?:(?:::)?[<\[](?P<arguments>.+)[>\]])?"""
    r"""(?:[\s&*?!"')]|\| *(?:None|null|undefined))*+""",
    re.DOTALL,
)
_DOT = re.compile(r"(?:(?<!\.)\.|->)\Z")


class ParsedFile:
    def __init__(self, text: str, language: Language, parsed: Parsed | None) -> None:
        """`parsed` has one byte for each character of the text."""
        self.text, self.language, self._parsed = text, language, parsed
        self.has_scopes = parsed is not None and bool(language.queries)
        """If not, roles come from the lexer, and nothing is known to be a definition."""
        self.file = Scope("file", 0, len(text))
        self._word = re.compile(language.word)
        self._pages: dict[int, Page] = {}
        self._scopes: dict[int, list[Scope]] = {}
        self._named: dict[str, list[Occurrence]] = {}
        self._read: dict[Offsets, Occurrence] = {}

    def has_errors(self, start: int = 0, end: int | None = None) -> bool:
        """Whether a syntax error touches a range."""
        last = len(self.text) if end is None else end
        return any(first <= last and start <= stop for first, stop in self._errors)

    @cached_property
    def _errors(self) -> list[Offsets]:
        return [node.byte_range for node in self._parsed.errors()] if self._parsed else []

    def spans_of(self, name: str) -> list[Offsets]:
        """Each place where the whole word stands, in strings and comments too."""
        found = re.finditer(rf"{re.escape(name)}(?!\w)", self.text) if name else ()
        return [each.span() for each in found if self._is_word(*each.span())]

    def named(self, name: str) -> list[Occurrence]:
        """What it is at each of those places."""
        if name not in self._named:
            self._named[name] = [*map(self._occurrence, self.spans_of(name))]
        return self._named[name]

    def at(self, offset: int) -> Occurrence | None:
        """The word that holds an offset, or ends there."""
        span = self._word_at(offset)
        return self._occurrence(span) if span else None

    def occurrences(self, start: int = 0, end: int | None = None) -> list[Occurrence]:
        """The names in a range of code. Those of a whole file take long."""
        words = self._word.finditer(self.text, start, len(self.text) if end is None else end)
        found = (self._occurrence(word.span()) for word in words if self._is_captured(word.span()))
        return [each for each in found if each.role not in ("other", "string", "comment")]

    def scope_at(self, offset: int) -> Scope:
        """The innermost."""
        if not self.has_scopes:
            return self.file
        number = offset // PAGE
        if number not in self._scopes:
            self._scopes[number] = [*self._nested(self.page(offset))]
        scopes = reversed(self._scopes[number])
        scope = next((scope for scope in scopes if scope.start <= offset < scope.end), self.file)
        return _evaluated_in(scope, self.page(offset), offset, offset + 1)

    def page(self, offset: int) -> Page:
        number = offset // PAGE
        if number not in self._pages:
            assert self._parsed
            query, root = load_query(self._parsed.language), self._parsed.tree.root_node
            self._pages[number] = Page(query, root, self.text, number * PAGE, (number + 1) * PAGE)
        return self._pages[number]

    def captured(self, node: Node) -> dict[str, Capture]:
        return self.page(node.start_byte).at[node.byte_range]

    def captures_of(self, word: Occurrence) -> dict[str, Capture]:
        return self.page(word.start).at[word.start, word.start + len(word.name)] if self.has_scopes else {}

    def text_of(self, span: Offsets | None) -> str:
        return self.text[span[0] : span[1]] if span else ""

    def source(self, written: Offsets | None, offset: int) -> str:
        """An import's module, with the paths of the lists around it, as in `use a::{b::c}`."""
        lists = sorted(self.page(offset).around("prefixed", offset, offset + 1), key=lambda each: each.start)
        parts = [*(self.text_of(each.span("source")) for each in lists), self.text_of(written).strip("\"'")]
        return (lists[0].settings["separator"] or "").join(filter(None, parts)) if lists else parts[0]

    def type_name(self, written: str) -> str:
        """`Cache` for `&mut Cache<K>` or `Optional[Cache]`. Nothing for a union, an array or a function."""
        found = _TYPE.fullmatch(written)
        if found and re.split(r"\W", found["name"])[-1] in self.language.wrapper_types:
            return self.type_name(found["arguments"] or "")
        return found["name"] if found else ""

    def _is_captured(self, span: Offsets) -> bool:
        return not self.has_scopes or span in self.page(span[0]).at

    def _is_word(self, start: int, end: int) -> bool:
        word = self._word.match(self.text, start)
        return word is not None and word.end() == end

    def _word_at(self, offset: int) -> Offsets | None:
        start = offset
        while start and self._word.fullmatch("a" + self.text[start - 1] + "a") and offset - start < 200:
            start -= 1
        words = self._word.finditer(self.text, start, offset + 200)
        return next((word.span() for word in words if word.start() <= offset <= word.end()), None)

    def _nested(self, page: Page) -> Iterator[Scope]:
        """Each with its parent, the outer ones first."""
        order = {(c.start, -c.end, _NESTING.index(c.suffix)): c for c in page.all["scope"]}
        stack = [self.file]
        for _, capture in sorted(order.items()):
            start, end = capture.start, capture.end
            while len(stack) > 1 and stack[-1].end < end:
                stack.pop()
            kind, settings = cast(ScopeKind, capture.suffix), capture.settings
            title = self.text_of(capture.span("title"))
            name = self.type_name(title) if kind == "class" else title
            hides = (settings["hides"] or "") if "hides" in settings else None
            parent = _evaluated_in(stack[-1], page, start, end)
            stack.append(Scope(kind, start, end, name, parent, hides, "rebinds-self" in settings))
            yield stack[-1]

    def _occurrence(self, span: Offsets) -> Occurrence:
        if span not in self._read:
            self._read[span] = self._from_captures(span) if self.has_scopes else self._from_lexer(span)
        return self._read[span]

    def _from_captures(self, span: Offsets) -> Occurrence:
        name, page, scope = self.text_of(span), self.page(span[0]), self.scope_at(span[0])
        captures = page.at[span]
        role = max(
            filter(captures.__contains__, _ROLES), key=lambda each: captures[each].pattern, default=None
        )
        if role is None:
            return Occurrence(name, *span, self._uncaptured_role(page, span), scope)
        definition = page.definition(span) if role in ("name", "member") else None
        kind, visible, rule = None, EVERYWHERE, ""
        if definition:
            kind, rule = cast(Kind, definition.suffix), definition.settings.get("rule") or ""
            scope, visible = _home(definition, scope), _visible(definition)
            if kind in ("variable", "field", "function") and (scope.kind == "class" or role == "member"):
                role, kind = "member", "function" if kind == "function" else "field"
        elif "declaration" in captures:
            rule = captures["declaration"].suffix
        shorthand, typed = captures.get("shorthand"), captures.get("typed")
        receivers = (each.span("receiver") for each in (captures.get(role), shorthand) if each)
        sources = (each.span("source") for each in (captures.get(role), definition) if each)
        is_imported = kind == "import" or role == "imported"
        return Occurrence(
            name,
            span[0],
            span[1] + len(shorthand.settings.get("ends-with") or "") if shorthand else span[1],
            role,
            scope,
            kind,
            namespace=captures["namespace"].suffix if "namespace" in captures else "any" * (kind == "import"),
            receiver=next(filter(None, receivers), None),
            source=self.source(next(filter(None, sources), None), span[0]) if is_imported else "",
            type=self.type_name(self.text_of(typed.span("type"))) if typed else "",
            value=captures["valued"].span("value") if "valued" in captures else None,
            shorthand=shorthand.settings["spelled"] or "" if shorthand else "",
            visible=visible,
            rule=rule,
        )

    def _uncaptured_role(self, page: Page, span: Offsets) -> WordRole:
        if page.around("comment", *span):
            return "comment"
        return "string" if page.around("string", *span) else "other"

    def _from_lexer(self, span: Offsets) -> Occurrence:
        index = bisect_right(self._tokens, span[0], key=lambda token: token.start()) - 1
        role: WordRole = "member" if _DOT.search(self.text[max(0, span[0] - 2) : span[0]]) else "name"
        if index >= 0 and span[0] < self._tokens[index].end():
            role = "comment" if self._tokens[index].lastgroup == "comment" else "string"
        return Occurrence(self.text_of(span), *span, role, self.file)

    @cached_property
    def _tokens(self) -> list[re.Match[str]]:
        return [*lexer.tokens(self.text, self.language.name)]


def _evaluated_in(scope: Scope, page: Page, start: int, end: int) -> Scope:
    """What is `@outside`, such as a function's name or a default value, belongs to the next scope out."""
    for outside in page.around("outside", start, end):
        if (
            scope.parent
            and scope.start <= outside.start
            and outside.end - outside.start < scope.end - scope.start
        ):
            return scope.parent
    return scope


def _visible(definition: Capture) -> Offsets:
    first, after, until = map(definition.span, ("from", "after", "until"))
    return first[0] if first else after[1] if after else 0, until[1] if until else EVERYWHERE[1]


def _home(definition: Capture, scope: Scope) -> Scope:
    """The scope that a definition binds in."""
    where = definition.settings.get("in")
    if where == "parent":
        return scope.parent or scope
    kinds = ("function", "class", "file") if where == "function" else (where,)
    return next((each for each in scope.chain if each.kind in kinds), scope)
