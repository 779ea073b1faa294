"""Everything around the model, with a stand-in that says what it is told to."""

import re

import pytest

from engine.steps import finish
from infill import MidfillError, Request
from infill.models.interface import Candidate, Proposal
from infill.suggesting.pipeline import Pipeline


class Parrot:
    description = "parrot"

    def __init__(self, *fills):
        self.fills, self.contexts = fills, []

    def propose(self, context, control):
        self.contexts.append(context)
        fills = [Candidate(f, -rank, 0.9) if isinstance(f, str) else f for rank, f in enumerate(self.fills)]
        yield
        return Proposal(fills, 1)

    def prepare(self, context, control):
        yield
        return True


def ask(pipeline, text, **options):
    return finish(pipeline.steps(Request(*text.split("‸"), **{"language": "python", **options})))


def check(text, fills, expected, **options):
    result = ask(Pipeline(Parrot(*fills)), text, **options)
    assert [suggestion.text for suggestion in result.suggestions] == expected
    return result


def fading(text, *confidences):
    ends = [found.end() for found in re.finditer(r"\s*(\w+|\S)", text)]
    return Candidate(text, 0, confidences[-1], tuple(zip(ends, confidences, strict=True)))


def test_a_candidate_that_does_not_parse_gives_way_to_one_that_does():
    check("x = ‸\ny = 2\n", ["= 1", "1"], ["1"])


def test_when_none_survives_the_reason_says_why():
    assert "does not parse" in check("x = ‸\ny = 2\n", ["= 1"], []).reason


def test_alternatives_are_distinct_after_cleaning():
    check("print(‸)\n", ["a)", "a", "b"], ["a", "b"], limit=3)


def test_an_unfinished_line_is_for_someone_typing_and_not_for_a_gap_in_finished_code():
    text = "def f(a):\n    ‸\n    return a\n"
    assert check(text, ["if a:"], ["if a:"], automatic=True).suggestions[0].syntax == "incomplete"
    check(text, ["if a:"], [])
    check("def f(a):\n    ‸", ["if a:"], ["if a:"])


def test_nothing_is_an_answer_only_where_nothing_is_needed():
    assert check("x = 1‸\n", ["", " + 1"], []).reason == "nothing is missing"
    check("x = ‸\ny = 2\n", ["", "1"], ["1"])
    check("x = 1‸\n", ["", " + 1"], [" + 1"], may_cover=True)


def test_a_language_without_a_grammar_is_unchecked():
    assert check("main = ‸", ["go )"], ["go )"], language="haskell").suggestions[0].syntax == "unchecked"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_the_model_sees_plain_text_and_the_answer_is_in_the_files_line_ends(end, mark):
    model = Parrot("a()\n    b()")
    result = ask(Pipeline(model), f"{mark}if x:{end}    ‸{end}c(){end}")
    assert result.completion == f"a(){end}    b()"
    assert (model.contexts[0].before, model.contexts[0].after) == ("if x:\n    ", "\nc()\n")


@pytest.mark.parametrize(
    ("least", "expected"),
    [(0.1, ["items.pop(index)"]), (0.5, ["items.pop"]), (0.85, ["items"]), (0.95, [])],
)
def test_the_gate_cuts_at_a_boundary_or_withholds(least, expected):
    fill = fading("items.pop(index)", 0.9, 0.9, 0.8, 0.7, 0.2, 0.2)
    check("x = ‸\n", [fill], expected, automatic=True, min_confidence=least)


def test_the_gate_never_cuts_a_word():
    fill = Candidate("items_left", 0, 0.1, ((5, 0.9), (6, 0.8), (10, 0.1)))
    check("x = ‸\n", [fill], [], automatic=True, min_confidence=0.5)


def test_no_automatic_suggestion_where_tab_means_indent():
    check("q = (rows\n‸.first())", [".all()"], [], automatic=True)


def test_typing_along_and_deleting_back_need_no_model():
    model = Parrot("urn max(a, b)")
    pipeline = Pipeline(model)
    offered = []
    for line in ("ret‸", "retu‸", "return max(‸)", "return m‸"):
        (best,) = ask(pipeline, f"def f(a, b):\n    {line}\n", automatic=True, may_cover=True).suggestions
        offered.append((best.text, best.covers))
    assert offered == [("urn max(a, b)", 0), ("rn max(a, b)", 0), ("a, b)", 1), ("ax(a, b)", 0)]
    assert len(model.contexts) == 1
    ask(pipeline, "def f(a, b):\n    return 1‸\n", automatic=True, may_cover=True)
    assert len(model.contexts) == 2


def test_a_batch_request_never_depends_on_the_one_before():
    model = Parrot("1 + 2")
    pipeline = Pipeline(model)
    ask(pipeline, "x = ‸\n")
    ask(pipeline, "x = 1‸\n")
    assert len(model.contexts) == 2


def test_a_block_that_finishes_a_file_may_run_to_the_end_of_its_function():
    text, fill = "def f(xs):\n    for x in xs:\n‸\n", "        return True\n    return False"
    check(text, [fill + "\n\nprint(f)"], [fill], span="block")


def test_a_block_in_an_editor_ends_with_its_body():
    check("def f(a):\n    ‸\n", ["b = a\n    return b\n\ndef g():"], ["b = a\n    return b"], may_cover=True)


def test_the_context_does_not_grow_with_the_document():
    model = Parrot("1")
    ask(Pipeline(model), "y = 0\n" * 50_000 + "x = ‸\n" + "y = 0\n" * 50_000)
    assert len(model.contexts[0].before + model.contexts[0].after) < 25_000


@pytest.mark.parametrize(
    "bad", [{"span": "word"}, {"effort": 1}, {"steps": 0}, {"context_tokens": 5}, {"min_confidence": 2}]
)
def test_a_bad_request_names_the_field(bad):
    with pytest.raises(MidfillError, match=next(iter(bad))):
        Request("x", **bad)


def test_the_next_line_is_prepared_once_while_one_is_shown():
    pipeline = Pipeline(model := Parrot("1"))
    assert ask(pipeline, "if a:\n    x = ‸\n", automatic=True).completion == "1"
    model.fills = ["    y = 2"]
    for _ in range(2):
        finish(pipeline.prepare(Request("if a:\n    x = ", "\n", language="python", automatic=True)))
    after_enter = ask(pipeline, "if a:\n    x = 1\n    ‸\n", automatic=True)
    assert (after_enter.completion, after_enter.passes, len(model.contexts)) == ("y = 2", 0, 2)


def test_a_fill_is_spelled_as_its_file_is():
    check("cafe\u0301 = 1\nx = ‸\n", ["café"], ["cafe\u0301"])
    mixed = "void f() {\n\tg(1,\n\t  2);\n‸\n}\n"
    check(mixed, ["    h(3,\n      4);"], ["\th(3,\n\t  4);"], language="c")
