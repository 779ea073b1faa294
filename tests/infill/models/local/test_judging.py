import pytest

from infill.models.context import Context
from infill.models.loading import load_model
from tests.infill.models.local.judging import judge

pytestmark = pytest.mark.model
ABOVE = "def area(width, height):\n    return "


@pytest.fixture(scope="module", params=["smol", "base"])
def model(request):
    return load_model(request.param)


def test_the_right_fill_is_likeliest_and_an_unfinished_one_pays_at_what_follows(model):
    right, wrong, cut = judge(model, Context(ABOVE, "\n"), ["width * height", "width * banana", "width *"])
    assert right.total > max(wrong.total, cut.total) + 2
    assert sum(cut.below) < sum(right.below) - 2


def test_a_word_that_is_half_typed_is_judged_as_one_token(model):
    (rest,) = judge(model, Context(ABOVE + "width * hei", "\n"), ["ght"])
    (whole,) = judge(model, Context(ABOVE + "width *", "\n"), [" height"])
    assert rest.fill > whole.fill - 0.3
