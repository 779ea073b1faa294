import pytest

from infill.context import Context
from infill.local.clues import Clues


def clues(marked, language="python"):
    return Clues(Context(*marked.split("‸"), False, language=language))


@pytest.mark.parametrize(
    ("marked", "fill", "clue"),
    [
        ("def f(xs):\n‸\n    total += 1\n", "    total = 0", "defines a needed name"),
        ("def f(xs):\n‸\n", "    return f(xs)", "calls its own function"),
        ("def f(xs):\n‸\n        pass\n", "    for xs in xs:", "loops with a name in use"),
        ("a = 1\n‸\n", "a = 2", "overwrites the line above"),
        ("def f(xs):\n‸\n", "    xs", "does nothing"),
        ("def f(xs):\n    return 1\n‸\n", "    xs.pop()", "is unreachable"),
    ],
)
def test_a_clue_is_found_and_not_in_a_plain_call(marked, fill, clue):
    assert clues(marked).about(fill)[clue]
    assert not clues(marked).about("print(xs)")[clue]


@pytest.mark.parametrize(
    ("marked", "language"), [("f(\n‸\n)\n", "python"), ("f(a,\n‸\n", "python"), ("fn f() {\n‸\n}", "rust")]
)
def test_a_bare_name_can_be_an_argument_or_a_value(marked, language):
    assert not clues(marked, language).ends_idly("    x")


@pytest.mark.parametrize(("marked", "indent"), [("  if a:\n‸\n     b\n", 5), ("    a\n\n‸\nb\n", 4)])
def test_the_likely_indent_is_the_body_s_after_a_header_and_else_the_last_line_s(marked, indent):
    assert clues(marked).likely_indent() == " " * indent
