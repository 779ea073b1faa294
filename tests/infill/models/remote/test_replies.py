import math

import pytest

from infill.models.remote.replies import candidates

HALF = math.log(0.5)


def candidate(text, logprobs, one_line=True):
    return candidates({"response": text, "logprobs": logprobs}, one_line=one_line)[0]


@pytest.mark.parametrize(
    ("text", "tokens", "heads", "confidence"),
    [
        ("f(x)", ["f", "(x", ")", "\n"], [(1, 0.5), (3, 0.25), (4, 0.125)], 0.125),
        ("f()\ny", ["f", "()\n", "y"], [(1, 0.5), (3, 0.25)], 0.25),
        ("f()\r", ["f", "()", "\r\n"], [(1, 0.5), (3, 0.25)], 0.25),
        ("f();", ["f", "("], [(1, 0.5), (2, 0.25)], 0.25),  # llama.cpp leaves out the token with the stop
        ("'é'", ["'", "", "é", "'"], [(1, 0.5), (2, 0.125), (3, 0.0625)], 0.0625),
        ("'é'", ["'", "\ufffd", "\ufffd", "'"], [(1, 0.5)], 0.0625),
    ],
)
def test_heads_end_where_tokens_do(text, tokens, heads, confidence):
    found = candidate(text, [{"token": token, "logprob": HALF} for token in tokens])
    assert [(length, round(each, 9)) for length, each in found.heads] == heads
    assert found.confidence == pytest.approx(confidence)


def test_a_block_in_crlf():
    logprobs = {"content": [{"token": token, "logprob": HALF} for token in ("a", "\r\n", "b")]}
    found = candidate("a\r\nb", logprobs, one_line=False)
    assert (found.text, [length for length, _ in found.heads]) == ("a\nb", [1, 2, 3])


@pytest.mark.parametrize(
    "logprobs",
    [
        None,
        7,
        [{"token": "a"}],
        [{"token": 1, "logprob": HALF}],
        [{"token": "a", "logprob": math.nan}],
        {"tokens": ["a"], "token_logprobs": [None]},
        {"tokens": ["a"], "token_logprobs": [0.0]},
    ],
)
def test_useless_probabilities_leave_the_fill_without_a_confidence(logprobs):
    found = candidate("a", logprobs)
    assert (found.text, found.confidence) == ("a", None)
