"""What lines become after recent edits, with the real model."""

import pytest

from engine.errors import Stopped
from engine.steps import finish
from infill import Request
from infill.models.loading import load_model
from infill.models.local.revising import rejoining
from infill.models.passage import Passage
from infill.suggesting.rewriting import rewrite
from tests.infill.scripted import Scripted

NEW_PARAMETER = (
    (("def area(width):",), ("def area(width, height):",)),
    (("    floor = area(width)",), ("    floor = area(width, height)",)),
)
ABOVE, BELOW = ("def main():", "    width, height = size()"), ("    return 0",)
CALL = Passage(ABOVE, ("    print(area(width))",), BELOW, edits=NEW_PARAMETER)


@pytest.fixture
def ask(completer):
    return lambda passage, **options: finish(
        rewrite(completer.pipeline.model, passage, patient=True, **options)
    )


@pytest.mark.parametrize(
    ("span", "draft"),
    [((1, 2), [3, 4, 5]), ((1, 9), [3, 4, 5]), ((1, 9, 9, 2), [3, 4, 5]), ((1, 4), [5]), ((1, 7), [8, 6])],
    ids=["unchanged", "replaced", "inserted", "dropped", "from elsewhere"],
)
def test_the_rest_of_the_old_text_is_the_draft(span, draft):
    assert [guess.token for guess in rejoining(span, (1, 2, 3, 4, 5), (7, 8, 6))] == draft


def test_a_model_that_is_not_local_is_not_asked():
    assert finish(rewrite(Scripted("x"), CALL)) is None


@pytest.mark.model
def test_a_new_parameter_reaches_a_call(ask):
    found = ask(CALL, versions=3, least=0.001)
    assert found.versions[0].lines == ("    print(area(width, height))",)
    assert found.versions[0].probability > found.stays.probability
    assert sum(each.probability for each in (found.stays, *found.versions)) <= 1.001


@pytest.mark.model
def test_a_line_that_the_edits_have_no_bearing_on_stays(ask):
    found = ask(Passage(ABOVE[:1], ABOVE[1:], CALL.old, edits=NEW_PARAMETER), least=0.2)
    assert found.stays.probability > 0.5 and not found.versions


@pytest.mark.model
def test_the_larger_denoiser_writes_unless_the_effort_is_fast(ask):
    def best(model):
        return finish(rewrite(load_model(model), CALL, patient=True)).versions[0].probability

    assert ask(CALL).versions[0].probability == pytest.approx(best("smol-large"), abs=1e-4)
    assert ask(CALL, effort="fast").versions[0].probability == pytest.approx(best("smol"), abs=1e-4)


@pytest.mark.model
def test_a_verifier_has_a_say_in_what_a_line_becomes_but_not_in_whether_it_stays(larger):
    verified, alone = (
        finish(rewrite(larger.pipeline.model, CALL, effort=effort, patient=True))
        for effort in ("balanced", "fast")
    )
    assert verified.stays.probability == pytest.approx(alone.stays.probability, abs=1e-3)
    assert verified.versions[0].probability != pytest.approx(alone.versions[0].probability, abs=1e-3)


@pytest.mark.model
def test_a_draft_scores_as_it_does_when_it_is_found(ask):
    [best] = ask(CALL).versions
    drafts = best.lines, ("    print(area(height))",)
    found = ask(Passage(ABOVE, CALL.old, BELOW, edits=NEW_PARAMETER, drafts=drafts), versions=0)
    assert found.drafts[0].probability == pytest.approx(best.probability, abs=0.05)
    assert found.drafts[1].probability < 0.1 and not found.versions


@pytest.mark.model
def test_a_version_begins_with_the_given_start(ask):
    found = ask(Passage(ABOVE, CALL.old, BELOW, edits=NEW_PARAMETER, start="    sho"), least=0.01)
    assert found.versions[0].lines[0].startswith("    show") and found.stays.probability < 1e-6


@pytest.mark.model
def test_tabs_and_accents_stay_as_they_are_saved(ask):
    edits = ((("\tpos := 0",), ("\toffset := 0",)), (("\tpos++",), ("\toffset++",)))
    found = ask(Passage(("\toffset++",), ('\tlog("cafe\u0301", pos)',), ("}",), edits=edits))
    assert found.versions[0].lines == ('\tlog("cafe\u0301", offset)',)


@pytest.mark.model
def test_it_has_no_opinion_of_long_lines_and_can_be_stopped(ask):
    assert ask(Passage((), ("x = [" + "1, " * 100 + "]",), ())) is None
    with pytest.raises(Stopped):
        ask(Passage(("import os",) * 12, CALL.old, BELOW, edits=NEW_PARAMETER[::-1]), stop=lambda: True)


@pytest.mark.model
def test_it_leaves_what_typing_has_read(completer, ask):
    typing = Request("def main():\n    width, height = size()\n    pri", automatic=True, effort="fast")
    completer.complete(typing)
    [*_, reading] = completer.pipeline.model.quick.reader._idle["typing"]
    read = [*reading.cached.held("above")]
    ask(CALL, effort="fast")
    assert read and reading.cached.held("above") == read
