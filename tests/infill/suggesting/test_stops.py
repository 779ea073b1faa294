"""A model's sketch on its way through the pipeline."""

import re
from dataclasses import replace

import pytest

from engine.steps import finish
from infill import Request
from infill.models.interface import Candidate, Proposal
from infill.suggesting.pipeline import Pipeline
from midfill.evaluation.sketches import drawn

TYPING = {"automatic": True, "may_cover": True, "min_confidence": 0.5, "may_sketch": True}


class Sketching:
    """Masks the words in «». Its second candidate is a head."""

    def __init__(self, marked):
        self.asked, plain = 0, re.sub("[«»]", "", marked)
        found = enumerate(re.finditer("«.*?»", marked))
        masked = tuple((each.start() - 2 * at, each.end() - 2 * at - 2) for at, each in found)
        self.candidates = [Candidate(plain, 1, 0.9, masked=masked), Candidate(marked.split("«")[0], 0, 0.9)]

    def propose(self, context, control):
        self.asked += 1
        yield
        return Proposal(self.candidates, 1)


def first(pipeline, text):
    return finish(pipeline.steps(Request(*text.split("‸"), language="python", **TYPING))).suggestions[0]


@pytest.mark.parametrize(("line_end", "indent"), [("\n", "    "), ("\r\n", "\t")])
def test_stops_keep_their_places_in_the_files_own_spelling(line_end, indent):
    def spelled(text):
        return text.replace("\n", line_end).replace("    ", indent)

    model = Sketching('if é and «x»:\n        print("«a b»", «x»)')
    found = first(Pipeline(model), spelled("def f(é):\n    é += 1\n    ‸\n"))
    assert drawn(found) == spelled('if é and ░:\n        print("░", ░)')
    assert [len(stop) for stop in found.stops] == [2, 1]
    assert found.syntax == "valid"


def test_a_sketch_that_does_not_parse_gives_way_to_its_head():
    found = first(Pipeline(Sketching("print(1, «x» 2 3)")), "‸\n")
    assert not found.stops and found.text.startswith("print(1")


def test_typing_along_needs_no_model_until_the_first_stop():
    model = Sketching("print(«x», end='')")
    pipeline = Pipeline(model)
    whole = first(pipeline, "‸\n")
    assert first(pipeline, "pri‸\n") == replace(whole, text="nt(, end='')", stops=((3,),))
    assert model.asked == 1
    finish(pipeline.steps(Request("print(", ")\n", language="python", **TYPING)))
    assert model.asked == 2
