import pytest

from engine.steps import finish
from infill import Request
from infill.models.loading import load_model
from infill.suggesting.pipeline import Pipeline

pytestmark = pytest.mark.model
ABOVE = "def area(width, height):\n    return "


@pytest.fixture(scope="module")
def pipeline():
    return Pipeline(load_model("base"))


def judge(pipeline, prefix, fills, suffix="\n"):
    return finish(pipeline.judge(Request(prefix, suffix, language="python", span="line"), fills))


def test_the_right_fill_is_likeliest_and_an_unfinished_one_pays_at_its_closing(pipeline):
    right, wrong, cut, nothing = judge(pipeline, ABOVE, ["width * height", "width * banana", "width *", ""])
    assert right.total > max(wrong.total, cut.total, nothing.total) + 2
    assert [length for length, _ in right.tokens] == [5, 7, 14]
    assert right.tokens[:2] == wrong.tokens[:2] == cut.tokens
    assert cut.closing < right.closing - 2 and not nothing.tokens


def test_a_word_that_is_half_typed_is_judged_as_one_token(pipeline):
    (rest,) = judge(pipeline, ABOVE + "width * hei", ["ght"])
    (whole,) = judge(pipeline, ABOVE + "width *", [" height"])
    assert len(rest.tokens) == 1 and rest.tokens[0][1] > whole.tokens[0][1] - 0.3


def test_lengths_count_the_characters_of_the_fill_as_given(pipeline):
    fill = "'é😀'\n\tpass"
    (found,) = judge(pipeline, ABOVE, [fill])
    lengths = [length for length, _ in found.tokens]
    assert lengths == sorted(lengths) and lengths[-1] == len(fill)
