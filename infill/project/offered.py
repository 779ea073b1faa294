"""Snippets from code that a client sent along, for a server that reads no project."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from infill.project.disk import family_of
from infill.project.near_lines import NearLines, Sides
from infill.project.retrieval import Retrieval
from infill.project.search import Searcher, SegmentView
from infill.project.secrets import without_hidden_lines
from infill.project.secrets.files import is_secret_path
from infill.project.segment import IndexedText, IndexSegment
from infill.request import Snippet
from infill.text.languages import from_path
from infill.text.plain import plain

MAX_CHUNKS, MAX_CHUNK_CHARACTERS = 32, 8000
_READ_ANYWAY = 2


def related_among(chunks: Sequence[Snippet], prefix: str, suffix: str) -> tuple[Snippet, ...]:
    """As `Project.related`, and then the chunks themselves, to copy from. The first chunks count most."""
    files = [
        IndexedText.of(each.path, each.path, None, family_of(from_path(each.path) or ""), text)
        for each in chunks[:MAX_CHUNKS]
        if (text := plain(each.text[:MAX_CHUNK_CHARACTERS])).strip()
        and not is_secret_path(PurePosixPath(each.path.replace("\\", "/")))
    ]
    files = [each for each in files if each.is_quotable]
    kept = [Snippet(each.path, without_hidden_lines(each.text), "typed") for each in files]
    if not kept:
        return ()
    # The client does not name the cursor's language. Its newest chunk is likely to be in the same.
    family, sides = files[0].family, Sides.between(prefix, suffix)
    segment = IndexSegment(replace(each, family=family) for each in files)
    retrieval = Retrieval(
        Searcher([SegmentView(segment)]),
        NearLines.of(sides),
        "",
        family,
        lambda text: text.path,
        segment.parameters,
    )
    found = retrieval.snippets(sides.typed)
    if not any(each.kind == "similar" for each in found):
        kept[:_READ_ANYWAY] = [replace(each, kind="similar") for each in kept[:_READ_ANYWAY]]
    return (*found, *kept)
