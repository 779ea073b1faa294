"""What the user can look up: which model is set, and what it would be sent."""

import asyncio

from lsprotocol import types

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
        remote = service_of(model)
        return {"service": remote[0] if remote else None}

    async def context(self, params: types.TextDocumentPositionParams) -> dict[str, str] | None:
        await self._configuration.known()
        if not (snapshot := self._workspace.snapshot(params.text_document.uri, self._configuration.settings)):
            return None
        return {"text": await asyncio.to_thread(preview, snapshot, snapshot.document.point(params.position))}
