"""Each module learns one kind of rule from edits."""

from collections.abc import Mapping, Sequence

from engine.steps import Steps
from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.finders import calls, lines, removals, renames, rewrites
from infill.next_edit.place import Rule


def learn(edits: Sequence[Edit], documents: Mapping[str, Code]) -> Steps[list[Rule]]:
    """`documents` has the text of each edit's file as it is now."""
    standing = [
        edit
        for whole in edits
        for edit in whole.by_line()
        if not edit.only_spacing and not edit.holds_secret and _still_stands(edit, documents[edit.key])
    ]
    yield
    renamed = renames.learn(standing, documents)
    # A name is renamed by its scope, which a rule about text would overstep.
    names = {rename.old for rename in renamed}
    taken = {((rename.old,), (rename.new,)) for rename in renamed}
    others = [edit for edit in standing if tuple((side,) for side in edit.core) not in taken]
    yield
    rules: list[Rule] = [*renamed, *rewrites.learn(others, taken), *lines.learn(standing, documents, names)]
    yield
    rules += calls.learn(others, documents)
    yield
    return rules + removals.learn(others, documents, names)


def _still_stands(edit: Edit, code: Code) -> bool:
    """A later edit may have changed its lines again, or a formatter wrapped them."""
    there = "".join(code.lines[edit.line : edit.end + 3])
    return code.holds(edit) or (bool(there) and "".join(edit.core[1].split()) in "".join(there.split()))
