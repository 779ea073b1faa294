"""Code repeats itself. This finds where the last few tokens have stood before, and what came next there.

It sees far more text than the model does. A small fitted network says how much each precedent is worth.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.span import Probabilities
from infill.context import Context
from infill.local import fitted
from infill.local.clues import Clues
from infill.local.recall import NOTHING, Recall, Tokens

Numbers = NDArray[np.float64]

_LONGEST_MATCH = 16
_DECAY = 0.85 ** np.arange(_LONGEST_MATCH)
_IN_THE_RUNNING = 1e-3
_DRAFT_MATCH, _DRAFT_SHARE = 3, 0.6


class Precedents:
    """For one request. Its methods take the tokens of the span so far."""

    def __init__(self, recall: Recall, context: Context, clues: Clues, history: Sequence[int]) -> None:
        self._recall, self._history = recall, list(history[-3 * _LONGEST_MATCH :])
        snippets = [recall.encode("\n" + snippet.text[:8000]) for snippet in context.related[:32]]
        below = recall.encode(context.after[:4000])
        above = recall.encode(context.before[: context.before.rfind("\n") + 1][-8000:])
        # Each text, and for each of its tokens how well a snippet ranks, or how near it is below or above.
        parts = [(text, 0, np.full(len(text), 1 / (1 + rank / 2))) for rank, text in enumerate(snippets)][
            ::-1
        ]
        parts += [(below, 1, _nearness(len(below))), (above, 2, _nearness(len(above))[::-1])]
        self._text = np.full(
            sum(len(text) + _LONGEST_MATCH for text, _, _ in parts) + _LONGEST_MATCH, NOTHING
        )
        self._near, at = np.zeros((3, len(self._text))), 0
        for text, kind, nearness in parts:
            at += _LONGEST_MATCH + len(text)
            self._text[at - len(text) : at], self._near[kind, at - len(text) : at] = text, nearness
        self._unspaced, size = recall.unspaced(self._text), len(recall.twin)
        # By token. NOTHING wraps around to a last place of its own.
        self._counts = np.array(
            [np.bincount(self._text % (size + 1), w, size + 1) for w in (None, *self._near)]
        )
        self._setting = self._settings(above, below, [len(text) for text in snippets[::-1]])
        self._names = np.zeros((3, size), bool)
        for flags, names in zip(self._names, (clues.names.needed, clues.names.unused), strict=False):
            flags[recall.first_tokens(names)] = True
        self._names[2, recall.encode(" " + clues.names.function)] = True

    def features(self, tokens: Sequence[int], p: Probabilities, unseen: int) -> tuple[Tokens, Numbers]:
        """The tokens that have a precedent or are in the running, and a row of evidence for each."""
        recall, history = self._recall, self._recent(tokens)
        places, matches = self._places(history)
        following = self._text[places]
        likely = recall.plain(np.flatnonzero(p > _IN_THE_RUNNING))
        found = np.unique(np.concatenate([following, likely, [recall.newline]]))
        which, size, twins = found.searchsorted(following), len(found), recall.twin[found]
        lengths, loose = matches.cumprod(1).sum(1), matches @ _DECAY

        def most(values: Numbers) -> Numbers:
            best = np.zeros(size)
            np.maximum.at(best, which, values)
            return best

        def share(weights: Numbers) -> Numbers:
            total: Numbers = np.bincount(which, weights, size) / (weights.sum() + 1)
            return total

        belief = p[found].astype(float)
        belief[found == recall.newline] = p[recall.line_ends].sum()
        exact, likeness, near = lengths > 0, np.exp(loose), self._near[:, places]
        written, setting = self._written(history), self._setting[:, places]
        same_line = (lengths > written) * 1.0
        counts = self._counts[:, found]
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
            *np.log1p(counts + self._counts[:, twins] * (twins != found)) / 2,
            counts[0] > 0,
            *self._names[:, found],
            found == recall.newline,
            recall.wordlike[found],
            (recall.unspaced(found)[:, None] == history[:6]).any(1),
            recall.unspaced(found) == history[0],
        ]
        common = [
            np.log1p(lengths.max(initial=0)),
            belief.max(),
            np.log(len(self._text) / 1000),
            written == 0,
            np.log1p(written) / 2,
            history[0] >= 0 and recall.wordlike[history[0]],
            unseen > 0,
            unseen > 1,
        ]
        return found, np.concatenate([np.array(columns).T, np.tile(common, (size, 1))], 1)

    def reweigh(self, tokens: Sequence[int], p: Probabilities, unseen: int) -> None:
        found, features = self.features(tokens, p, unseen)
        hidden, bias, output, direct = fitted.precedent()
        gain = np.exp(np.minimum(np.tanh(features @ hidden + bias) @ output + features @ direct, 25))
        ending, spaces = found == self._recall.newline, p[self._recall.spaces]
        p[found[~ending]] *= gain[~ending]
        p[self._recall.line_ends] *= gain[ending].prod()
        # Precedents know nothing of indentation, so it keeps its share.
        p[self._recall.spaces] *= max(p.sum() - spaces.sum(), 1e-6) / max(1 - spaces.sum(), 1e-6)

    def draft(self, tokens: Sequence[int]) -> list[int]:
        """The rest of the line after the best precedent, if that is a good one."""
        places, matches = self._places(history := self._recent(tokens))
        lengths = matches.cumprod(1).sum(1)
        lengths = lengths + 2 * (lengths > self._written(history)) * self._setting[:, places].sum(0)
        if lengths.max(initial=0) < _DRAFT_MATCH:
            return []
        best = places[len(places) - 1 - lengths[::-1].argmax()]  # of equals, the nearest to the cursor
        if (lengths[self._text[places] == self._text[best]] ** 3).sum() < _DRAFT_SHARE * (lengths**3).sum():
            return []
        rest: list[int] = self._text[best : best + _LONGEST_MATCH].tolist()
        ends = (at for at, token in enumerate(rest) if token in (NOTHING, self._recall.newline))
        return rest[: next(ends, None)]

    def _settings(self, above: Tokens, below: Tokens, snippets: Sequence[int]) -> Numbers:
        """For each token of the text: how alike the lines above its own are to those above the cursor, the
        same below, and how well its line ranks among those that the project's search found."""
        newline, text = self._recall.newline, self._unspaced
        ends = (text == newline) | (text == NOTHING)
        lines = np.cumsum(ends) - ends
        counts = np.bincount(text + 1, None, len(self._recall.twin) + 1)
        rarity = ~ends / np.sqrt(counts[text + 1])
        sizes = np.bincount(lines, rarity)
        found = np.zeros((3, len(sizes)))
        for side, step, tokens in ((0, 1, above[::-1]), (1, -1, below)):
            ours = [
                part[part != newline]
                for part in np.split(tokens[:200], np.flatnonzero(tokens[:200] == newline))
            ]
            for distance, line in enumerate([part for part in ours if len(part)][:2], 1):
                line = self._recall.unspaced(line)
                shared = np.bincount(lines, rarity * (np.bincount(line + 1, None, len(counts))[text + 1] > 0))
                size = (np.maximum(counts[line + 1], 1) ** -0.5).sum()
                found[side] += (
                    np.roll(np.minimum(shared, size) / np.maximum(sizes, size), step * distance) / distance
                )
        # A snippet is a line break, the line before the one that was found, and then that one.
        for rank, start in enumerate(np.cumsum([0, *snippets[:-1]]) if snippets else [], 1):
            found[2, min(lines[start + rank * _LONGEST_MATCH] + 2, len(sizes) - 1)] = 2 / (
                2 + len(snippets) - rank
            )
        return found[:, lines]

    def _written(self, history: Tokens) -> int:
        """How many tokens the cursor's line has."""
        return int(np.append(history == self._recall.newline, True).argmax())

    def _recent(self, tokens: Sequence[int]) -> Tokens:
        """The last first, and padded with what matches nothing."""
        history = self._recall.unspaced(self._recall.plain([*self._history, *tokens]))[
            : -_LONGEST_MATCH - 1 : -1
        ]
        return np.concatenate([history, np.full(_LONGEST_MATCH - len(history), NOTHING - 1)])

    def _places(self, history: Tokens) -> tuple[Tokens, NDArray[np.bool_]]:
        """What follows the last token, or the two before it and another; and what matches before each."""
        text = self._unspaced
        fits = (text[2:-1] == history[0]) | ((text[1:-2] == history[1]) & (text[:-3] == history[2]))
        places = np.flatnonzero(fits & (text[3:] != NOTHING)) + 3
        return places, text[places[:, None] - 1 - np.arange(_LONGEST_MATCH)] == history


def _nearness(count: int) -> Numbers:
    return 1 / (1 + np.arange(count) / 40)
