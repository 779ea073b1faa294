"""Where the best fills do not parse, one is masked again at its fault, and denoised from there."""

from collections.abc import Callable, Sequence

from engine.backends.interface import Probabilities
from engine.decoding.span import Beam
from infill.models.interface import Candidate

_CHECKED = 6
"""How far down the ranking to look for a sound candidate before repairing the best one."""


class Repair:
    """For one request."""

    def __init__(self, fault: Callable[[str], int | None], closers: Sequence[int], healed: int) -> None:
        """`closers` are the tokens that end a span. The first `healed` of a beam spell what was typed."""
        self._fault, self._closers, self._healed = fault, closers, healed
        self._tried: list[Beam] = []
        self._ruled_out: dict[tuple[int, ...], list[int]] = {}
        """The tokens that may not follow each start."""

    def starts(self, ranked: Sequence[tuple[Beam, Candidate]]) -> list[Beam]:
        """The beams to denoise next. None if a candidate is sound, or no other is left to mend."""
        fault, best = self._fault, ranked[:_CHECKED]
        if any(candidate.text.strip() and fault(candidate.text) is None for _, candidate in best):
            return []
        for beam, candidate in best:
            if (at := fault(candidate.text)) is not None and beam not in self._tried:
                self._tried.append(beam)
                return self._remasked(beam, candidate, at)
        return []

    def rule_out(self, tokens: Sequence[int], probabilities: Probabilities) -> None:
        """The rule that keeps a repair from making the same mistake again."""
        probabilities[self._ruled_out.get(tuple(tokens), [])] = 0

    def _remasked(self, beam: Beam, failed: Candidate, fault: int) -> list[Beam]:
        """Rule out the token at the fault. Then mask all from there."""
        tokens = beam.tokens
        healed = len(tokens) - len(failed.heads)
        at = healed + sum(length <= fault for length, _ in failed.heads)
        self._ruled_out.setdefault(tokens[:at], []).extend(tokens[at : at + 1] or self._closers)
        first = min(len(tokens), max(healed, self._healed))
        if at < first:
            return [Beam()]
        starts = [beam.remasked(at)]
        # The parser often notices late, so the least sure token before the fault is a suspect too.
        if at > first:
            doubted = min(range(first, at), key=beam.chances.__getitem__)
            self._ruled_out.setdefault(tokens[:doubted], []).append(tokens[doubted])
            starts.append(beam.remasked(doubted))
        return starts
