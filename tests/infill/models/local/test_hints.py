import pytest

from infill.models.context import Context
from infill.models.local.copying.hints import hints_in


def hints(marked):
    return hints_in(Context(*marked.split("‸"), False, language="python"))


def test_names_that_the_lines_below_need_and_that_those_above_left_unused():
    found = hints("def f(xs, limit):\n‸\n    n = 1\n    total += n * xs  # or count\n")
    assert (found.needed, found.unused, found.function) == ({"total"}, {"f", "limit"}, "f")


@pytest.mark.parametrize(("marked", "indent"), [("  if a:\n‸\n     b\n", 5), ("    a\n\n‸\nb\n", 4)])
def test_the_likely_indent_is_the_body_s_after_a_header_and_else_the_last_line_s(marked, indent):
    assert hints(marked).indent == " " * indent
