"""An edit uses a name that its file lacks, and that the project imports elsewhere: that import."""

from collections.abc import Iterator, Sequence

from infill.languages import Occurrence
from infill.names.importing import imports_for
from infill.next_edit.code import Code
from infill.next_edit.edit import Edit
from infill.next_edit.place import Place, Rule
from infill.next_edit.tokens import WORD
from infill.project import Project
from infill.request import Request, Suggestion

_LATEST = 3


def learn(edits: Sequence[Edit], project: Project) -> list[Rule]:
    return [MissingImport(edit, project) for edit in edits[-_LATEST:] if not edit.holds_secret]


class MissingImport(Rule):
    reason = "import"

    def __init__(self, edit: Edit, project: Project) -> None:
        self.edits, self._project = [edit], project

    def accounts_for(self, edit: Edit) -> bool:
        return super().accounts_for(edit) or edit.end <= self.edits[0].line  # Another of its imports.

    def places(self, code: Code, near: int) -> Iterator[Place]:
        [edit] = self.edits
        if not edit.new or not code.holds(edit):
            return
        start, end = code.starts[edit.line], code.starts[edit.end] - 1
        if any(
            word.name in edit.came and _is_free(code, word) for word in code.analysis.occurrences(start, end)
        ):
            request = Request(code.text[:start], code.text[end:], language=code.language, path=code.key)
            lines = Suggestion(code.text[start:end], None, "valid")
            for offset, text in imports_for(request, lines, self._project):
                if edit.came.intersection(WORD.findall(text)):
                    yield Place(code, self, offset, offset, text, {"sure": 1, "broken": 1})


def _is_free(code: Code, word: Occurrence) -> bool:
    return word.role == "name" and not code.is_defined(word.name, word.start)
