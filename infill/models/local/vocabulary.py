"""Text to tokens and back, such that a user's text is only ever text."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.checkpoints.download import Checkpoint, named_token
from engine.decoding.bidirectional.layout import Special
from engine.errors import MidfillError
from infill.models.local.token_tables import token_tables
from infill.text.surrogates import without_surrogates


class Vocabulary:
    def __init__(self, checkpoint: Checkpoint) -> None:
        family, config = checkpoint.family, checkpoint.config
        try:
            tables = token_tables(checkpoint.folder, config.get("embedding_size") or config["vocab_size"])
            added, self.pieces = tables.added, tables.pieces

            def token(given: str | int | None, key: str) -> int:
                found = added[given] if isinstance(given, str) else config[key] if given is None else given
                return int(found[0] if isinstance(found, list) else found)

            self.end = token(family.end, "eos_token_id")
            # A causal model's masks are its adapter's, and no tokens.
            self.mask = self.end if family.causal else token(family.mask, "mask_token_id")
            first = family.first or named_token(checkpoint.folder, "bos_token")
            self.opening = [token(first, "bos_token_id")] if family.framed else []
            if family.causal:
                self.opening = [
                    self.end if config.get("bos_token_id") is None else token(None, "bos_token_id")
                ]
            self.closing = [self.end] if family.framed else []
            self.special = Special(self.end, self.mask, family.shifted, family.expand)
            if self.pieces[self.mask]:
                raise ValueError("its mask is an ordinary token")
        except Exception as error:  # the tokenizers library raises nothing narrower
            raise MidfillError(
                f"{checkpoint.name} lacks the byte-level tokenizer of its family ({error!r})"
            ) from error
        # Each keystroke asks for the same texts around its line again.
        self._recent = lru_cache(maxsize=256)(self.encode_once)
        self.newline = self.pieces.index(b"\n")
        self.banned = tables.banned
        """Never to be written: control and placeholder tokens, carriage returns and the like."""
        self.added = added
        """The ids of its control tokens, by their text."""
        self.line_breaks, self.converted = tables.line_breaks, tables.converted
        self._tokenizer, self._order = tables.tokenizer, tables.order
        self._sorted = [self.pieces[token] for token in tables.order.tolist()]
        self._spaces: dict[bytes, NDArray[np.intp]] = {}

    def encode(self, text: str) -> list[int]:
        return list(self._recent(text))

    def encode_once(self, text: str) -> Sequence[int]:
        """For text that is not worth remembering."""
        return array("i", self._tokenizer.encode(without_surrogates(text)).ids)

    def spell(self, tokens: Iterable[int]) -> bytes:
        return b"".join(map(self.pieces.__getitem__, tokens))

    def extending(self, start: bytes) -> NDArray[np.intp]:
        """The tokens that are `start`, or go on from it."""
        stop = bisect_right(self._sorted, start + b"\xff")  # no UTF-8 text holds that byte
        return self._order[bisect_left(self._sorted, start) : stop]

    def on_the_line(self, typed: bytes) -> NDArray[np.intp]:
        """As `extending`, but space that was typed is not taken for the start of a blank line."""
        tokens = self.extending(typed)
        if not (typed.isspace() and len(tokens)):
            return tokens
        if typed not in self._spaces:
            breaks = [token for token in self.line_breaks if b"\n" in self.pieces[token][len(typed) :]]
            self._spaces[typed] = tokens[~np.isin(tokens, breaks)]
        return self._spaces[typed]
