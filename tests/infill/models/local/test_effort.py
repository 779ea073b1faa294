import pytest

from infill.models.context import Context
from infill.models.interface import Control
from infill.models.local.effort import budget
from infill.request import Snippet

MUCH = "x = 1\n" * 1000


def spent(before="x = 1\n", related=(), multiline=False, effort="balanced", wanted=1, gate=0.0, adapted=True):
    context = Context(before, "\n", multiline, related=related)
    control = Control(effort, None, None, wanted, gate, lambda _: None, bool, bool, bool)
    return budget(context, control, adapted=adapted, elastic=False)


def width(*args, **kwargs):
    return spent(*args, **kwargs).policy.width


def test_a_line_gets_rivals_only_where_there_is_little_code_to_repeat():
    assert width() > 1
    assert width(MUCH) == width(related=(Snippet("other.py", MUCH),)) == 1


@pytest.mark.parametrize("asked", [{"multiline": True}, {"effort": "best"}, {"wanted": 3}])
def test_blocks_alternatives_and_the_best_effort_keep_their_rivals(asked):
    assert width(MUCH, **asked) > 1


def test_no_rival_is_computed_that_could_not_pass_the_gate():
    assert width(effort="best", gate=0.5) == 1


def test_precedents_are_weighed_unless_a_short_file_stands_alone_with_no_gate():
    assert not spent().precedents
    assert spent(MUCH).precedents
    assert spent(related=(Snippet("other.py", "y = 2"),)).precedents
    assert spent(gate=0.5).precedents


def test_precedents_are_never_weighed_without_an_adapter():
    assert not spent(MUCH, gate=0.5, adapted=False).precedents
