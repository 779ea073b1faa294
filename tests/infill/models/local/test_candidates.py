from dataclasses import replace
from types import SimpleNamespace

import pytest

from engine.decoding.span import Beam
from infill.models.local.candidates import Speller

PIECES = [b"x", b" =", b" item", b"_", b"s", b"("]
SPELLER = Speller(SimpleNamespace(pieces=PIECES, spell=lambda tokens: b"".join(PIECES[t] for t in tokens)), 0)


@pytest.mark.parametrize(
    ("tokens", "guess", "text"),
    [((0, 1, 2), (4,), "x ="), ((0, 1, 2, 3), (), "x ="), ((0, 1, 2), (5,), "x = item"), ((0,), (4,), "")],
)
def test_a_span_that_stopped_inside_a_word_loses_that_word(tokens, guess, text):
    span = Beam(tokens, (0.9,) * len(tokens), guess=guess)
    assert SPELLER.candidate(span, whole_words=True).text == text
    spelled = b"".join(PIECES[token] for token in tokens).decode()
    assert SPELLER.candidate(span, whole_words=False).text == spelled
    assert SPELLER.candidate(replace(span, closing=0.9), whole_words=True).text == spelled
