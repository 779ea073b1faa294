"""The ways to join a fill to the text after the cursor, which it may have written again.

Each function offers choices, the likeliest first. Validation picks among them, because only the
syntax knows whether a closer is a repeat or is needed.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from infill.syntax.lexing import CLOSING_LINE, code_only, depth, written_lines
from infill.syntax.pairs import pairs_in
from infill.syntax.vicinity import Vicinity

AUTO_CLOSED = re.compile(r"""(?:[\s)\]}"'`;:,>]|/>|</[\w:.-]*>)*+""")


class Choice(NamedTuple):
    text: str
    covers: int = 0


def repeats_next_line(near: Vicinity, written: str) -> bool:
    """Whether the cursor's line, as `written`, is no more than what follows it."""
    lines = [line for line in written.split("\n") if line.strip()]
    following = near.below[: len(lines)]
    if not following or [line.strip() for line in lines] != [line.strip() for line in following]:
        return False
    # A closer at another depth closes another block.
    return not CLOSING_LINE.match(lines[0]) or depth(lines[0]) == depth(following[0])


def cuts_before_following_lines(near: Vicinity, fill: str) -> Iterator[str]:
    """The fill without the lines from which on it copies what follows the cursor."""
    whole_line_follows = bool(near.after.strip()) and not near.before.strip()
    following = (near.before + near.after, *near.below) if whole_line_follows else near.below
    written = list(written_lines(near.before + fill))
    for index in range(1, len(written) if following else 0):
        if _copies([found[0] for found in written[index:]], following):
            end = written[index].start() - len(near.before)
            yield fill[:end] + near.before if whole_line_follows else fill[:end].rstrip()


def _copies(lines: list[str], following: tuple[str, ...]) -> bool:
    first, expected = lines[0].rstrip(), following[0].rstrip()
    if first != expected:
        # The span may have ended in the middle of the copy.
        return len(lines) == 1 and len(first.strip()) >= 8 and expected.startswith(first)
    if len(lines) == 1 or len(following) == 1 or len(first.strip()) >= 12 or CLOSING_LINE.match(first):
        return True
    return following[1].startswith(lines[1].rstrip())


def joins_with_rest_of_line(near: Vicinity, fill: str, *, may_cover: bool) -> Iterator[Choice]:
    rest = near.after.rstrip()
    if rest and AUTO_CLOSED.fullmatch(rest):
        yield from _over_auto_closed(near, fill, may_cover=may_cover)
    if rest:
        yield from map(Choice, _cuts_before_overlap(near, fill))
    yield Choice(fill)
    outer = _outer_closers(near, fill) if rest else []
    if outer and fill[outer[0]] in rest and not AUTO_CLOSED.fullmatch(rest):
        # The fill went on past a bracket or a quote that the rest of the line closes.
        yield Choice(fill[: outer[0]])


def _over_auto_closed(near: Vicinity, fill: str, *, may_cover: bool) -> Iterator[Choice]:
    """The model does not see auto-closed characters, so it writes the whole rest of the line."""
    fill = fill.rstrip()
    code = code_only(near.before + fill, near.language)[len(near.before) :].rstrip()
    outer = _outer_closers(near, fill)
    places: list[int] = []
    for character in near.after.rstrip():
        start = places[-1] + 1 if places else 0
        if character in ";:," or character.isspace():
            # These also occur inside expressions: only the fill's last is the one that is there already.
            at = start if places and fill.startswith(character, start) else len(code) - 1
            at = at if at >= start and fill[at] == character else -1
        else:
            at = next((at for at in outer if at >= start and fill[at] == character), -1)
        if at < 0:
            break
        places.append(at)
    if not places:
        return
    matched = near.after[: len(places)]
    if fill.endswith(matched):
        yield Choice(fill.removesuffix(matched))
    if may_cover and (matched == near.after.rstrip() or len(code) == len(fill)):
        yield Choice(fill, len(matched))
    if not may_cover or matched != near.after.rstrip():
        yield Choice(fill[: places[0]])


def _outer_closers(near: Vicinity, fill: str) -> list[int]:
    """The characters with which the fill closes pairs that were opened before the cursor."""
    start = len(near.before)
    closings = pairs_in(near, near.before + fill).closings
    outer = (range(max(at, start), end) for at, end, pair in closings if pair is None or pair.at < start)
    places = {at - start for characters in outer for at in characters}
    if ">" in near.after and "</" not in near.after:
        places.update(_outer_angles(code_only(near.before + fill, near.language)[start:]))
    return sorted(places)


def _outer_angles(code: str) -> Iterator[int]:
    """Some editors close the angle brackets of generics too."""
    opened = 0
    for found in re.finditer(r"<|(?<![-= ])>", code):
        if found[0] == ">" and not opened:
            yield found.start()
        opened = max(0, opened + (1 if found[0] == "<" else -1))


def _cuts_before_overlap(near: Vicinity, fill: str) -> Iterator[str]:
    """The fill without an end that writes the rest of the line again, or the start of it."""
    rest = near.after.strip()
    gap = near.after[: len(near.after) - len(near.after.lstrip())]
    written = fill.rstrip()
    starts = [
        len(written) - size
        for size in range(min(len(rest), len(written)), 0, -1)
        if _overlaps(written, rest, size)
    ]
    if not AUTO_CLOSED.fullmatch(rest) and len(rest) > 2:
        starts += [found.start() for found in re.finditer(re.escape(rest), written)][:2]
    for start in sorted(set(starts))[:3]:
        if start == 0 or len(rest) > 8 or not _inside_word(written, start):
            yield written[:start].removesuffix(gap)


def _overlaps(written: str, rest: str, size: int) -> bool:
    return written.endswith(rest[:size]) and not _inside_word(rest, size)


def _inside_word(text: str, offset: int) -> bool:
    return bool(re.fullmatch(r"\w\w", text[max(0, offset - 1) : offset + 1]))
