from dataclasses import replace

import pytest

from infill.models.context import Context
from infill.models.interface import Control
from infill.models.local.effort import BUDGETS, configure
from infill.request import Snippet

MUCH = "x = 1\n" * 1000


def spent(
    before="x = 1\n",
    related=(),
    multiline=False,
    effort="balanced",
    wanted=1,
    gate=0.0,
    adapted=True,
    automatic=False,
):
    context = Context(before, "\n", multiline, related=related)
    control = Control(effort, None, None, wanted, gate, lambda _: None, bool, bool, bool, automatic=automatic)
    return configure(context, control, adapted=adapted, elastic=False)


def width(*args, **kwargs):
    return spent(*args, **kwargs).width


def test_a_line_gets_beams_only_where_there_is_little_code_to_repeat():
    assert width() > 1
    assert width(MUCH) == width(related=(Snippet("other.py", MUCH),)) == 1


@pytest.mark.parametrize("asked", [{"multiline": True}, {"effort": "best"}, {"wanted": 3}])
def test_blocks_alternatives_and_the_best_effort_keep_their_beams(asked):
    assert width(MUCH, **asked) > 1


def test_an_automatic_request_gets_one_beam():
    assert width(effort="best", automatic=True) == 1


@pytest.mark.parametrize("automatic", [False, True])
def test_the_gate_changes_nothing_but_where_a_beam_is_given_up(automatic):
    gated = spent(gate=0.5, automatic=automatic)
    assert gated.floor > 0 and replace(gated, floor=0) == spent(automatic=automatic)


def test_the_copy_prior_applies_unless_a_short_file_stands_alone_and_is_asked_for():
    assert "copy_prior" not in spent().rules
    assert "copy_prior" in spent(MUCH).rules
    assert "copy_prior" in spent(related=(Snippet("other.py", "y = 2"),)).rules
    assert "copy_prior" in spent(automatic=True).rules


def test_the_copy_prior_never_applies_without_an_adapter():
    assert "copy_prior" not in spent(MUCH, automatic=True, adapted=False).rules


@pytest.mark.parametrize("change", [{"width": 0}, {"threshold": 2}, {"repairs": -1}, {"rules": {"typo"}}])
def test_a_config_is_checked_when_it_is_built(change):
    with pytest.raises(ValueError, match=next(iter(change)).removesuffix("s")):
        replace(BUDGETS["fast"], **change)
