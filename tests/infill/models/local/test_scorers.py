from infill.models.context import Context
from infill.models.local.scorers import SCORERS

GAP = "def f(xs):\n    total = 0\n‸\n    return total\n"
LOOP = "    for x in xs:\n        total += x"


def cost(fill, language="python", **about):
    context = Context(*GAP.split("‸"), True, language=language, **about)
    return sum(scorer(fill) for make in SCORERS.values() if (scorer := make(context)))


def test_a_fill_costs_more_the_more_is_wrong_with_it():
    assert 0 == cost(LOOP) < cost("    total += 1") < cost("    total += y")


def test_unfinished_code_may_leave_things_unused_but_not_undefined():
    assert cost("    n = 1", unfinished=True) == 0 < cost("    n = y", unfinished=True)


def test_one_line_costs_only_where_a_block_was_asked_for():
    assert cost("    total += len(xs)") == cost(LOOP, several_lines=True) == 0
    assert cost("    total += len(xs)", several_lines=True) > 0


def test_only_python_is_linted():
    assert cost("    total += y", language="ruby") == 0
