"""Finds where the last few tokens have stood before, and what came next there.

It sees far more text than the model does. A small fitted network says how much each match is worth.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.backends.interface import Probabilities
from infill.models.context import Context
from infill.models.local import fitted
from infill.models.local.copying.hints import Hints
from infill.models.local.copying.matching import NOTHING, Matching, TokenArray
from infill.models.local.copying.passages import GAP, Numbers, Passages

_LONGEST_MATCH = GAP
_DECAY = 0.85 ** np.arange(_LONGEST_MATCH)
_IN_THE_RUNNING = 1e-3
_DRAFT_MATCH, _DRAFT_SHARE = 3, 0.6


class CopyPrior:
    """For one request. Its methods take the tokens of the span so far."""

    def __init__(self, matching: Matching, context: Context, hints: Hints, history: Sequence[int]) -> None:
        self._matching, self._history = matching, list(history[-3 * _LONGEST_MATCH :])
        self._passages = Passages(matching, context)
        self._names = np.zeros((3, len(matching.twin)), bool)
        for flags, names in zip(self._names, (hints.needed, hints.unused), strict=False):
            flags[matching.first_tokens(names)] = True
        self._names[2, matching.encode(" " + hints.function)] = True

    def features(self, tokens: Sequence[int], p: Probabilities, unseen: int) -> tuple[TokenArray, Numbers]:
        """The tokens that follow a match or are in the running, and a row of evidence for each."""
        matching, history = self._matching, self._recent(tokens)
        places, matches = self._places(history)
        following = self._passages.text[places]
        likely = matching.plain(np.flatnonzero(p > _IN_THE_RUNNING))
        found = np.unique(np.concatenate([following, likely, [matching.newline]]))
        which, size, twins = found.searchsorted(following), len(found), matching.twin[found]
        lengths, loose = matches.cumprod(1).sum(1), matches @ _DECAY

        def most(values: Numbers) -> Numbers:
            best = np.zeros(size)
            np.maximum.at(best, which, values)
            return best

        def share(weights: Numbers) -> Numbers:
            total: Numbers = np.bincount(which, weights, size) / (weights.sum() + 1)
            return total

        belief = p[found].astype(float)
        belief[found == matching.newline] = p[matching.line_ends].sum()
        exact, likeness, near = lengths > 0, np.exp(loose), self._passages.near[:, places]
        written, setting = self._written(history), self._passages.setting[:, places]
        same_line = (lengths > written) * 1.0
        counts = self._passages.counts[:, found]
        columns = [
            np.log(belief + 1e-7) / 4,
            belief,
            most(np.log1p(lengths)),
            most(loose * exact) / 3,
            most(loose * ~exact) / 3,
            np.log1p(np.bincount(which, exact, size)) / 2,
            share(lengths**3.0),
            share(likeness),
            *(most(loose * each) / 2 for each in near),
            *(most(same_line * each) for each in near),
            share(likeness * near.sum(0)),
            *(most(same_line * each) for each in setting),
            *(most(loose * each) / 2 for each in setting),
            share(same_line * np.exp(3 * setting.sum(0))),
            share(likeness * np.exp(2 * setting.sum(0))),
            *np.log1p(counts + self._passages.counts[:, twins] * (twins != found)) / 2,
            counts[0] > 0,
            *self._names[:, found],
            found == matching.newline,
            matching.wordlike[found],
            (matching.unspaced(found)[:, None] == history[:6]).any(1),
            matching.unspaced(found) == history[0],
        ]
        common = [
            np.log1p(lengths.max(initial=0)),
            belief.max(),
            np.log(len(self._passages.text) / 1000),
            written == 0,
            np.log1p(written) / 2,
            history[0] >= 0 and matching.wordlike[history[0]],
            unseen > 0,
            unseen > 1,
        ]
        return found, np.concatenate([np.array(columns).T, np.tile(common, (size, 1))], 1)

    def reweigh(self, tokens: Sequence[int], p: Probabilities, unseen: int) -> None:
        found, features = self.features(tokens, p, unseen)
        hidden, bias, output, direct = fitted.copy_prior()
        gain = np.exp(np.minimum(np.tanh(features @ hidden + bias) @ output + features @ direct, 25))
        ending, spaces = found == self._matching.newline, p[self._matching.spaces]
        p[found[~ending]] *= gain[~ending]
        p[self._matching.line_ends] *= gain[ending].prod()
        # Matches know nothing of indentation, so it keeps its share.
        p[self._matching.spaces] *= max(p.sum() - spaces.sum(), 1e-6) / max(1 - spaces.sum(), 1e-6)

    def draft(self, tokens: Sequence[int]) -> list[int]:
        """The rest of the line after the best match, if that is a good one."""
        places, matches = self._places(history := self._recent(tokens))
        lengths = matches.cumprod(1).sum(1)
        lengths = lengths + 2 * (lengths > self._written(history)) * self._passages.setting[:, places].sum(0)
        if lengths.max(initial=0) < _DRAFT_MATCH:
            return []
        best = places[len(places) - 1 - lengths[::-1].argmax()]  # of equals, the nearest to the cursor
        if (lengths[self._passages.text[places] == self._passages.text[best]] ** 3).sum() < _DRAFT_SHARE * (
            lengths**3
        ).sum():
            return []
        rest: list[int] = self._passages.text[best : best + _LONGEST_MATCH].tolist()
        ends = (at for at, token in enumerate(rest) if token in (NOTHING, self._matching.newline))
        return rest[: next(ends, None)]

    def _written(self, history: TokenArray) -> int:
        """How many tokens the cursor's line has."""
        return int(np.append(history == self._matching.newline, True).argmax())

    def _recent(self, tokens: Sequence[int]) -> TokenArray:
        """The last first, and padded with what matches nothing."""
        history = self._matching.unspaced(self._matching.plain([*self._history, *tokens]))[
            : -_LONGEST_MATCH - 1 : -1
        ]
        return np.concatenate([history, np.full(_LONGEST_MATCH - len(history), NOTHING - 1)])

    def _places(self, history: TokenArray) -> tuple[TokenArray, NDArray[np.bool_]]:
        """What follows the last token, or the two before it and another; and what matches before each."""
        text = self._passages.unspaced
        fits = (text[2:-1] == history[0]) | ((text[1:-2] == history[1]) & (text[:-3] == history[2]))
        places = np.flatnonzero(fits & (text[3:] != NOTHING)) + 3
        return places, text[places[:, None] - 1 - np.arange(_LONGEST_MATCH)] == history
