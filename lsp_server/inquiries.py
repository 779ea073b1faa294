"""What the user can look up: which model is set or could be, and what it would be sent."""

import asyncio

from lsprotocol import types

from infill.models.loading import Upgrade, upgrade
from infill.models.remote.endpoint import service_of
from lsp_server.configuration import Configuration
from lsp_server.preview import preview
from lsp_server.workspace import Workspace


class Inquiries:
    def __init__(self, workspace: Workspace, configuration: Configuration) -> None:
        self._workspace = workspace
        self._configuration = configuration

    async def model(self, _: None) -> dict[str, object]:
        await self._configuration.known()
        model = self._configuration.settings.model
        remote, larger = service_of(model), await asyncio.to_thread(upgrade, model)
        return {"service": remote and remote[0], "upgrade": larger and _described(larger)}

    async def context(self, params: types.TextDocumentPositionParams) -> dict[str, str] | None:
        await self._configuration.known()
        if not (snapshot := self._workspace.snapshot(params.text_document.uri, self._configuration.settings)):
            return None
        return {"text": await asyncio.to_thread(preview, snapshot, snapshot.document.point(params.position))}


def _described(larger: Upgrade) -> dict[str, object]:
    size = (
        f"a {larger.download_bytes / 1e9:.1f} GB download" if larger.download_bytes else "downloaded already"
    )
    title = f"{larger.model} (a larger model, {size})"
    return {"model": larger.model, "downloadBytes": larger.download_bytes, "title": title}
