"""What no offer may do, whichever rule found it. Rules about text know words, and these checks know names."""

from collections.abc import Sequence

from infill.languages import Occurrence
from infill.models.context import Context
from infill.next_edit.changes import swaps
from infill.next_edit.code import Code, is_prose
from infill.next_edit.codebase import MISSING, Codebase, Definition, signatures_of
from infill.next_edit.edit import Edit
from infill.next_edit.place import Place, Rule
from infill.next_edit.tokens import WORD, last_word, tokens
from infill.project.secrets import credential_in_lines
from infill.suggesting.invented import Inventions
from infill.syntax import Checker, Parsers

_PARSERS = Parsers()
_BY_BINDING = ("rename", "signature", "import")


def is_safe(place: Place, rules: Sequence[Rule], edits: Sequence[Edit], codebase: Codebase) -> bool:
    if place.changes_nothing or place.cursor is not None:
        return True
    if any(_takes_back(place.as_edit, edit) for edit in edits):
        return False
    if place.is_written and (_invents(place) or _guesses(place, rules, edits)):
        return False
    pieces = place.pieces or [place]
    by_text = [each for each in pieces if each.is_written or each.rule.reason not in _BY_BINDING]
    return not any(_mistakes_a_name(each, rules, codebase) for each in by_text) and parses(place)


def _mistakes_a_name(place: Place, rules: Sequence[Rule], codebase: Codebase) -> bool:
    change, after = place.as_edit, place.code.with_changes([(place.start, place.end, place.text)])
    # The language's own server knows types, so its word on a name stands.
    is_advised = bool(place.hint and change.came) and change.came <= set(WORD.findall(place.hint))
    return (
        (not is_advised and _replaces_another_name(place, change, rules, codebase))
        or _breaks_a_binding(place, change, after, codebase)
        or _upsets_a_call(place, after, rules, codebase)
    )


def parses(place: Place) -> bool:
    """Whether the change brings no new syntax error."""
    code = place.code
    first, last = code.starts[place.line], code.starts[code.line_at(place.end) + 1] - 1
    checker = Checker(_PARSERS, code.text[:first], code.text[last:], code.language)
    status = checker.check(code.text[first : place.start] + place.text + code.text[place.end : last]).status
    return status in ("valid", "unchecked") or status == checker.check(code.text[first:last]).status


def _invents(place: Place) -> bool:
    """Whether the model made up an id, a hash, someone's data or a credential."""
    code, new = place.code, "\n".join(place.as_edit.new)
    is_made_up = Inventions(Context(code.text + "\n", "\n.")).first(new) is not None
    return is_made_up or credential_in_lines(new, 0, len(place.as_edit.new), code.language)


def _guesses(place: Place, rules: Sequence[Rule], edits: Sequence[Edit]) -> bool:
    """Whether the model puts another value in the place of one that the user deleted."""
    change = place.as_edit
    if not change.new or any(change.core == edit.core for edit in edits):
        return False
    for deleted in (rule.edits[0] for rule in rules if rule.reason == "removal"):
        is_inlined = "".join(deleted.old).rstrip(";").endswith(f"= {change.core[1].strip('()')}")
        if change.gone & deleted.gone and change.core[1] and not is_inlined:
            return True
    return False


def _takes_back(change: Edit, edit: Edit) -> bool:
    """Whether it puts back what an edit removed there, or removes what that edit wrote."""
    if edit.key != change.key or change.line > edit.end + 1 or change.line + len(change.old) < edit.line - 1:
        return False
    overlaps = change.line < edit.end and edit.line < change.line + len(change.old)
    went, came = (_lines(edit.old) - _lines(edit.new)), (_lines(edit.new) - _lines(edit.old))
    puts_back = went & (_lines(change.new) - _lines(change.old)) and (overlaps or not change.old)
    removes = overlaps and came & _lines(change.old) and not change.new
    return bool(puts_back or removes or (overlaps and change.core == edit.core[::-1]))


def _lines(lines: Sequence[str]) -> set[tuple[str, ...]]:
    return {tokens(line) for line in lines if WORD.search(line)}


def _replaces_another_name(place: Place, change: Edit, rules: Sequence[Rule], codebase: Codebase) -> bool:
    """Whether a word that the user replaced stands for something else here."""
    for name in _replaced(change):
        if not (examples := [edit for edit in place.rule.edits if name in _replaced(edit)]):
            continue
        made = _new_words(name, examples, codebase)
        renames = sum(rule.reason == "rename" and rule.edits[0] in examples for rule in rules) if made else 0
        for word in (
            each for each in place.code.analysis.named(name) if place.start <= each.start < place.end
        ):
            if made and not _is_like(word, [new for _, new in made], len(examples)):
                return True
            if word.role == "member" and not word.defines:
                if _has_another_receiver(word, place, made, is_renamed=renames == 1):
                    return True
            elif made and len(examples) == 1:
                # One example says nothing of another definition, or of the other uses of a local variable.
                binding = place.code.analysis.binding(word)
                is_local = binding and binding.scope.kind in ("function", "block")
                if is_local or word.defines or not place.code.analysis.has_scopes:
                    return True
    return False


def _replaced(edit: Edit) -> set[str]:
    return {swap.old for swap in swaps(edit)} | (edit.gone if edit.new else set())


def _new_words(old: str, edits: Sequence[Edit], codebase: Codebase) -> list[tuple[Code, Occurrence]]:
    """What the user has put in a word's place."""
    made = ((codebase.documents[edit.key], swap) for edit in edits for swap in swaps(edit) if swap.old == old)
    found = ((code, code.analysis.at(code.offset(swap.line, swap.column))) for code, swap in made)
    return [(code, word) for code, word in found if word]


def _is_like(word: Occurrence, made: Sequence[Occurrence], examples: int) -> bool:
    """Whether a word plays a part that one of the examples plays. A shorthand plays two."""
    if is_prose(word):
        return any(new.role == word.role for new in made) or (word.role == "comment" and examples > 1)
    if word.shorthand and not word.source and word.role == "name":
        return False
    if all(bool(new.defines) != bool(word.defines) for new in made):
        return False
    in_code = [new for new in made if not is_prose(new)]
    is_same = any((new.role, new.namespace) == (word.role, word.namespace) for new in in_code)
    return is_same or (bool(in_code) and examples > 1)


def _has_another_receiver(
    word: Occurrence, place: Place, made: Sequence[tuple[Code, Occurrence]], *, is_renamed: bool
) -> bool:
    receivers = {each for edit in place.rule.edits for each in _receivers("\n".join(edit.old), word.name)}
    owner, owners = place.code.analysis.owner(word), {code.analysis.owner(new) for code, new in made}
    # Examples with several receivers show that the change is not about any one of them.
    if not receivers or (owner and owner in owners) or (len(receivers) > 1 and not is_renamed):
        return False
    is_known_to_differ = bool(owner and owners and None not in owners)
    return (
        is_known_to_differ
        or last_word(place.code.text[max(0, word.start - 80) : word.start]) not in receivers
    )


def _receivers(text: str, member: str) -> set[str]:
    """The last word before each use of a member."""
    before = (text[: found.start()] for found in WORD.finditer(text) if found[0] == member)
    return {last_word(each) for each in before if each.endswith((".", "->", ":"))}


def _breaks_a_binding(place: Place, change: Edit, after: Code, codebase: Codebase) -> bool:
    """Whether it brings a name that is undefined there, or defines one that is taken."""
    old = set(tokens(" ".join(change.old)))
    swapped = {swap.new: swap.old for swap in swaps(change)}
    for word in after.analysis.occurrences(place.start, place.start + len(place.text)):
        if word.name in old or not after.analysis.has_scopes:
            continue
        if word.defines:
            binding = after.analysis.binding(word)
            is_second = binding and len(binding.definitions) > 1
            if is_second and (word.name in swapped or word.defines in ("import", "type", "parameter")):
                return True
        elif word.role == "name" and not after.is_defined(word.name, word.start, word.namespace):
            is_free = not after.analysis.binding(word)
            if not is_free or not _is_free_in_examples(word, place, swapped.get(word.name), codebase):
                return True
    return False


def _is_free_in_examples(word: Occurrence, place: Place, replaces: str | None, codebase: Codebase) -> bool:
    """A name that a file uses without defining it is a global, or is about to be imported."""
    code = place.code
    if replaces and (binding := code.analysis.lookup(replaces, place.start)) and len(place.rule.edits) == 1:
        return binding.kind == "import" and codebase.resolve(code, word) is not MISSING
    if code.analysis.wildcards and any(each.defines == "field" for each in code.named(word.name)):
        return True  # A variant, as after Rust's `use Kind::*`.
    uses = [each for each in code.named(word.name) if each.role == "name"]
    if uses:
        return any(not code.analysis.binding(each) for each in uses)
    return isinstance(codebase.resolve(code, word), Definition)


def _upsets_a_call(place: Place, after: Code, rules: Sequence[Rule], codebase: Codebase) -> bool:
    """Whether a call would no longer fit. After a new signature, only that rule may change its calls."""
    call = place.code.analysis.call_at(place.start)
    changed = call and after.analysis.call_at(call.start)
    if not call or not changed or changed.callee.name != call.callee.name:
        return False
    if [each.keyword for each in call.arguments] == [each.keyword for each in changed.arguments]:
        is_reordered = sorted(tokens(place.text)) == sorted(tokens(place.code.text[place.start : place.end]))
        return is_reordered and _has_new_signature(call.callee, rules)
    found = codebase.resolve(place.code, call.callee)
    if not isinstance(found, Definition) or not (signatures := signatures_of(found)):
        return False
    fits_after = any(each.accepts(changed) or each.decorated for each in signatures)
    return not fits_after or _has_new_signature(call.callee, rules)


def _has_new_signature(callee: Occurrence, rules: Sequence[Rule]) -> bool:
    return any(rule.reason == "signature" and rule.words == (callee.name,) for rule in rules)
