"""Snippets from code that a client sent along, for a server that reads no project."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from infill.project.disk import family_of
from infill.project.near_lines import NearLines, Sides
from infill.project.retrieval import Retrieval
from infill.project.search import Searcher, SegmentView
from infill.project.secrets.files import is_secret_path
from infill.project.secrets import holds_private_key, without_credentials
from infill.project.segment import IndexedText, IndexSegment
from infill.request import Snippet
from infill.text.languages import from_path
from infill.text.plain import plain

MAX_CHUNKS, MAX_CHUNK_CHARACTERS = 32, 8000
_READ_ANYWAY = 2


def related_among(chunks: Sequence[Snippet], prefix: str, suffix: str) -> tuple[Snippet, ...]:
    """As `Project.related`, and then the chunks themselves, to copy from. The first chunks count most."""
    kept = [
        Snippet(each.path, without_credentials(text, from_path(each.path)), "typed")
        for each in chunks[:MAX_CHUNKS]
        if (text := plain(each.text[:MAX_CHUNK_CHARACTERS])).strip()
        and not is_secret_path(PurePosixPath(each.path.replace("\\", "/")))
        and not holds_private_key(text)
    ]
    if not kept:
        return ()
    # The client does not name the cursor's language. Its newest chunk is likely to be in the same.
    family, sides = family_of(from_path(kept[0].path) or ""), Sides.between(prefix, suffix)
    segment = IndexSegment(IndexedText.of(each.path, each.path, None, family, each.text) for each in kept)
    retrieval = Retrieval(
        Searcher([SegmentView(segment)]), NearLines.of(sides), "", family, lambda text: text.path
    )
    found = retrieval.snippets(sides.typed)
    if not any(each.kind == "similar" for each in found):
        kept[:_READ_ANYWAY] = [replace(each, kind="similar") for each in kept[:_READ_ANYWAY]]
    return (*found, *kept)
