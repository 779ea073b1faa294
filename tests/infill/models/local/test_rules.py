import numpy as np
import pytest

from infill import Completer
from infill.models.context import Context
from infill.models.interface import Control
from infill.models.local.config import DecodingConfig
from infill.models.local.gap import Gap
from infill.models.local.guide import GapGuide
from infill.models.local.rules import Situation
from infill.request import Snippet

pytestmark = pytest.mark.model
CALLS = "".join(f"{name} = log(reason, code, {n})\n" for n, name in enumerate("abcd" * 20))
CONTROL = Control("balanced", None, None, 0.0, lambda _: None, bool, bool, bool)


def guide(completer: Completer, text, rules=(), **context):
    network = completer.pipeline.model.quick
    gap = Gap.of(Context(*text.split("‸"), language="python", **context), CONTROL, network.vocabulary)
    config = DecodingConfig(context_tokens=128, rules=frozenset(rules))
    return GapGuide(Situation.of(gap, network), CONTROL, config), gap


def share(completer, rules, text, token):
    """Of `token`, which the model gave a fifth, after the rules."""
    found, gap = guide(completer, text, rules)
    (token,), p = gap.vocabulary.encode(token), np.zeros(len(gap.vocabulary.pieces), np.float32)
    p[token], p[gap.vocabulary.encode(" other")] = 0.2, 0.8
    found.reweigh(tuple(typed for typed, _ in gap.healed), p)
    return p[token] / p.sum()


@pytest.mark.parametrize(
    ("rule", "text", "token", "raises"),
    [
        ("copy_prior", CALLS + "e = log(reason,‸\n", " code", True),
        ("no_blank_line", "x = 1\n‸\ny = 2\n", "\n", False),
        ("needed_names", "def f(xs):\n    n =‸\n    print(total)\n", " total", True),
        ("needed_names", "def f(xs):\n    odd‸\n    print(odd_ones)\n", "_", True),
    ],
)
def test_a_rule_acts_until_the_config_switches_it_off(completer, rule, text, token, raises):
    found = share(completer, [rule], text, token)
    assert found > 0.4 if raises else found < 0.1
    assert share(completer, [], text, token) == pytest.approx(0.2)


def test_a_copy_continues_a_line_that_has_stood_before_at_any_indent(completer):
    def copy(text):
        found, gap = guide(
            completer, text, related=(Snippet("o.py", "if ok:\n        log.warning(reason, code)\n"),)
        )
        return gap.vocabulary.spell(each.token for each in found.copy(tuple(t for t, _ in gap.healed)))

    assert copy("x = 1\nlog.warning(‸\n") == b"reason, code)\n"
    assert copy("x = 1\nprint(‸\n") == b""


def test_a_rule_that_does_not_exist_is_refused():
    with pytest.raises(ValueError, match="no rule named typo"):
        DecodingConfig(context_tokens=128, rules=frozenset({"typo"}))
