"""Puts a question to the language's own server, by way of the editor, which alone can reach it."""

import asyncio
from contextlib import suppress
from typing import Any

from lsp_server.documents import Document, Point
from lsp_server.editor import Editor
from lsp_server.extensions import RELAY

LIMIT_MS = 1500


async def ask(editor: Editor, method: str, document: Document, at: Point) -> list[Any] | None:
    """The results that came in time, as plain JSON. None if every server was late."""
    if not editor.can("experimental.midfillRelay"):
        return []
    place = {"textDocument": {"uri": document.uri}, "position": document.position(at)}
    results = None
    with suppress(TimeoutError):
        # Shielded, because pygls fails on the late answer to a request that was given up.
        asked = asyncio.shield(editor.ask(RELAY, {"method": method, **place, "timeoutMs": LIMIT_MS}))
        results = await asyncio.wait_for(asked, 2 * LIMIT_MS / 1000)
    return results if isinstance(results, list) else None
