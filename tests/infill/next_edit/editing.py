"""A user who edits files and accepts what is offered."""

from textwrap import dedent

from engine.steps import finish
from infill import Result, Suggestion
from infill.models.interface import Likelihood
from infill.next_edit import Buffer, History, predict
from infill.project import Project


class ScriptedPipeline:
    """Its model finds every new text `gain` nats likelier than the old, or cannot judge if that is None."""

    def __init__(self, gain=8.0, writes="value"):
        self.gain, self.writes = gain, writes
        self.judged, self.completed = [], []

    def judge(self, request, fills, stop=bool):
        yield
        self.judged.append(request)
        scores = [] if self.gain is None else [self.gain, 0.0][: len(fills)]
        return [Likelihood((), score - 30) for score in scores]

    def steps(self, request, stop=bool, *, remember=True):
        yield
        self.completed.append(request)
        return Result((Suggestion(self.writes, 0.9, "valid"),))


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
