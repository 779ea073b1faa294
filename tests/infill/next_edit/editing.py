"""A user who edits files and accepts what is offered."""

import math
from textwrap import dedent

from engine.steps import finish
from infill.models.passage import Rewrites, Version
from infill.next_edit import Buffer, Diagnostic, History, predict
from infill.project import Project
from infill.text.sequences import shared_ends


class ScriptedModel:
    """It `writes` these lines for those, with `chance`. Where it writes none, drafts get `draft`."""

    def __init__(self, draft=0.9, writes=None, chance=0.95):
        self.draft, self.writes, self.chance, self.asked = draft, writes or {}, chance, []

    def rewrite(self, passage, control, count):
        yield
        self.asked.append(passage)
        own = self.writes.get("\n".join(passage.old))
        versions = () if own is None else (Version(tuple(own.splitlines()), math.log(self.chance)),)
        known = {each.lines: each for each in versions}
        other = math.log(0.001 if versions else self.draft)
        drafts = tuple(known.get(each, Version(each, other)) for each in passage.drafts)
        left = 1 - max((each.probability for each in versions + drafts), default=0)
        return Rewrites(Version(passage.old, math.log(left)), drafts, versions[:count])


class Session:
    def __init__(self, root, files, model=None):
        self.root, self.model, self.column, self.diagnostics = root.resolve(), model, 0, []
        self.texts = {str(self.root / name): dedent(text).lstrip("\n") for name, text in files.items()}
        for name in files:
            (self.root / name).write_text(self.texts[str(self.root / name)], "utf-8", newline="")
        self.project, self.history = Project([self.root]), History()
        self.project.index()
        self.key, self.line = next(iter(self.texts)), 0

    @property
    def text(self):
        return self.texts[self.key]

    def of(self, name):
        return self.texts[str(self.root / name)]

    def change(self, old, new):
        """At the first place that holds `old`."""
        at = self.text.index(old)
        return self._set(self.text[:at] + new + self.text[at + len(old) :], at + len(new.rstrip("\n")))

    def type(self, old, new):
        """As `change`, with a backspace or a key at a time. Whole lines that go are deleted at once."""
        head, tail = shared_ends(old, new)
        start = self.text.index(old) + head
        removed, typed = old[head : len(old) - tail], new[head : len(new) - tail]
        if "\n" in removed + typed:
            return self.change(old, new)
        before, after = self.text[:start], self.text[start + len(removed) :]
        states = [removed[:size] for size in reversed(range(len(removed)))]
        for state in states + [typed[: size + 1] for size in range(len(typed))]:
            self._set(before + state + after, start + len(state))
        return self

    def open(self, name):
        self.key, self.line = str(self.root / name), 0
        return self

    def move_to(self, text):
        self.line, self.column = self._point(self.text.index(text))
        return self

    def report(self, text, message):
        """A new diagnostic, on the last place that holds `text`."""
        at = self.text.rindex(text)
        self.diagnostics = [Diagnostic(self._point(at), self._point(at + len(text)), message)]
        return self

    def offers(self, **options):
        buffer = Buffer(self.key, self.text, None, self.line, self.column, self.diagnostics)
        return finish(
            predict(self.model, self.history.recent(), buffer, self.project, patient=True, **options)
        )

    def accept(self, offer):
        self.key = offer.key
        lines = self.text.splitlines(keepends=True)
        start, end = (len("".join(lines[:line])) + index for line, index in (offer.start, offer.end))
        self._set(self.text[:start] + offer.text + self.text[end:], start + len(offer.text.rstrip("\n")))

    def tab_to_the_end(self):
        """How many offers were taken before there was silence."""
        for taken in range(20):
            if not (offers := self.offers()):
                return taken
            self.accept(offers[0])
        raise AssertionError(f"the offers do not end:\n{self.text}")

    def _set(self, text, cursor):
        self.history.record(self.key, self.text, text)
        self.project.update(self.key, text)
        self.texts[self.key], self.diagnostics = text, []
        self.line, self.column = self._point(cursor)
        return self

    def _point(self, offset):
        return self.text.count("\n", 0, offset), offset - self.text.rfind("\n", 0, offset) - 1
