"""What a pass computes after a beam: a draft to check, and blocks of masks to denoise.

    beam      return self
    draft                 . name          guessed by the last block, or copied from elsewhere
    block                        ░ ░ ) ░  `)` was sure enough to be unmasked before its turn

On a CPU every row costs time, so each must be likely to be of use.
"""

from collections.abc import Container, Iterator
from weakref import WeakKeyDictionary

import numpy as np

from engine.backends.interface import Probabilities
from engine.decoding.canvas import Ask, Block, Branch, Canvas
from engine.decoding.config import DenoisingConfig
from engine.decoding.masks import Guess, Mask, likeliest
from engine.decoding.span import Guide, Tokens

_SURE_COPY = 0.7
"""For such a one, the masks are not asked."""
_BESIDE_COPIES = 0.4
"""What a block is worth where there is code to copy, which mostly gives the next draft too."""
_AFTER_A_SURPRISE = 0.75
"""What a guess is worth when its block expected other tokens before it."""


class Drafts:
    def __init__(self, canvas: Canvas, lead: Branch, guide: Guide, config: DenoisingConfig) -> None:
        self._canvas, self._lead, self._guide, self._config = canvas, lead, guide, config
        self._guesses: WeakKeyDictionary[Mask, dict[Tokens, Guess | None]] = WeakKeyDictionary()

    def asks(self, span: Tokens, chance: float, first: Container[int] | None = None) -> list[Ask]:
        """`chance` is that the span will go on past its next token, which must be among `first`."""
        config, asks, draft = self._config, [], list[int]()
        room = min(config.draft, config.max_tokens - len(span) - 1)
        guesses = self._chain(span)
        need = _BESIDE_COPIES if config.copies and self._guide.copy(span) else 1
        while True:
            guess = next(guesses, None) if len(draft) < room else None
            guess = guess if guess and (draft or first is None or guess.token in first) else None
            accepted = chance * guess.chance if guess else 0
            ends = guess is not None and self._guide.enough((*span, *draft, guess.token))
            goes_on = guess is not None and not ends and accepted >= config.draft_threshold
            stops_here = chance - accepted * (goes_on or ends)
            block = (
                self._block((*span, *draft)) if chance and need * stops_here >= config.block_threshold else ()
            )
            if block or not goes_on:
                asks.append(Ask((*self._lead, *span, *draft), 1 + len(draft), block))
            if not (guess and goes_on):
                return asks
            draft.append(guess.token)
            chance = accepted

    def mask(self, span: Tokens, ahead: int = 0) -> tuple[Mask, float] | None:
        """The latest mask that stood so many places after the span's end, and how far to trust it."""
        branch = self._lead + span
        for back in range(min(self._config.masks, len(branch)) + 1):
            masks = self._canvas.masks(branch[: len(branch) - back])
            if back + ahead < len(masks) and (found := masks[back + ahead]):
                since = zip(masks, branch[len(branch) - back :], strict=False)
                if all(each is None or each.expected(token) for each, token in since):
                    return found, 1.0
                return (found, _AFTER_A_SURPRISE) if found.sees_the_token_before and not ahead else None
        return None

    def guess(self, span: Tokens) -> Guess | None:
        """The masks', for the next token."""
        if not (span and (found := self.mask(span))):
            return None
        if span not in (guesses := self._guesses.setdefault(found[0], {})):
            best = likeliest(self.guessed(span, found[0]), 1)
            guesses[span] = Guess(best[0].token, best[0].chance * found[1]) if best else None
        return guesses[span]

    def guessed(self, span: Tokens, mask: Mask) -> Probabilities:
        """After the guide's rules, which know the span's last tokens, as the mask did not."""
        self._guide.reweigh(span, p := mask.probabilities(span[-1]))
        p /= max(p.sum(), np.float32(1e-30))
        return p

    def _chain(self, span: Tokens) -> Iterator[Guess]:
        """Each guess supposes those before it."""
        copied: list[Guess] = []
        while True:
            copied = copied or ([*self._guide.copy(span)] if self._config.copies else [])
            sure = copied and copied[0].chance >= _SURE_COPY
            if not (guess := copied[0] if sure else self.guess(span) or next(iter(copied), None)):
                return
            yield guess
            span, copied = (
                (*span, guess.token),
                copied[1:] if copied and copied[0].token == guess.token else [],
            )

    def _block(self, span: Tokens) -> Block:
        def slot(ahead: int) -> int | None:
            found = self.mask(span, ahead) if ahead else None
            return (
                found[0].best.token
                if found and found[0].best.chance > self._config.unmask_threshold
                else None
            )

        return tuple(map(slot, range(self._config.masks)))
