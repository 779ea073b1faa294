"""A user who edits files and accepts what is offered."""

from textwrap import dedent

from engine.steps import finish
from infill.models.interface import Likelihood
from infill.next_edit import Buffer, History, predict
from infill.next_edit.tokens import shared_ends
from infill.project import Project


class ScriptedPipeline:
    """Its model finds every new text `gain` nats likelier than the old, or cannot judge if that is None."""

    def __init__(self, gain=8.0):
        self.gain, self.judged = gain, []

    def judge(self, request, fills, stop=bool):
        yield
        self.judged.append(request)
        scores = [] if self.gain is None else [self.gain, 0.0][: len(fills)]
        return [Likelihood((), score - 30) for score in scores]


class Session:
    def __init__(self, root, files, pipeline=None):
        self.root, self.pipeline = root.resolve(), pipeline or ScriptedPipeline()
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

    def offers(self, **options):
        buffer = Buffer(self.key, self.text)
        return finish(
            predict(self.pipeline, self.history.recent(), buffer, self.line, self.project, **options)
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
        self.texts[self.key], self.line = text, text.count("\n", 0, cursor)
        return self
