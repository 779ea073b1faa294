import re

import pytest

from engine.errors import Stopped
from engine.steps import finish
from infill import Request
from infill.suggesting.pipeline import Pipeline
from infill.suggesting.refill import refill
from tests.infill.scripted import Scripted


class Mender(Scripted):
    """Offers those of its small changes in which the caller finds no fault."""

    def __init__(self, mended, *fills):
        super().__init__(*fills)
        self.mended = mended

    def refill(self, context, control, old):
        yield
        return [each for each in self.mended if control.fault(each) is None]


def refilled(model, marked, **options):
    prefix, old, suffix = re.split("[«»]", marked)
    pipeline = model if isinstance(model, Pipeline) else Pipeline(model)
    return finish(refill(pipeline, Request(prefix, suffix, language="python"), old, **options))


def test_small_changes_come_before_fresh_fills_and_the_old_text_never():
    model = Mender(["offset  += size", "offset -= size"], "offset += size", "offset = 0")
    assert refilled(model, "offset = size = 0\n«offset += size»\n") == ["offset -= size", "offset = 0"]


def test_a_change_that_does_not_parse_is_left_out():
    assert refilled(Mender(["f(a b)", "f(a, b)"]), "a = b = f = 0\n«f(a)»\n") == ["f(a, b)"]


def test_a_version_that_keeps_an_undefined_name_comes_last():
    model = Mender(["total + zzz", "-zzz", "zzz + 1", "total"], "total + 1")
    found = refilled(model, "total = 0\ntotal = «zzz»\n")
    assert found[:2] == ["total", "total + 1"] and "total + zzz" in found


def test_a_version_keeps_the_files_tabs():
    model = Mender(["a = 1\n    b = 3"])
    assert refilled(model, "if x:\n\tc = 0\n\t«a = 1\n\tb = 2»\n") == ["a = 1\n\tb = 3"]


@pytest.mark.parametrize("old", ["pass", ""])
def test_a_placeholder_gets_only_fresh_fills(old):
    assert refilled(Mender(["return 2"], "return 1"), f"def f():\n    «{old}»\n") == ["return 1"]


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
@pytest.mark.parametrize(
    ("right", "slip"),
    [
        ("while offset < len(s):", "while offset > len(s):"),
        ("<", "<="),
        ("self.max_wait = max_wait", "self.max_wait = attempts"),
        ("yield s[offset : offset + slice_length]", "yield s[offset : slice_length]"),
        ("offset += slice_length", "offset += slice_length + 1"),
    ],
)
def test_the_real_model_mends_a_slip(completer, right, slip):
    assert refilled(completer.pipeline, RETRY.replace(right, f"«{slip}»"))[0] == right
