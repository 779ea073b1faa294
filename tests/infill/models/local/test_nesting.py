"""A gap's fills are steered to the depth of the code below."""

from dataclasses import replace

import pytest

from infill import Request
from infill.models.context import Context
from infill.models.local.nesting import Nesting

LOOP = "def total(rows):\n    n = 0\n    for row in rows:\n        ‸\n            n += cell\n    return n\n"


def cost(text, fill, language="python"):
    return Nesting(Context(*text.split("‸"), language=language)).cost(fill)


def test_each_block_that_is_still_to_open_costs():
    fills = "for cell in row:", "print(row)", "pass\n    print(n)", "pass\n\ndef main():\n    pass"
    joins, one_short, two_short, leaves = (cost(LOOP, fill) for fill in fills)
    assert 0 == joins < one_short < two_short < leaves


def test_a_header_counts_from_its_first_word():
    assert cost(LOOP, "for ce") == 0


@pytest.mark.parametrize("level", ["  ", "    ", "\t"])
def test_a_closer_below_needs_its_opener_at_any_width(level):
    text = "function f(x) {\n>‸\n>}\n>return x;\n}\n".replace(">", level)
    assert cost(text, "if (x) {", "javascript") == 0 < cost(text, "g(x);", "javascript") == 3


@pytest.mark.parametrize(
    ("text", "fill", "language"),
    [
        ("fn f() {\n    ‸\n        .sum();\n}\n", "let n = rows.iter()", "rust"),
        ("def f():\n    ‸\n          height)\n", "print(width,", "python"),
        ("def f():\n    ‸\n        height\n    )\n", "print(", "python"),
        ("def f(x):\n    if ‸:\n        return 1\n", "x", "python"),
        ("def f():\n    ‸\n\n\ndef g():\n    pass\n", "return 1", "python"),
        ("import os\n\n‸\n    return 1\n", "def f():", "python"),
    ],
    ids=["chain", "aligned", "bracket", "mid-line", "last line", "signature"],
)
def test_a_line_that_joins_up_in_another_way_costs_nothing(text, fill, language):
    assert cost(text, fill, language) == 0


@pytest.mark.model
def test_a_block_opens_the_loops_that_the_code_below_stands_in(completer, monkeypatch):
    above = 'def count_pairs(words):\n    """How many pairs of words are anagrams."""\n    found = 0\n'
    below = "\n                found += 1\n    return found\n"
    asked = Request(above, below, language="python", span="block")
    steered = completer.complete(asked)
    compile(above + steered.completion + below, "filled", "exec")
    monkeypatch.setattr(completer.pipeline.model, "adjust", lambda config: replace(config, nesting=False))
    assert steered.passes < completer.complete(asked).passes
