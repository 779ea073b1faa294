"""Refill: the likeliest other versions of a selection. It never vouches for the code that is there.

A version is ranked by its likelihood, less the cost of the slip that would have turned it into the old code.
So the smallest likely change comes first.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from engine.errors import Stopped
from engine.steps import Steps, Stop
from infill.cleanup.vetting import Site
from infill.models.interface import Likelihood
from infill.names import NameCheck
from infill.request import Request, Span
from infill.suggesting.pipeline import Pipeline
from infill.syntax import Parsers
from infill.text.languages import detect
from infill.text.plain import plain, unix_lines

_MASKED = 2
"""How many of the least likely tokens are masked, each alone."""
_FILLS = 4
_NEARBY_NAMES = 4
_NEARBY = 1500
"""Characters above, in which a name counts as familiar. Of the code below, a judge reads too little."""
# In nats.
_SLIP = 6.0
"""For each token of the old code that a rival drops."""
_OPERATOR_SLIP = 3.0
"""There are few others to write in an operator's place."""
_MISSING_TOKEN = 1.0
_UNSURPRISING = 1.5

_TOKEN = re.compile(r"\w+|[-+*/%&|^<>=!]+|\S")
_OPERATORS = (
    "== != < <= > >=",
    "=== !==",
    "+ - * / %",
    "= += -= *= |=",
    "&& ||",
    "and or",
    "& | ^",
    "<< >>",
    "++ --",
)
_PLACEHOLDER = re.compile(
    r"(?:pass|\.\.\.|\W*(?:TODO|FIXME|todo!|unimplemented!|raise NotImplementedError).*)"
)


def refill(pipeline: Pipeline, request: Request, old: str, stop: Stop = bool) -> Steps[list[str]]:
    """`request` holds the text around `old`. The best comes first, and `old` is never among them."""
    line_end = re.search(r"\r\n?|\n", old + request.suffix + request.prefix)
    old = unix_lines(old)
    span: Span = "auto" if not old else "block" if "\n" in old else "line"
    request = replace(request, span=span, automatic=False, may_cover=False, min_confidence=0, names=())
    fills = yield from _Search(pipeline, request, old, stop).run()
    return [fill.replace("\n", line_end[0] if line_end else "\n") for fill in fills]


class _Search:
    def __init__(self, pipeline: Pipeline, request: Request, old: str, stop: Stop) -> None:
        self._pipeline, self._request, self._old, self._stop = pipeline, request, old, stop
        prefix, suffix = plain(request.prefix), unix_lines(request.suffix)
        self._site = Site(Parsers(), prefix, suffix, detect(request.language, request.path, prefix[:200]))
        self._nearby = Counter(_TOKEN.findall(prefix[-_NEARBY:]))
        self._tokens = [*_TOKEN.finditer(old)]
        scope = NameCheck(self._site.checker, request.related)
        self._undefined = {each.name for each in scope.undefined(old) if scope.is_self_contained}

    def run(self) -> Steps[list[str]]:
        old = self._old
        worth_keeping = old and not _PLACEHOLDER.fullmatch(old)
        judged = (yield from self._pipeline.judge(self._request, [old], self._stop)) if worth_keeping else []
        if not judged:
            return self._others((yield from self._fills(self._request)))
        status = self._site.check(old).status
        surprises = self._surprises(judged[0])
        fills = yield from self._fills(self._request)
        for index in self._suspects(surprises):
            fills += yield from self._masked(self._tokens[index])
        sound = ("valid", "unchecked", *[status] * (status != "invalid"))
        fills = [fill for fill in self._others(fills) if self._site.check(fill).status in sound]
        if not fills:
            return []

        likelihoods = yield from self._pipeline.judge(self._request, fills, self._stop)
        gains = {
            fill: each.total - self._slip_cost(fill, surprises)
            for fill, each in zip(fills, likelihoods, strict=True)
        }
        return sorted(gains, key=lambda fill: -gains[fill])[: max(self._request.limit, _FILLS)]

    def _fills(self, request: Request) -> Steps[list[str]]:
        request = replace(request, limit=max(request.limit, _FILLS))
        result = yield from self._pipeline.steps(request, self._stop, remember=False)
        if self._stop():
            raise Stopped
        return [unix_lines(suggestion.text) for suggestion in result.suggestions]

    def _others(self, fills: list[str]) -> list[str]:
        return [fill for fill in dict.fromkeys(fills) if _TOKEN.findall(fill) != _TOKEN.findall(self._old)]

    def _surprises(self, likelihood: Likelihood) -> list[float]:
        """For each token of the old code, in nats. The model's own tokens may cut it elsewhere."""
        surprises = [0.0] * len(self._tokens)
        start = 0
        for end, log_probability in likelihood.tokens:
            touched = [
                at for at, token in enumerate(self._tokens) if token.start() < end and start < token.end()
            ]
            for at in touched:
                surprises[at] -= log_probability / len(touched)
            start = end
        return surprises

    def _suspects(self, surprises: list[float]) -> list[int]:
        def gain(index: int) -> float:
            """A name that is new to the reader is always a surprise."""
            return surprises[index] / (1 if self._is_familiar(self._tokens[index][0]) else 3)

        ranked = sorted(range(len(surprises)), key=gain, reverse=True)
        operator = [index for index in ranked if _operators_like(self._tokens[index][0])][:1]
        suspects = dict.fromkeys(ranked[:_MASKED] + operator)
        return [index for index in suspects if surprises[index] > _UNSURPRISING or index == ranked[0]]

    def _masked(self, token: re.Match[str]) -> Steps[list[str]]:
        """The old code with another token in this one's place."""
        head, tail = self._old[: token.start()], self._old[token.end() :]
        if not (others := _operators_like(token[0])):
            # The text below stays as it is, so the model need not read its context again.
            request = replace(self._request, prefix=self._request.prefix + head, span="line", unfinished=True)
            fills = yield from self._fills(replace(request, max_tokens=4))
            others = [found[0] for fill in fills if (found := _TOKEN.match(fill))]
            others += self._names_like(token[0])
        return [head + other + tail for other in others]

    def _names_like(self, name: str) -> Iterator[str]:
        """Those of the nearest lines, which the rest of the selection may want where the model did not."""
        if name.isidentifier():
            lines = (self._site.near.before, self._old, *reversed(self._site.near.above[-3:]))
            words = (word for line in lines for word in _TOKEN.findall(line) if word.isidentifier())
            usual = [word for word in dict.fromkeys(words) if word != name and self._nearby[word]]
            yield from usual[:_NEARBY_NAMES]

    def _is_familiar(self, token: str) -> bool:
        """Or would have to be, as a name that the old code uses and nothing defines."""
        known = token in self._nearby or token in self._undefined
        return known or not token[0].isalnum() or token in ("and", "or")

    def _slip_cost(self, fill: str, surprises: list[float]) -> float:
        """How unlikely it is that someone meant `fill` and wrote the old code."""
        old, new = [token[0] for token in self._tokens], _TOKEN.findall(fill)
        cost = 0.0
        for kind, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if kind == "equal":
                continue
            dropped, added = end - start, last - first
            swap = dropped == added == 1 and new[first] in _operators_like(old[start])
            cost += _OPERATOR_SLIP if swap else _SLIP * max(1, dropped)
            cost += _MISSING_TOKEN * max(0, added - dropped)
            for at in range(start, end):
                # Nobody writes a new word by mistake, so to be rid of one is no gain.
                if not self._is_familiar(old[at]) and not any(
                    _is_typo(old[at], each) for each in new[first:last]
                ):
                    cost += surprises[at]
        return cost


def _operators_like(token: str) -> list[str]:
    return [each for kind in map(str.split, _OPERATORS) if token in kind for each in kind]


def _is_typo(word: str, meant: str) -> bool:
    shared = sum(block.size for block in SequenceMatcher(None, word, meant).get_matching_blocks())
    return shared >= max(3, len(word) - 1, len(meant) - 1)
