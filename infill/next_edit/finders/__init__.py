"""Each module learns one kind of rule from edits."""

from collections import Counter
from collections.abc import Sequence

from engine.steps import Steps
from infill.next_edit.code import Code
from infill.next_edit.codebase import Codebase
from infill.next_edit.edit import Edit
from infill.next_edit.finders import calls, nearby, removals, renames, repeats, siblings, signatures
from infill.next_edit.moment import Diagnostic, Moment
from infill.next_edit.place import Rule


def learn(edits: Sequence[Edit], codebase: Codebase) -> Steps[list[Rule]]:
    """The codebase has read each edit's file."""
    documents = codebase.documents
    standing = [
        edit
        for whole in edits
        for edit in whole.by_line()
        if not edit.only_spacing and not edit.holds_secret and _still_stands(edit, documents[edit.key])
    ]
    renamed = []
    for rename in renames.learn(standing, codebase):
        renamed.append(rename)
        yield
    # A rename goes by its binding, which a rule about text would overstep. But one that the user has made
    # for several bindings is a change that they repeat.
    pairs = Counter((rename.old, rename.new) for rename in renamed)
    taken = {((old,), (new,)) for (old, new), bindings in pairs.items() if bindings == 1}
    names = {old for old, _ in pairs}
    others = [edit for edit in standing if tuple((side,) for side in edit.core) not in taken]
    rules: list[Rule] = [*renamed, *repeats.learn(standing, documents, taken)]
    yield
    rules += [*signatures.learn(standing, codebase), *calls.learn(others, documents)]
    yield
    return [*rules, *removals.learn(others, codebase, names)]


def for_an_editor(
    moment: Moment, diagnostics: Sequence[Diagnostic], learnt: Sequence[Rule], codebase: Codebase
) -> list[Rule]:
    """The rules that only help someone who is at work: a finished change has no use for them."""
    edits = [edit for edit in moment.edits if not edit.holds_secret]
    return [
        *siblings.learn(edits, codebase.documents),
        *(nearby.NewError(moment, each) for each in diagnostics),
        nearby.Nearby(moment, learnt),
    ]


def _still_stands(edit: Edit, code: Code) -> bool:
    """A later edit may have changed its lines again, or a formatter wrapped them."""
    there = "".join(code.lines[edit.line : edit.end + 3])
    return code.holds(edit) or (bool(there) and "".join(edit.core[1].split()) in "".join(there.split()))
