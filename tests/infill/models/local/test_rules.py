import numpy as np
import pytest

from engine.checkpoints import download
from engine.decoding.layout import MODERNBERT
from infill.models.context import Context
from infill.models.interface import Control
from infill.models.local.copying.matching import Matching
from infill.models.local.effort import BUDGETS
from infill.models.local.guide import TextGuide
from infill.models.local.slot import Slot
from infill.models.local.vocabulary import Vocabulary
from infill.models.local.window import fit

CONTROL = Control("balanced", None, None, 1, 0.0, lambda _: None, bool, bool, bool)


@pytest.fixture(scope="module")
def matching():
    return Matching(Vocabulary(download.fetch("base", lambda *_: None)))


def share(matching, config, text, written, token):
    """Of `token`, which the model gave a fifth, after the rules."""
    vocabulary, context = matching.vocabulary, Context(*text.split("‸"), False)
    window = fit(context, 128, vocabulary, MODERNBERT)
    guide = TextGuide(Slot(context, CONTROL, window, vocabulary, matching, True), config)
    (token,), p = vocabulary.encode(token), np.zeros(len(vocabulary.pieces), np.float32)
    p[token], p[vocabulary.encode(" other")] = 0.2, 0.8
    guide.reweigh([*(typed for typed, _ in window.typed), *vocabulary.encode(written)], p)
    return p[token] / p.sum()


@pytest.mark.parametrize(
    ("rule", "text", "written", "token", "raises"),
    [
        ("copy_prior", "log.warning(reason, code)\n" * 3 + "‸\n", "log.warning(reason,", " code", True),
        ("no_blank_line", "x = 1\n‸\ny = 2\n", "", "\n", False),
        ("end_at_suffix", "print(‸)\n", "total", ")", False),
        ("no_empty_value", "x =‸\n", "", "\n", False),
    ],
)
def test_a_rule_acts_until_the_config_switches_it_off(matching, rule, text, written, token, raises):
    alone = BUDGETS["balanced"].without(*BUDGETS["balanced"].rules - {rule})
    found = share(matching, alone, text, written, token)
    assert found > 0.22 if raises else found < 0.1
    assert share(matching, alone.without(rule), text, written, token) == pytest.approx(0.2)
