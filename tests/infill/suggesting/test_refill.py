import re

import pytest

from engine.errors import Stopped
from engine.steps import finish
from infill import Request
from infill.models.interface import Likelihood
from infill.suggesting.pipeline import Pipeline
from infill.suggesting.refill import refill
from tests.infill.scripted import Scripted


class Believer(Scripted):
    """Each token that its favourite text lacks costs 8 nats, and any other 0.5."""

    def __init__(self, favourite, *fills):
        super().__init__(*fills)
        self.liked = favourite.split()

    def judge(self, context, control, fills):
        yield
        return [Likelihood(tuple(map(self._token, re.finditer(r"\S+", fill))), 0) for fill in fills]

    def _token(self, found):
        return found.end(), -0.5 if found[0] in self.liked else -8.0


def refilled(model, marked, **options):
    prefix, old, suffix = re.split("[«»]", marked)
    pipeline = model if isinstance(model, Pipeline) else Pipeline(model)
    return finish(refill(pipeline, Request(prefix, suffix, language="python"), old, **options))


def test_the_likeliest_code_still_gets_other_versions_and_never_itself():
    model = Believer("offset += size", "offset += size", "offset = size")
    fills = refilled(model, "offset = size = 0\n«offset += size»\n")
    assert "offset = size" in fills and "offset += size" not in fills


def test_the_smallest_change_wins_over_a_shorter_text():
    model = Believer("while offset < len(s): else:", "else:")
    found = refilled(model, "if s:\n    offset = 0\n«while offset <= len(s):»\n    offset += 1\n")
    assert found[0] == "while offset < len(s):"


def test_a_single_operator():
    assert refilled(Believer("=="), "if status «!=» 429:\n    pass\n")[0] == "=="


def test_a_wrong_name_is_masked_alone():
    model = Believer("area = width * height", "height")
    assert (
        refilled(model, "depth = width = height = 1\n«area = width * depth»\n")[0] == "area = width * height"
    )


def test_a_new_name_is_no_slip():
    model = Believer("total = 2", "total = 1", "subtleties = 2")
    assert refilled(model, "one = 1\n«subtleties = 1»\n")[0] == "subtleties = 2"


def test_a_name_that_nothing_defines_is_one():
    assert refilled(Believer("print(1)", "print"), "«subtleties(1)»\n")[0] == "print(1)"


@pytest.mark.parametrize("old", ["pass", "return = 1", ""])
def test_a_placeholder_and_broken_code_get_fresh_fills(old):
    found = refilled(Believer(old, "return 1"), f"def f():\n    «{old}»\n")
    assert found[0] == "return 1"


def test_a_model_without_probabilities_gives_its_other_fills_in_the_files_line_ends():
    model = Scripted("a()\n    b()", "a()\n    c()")
    assert refilled(model, "if x:\r\n    «a()\r\n    b()»\r\n") == ["a()\r\n    c()"]


def test_it_can_be_stopped():
    with pytest.raises(Stopped):
        refilled(Scripted("1"), "x = «0»\n", stop=lambda: True)


RETRY = """class Retry:
    def __init__(self, attempts, max_wait):
        self.attempts = attempts
        self.max_wait = max_wait


def slices(s, slice_length):
    offset = 0
    while offset < len(s):
        yield s[offset : offset + slice_length]
        offset += slice_length
"""


@pytest.mark.model
def test_the_real_model_mends_one_operator(completer):
    found = refilled(completer.pipeline, RETRY.replace("while offset < len(s):", "«while offset > len(s):»"))
    assert found[0] == "while offset < len(s):"
    marked = RETRY.replace("while offset < len(s):", "«while offset <= len(s):»")
    assert refilled(completer.pipeline, marked)[0] == "while offset < len(s):"
