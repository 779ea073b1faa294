"""Every open family, with a vocabulary that joins punctuation to the line break."""

import numpy as np
import pytest

from engine.backends.interface import Hole
from engine.checkpoints.families import PRESETS
from engine.steps import finish
from infill.models.context import Context
from infill.models.interface import Control
from infill.models.loading import load_model
from infill.models.local.bidirectional import reader
from tests.engine.tiny import save_as, tiny_decoder
from tests.infill.models.local.judging import judge

pytestmark = pytest.mark.slow
DOCUMENT = "let a;\nfor x in xs:\n  a.slice()\n  f(x);\n\nend\n"
CONTROL = Control("fast", None, None, 0.0, lambda _: None, lambda _: False, bool, bool)
OPEN = [name for name, p in PRESETS.items() if p.family.layers != "modernbert" and not p.family.causal]


class ByHeart:
    """A backend that knows the document, but only in the tokens that it was trained on."""

    def learn(self, vocabulary):
        self.vocabulary, self.truth = vocabulary, [*vocabulary.opening, *vocabulary.encode(DOCUMENT)]

    def encode(self, tokens, start, stop):
        yield
        return Hole(tokens, start, stop)

    def predict(self, canvases, wanted):
        ((canvas,), (rows,)), vocabulary = (canvases, wanted), self.vocabulary
        places, truth = canvas.hole.start + np.array(canvas.offsets), self.truth + [vocabulary.end] * 99
        p = np.full((len(rows), len(vocabulary.pieces)), 1e-9, np.float32)
        for chances, row in zip(p, rows, strict=True):
            place = places[row] + vocabulary.special.shifted
            seen = [*enumerate(canvas.hole.context[: canvas.hole.start])]
            seen += [(places[at], canvas.tokens[at]) for at in np.flatnonzero(canvas.visible[row])]
            familiar = all(token in (truth[at], vocabulary.mask) for at, token in seen if at < place)
            token = truth[place] if familiar else vocabulary.encode("?")[0]
            chances[token] = 1
            if vocabulary.pieces[token] == b");\n\n":  # it is not sure of the blank line
                chances[[token, *vocabulary.encode(");\n"), *vocabulary.encode(",")]] = 0.3, 0.3, 0.4
        return p, [None]


@pytest.fixture(scope="module", params=OPEN)
def model(request, tmp_path_factory):
    name = save_as(request.param, tiny_decoder(request.param), tmp_path_factory.mktemp("model"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "load_backend", lambda *_, **__: (ByHeart(), "by heart"))
        found = load_model(name, adapter="none", device="cpu")
    found.quick.reader.backend.learn(found.quick.vocabulary)
    return found


def gap(left, fill):
    before, _, after = DOCUMENT.partition(left + fill)
    return Context(before + left, after)


@pytest.mark.parametrize(
    ("left", "fill"),
    [
        ("let a;\nfor", " x in xs:"),
        ("xs:\n", "  a.slice()"),
        ("xs:\n  ", "a.slice()"),
        ("slice(", ")"),
        ("slice()", ""),
        ("  f(", "x);"),
    ],
)
def test_a_line_keeps_its_last_punctuation_and_loses_its_break(model, left, fill):
    assert finish(model.propose(gap(left, fill), CONTROL)).candidates[0].text == fill


def test_a_fill_is_judged_with_the_break_that_its_last_token_would_have(model):
    # An elastic model would write an end token there, since the break stands right after its hole.
    left, fill = ("\n\ne", "nd") if model.quick.reader.ends_spans else ("  a.", "slice()")
    found = judge(model, gap(left, fill), [fill, fill.rstrip("()d")])
    assert found[0].total == pytest.approx(0, abs=0.01) and found[1].total < -5
