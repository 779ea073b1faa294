from benchmarks.baselines import copy_similar_line
from infill import Request, Snippet

RELATED = (Snippet("a.py", "for row in rows:\n    show(row)\nif item.ready:\n    item.start()\n"),)


def test_copying_follows_the_most_similar_line_and_moves_its_indent():
    request = Request("def f(item):\n    if item.ready:\n", "\n", related=RELATED)
    assert copy_similar_line(request).completion == "        item.start()"


def test_copying_respects_what_is_typed():
    assert copy_similar_line(Request("if item.ready:\n    sh", related=RELATED)).completion == "ow(row)"
    assert not copy_similar_line(Request("if item.ready:\n    zz", related=RELATED)).suggestions
