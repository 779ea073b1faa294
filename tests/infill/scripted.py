"""A model that says what it is told to, behind the real pipeline."""

import re

from engine.steps import finish
from infill import Request
from infill.models.interface import Candidate, Proposal
from infill.suggesting.pipeline import Pipeline


class Scripted:
    """In a fill, `¦` marks where its confidence drops below any gate."""

    description = "scripted"

    def __init__(self, *fills):
        self.fills, self.faults = fills, []

    def propose(self, context, control):
        candidates = [_candidate(fill, -rank) for rank, fill in enumerate(self.fills)]
        self.faults = [control.fault(candidate.text) for candidate in candidates]
        yield
        return Proposal(candidates, 1)

    def prepare(self, context, control):
        yield
        return True


def _candidate(fill, score):
    text = fill.replace("¦", "")
    sure = fill.find("¦") if "¦" in fill else len(text)
    ends = [found.end() for found in re.finditer(r"\s*(\w+|\S)", text)]
    heads = tuple((end, 0.99 if end <= sure else 0.01) for end in ends)
    return Candidate(text, score, heads[-1][1] if heads else 0.99, heads)


def offered(model, document, language, *, automatic=False, **options):
    """The cursor's line as each suggestion to an editor leaves it."""
    prefix, suffix = document.split("‸")
    gate = 0.5 if automatic else 0.0
    settings = {"may_cover": True, "limit": 5, "span": "line", "min_confidence": gate, **options}
    request = Request(prefix, suffix, language=language, automatic=automatic, **settings)
    pipeline = model if isinstance(model, Pipeline) else Pipeline(model)
    before, after = prefix.rpartition("\n")[2], suffix.partition("\n")[0]
    return [before + each.text + after[each.covers :] for each in finish(pipeline.steps(request)).suggestions]
