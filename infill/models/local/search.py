"""One request's decoding: denoise, and where the result does not parse, mask it there and denoise again."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from engine.decoding.denoiser import Denoiser, Task
from engine.decoding.span import Probabilities, Span
from engine.errors import Stopped
from engine.steps import Steps
from infill.models.context import Context
from infill.models.interface import Candidate, Control
from infill.models.local.clues import clues_in
from infill.models.local.effort import ONLY_THE_LEADER
from infill.models.local.objections import Objections
from infill.models.local.precedents import Precedents
from infill.models.local.recall import Recall
from infill.models.local.scoring import Scorer
from infill.models.local.window import Window

_CHECKED = 6
"""How far down the ranking to look for a sound candidate before repairing the best one."""
_LOOP_TOKENS = 18
_UNSOUND_COST = 8.0
"""How far behind a fill that does not parse to look for one that does, before repairing it."""
_NOTHING_ON_ITS_OWN_LINE = 0.01
"""Blank lines are common in code, but nobody marks one to be filled and wants it left so."""
_NOTHING_ASSIGNED = 1e-5
"""A precedent for that is a line left unfinished elsewhere, however well it matches."""
_JOINS = 0.1


class Search:
    """The denoiser's guide. Each of its methods gets the span's tokens, healed ones included."""

    def __init__(
        self,
        recall: Recall,
        context: Context,
        window: Window,
        control: Control,
        *,
        adapted: bool,
        precedents: bool,
    ) -> None:
        self._vocabulary = vocabulary = recall.vocabulary
        self._control, self._adapted, self._weighs_precedents = control, adapted, precedents
        clues = clues_in(context)
        self._precedents = Precedents(
            recall, context, clues, [*window.tokens[: window.hole[0]], *window.lead]
        )
        self._typed = len(vocabulary.spell(token for token, _ in window.typed))
        self._scorer = Scorer(vocabulary, self._typed)
        self._objections = Objections(context) if control.min_confidence < ONLY_THE_LEADER else None
        self._indent = vocabulary.encode(clues.indent + "x")[:-1]
        rest_of_line = context.after.partition("\n")[0]
        self._following = (
            vocabulary.encode(rest_of_line[:40])[0] if adapted and rest_of_line.strip() else None
        )
        self._ruled_out: dict[tuple[int, ...], list[int]] = {}
        self._multiline = context.multiline
        own_line = context.before.rpartition("\n")[2] + rest_of_line
        self._wants_text = not (context.unfinished or own_line.strip())
        self._awaits_value = own_line.endswith("=") and context.before.endswith("=")
        self._next_line = next(filter(None, map(str.strip, context.after.split("\n"))), "")
        # A bare ModernBERT has never seen a text end anywhere but at its last position.
        ends = adapted or vocabulary.special.shifted or not vocabulary.closing
        self._closers = [vocabulary.end] * ends + ([] if context.multiline else vocabulary.line_breaks)
        self.window = window

    @property
    def task(self) -> Task:
        return Task(self.window.lead, self, self._closers, self._vocabulary.banned, self.window.typed)

    def run(self, denoiser: Denoiser, repairs: int) -> Steps[list[Candidate]]:
        control = self._control

        def go_on() -> bool:
            if control.stop():
                raise Stopped
            return denoiser.passes != control.steps and not control.overdue()

        watch = self._watcher(denoiser)
        found = self._ranked((yield from denoiser.run(go_on, watch)), [])
        mended: list[Span] = []
        for _ in range(repairs):
            if any(best.text.strip() and control.fault(best.text) is None for _, best in found[:_CHECKED]):
                break
            faults = [(span, best, control.fault(best.text)) for span, best in found[:_CHECKED]]
            failed = [
                (span, best, fault)
                for span, best, fault in faults
                if fault is not None and span not in mended
            ]
            if not failed:
                break
            mended.append(failed[0][0])
            found = self._ranked((yield from denoiser.run(go_on, watch, self._remasked(*failed[0]))), found)
        return [best for _, best in found]

    def reweigh(self, tokens: Sequence[int], probabilities: Probabilities, unseen: int = 0) -> None:
        if self._weighs_precedents:
            self._precedents.reweigh(tokens, probabilities, unseen)
        if (
            self._wants_text
            and len(spelled := self._vocabulary.spell(tokens)) >= self._typed
            and not spelled.strip()
        ):
            probabilities[self._closers] *= _NOTHING_ON_ITS_OWN_LINE
        if self._following is not None and probabilities[self._following] > _JOINS * probabilities.sum():
            self._end_where_it_joins(tokens, probabilities)
        if self._awaits_value and not self._new(tokens).strip():
            probabilities[self._closers] *= _NOTHING_ASSIGNED
        probabilities[self._ruled_out.get(tuple(tokens), [])] = 0

    def draft(self, tokens: Sequence[int]) -> Sequence[int]:
        line = self._precedents.draft(tokens)
        last = [*self.window.lead, *tokens][-1:]
        if not self._vocabulary.spell(last).endswith(b"\n"):
            return line
        # Precedents know nothing of indentation. Of a block's later lines, the neighbours do not either.
        return [] if self._vocabulary.spell(tokens).strip() else [*self._indent, *line]

    def enough(self, tokens: Sequence[int]) -> bool:
        tail = tokens[-_LOOP_TOKENS:]
        if len(tail) == _LOOP_TOKENS and any(tail[period:] == tail[:-period] for period in range(1, 7)):
            return True
        if not self._multiline or b"\n" not in self._vocabulary.spell(tokens[-3:]):
            return False
        text = self._new(tokens).decode(errors="ignore")
        # A model that has not learnt to end a span shows the end by writing what follows.
        joined = not self._adapted and self._next_line in filter(None, map(str.strip, text.split("\n")[1:-1]))
        return joined or self._control.enough(text)

    def cost(self, tokens: Sequence[int]) -> float:
        if not self._objections:
            return 0
        text = self._new(tokens).decode(errors="ignore")
        return self._objections.cost(text) if self._control.fault(text) is None else _UNSOUND_COST

    def _new(self, tokens: Sequence[int]) -> bytes:
        """What they spell beyond what was typed."""
        return self._vocabulary.spell(tokens)[self._typed :]

    def _end_where_it_joins(self, tokens: Sequence[int], probabilities: Probabilities) -> None:
        """To write what follows on the line mostly means that the gap is filled."""
        if (new := self._new(tokens)) and self._control.fault(new.decode(errors="ignore")) is None:
            probabilities[self._vocabulary.end] += probabilities[self._following] * (1 - _JOINS)
            probabilities[self._following] *= _JOINS

    def _remasked(self, span: Span, failed: Candidate, fault: int) -> list[Span]:
        """Rule out the token at the fault. Then try both: mend just that spot, and redo all from there."""
        tokens = span.known
        healed = len(tokens) - len(failed.heads)
        at = healed + sum(length <= fault for length, _ in failed.heads)
        self._ruled_out.setdefault(tokens[:at], []).extend(tokens[at : at + 1] or self._closers)
        first = min(len(tokens), max(healed, len(self.window.typed)))
        if at < first:
            return [Span()]
        starts = [span.head(at), *([span.remasked(at, at + 2)] if span.done and at + 2 < len(tokens) else [])]
        # The parser often notices late, so the least sure token before the fault is a suspect too.
        if at > first:
            doubted = min(range(first, at), key=span.chances.__getitem__)
            self._ruled_out.setdefault(tokens[:doubted], []).append(tokens[doubted])
            starts.append(span.head(doubted))
        return starts

    def _ranked(
        self, spans: list[Span], earlier: list[tuple[Span, Candidate]]
    ) -> list[tuple[Span, Candidate]]:
        control, found = self._control, list(earlier)
        gate = control.min_confidence
        # If none can pass the gate, one is kept to say so.
        for span in [span for span in spans if self._scorer.may_reach(span, gate)] or spans[:1]:
            # They come likeliest first, and objections take time to find.
            ahead = (other.text for _, other in found if other.score > span.log_probability)
            if self._objections and sum(control.fault(text) is None for text in ahead) > 2 * control.wanted:
                break
            if candidate := self._scorer.candidate(span, whole_words=gate > 0):
                cost = self._objections.cost(candidate.text) if self._objections else 0
                found.append((span, replace(candidate, score=candidate.score - cost)))
        return sorted(found, key=lambda pair: -pair[1].score)

    def _watcher(self, denoiser: Denoiser) -> Callable[[Span], None]:
        def watch(span: Span) -> None:
            if self._control.trace is None:
                return
            pieces: list[str | None] = []
            typed = self._typed
            for token in (*span.tokens, *[None] * (3 if span.closing is None else 0)):
                piece = b"" if token is None else self._vocabulary.pieces[token]
                if token is None or piece[typed:]:
                    pieces.append(None if token is None else piece[typed:].decode(errors="replace"))
                typed = max(0, typed - len(piece))
            self._control.trace(denoiser.passes, pieces)

        return watch
