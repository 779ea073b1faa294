"""What the user can look up: which model is set or could be, and what it would be sent."""

import asyncio
from typing import cast

from lsprotocol import types

from engine.steps import Steps, finish
from infill.models.context import Context
from infill.models.interface import Control, Model, Proposal
from infill.models.loading import upgrade
from infill.models.remote.endpoint import service_of
from infill.models.remote.gap import RemoteGap
from infill.suggesting.pipeline import Pipeline
from lsp_server.configuration import Configuration
from lsp_server.documents import Point
from lsp_server.snapshot import Declined, Snapshot
from lsp_server.workspace import Workspace

CURSOR = "‸"


async def model(configuration: Configuration) -> dict[str, object]:
    await configuration.known()
    name, offer = configuration.settings.model, None
    if larger := await asyncio.to_thread(upgrade, name):
        size = larger.download_bytes
        download = f"a {size / 1e9:.1f} GB download" if size else "downloaded already"
        title = f"{larger.model} (a larger model, {download})"
        offer = {"model": larger.model, "downloadBytes": size, "title": title}
    remote = service_of(name)
    return {"service": remote and remote[0], "upgrade": offer}


async def context(
    workspace: Workspace, configuration: Configuration, params: types.TextDocumentPositionParams
) -> dict[str, str] | None:
    await configuration.known()
    if not (snapshot := workspace.snapshot(params.text_document.uri, configuration.settings)):
        return None
    return {"text": await asyncio.to_thread(preview, snapshot, snapshot.document.point(params.position))}


def preview(snapshot: Snapshot, cursor: Point) -> str:
    """What a remote model would be sent. It runs a real request up to the network."""
    try:
        request = snapshot.request(cursor, cursor, automatic=False, as_if_remote=True)
    except Declined as reason:
        return f"Nothing is sent. {reason}\n"
    recorder = _Recorder()
    finish(Pipeline(cast(Model, recorder)).steps(request, remember=False))
    if snapshot.settings.choice.is_remote:
        parts = ["This is sent to the remote model. Credentials are masked with asterisks.\n"]
    else:
        parts = ["Nothing is sent: the model runs on this machine. A remote one would be sent this.\n"]
    for gap in recorder.gaps[:1]:
        parts += [_section(each.path or "this document, further up", each.text) for each in gap.others]
        parts.append(
            _section(f"this document, with {CURSOR} for the cursor", gap.before + CURSOR + gap.after)
        )
    return "\n".join(parts)


def _section(title: str, text: str) -> str:
    return f"==> {title} <==\n{text.rstrip()}\n"


class _Recorder:
    """Stands where the remote model would, and keeps what that would send."""

    def __init__(self) -> None:
        self.gaps: list[RemoteGap] = []

    def propose(self, context: Context, control: Control) -> Steps[Proposal]:
        self.gaps.append(RemoteGap.of(context, control))
        yield
        return Proposal([], 0)
