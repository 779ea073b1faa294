"""How likely a model finds given texts. Their common starts are computed once."""

from collections.abc import Callable, Sequence

from engine.decoding.canvas import Ask, Branch, Canvas
from engine.steps import Steps

_ROWS = 128
"""About the most in a pass, which cannot be interrupted."""


def chances(
    canvas: Canvas,
    branches: Sequence[Branch],
    first: int,
    in_time: Callable[[], bool],
    ends: Sequence[int] = (),
) -> Steps[list[list[float]]]:
    """Each token's probability from `first` on, and then that of any of `ends`, if there are any.

    If `in_time` says no, the later branches are left out.
    """
    found, waiting = [], list(branches)
    while waiting and in_time():
        rows: set[Branch] = set()
        asks = []
        while waiting and len(rows) < _ROWS:
            branch = waiting[0] if ends else waiting[0][:-1]
            stems = (branch[:length] for length in range(first, len(branch) + 1))
            rows |= {stem for stem in stems if canvas.probabilities(stem) is None}
            asks.append((waiting.pop(0), Ask(branch, len(branch) - first + 1)))
        if rows:
            yield from canvas.predict([ask for _, ask in asks])
        for whole, _ in asks:
            steps = [canvas.probabilities(whole[:at]) for at in range(first, len(whole) + bool(ends))]
            following = [*([token] for token in whole[first:]), list(ends)]
            found.append(
                [float(p[each].sum()) for p, each in zip(steps, following, strict=False) if p is not None]
            )
        canvas.keep(waiting)
    return found
