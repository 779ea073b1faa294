"""From a server's reply to candidates, with the confidence that its log-probabilities give them."""

import math
from typing import Any

from infill.models.interface import Candidate

Token = tuple[str, float]
"""Its text, and its log-probability."""


def candidates(reply: Any, *, one_line: bool) -> list[Candidate]:
    """Raises `KeyError`, `TypeError` or `AttributeError` for a reply of no known shape."""
    found = []
    for rank, choice in enumerate(reply.get("choices", [reply])):
        if (text := _text(choice)) is not None:
            text = text.replace("\r\n", "\n")
            text = text.partition("\n")[0].removesuffix("\r") if one_line else text
            found.append(_candidate(text, -rank, _tokens(choice)))
    return found


def _text(choice: Any) -> Any:
    for name in ("text", "content", "response"):  # OpenAI, llama.cpp, Ollama
        if name in choice:
            return choice[name]
    # Codestral answers as a chat does.
    content = choice["message"]["content"]
    return "".join(chunk.get("text", "") for chunk in content) if isinstance(content, list) else content


def _tokens(choice: Any) -> list[Token]:
    """Empty, unless they can be used: a fill is worth having without them."""
    given = choice.get("logprobs") or choice.get("completion_probabilities")
    try:
        if "token_logprobs" in given:  # OpenAI's completions
            pairs = list(zip(given["tokens"], given["token_logprobs"], strict=True))
        else:  # Ollama and llama.cpp; under `content`, OpenAI's chat
            listed = given["content"] if isinstance(given, dict) else given
            pairs = [(each["token"], each["logprob"]) for each in listed]
        tokens = [(text.replace("\r", ""), float(logprob)) for text, logprob in pairs]
    except (KeyError, TypeError, ValueError, AttributeError):
        return []
    # All are 0 if the server takes them after applying the temperature, and then they say nothing.
    total = sum(logprob for _, logprob in tokens)
    return tokens if total < 0 else []


def _candidate(text: str, score: float, tokens: list[Token]) -> Candidate:
    """A head's confidence is the product of its tokens' probabilities.

    The tokens need not spell the text. The last may reach past its end, or be left out for holding a stop.
    After one that is only part of a character, heads can no longer be placed.
    """
    if not tokens:
        return Candidate(text, score)
    heads, spelled, confidence = [], "", 1.0
    for piece, logprob in tokens:
        if spelled.startswith(text):
            break
        spelled, confidence = spelled + piece, confidence * math.exp(min(logprob, 0))
        if piece and text.startswith(spelled[: len(text)]):
            heads.append((min(len(spelled), len(text)), confidence))
    return Candidate(text, score, confidence, tuple(heads))
