"""A function's parameters were changed: the calls that no longer fit."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from infill.languages import Parameter, Signature
from infill.next_edit.arguments import Arguments, counterparts
from infill.next_edit.changes import Swap, swaps
from infill.next_edit.code import Code
from infill.next_edit.codebase import Codebase, Definition, signatures_of
from infill.next_edit.edit import Edit
from infill.next_edit.place import Place, Rule
from infill.next_edit.spelling import carry, parts
from infill.next_edit.tokens import WORD, differing

_MAX_LINES = 30
_HOLE = "\0"


def learn(edits: Sequence[Edit], codebase: Codebase) -> Iterator["NewSignature"]:
    found: defaultdict[tuple[Code, Signature], list[Edit]] = defaultdict(list)
    for edit in edits:
        code = codebase.documents[edit.key]
        if max(len(edit.old), len(edit.new)) <= _MAX_LINES and code.holds(edit):
            head, _ = differing("\n".join(edit.old), "\n".join(edit.new))
            offset = min(code.starts[edit.line] + head, len(code.text))
            if signature := code.analysis.signature_at(offset):
                found[code, signature].append(edit)
    for (code, new), made in found.items():
        old = code.without(*made).analysis.signature_at(new.start)
        # A constructor is called by the name of its type.
        names = [new.name.name, *(scope.name for scope in new.name.scope.chain[:1] if scope.kind == "class")]
        meanings = (
            codebase.resolve(code, word) for name in names for word in code.named(name) if word.defines
        )
        called = [each for each in meanings if isinstance(each, Definition) and new in signatures_of(each)]
        if old and old.name.name == new.name.name and _shape(old) != _shape(new):
            for definition in dict.fromkeys(called):
                yield NewSignature(made, definition, old, new, edits, codebase)


class NewSignature(Rule):
    reason = "signature"

    def __init__(
        self,
        made: list[Edit],
        definition: Definition,
        old: Signature,
        new: Signature,
        history: Sequence[Edit],
        codebase: Codebase,
    ) -> None:
        self.edits, self.words = made, (definition.first.name,)
        self._definition, self._old, self._new = definition, old, new
        self._history, self._codebase = history, codebase
        self._before, self._after = (
            [each for each in it.parameters if not each.is_receiver] for it in (old, new)
        )

    def accounts_for(self, edit: Edit) -> bool:
        changed = {each.name for each in self._before} ^ {each.name for each in self._after}
        is_about_it = super().accounts_for(edit) or not changed.isdisjoint(edit.came | edit.gone)
        return is_about_it or any(_touches(edit, each) for each in self._examples)

    def places(self, code: Code, near: int) -> Iterator[Place]:
        overloads = [each for each in signatures_of(self._definition) if each != self._new]
        for there in self._calls(code):
            call = there.call
            if any(each.spread for each in call.arguments) or not self._old.accepts(call):
                continue
            if any(each.accepts(call) for each in overloads):
                continue
            was, now = ({each.name for each in side} for side in (self._before, self._after))
            if was == now:
                yield from self._reordered(there)
            elif self._new.accepts(call):
                continue
            elif was > now:
                yield from self._shortened(there)
            elif was < now:
                yield from self._lengthened(there, [each for each in self._after if each.name not in was])

    def _calls(self, code: Code) -> Iterator[Arguments]:
        has_receiver = any(each.is_receiver for each in self._new.parameters)
        for call in code.analysis.calls(self.words[0]):
            there = Arguments(code, call)
            # `Base.run(self, x)` passes the receiver as an argument.
            by_type = has_receiver and self._codebase.type_named(code, there.receiver, call.start)
            if not by_type and self._codebase.resolve(code, call.callee) == self._definition:
                yield there

    def _place(self, there: Arguments, change: tuple[int, int, str], *, broken: bool, proven: bool) -> Place:
        start, end, text = change
        is_sound = not any(code.analysis.has_errors() for code in (there.code, self._definition.code))
        proven = proven and is_sound and not self._new.decorated and not self._is_written(there)
        evidence = {"signature": 1, "sure": 1, "broken": broken and not self._new.decorated, "proven": proven}
        cursor = text.index(_HOLE) if _HOLE in text else None
        return Place(there.code, self, start, end, text.replace(_HOLE, ""), evidence, cursor)

    def _reordered(self, there: Arguments) -> Iterator[Place]:
        """Such a call fits either order, so only its age and its arguments' names say which it is in."""
        count = there.keywords.count("")
        old, new = ([each.name for each in side[:count]] for side in (self._before, self._after))
        if old == new or sorted(set(old)) != sorted(new) or self._is_written(there):
            return
        others = [edit for edit in self._history if edit not in self.edits and edit.key == self.edits[0].key]
        if any(
            {swap.old, swap.new} <= set(old) and self._is_inside(swap)
            for edit in others
            for swap in swaps(edit)
        ):
            return  # The names changed places in the body too, so each position means what it did.
        as_old, as_new = (_agreement(there.items, names) for names in (old, new))
        if as_new <= as_old:
            order = [*map(old.index, new), *range(count, len(there.items))]
            yield self._place(there, there.keeping(order), broken=as_old > as_new, proven=as_old > as_new)

    def _is_inside(self, swap: Swap) -> bool:
        code = self._definition.code
        word = code.analysis.at(code.offset(swap.line, swap.column))
        binding = word and word.role == "name" and code.analysis.binding(word)
        return bool(binding and self._new.start <= binding.definitions[0].start < self._new.end)

    def _shortened(self, there: Arguments) -> Iterator[Place]:
        names, staying = _bound(there, self._before), [each.name for each in self._after]
        if staying != [each.name for each in self._before if each.name in staying]:
            return
        kept = [at for at, name in enumerate(names) if name in staying]
        if len(kept) < len(names) and not any(each.variadic for each in self._before):
            # An argument that is a call may be wanted for what it does, and a comment for what it says.
            change = there.keeping(kept)
            lost = [item for at, item in enumerate(there.items) if at not in kept]
            between = there.code.text[there.call.start : there.call.end]
            for item in there.items:
                between = between.replace(item, "", 1)
            is_inert = not re.search(r"[\w>!]\(|\bawait\b", " ".join(lost)) and not between.strip(", \t\n")
            yield self._place(there, change, broken=True, proven=is_inert)

    def _lengthened(self, there: Arguments, added: list[Parameter]) -> Iterator[Place]:
        """One argument at a time."""
        required = [each for each in added if not each.optional and not each.variadic]
        if len(required) != 1 or required[0].name in there.keywords:
            return
        parameter, positional = required[0], there.keywords.count("")
        index = self._after.index(parameter)
        keyword, value = self._argument(there, parameter)
        if not keyword and (parameter.keyword_only or index > positional):
            spelled = (re.match(r"\w+(\s*[=:]\s*)", item) for item in there.items[positional:])
            keyword = parameter.name + next((found[1] for found in spelled if found), "=")
        at = len(there.items) if keyword and (index >= positional or parameter.keyword_only) else index
        item = keyword + value if at == len(there.items) or index >= positional else value
        yield self._place(there, there.inserting(at, item), broken=True, proven=False)

    def _argument(self, there: Arguments, parameter: Parameter) -> tuple[str, str]:
        """Its keyword, and its value: as in the user's examples, else a name in scope, else a hole."""
        keyword, values = "", []
        for example in self._examples:
            given = dict(zip(_bound(example, self._after), example.items, strict=False))
            if value := given.pop(parameter.name, None):
                spelled = parameter.name in example.keywords and re.match(r"\w+\s*[=:]\s*", value)
                keyword = spelled[0] if spelled else ""
                ours = dict(zip(_bound(there, self._before), there.items, strict=False))
                names = counterparts(
                    [example.receiver, *given.values()],
                    [there.receiver, *(ours.get(name, "") for name in given)],
                )
                value = value.removeprefix(keyword)
                values.append([each for each in (carry(value, names), value) if _fits(each, example, there)])
        agreed = [value for value in values[-1] if all(value in each for each in values)] if values else []
        return keyword, next(iter(agreed), None) or self._in_scope(there, parameter) or _HOLE

    def _in_scope(self, there: Arguments, parameter: Parameter) -> str:
        """A variable with the parameter's name, or the only one of its type."""
        analysis, offset = there.code.analysis, there.call.start
        declared = self._definition.code.analysis.occurrences(parameter.start, parameter.end)
        wanted = next((word.type for word in declared if word.name == parameter.name), "")
        words = [
            each.definitions[0] for each in analysis.visible(offset) if each.kind in ("variable", "parameter")
        ]
        line = there.code.starts[there.code.line_at(there.call.callee.start)]
        ready = [word for word in words if word.start < line or word.defines == "parameter"]
        fitting = [word.name for word in ready if word.name == parameter.name] or [
            word.name for word in ready if wanted[:1].isupper() and word.type == wanted
        ]
        is_one = len(fitting) == 1 and fitting[0] not in there.items
        word = next((word for word in ready if is_one and word.name == fitting[0]), None)
        return re.sub(r"^[^$]", "", there.code.text[word.start - 1 : word.start]) + word.name if word else ""

    @cached_property
    def _examples(self) -> list[Arguments]:
        """The calls that the user has made to fit."""
        files = (self._codebase.documents[key] for key in dict.fromkeys(edit.key for edit in self._history))
        calls = [there for code in files if code.find(self.words[0]) for there in self._calls(code)]
        return [there for there in calls if self._is_written(there) and self._new.accepts(there.call)]

    def _is_written(self, there: Arguments) -> bool:
        """Whether the user wrote or changed its arguments."""
        first, last = (there.code.line_at(at) for at in (there.call.start, there.call.end))
        inside = "".join(there.code.text[there.call.start - 1 : there.call.end + 1].split())
        return any(
            _touches(edit, there) and (first != last or inside not in "".join("".join(edit.old).split()))
            for edit in self._history
        )


def _shape(signature: Signature) -> list[tuple[str, bool]]:
    return [(each.name, each.optional) for each in signature.parameters]


def _bound(there: Arguments, parameters: Sequence[Parameter]) -> list[str]:
    """The name of the parameter that each argument goes to."""
    by_position = (each.name for each in parameters if not each.keyword_only)
    return [keyword or next(by_position, "") for keyword in there.keywords]


def _agreement(items: Sequence[str], names: Sequence[str]) -> int:
    return sum(bool(set(parts(item)) & set(parts(name))) for item, name in zip(items, names, strict=False))


def _touches(edit: Edit, there: Arguments) -> bool:
    first, last = (there.code.line_at(at) for at in (there.call.start, there.call.end))
    return edit.key == there.code.key and first < edit.end and edit.line <= last


def _fits(value: str, example: Arguments, there: Arguments) -> bool:
    """Whether each variable in a value is defined at a call, or is a global that the example uses too."""
    theirs = example.code.analysis
    words = theirs.occurrences(example.call.start, example.call.end)
    variables = {word.name: theirs.binding(word) for word in words if word.role == "name"}
    no_variables = set(WORD.findall(" ".join(example.items))) - variables.keys()
    free = {name for name, binding in variables.items() if not binding and there.code is example.code}
    names = set(WORD.findall(value)) - no_variables - free
    return all(there.code.is_defined(name, there.call.start) for name in names)
