"""The names in a fill that nothing defines at the cursor, and the real names that they may have meant."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from infill.cleanup.style import match_indent_style
from infill.languages.grammars import built_in
from infill.names.uses import NameRules, Use, uses
from infill.names.visibility import Visibility, visibility
from infill.request import Snippet
from infill.syntax import Checker
from infill.syntax.blocks import Blocks
from infill.syntax.excerpt import REACH, Excerpt
from infill.syntax.lexing import indentation
from infill.syntax.vicinity import COLUMNS

_FRAGMENT = 1000
"""Characters. A shorter document may well be an example that defines nothing."""
_LONGEST = 2000
_NO_CODE = re.compile(
    r"\w*(?:string|comment)\w*|text_block|import\w*|use_\w+|token_tree|macro_\w+|preproc_arg"
)
_DECLARATIONS = re.compile(
    r"\w*(?:parameters|parameter_list|pattern|_type|declaration_list|(?:class|enum|interface)_body\w*)"
    r"|enum\w*_list|(?:const|var)_\w+|match_block|export_clause"
)


class Undefined(NamedTuple):
    name: str
    start: int
    """In the fill; negative if it began left of the cursor."""
    certain: bool
    """No import or later definition is likely to mend it: it is another function's local, say."""


class NameCheck:
    """For one cursor. `related` is code from the project: what it defines could be imported."""

    def __init__(self, checker: Checker, related: Sequence[Snippet] = ()) -> None:
        self._checker, self._related, self._near = checker, related, checker.near
        self._language = checker.near.language or ""
        self._rules = NameRules.of(self._language)
        self.is_self_contained = self._rules.self_contained
        self._found: dict[str, list[Undefined]] = {}
        self._by_indent: dict[str, NameCheck] = {}

    def undefined(self, fill: str) -> list[Undefined]:
        """Those that the fill writes or finishes."""
        check, rest = self.past_indent(fill)
        if check is not self:
            return [each._replace(start=each.start + len(fill) - len(rest)) for each in check.undefined(rest)]
        if fill not in self._found:
            own = (use for use in self.missing(fill) if use.start + len(use.name) > 0)
            self._found[fill] = [found for use in own if (found := self._judged(use))]
        return self._found[fill]

    def past_indent(self, fill: str) -> tuple["NameCheck", str]:
        """The check after the fill's own indent, which in Python decides the function; and the rest of it."""
        indent = indentation(fill)
        if not indent or not Blocks.of(self._language).by_indentation or self._near.before.strip():
            return self, fill
        if indent not in self._by_indent:
            as_in_the_file = indentation(match_indent_style(self._near, fill))
            self._by_indent[indent] = NameCheck(self._checker.after(as_in_the_file), self._related)
        return self._by_indent[indent], fill[len(indent) :]

    def missing(self, fill: str) -> list[Use]:
        """The names on the line and in the fill that this document does not define."""
        excerpt = self._checker.excerpt if self._rules.checked else None
        if not excerpt or len(self._near.before) >= COLUMNS or len(fill) > _LONGEST:
            return []
        around = _node_types(excerpt)
        if any(_NO_CODE.fullmatch(kind) for kind in around):
            return []
        declaring = bool(around and _DECLARATIONS.fullmatch(around[0]))
        found = uses(self._near, fill, declaring=declaring)
        return [use for use in found if not self._is_defined(use.name)]

    def visibility(self, name: str) -> Visibility:
        assert self._checker.excerpt
        return visibility(self._checker.excerpt, name)

    def completed(self, name: str) -> str | None:
        """The real name that an undefined one is the start of, if there is just one."""
        start = re.compile(rf"{re.escape(name)}(?<![\w.].{{{len(name)}}})\w+")
        assert self._checker.excerpt
        texts = (self._checker.excerpt.above, self._checker.excerpt.below)
        words = [*dict.fromkeys(word for text in texts for word in start.findall(text))][:8]
        real = [word for word in words if self.visibility(word) is Visibility.VISIBLE]
        return sole(real or filter(self._is_in_project, set(start.findall(self._project))))

    def _is_defined(self, name: str) -> bool:
        if name in built_in(self._language) or name[0] == "_" or (len(name) == 1 and name.isupper()):
            return True
        return self.visibility(name) is Visibility.VISIBLE

    def _judged(self, use: Use) -> Undefined | None:
        name, found = use.name, self.visibility(use.name)
        variable = name[0].islower() and use.follower != "("
        if variable and self._was_removed(name):
            return Undefined(name, use.start, True)
        if found is Visibility.ASSUMED or (found is Visibility.LATER and not variable):
            return None
        if (found is not Visibility.FOREIGN and self._is_in_project(name)) or self._is_far_off(name):
            return None
        if self._rules.headers and (not variable or name.endswith("_t")):
            return None
        certain = found is Visibility.FOREIGN and not self._is_in_project(name)
        if found is Visibility.ABSENT and self.is_self_contained and not use.follower:
            certain = self._is_whole_file or bool(re.search(rf"\b{name}\b", self._project))
        return Undefined(name, use.start, certain and variable and not use.may_be_new and not self._is_open)

    def _was_removed(self, name: str) -> bool:
        """Whether a recent edit took away a line that bound it, as a renaming does."""
        edits = "\n".join(snippet.text for snippet in self._related if snippet.kind == "edit")
        assigned = rf"\b{name}\b(?:(?:, *\w+)* *(?::[^=\n]*)?:?=(?!=)| in | of )"
        binding = "|".join((assigned, rf"\b(?:def|fn|func\w*)\b.*\(.*\b{name}\b"))
        removed, added = (re.search(rf"(?m)^{sign}.*(?:{binding})", edits) for sign in ("-", r"\+"))
        return bool(removed) and not added

    def _is_in_project(self, name: str) -> bool:
        if name not in self._project:
            return False
        if name[0].isupper():
            return bool(re.search(rf"(?<![\w.]){name}\b", self._project))
        top_level = rf"^(?:import .*|from .*|(?:\w+ \*?){{0,3}})\b{name}\b|(?<![\w.]){name}\("
        return bool(re.search(top_level, self._project, re.MULTILINE))

    def _is_far_off(self, name: str) -> bool:
        """Whether it stands in a part of a long document that was not parsed."""
        prefix, suffix = self._checker.region[:2]
        return any(
            len(text) > REACH and name in part
            for text, part in ((prefix, prefix[: -REACH // 2]), (suffix, suffix[REACH // 2 :]))
        )

    @cached_property
    def _project(self) -> str:
        return "\n".join(snippet.text for snippet in self._related if snippet.kind != "edit")

    @cached_property
    def _is_whole_file(self) -> bool:
        region = self._checker.region
        return len(region.prefix) + len(region.suffix) > _FRAGMENT and not region.terminator

    @cached_property
    def _is_open(self) -> bool:
        """Whether variables may come from where the document does not say."""
        excerpt = self._checker.excerpt
        assert excerpt
        return bool(self._rules.hidden_variables and re.search(self._rules.hidden_variables, excerpt.above))


@lru_cache(maxsize=4)
def _node_types(excerpt: Excerpt) -> list[str]:
    """Of the three innermost nodes around the cursor's line."""
    types: list[str] = []
    root = excerpt.parsed.tree.root_node if excerpt.parsed else None
    node = root and root.descendant_for_byte_range(excerpt.place, excerpt.place)
    while node and len(types) < 3:
        types += [node.type] * (node.is_named and node.type != "identifier")
        node = node.parent
    return types


def sole(names: Iterable[str]) -> str | None:
    """The shortest of some names, if it starts all the others."""
    found = sorted(names, key=len)
    return found[0] if found and all(name.startswith(found[0]) for name in found) else None
