import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.checkpoints import download
from engine.decoding.bidirectional.layout import MODERNBERT
from infill import Snippet
from infill.models.context import Context
from infill.models.interface import Control
from infill.models.local.bidirectional import window as windows
from infill.models.local.gap import Gap
from infill.models.local.vocabulary import Vocabulary


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary(download.fetch("base", lambda *_: None))


def gap(context, vocabulary):
    return Gap.of(context, Control("fast", None, None, 0.0, lambda _: None, bool, bool, bool), vocabulary)


def fit(context, budget, vocabulary):
    return windows.fit(gap(context, vocabulary), budget, MODERNBERT)


def context(text, **more):
    before, after = text.split("‸")
    return Context(before, after, **more)


def shown(window, vocabulary):
    return vocabulary.spell(window.tokens).decode()


def test_control_tokens_in_the_text_stay_text(vocabulary):
    text = "# the mask is [MASK], see [SEP] [CLS] [unused0] |||IP_ADDRESS||| <|endoftext|>\nx = ‸"
    window = fit(context(text), 256, vocabulary)
    controls = [token for token in window.tokens if not vocabulary.pieces[token]]
    assert controls == [*vocabulary.opening, *[vocabulary.mask] * 8, vocabulary.end]
    assert shown(window, vocabulary) == text.partition("\n")[0] + "\n"


def test_control_and_placeholder_tokens_cannot_be_written(vocabulary):
    assert {0, 1, vocabulary.mask, vocabulary.end, 50277, 50285, *vocabulary.encode("\r")} <= set(
        vocabulary.banned
    )


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.sampled_from(list("ab_ \t\n(.é\u0301😀秒")), max_size=30))
def test_the_window_spells_exactly_what_is_left_of_the_cursor(vocabulary, before):
    found = gap(Context(before, "\n"), vocabulary)
    window = windows.fit(found, 256, MODERNBERT)
    tokens = [*window.tokens[: window.hole[0]], *found.lead, *(token for token, _ in found.healed)]
    assert vocabulary.spell(tokens).decode() == before


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("import ma‸", b" math"),
        ("xs.appe‸", b"append"),
        ("x = ‸", b" 1"),
        ("if x:\n‸", b"\n\t"),
        ("x\n\n‸", b"\n\n"),
    ],
)
def test_a_half_typed_token_can_be_spelled_again(vocabulary, text, wanted):
    typed = gap(context(text), vocabulary).healed
    assert wanted in [vocabulary.pieces[token] for _, rivals in typed for token in rivals]


def test_typing_on_a_line_leaves_the_context_as_it_is(vocabulary):
    above = "".join(f"value_{n} = {n}\n" for n in range(200))
    found = [
        fit(context(f"{above}{line}‸\nprint(1)\n"), 200, vocabulary) for line in ("", "to", "total = sum(")
    ]
    assert len({window.tokens for window in found}) == 1


@pytest.mark.parametrize("budget", [32, 128, 400])
def test_the_budget_holds_and_both_sides_are_shown(vocabulary, budget):
    lines = "".join(f"    value_{n} = {n}\n" for n in range(300))
    related = (Snippet("other.py", "def helper():\n    pass\n" * 40),)
    window = fit(context(f"{lines}    ‸\n{lines}", related=related), budget, vocabulary)
    assert budget * 0.6 < len(window.tokens) <= budget
    assert "value_299" in shown(window, vocabulary)
    assert "value_0" in shown(window, vocabulary)


def test_imports_and_signatures_above_the_window_come_along_once(vocabulary):
    body = "".join(f"    value_{n} = {n}\n" for n in range(100))
    outline = ((103, "import zlib"), (102, "def pack(data):"), (1, "    def inner():"))
    text = f"import zlib\ndef pack(data):\n{body}    def inner():\n        ‸"
    seen = shown(fit(context(text, outline=outline), 200, vocabulary), vocabulary)
    assert seen.startswith("import zlib\ndef pack(data):\n")
    assert seen.count("def inner") == 1


def test_the_model_reads_the_first_two_snippets_that_do_not_change_with_each_key(vocabulary):
    related = [Snippet("a.py", "typed = 0", "typed"), *(Snippet("a.py", f"n{n} = 0") for n in range(3))]
    assert vocabulary.spell(windows.snippet_header(related, 99, vocabulary)) == b"n0 = 0\n\nn1 = 0\n\n"
