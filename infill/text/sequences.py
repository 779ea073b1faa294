"""What two texts, or lists of lines or tokens, have in common."""

from collections.abc import Sequence


def shared_ends(one: Sequence[object], other: Sequence[object]) -> tuple[int, int]:
    """The lengths of the common start, and of the common end of what is left."""
    head, most = 0, min(len(one), len(other))
    step = most
    while step:  # slices compare at the speed of memory, and a loop over items does not
        if head + step <= most and one[head : head + step] == other[head : head + step]:
            head += step
        else:
            step //= 2
    tail, step = 0, most - head
    while step:
        a, b = len(one) - tail, len(other) - tail
        if head + tail + step <= most and one[a - step : a] == other[b - step : b]:
            tail += step
        else:
            step //= 2
    return head, tail
