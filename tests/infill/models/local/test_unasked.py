"""Blocks and sketches that the default model offers to someone who types."""

from dataclasses import replace

import pytest

from engine.decoding.span import Beam
from engine.steps import finish
from infill import Request
from infill.models.context import Context, Extent, RequestKind
from infill.models.local.guide import GapGuide
from infill.models.local.rules import Situation
from infill.models.local.unasked import TypingGuide
from infill.suggesting.pipeline import Pipeline
from infill.suggesting.rewriting import control_for
from midfill.evaluation.sketches import drawn

pytestmark = pytest.mark.model
LOAD = """def load_user(db, key):
    row = db.fetch("users", key)
    if row is None:
        raise NotFound("no such user")
    user = User.from_row(row)
    return user


"""
IMPORTS = "import { a } from './x';\nimport { Bee } from './Bee';\nimport { Cat } from './Cat';\nimp‸\n"


def offered(completer, path, text, *, may_sketch=True):
    typing = {"automatic": True, "may_cover": True, "min_confidence": 0.5, "may_sketch": may_sketch}
    request, pipeline = Request(*text.split("‸"), path=path, **typing), Pipeline(completer.pipeline.model)
    finish(pipeline.prepare(request))
    return "".join(map(drawn, finish(pipeline.steps(request)).suggestions))


def test_a_near_copy_of_the_function_above_takes_one_tab(completer):
    whole = "def load_team" + offered(completer, "a.py", LOAD + "def load_team‸\n")
    assert whole == LOAD.replace("user", "team").replace("User", "Team").rstrip()


def test_a_line_that_stood_elsewhere_does_not_bring_all_that_followed_it(completer):
    begun = LOAD + 'def drop_user(db, key):\n    row = db.fetch("us‸\n'
    assert "User.from_row" not in (text := offered(completer, "a.py", begun))
    assert text.startswith('ers", key)')


@pytest.mark.parametrize(
    ("above", "check"),
    [
        ("def is_prime(n):\n    ", "[*filter(is_prime, range(12))] == [2, 3, 5, 7, 11]"),
        ('def mean(values):\n    """Return the arithmetic mean of values."""\n    ', "mean([1, 2, 6]) == 3"),
        ("# Return the factorial of n.\n", "factorial(5) == 120"),
    ],
)
def test_a_body_follows_a_signature_a_docstring_or_a_comment_unasked(completer, above, check):
    scope = {}
    exec(above + offered(completer, "a.py", above + "‸\n"), scope)
    assert eval(check, scope)


def test_a_colon_inside_a_line_starts_no_block(completer):
    table = "".join(f'    "2024-{month:02}-05": "schemas.first",\n' for month in range(1, 5))
    above = f'PACKAGES = {{\n{table}    "2024-05-05":'
    request = Request(above, "\n}\n", path="a.py", automatic=True, may_cover=True, min_confidence=0.5)
    result = completer.complete(request)
    assert (result.completion, result.passes < 10) == (' "schemas.first",', True)


def test_the_code_under_a_comment_ends_at_the_next_comment_of_its_indent(completer):
    model, control = completer.pipeline.model, replace(control_for("balanced", bool), min_confidence=0.5)
    context = Context("# Open it.\n", "\n", RequestKind.AUTOMATIC, Extent.LIKELY_LINE, language="python")
    gap, config = model.situate(model.quick, context, control)
    guide = GapGuide(Situation.of(gap, model.quick), control, config)
    block = "if path:\n    # It may be large.\n    file = open(path)"
    assert (guide.end_of(block), guide.end_of(block + "\n# Read")) == (None, len(block))


def test_the_same_unsure_word_twice_is_one_stop_for_a_caller_that_takes_sketches(completer):
    assert offered(completer, "a.js", IMPORTS) == "ort { ░ } from './░';"
    assert offered(completer, "a.js", IMPORTS, may_sketch=False) == "ort {"


@pytest.mark.parametrize(
    ("chances", "hopeless"),
    [((0.1, 0.9, 0.9), True), ((0.9, 0.9, 0.1), True), ((0.4, 0.9, 0.9), False), ((0.9,) * 3, False)],
)
def test_a_draft_is_hopeless_only_if_its_first_characters_are_unsure(completer, chances, hopeless):
    model, control = completer.pipeline.model, replace(control_for("balanced", bool), min_confidence=0.5)
    context = Context("x = 1\n", "\n", RequestKind.AUTOMATIC, Extent.LIKELY_LINE, language="python")
    gap, config = model.situate(model.quick, context, control)
    guide = TypingGuide(Situation.of(gap, model.quick), control, config)
    tokens = [gap.vocabulary.encode(piece)[0] for piece in ("\n", "y", " =", " math", ".")]
    assert guide.hopeless(Beam(tuple(tokens), (1.0, *chances, 0.01))) == hopeless
