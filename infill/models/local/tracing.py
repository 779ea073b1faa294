"""Spells the engine's frames for a request's `Trace`."""

from collections.abc import Sequence

from engine.decoding.trace import Frame, Mark
from infill.models.interface import Piece, Trace
from infill.models.local.gap import Gap


class Tracer:
    def __init__(self, gap: Gap, trace: Trace) -> None:
        self._gap, self._trace, self._passes = gap, trace, 0

    def show(self, frame: Frame) -> None:
        """Without what was typed already. A guess that the span ends is drawn as a line break."""
        pieces: list[str | None] = []
        at, before_refusal = -self._gap.typed, None
        for each in frame:
            if each is None:
                pieces.append(None)
                continue
            token, mark = each
            if mark == "refused" and before_refusal is None:
                before_refusal = at
            elif mark == "committed" and before_refusal is not None:
                at, before_refusal = before_refusal, None
            piece = self._gap.vocabulary.pieces[token] or b"\n"
            if new := piece[max(0, -at) :]:
                pieces.append(_marked(new.decode(errors="replace"), mark))
            at += len(piece)
        self._passes += 1
        self._trace(self._passes, pieces)

    def show_ranking(self, fills: Sequence[str]) -> None:
        """The pass that judged them. The best comes last, as the span that it has left."""
        self._passes += 1
        for place, fill in reversed([*enumerate(fills)]):
            self._trace(self._passes, [_marked(fill, "refused" if place else "kept")])


def _marked(text: str, mark: Mark) -> Piece:
    piece = Piece(text)
    piece.mark = mark
    return piece
