"""The default model on its real weights."""

from dataclasses import replace
from pathlib import Path

import pytest

from infill import Completer, Request, Snippet
from tests.engine.causal_models import random_adapter, tiny_causal

pytestmark = pytest.mark.model
TYPING = {"automatic": True, "may_cover": True, "min_confidence": 0.5}
LONG = (Path(__file__).parents[3] / "engine" / "sample.txt").read_text()
POINT = "class Point:\n    def __init__(self, x, y, z):\n        self.x = x\n        "


def request(text, **options):
    return Request(*text.split("‸"), language="python", **options)


@pytest.fixture(scope="module")
def small():
    return Completer("smol")


@pytest.fixture
def rows(small, monkeypatch):
    """How many each pass computed."""
    backend, counts = small.pipeline.model.quick.reader.backend, []
    run = backend.run
    monkeypatch.setattr(
        backend, "run", lambda each: counts.append(sum(len(c.tokens) for c in each)) or run(each)
    )
    return counts


def test_it_offers_several_lines_when_very_sure_unless_a_line_was_asked_for(small):
    assert small.complete(request(POINT + "‸\n", **TYPING)).completion == "self.y = y\n        self.z = z"
    assert small.complete(request(POINT + "‸\n", span="line", **TYPING)).completion == "self.y = y"


def test_it_offers_no_scrap(small):
    assert (
        small.complete(
            request("import sys\nprint(sys.argv)\nprint(sys.ar‸\n", span="line", **TYPING)
        ).completion
        != "gv"
    )
    # Not in the class above, where it would be the rest of a suggestion that is being typed along.
    last = request("class Box:\n    def __init__(self, w, h):\n        self.w = w\n        self.h = ‸\n")
    assert small.complete(replace(last, span="line")).completion == "h"
    assert not small.complete(replace(last, span="line", **TYPING)).completion


def test_the_code_below_decides_the_fill_and_where_a_block_ends(completer):
    named = "def area(width, height):\n    ‸\n    return {}\n"
    for name in ("surface", "total"):
        assert (
            completer.complete(request(named.format(name), span="line")).completion
            == f"{name} = width * height"
        )
    block = POINT.replace("y, z", "y, z, w") + "‸\n        self.w = w\n"
    assert completer.complete(request(block, span="block")).completion == "self.y = y\n        self.z = z"


@pytest.mark.parametrize(
    "above",
    [
        "def factorial(n):\n    ",
        'def factorial(n):\n    """The product of the numbers from 1 to n, in a loop."""\n    ',
        "# Return the factorial of n.\n",
    ],
)
def test_an_invoked_request_writes_the_body(completer, above):
    text = completer.complete(request(above + "‸\n", may_cover=True, limit=3)).completion
    scope = {}
    exec(above + text, scope)
    assert scope["factorial"](5) == 120


def test_it_reads_snippets_and_keeps_to_the_names_it_is_given(completer):
    asked = request("from shop import Cart\n\ncart = Cart()\ntotal = cart.‸\n", span="line", may_cover=True)
    snippet = Snippet(
        "shop.py", "class Cart:\n    def grand_sum_due(self):\n        return 0\n", "definition"
    )
    assert completer.complete(replace(asked, related=(snippet,))).completion == "grand_sum_due()"
    assert completer.complete(replace(asked, names=("zq_owed",))).completion.startswith("zq_owed")


def test_a_context_starts_short_grows_in_idle_time_and_is_not_read_again(small, rows):
    def at(typed):
        return request(f"{LONG}\n\n{typed}‸\n\nprint(1)\n", **TYPING)

    fresh = small.complete(at("")).context_tokens
    assert sum(rows) > 300
    small.prepare(at(""))
    rows.clear()
    results = [small.complete(at(typed)) for typed in ("zz", "zz = 1\n", "zz = 1\nq")]
    assert sum(rows) < 100
    assert min(each.context_tokens for each in results if each.passes) > fresh + 300


def test_a_result_does_not_depend_on_what_was_asked_before(small):
    asked = request(POINT + "self.‸\n", span="line", limit=3)
    first = small.complete(asked).suggestions
    small.complete(request(POINT + "self.y = y\n        ‸\n", span="line"))
    assert small.complete(asked).suggestions == first


def test_a_pass_commits_several_tokens_and_steps_cap_the_passes(small):
    asked = request(
        "class Point:\n    def ‸\n        self.x = x\n        self.y = y\n", span="line", effort="fast"
    )
    traced = []
    whole = small.complete(asked, trace=lambda number, pieces: traced.append(pieces))
    assert whole.completion == "__init__(self, x, y):"
    assert whole.passes < whole.tokens and None in traced[0]
    assert small.complete(replace(asked, steps=1, unfinished=True)).passes == 1


@pytest.mark.parametrize("text", ['DAYS = ["Monday", "Tuesday", ‸]\n', "from __‸\n\nimport os\n"])
def test_a_fast_fill_repeats_and_skips_no_token(small, text):
    asked = request(text, span="line")
    assert small.complete(replace(asked, effort="fast")).completion == small.complete(asked).completion


def test_a_fill_leaves_the_typing_context_alone(small, rows):
    typing = request(LONG[:1500] + "\nzz‸\n", **TYPING)
    small.complete(typing)
    assert small.complete(request("def add(a, b):\n    return ‸\n", span="line")).completion == "a + b"
    rows.clear()
    small.complete(replace(typing, prefix=typing.prefix + "q"))
    assert sum(rows) < 40


@pytest.mark.parametrize(
    "text", ["‸", "\n\n‸", "x = '" + "😀" * 400 + "‸", " " * 5000 + "‸", "a\ud800<|endoftext|>‸b"]
)
def test_odd_documents_reach_the_model_within_the_smallest_context(small, text):
    result = small.complete(request(text, context_tokens=32, steps=3))
    assert 1 <= result.passes <= 3 and result.context_tokens < 200  # the cursor's line counts too
    assert small.complete(request(text, context_tokens=32, **TYPING)).context_tokens < 200


def test_a_vocabulary_that_joins_punctuation_to_the_line_break_loses_none(tmp_path):
    checkpoint, _ = tiny_causal(tmp_path)
    random_adapter(checkpoint).write(tmp_path / "adapter")
    tiny = Completer(adapter=str(tmp_path / "adapter"))
    model = tiny.pipeline.model.quick
    (joined,) = model.vocabulary.encode("()\n")
    run = model.reader.backend.run

    def insisting(canvases):
        results = run(canvases)
        for p, _ in results:
            p[:, joined] += 1000
        return results

    model.reader.backend.run = insisting
    assert tiny.complete(request("a = b()\nc = d‸\n", span="line")).completion == "()"


def test_an_ungated_line_costs_no_passes_beyond_its_end(small):
    result = small.complete(request(POINT + "self.y‸\n", span="line", unfinished=True))
    assert result.completion == " = y"
    assert result.passes <= 4
