from infill.models.context import Context
from infill.models.local.hints import undefined_below


def test_the_names_that_the_lines_below_need():
    marked = "def f(xs, limit):\n‸\n    n = 1\n    total += n * xs  # or count\n"
    assert undefined_below(Context(*marked.split("‸"), language="python")) == {"total"}
