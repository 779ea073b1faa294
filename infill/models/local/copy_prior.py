"""Raises the tokens that have followed the same tokens before. It sees far more text than the model."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.backends.interface import Probabilities
from engine.decoding.masks import Guess
from infill.models.context import Context
from infill.models.local.fitted import Features, FittedModel, Numbers
from infill.models.local.matching import NOTHING, Matching, TokenArray

_LONGEST = 16
_LOOK_BACK = np.arange(1, _LONGEST + 1)
_DECAY = 0.8 ** np.arange(_LONGEST)
_GAP = np.full(2, NOTHING)
_LIKELY = 4e-3
_MOST_PLACES = 200
_LEAST_MATCH, _BREAKING = 2, 0.8
_COUNTS = np.array([0, 1, 3, 10])
"""Tokens that get no row of their own are weighed together, by whether they occur so often."""


class Copying:
    """For one model. Text is tokenized by the paragraph, since few of those change between two keys."""

    def __init__(self, matching: Matching) -> None:
        self.matching = matching
        self._paragraph = lru_cache(maxsize=2048)(
            lambda text: matching.plain(matching.vocabulary.encode_once(text))
        )
        self.tokens: Callable[[str], TokenArray] = lru_cache(maxsize=64)(self._tokens)

    def _tokens(self, text: str) -> TokenArray:
        parts = [self._paragraph(part + "\n") for part in text.strip("\n").split("\n\n")]
        return np.concatenate([_GAP, [self.matching.newline], *parts])


class Matches:
    """For one request. Its methods take the canvas's tokens."""

    def __init__(self, copying: Copying, context: Context) -> None:
        self._matching = matching = copying.matching
        snippets = [_kept(each.text[:4000], each.kind) for each in context.related[:32]][::-1]
        above = context.before[: context.before.rfind("\n") + 1]
        # The likeliest to be copied come last.
        parts = [*map(copying.tokens, [*snippets, context.after.partition("\n")[2], above])]
        self._text = np.concatenate([np.full(_LONGEST, NOTHING), *parts])
        self._unspaced = np.where(self._text == NOTHING, NOTHING, matching.unspaced(self._text))
        self._above = len(self._text) - len(parts[-1])
        self._below = self._above - len(parts[-2])
        self._history = (last := parts[-1][-_LONGEST - 1 :])[last != NOTHING]
        self._counts = np.bincount(self._unspaced + 1, minlength=len(matching.twin) + 1)[1:]
        occurring = np.flatnonzero(self._counts > 0)
        self._occurring = np.concatenate([occurring, matching.twin[occurring]])
        self._occurring_classes = np.tile(self._classes(occurring), 2)
        self._searched: dict[tuple[int, ...], tuple[TokenArray, TokenArray, NDArray[np.bool_]]] = {}

    def reweigh(self, line: Sequence[int], p: Probabilities, model: FittedModel) -> None:
        matching = self._matching
        tokens, features, _ = self.evidence(line, p)
        gains = np.exp(np.minimum(model(features, len(tokens) + len(_COUNTS)), 20))
        own, rest = gains[: len(tokens)] / gains[-len(_COUNTS)], gains[len(tokens) :] / gains[-len(_COUNTS)]
        total, spaces, ends, listed = p.sum(), p[matching.spaces], p[matching.line_ends], p[tokens] * own
        p[self._occurring] *= rest[self._occurring_classes]
        p[tokens], p[matching.line_ends] = listed, ends * own[tokens == matching.newline]
        # Matches know nothing of indentation, so it keeps its share.
        p[matching.spaces] = 0
        p[matching.spaces] = spaces * p.sum() / max(total - spaces.sum(), 1e-6)

    def evidence(self, line: Sequence[int], p: Probabilities) -> tuple[TokenArray, Features, Numbers]:
        """The tokens that have a match or are likely, their features, and their probabilities.

        After their rows come those of all other tokens, one for each of `_COUNTS`, whose probabilities are 0.
        """
        matching, (history, places, same) = self._matching, self._search(line)
        lengths, loose, following = same.cumprod(1).sum(1), same @ _DECAY, self._text[places]
        likely = matching.plain(np.flatnonzero(p > _LIKELY))
        tokens = np.array(sorted({*following.tolist(), *likely.tolist(), matching.newline}))
        which, rows = tokens.searchsorted(following), len(tokens) + len(_COUNTS)

        def most(values: Numbers) -> Numbers:
            best = np.zeros(rows)
            np.maximum.at(best, which, values)
            return best

        def share(weights: Numbers) -> Numbers:
            total: Numbers = np.bincount(which, weights, rows) / (weights.sum() + 1)
            return total

        def padded(values: ArrayLike, rest: ArrayLike = 0) -> Numbers:
            whole = np.empty(rows)
            whole[: len(tokens)], whole[len(tokens) :] = values, rest
            return whole

        belief, ending = padded(p[tokens]), padded(tokens == matching.newline)
        belief[ending > 0] = p[matching.line_ends].sum()
        counts, written = padded(self._counts[matching.unspaced(tokens)], _COUNTS), self._written(history)
        above, length = places >= self._above, np.log1p(lengths)
        nearness = above / (1 + (len(self._text) - places) / 150)
        features = {
            "log probability": np.log(np.maximum(belief, 1e-4)) / 4,
            "probability": belief,
            "others": padded(np.zeros(len(tokens)), 1),
            "match": most(length),
            "loose match": most(loose) / 3,
            "share of matches": share(lengths**3.0),
            "share of loose matches": share(np.exp(1.5 * loose)),
            "matches": np.log1p(np.bincount(which, None, rows)) / 2,
            "match just above": most(length * nearness),
            "match above": most(length * above),
            "match below": most(length * ~above * (places >= self._below)),
            "match in a snippet": most(length * (places < self._below)),
            "match in a good snippet": most(
                length * (places < self._below) * (places / max(self._below, 1)) ** 4
            ),
            "matches the whole line": most((lengths > written) * 1.0),
            "occurrences": np.log1p(np.minimum(counts, 30)) / 2,
            "occurs": counts > 0,
            "line end": ending,
            "word": padded(matching.wordlike[tokens], 1),
            "longest match of all": length.max(initial=0),
            "highest probability": belief.max(),
            "tokens on the line": np.log1p(written) / 2,
            "in a word": bool(history[0] >= 0 and matching.wordlike[history[0]]),
            "size of the text": np.log(len(self._text) / 2000),
        }
        return tokens, features, belief

    def classes(self) -> TokenArray:
        """For each token of the vocabulary, which of `_COUNTS` it has reached."""
        return self._classes(self._matching.unspaced(np.arange(len(self._counts))))

    def copy(self, line: Sequence[int]) -> list[Guess]:
        """The rest of the line after the best match. The longer a match, the likelier it is to go on."""
        _, places, same = self._search(line)
        lengths = same.cumprod(1).sum(1)
        if (length := int(lengths.max(initial=0))) < _LEAST_MATCH:
            return []
        best = places[len(places) - 1 - lengths[::-1].argmax()]
        weights, found = lengths**3, []
        share = float(weights[self._text[places] == self._text[best]].sum() / weights.sum())
        for at, token in enumerate(self._text[best : best + _LONGEST].tolist()):
            if token == NOTHING:
                break
            found.append(Guess(token, (1 if at else share) * (length + at) / (length + at + _BREAKING)))
            if token == self._matching.newline:
                break
        return found

    def copied(self, line: Sequence[int], last: int) -> NDArray[np.bool_]:
        """For each of the `last` tokens but indents: whether it is in a run of three that stood before."""
        matching, known = self._matching, self._sorted_triples
        triples = _triples(np.concatenate([_GAP, matching.unspaced(matching.plain(line))]))
        starts = np.append(known[known.searchsorted(triples) % len(known)] == triples, [False, False])
        covered: NDArray[np.bool_] = starts[:-2] | starts[1:-1] | starts[2:]
        return covered[len(covered) - len(matching.plain(line[len(line) - last :])) :]

    @cached_property
    def _sorted_triples(self) -> TokenArray:
        return np.sort(_triples(self._unspaced))

    def _classes(self, unspaced: TokenArray) -> TokenArray:
        return _COUNTS.searchsorted(self._counts[unspaced], "right") - 1

    def _written(self, history: TokenArray) -> int:
        return int(np.append(history == self._matching.newline, True).argmax())

    def _search(self, line: Sequence[int]) -> tuple[TokenArray, TokenArray, NDArray[np.bool_]]:
        """Remembered, since a draft and the pass that checks it ask about the same tokens."""
        if (key := tuple(line)) not in self._searched:
            self._searched[key] = (history := self._recent(line)), *self._places(history)
        return self._searched[key]

    def _recent(self, line: Sequence[int]) -> TokenArray:
        """The last token first, and padded with what matches nothing. The canvas starts in the line above."""
        matching = self._matching
        own = matching.plain(line)
        breaks = np.flatnonzero(own == matching.newline)
        known = np.concatenate([self._history, own[breaks[0] + 1 if len(breaks) else 0 :]])
        history = np.full(_LONGEST, NOTHING - 1)
        history[: len(known)] = matching.unspaced(known[: -_LONGEST - 1 : -1])
        return history

    def _places(self, history: TokenArray) -> tuple[TokenArray, NDArray[np.bool_]]:
        """What follows the last token, or the two before it and another; and what matches before each."""
        text = self._unspaced
        last, second, third = text[2:-1] == history[0], text[1:-2] == history[1], text[:-3] == history[2]
        places = np.flatnonzero((last | (second & third)) & (text[3:] != NOTHING))
        if len(places) > _MOST_PLACES:
            places = np.union1d(places[second[places]][-_MOST_PLACES:], places[-_MOST_PLACES // 2 :])
        places += 3
        return places, text[places[:, None] - _LOOK_BACK] == history


def _triples(tokens: TokenArray) -> TokenArray:
    """One number for each run of three."""
    triples: TokenArray = (tokens[:-2] << 40) + (tokens[1:-1] << 20) + tokens[2:]
    return triples


def _kept(text: str, kind: str) -> str:
    """Of an edit, which is a small diff, only the new lines are worth copying."""
    return "\n".join(line[1:] for line in text.split("\n") if line[:1] == "+") if kind == "edit" else text
