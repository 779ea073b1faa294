"""The one place where a request gets its context. Every front end that reads a project goes through it."""

from collections.abc import Sequence
from dataclasses import replace

from infill.project.recent_edits import RecentEdit
from infill.project.secrets import masked
from infill.project.workspace import Project
from infill.request import Request, Snippet


def with_context(
    request: Request,
    project: Project,
    path: str | None,
    *,
    is_remote: bool,
    edits: Sequence[RecentEdit] = (),
    signature: str = "",
    replaced: str = "",
) -> Request:
    """`request` is in the document at `path`, and its gap stands for the text `replaced`.

    `signature` and `request.names` are hints from the language's own server. They name no file that could be
    judged, and that server also knows excluded ones, so they stay on this machine.
    """
    if is_remote:
        request = replace(without_credentials(request, project, path, replaced), names=())
    related = project.related(path, request.prefix, request.suffix, request.language, edits)
    if signature and not is_remote:
        hint = Snippet("", masked(signature, request.language) + "\n", "definition")
        at = sum(each.kind == "edit" for each in related)
        related = (*related[:at], hint, *related[at:])
    return replace(request, related=related)


def without_credentials(request: Request, project: Project, path: str | None, replaced: str = "") -> Request:
    """Masked in the whole document: a model gets a part of it, which may lack the name of a credential."""
    cursor, gap = len(request.prefix), len(replaced)
    text = project.masked(path, request.prefix + replaced + request.suffix, cursor, request.language)
    return replace(request, prefix=text[:cursor], suffix=text[cursor + gap :])
