"""A remote model's key, from the editor's secret store. Each service has its own, so none goes to another."""

import asyncio
import os

from engine.checkpoints.download import Progress
from infill.models.remote.endpoint import service_of
from infill.suggesting.pipeline import Pipeline
from lsp_server.editor import Editor
from lsp_server.extensions import KEY
from lsp_server.loading import Load
from lsp_server.settings import ModelChoice


def with_stored_keys(load: Load, editor: Editor) -> Load:
    """A model reads its key from the environment as it loads, so the key is there only for that long."""
    loop = asyncio.get_running_loop()

    def keyed(choice: ModelChoice, progress: Progress) -> Pipeline:
        if not (found := service_of(choice.model)):
            return load(choice, progress)
        service, variable = found
        key = asyncio.run_coroutine_threadsafe(editor.ask(KEY, {"service": service}), loop).result()
        if not key or not isinstance(key, str):
            return load(choice, progress)
        inherited, os.environ[variable] = os.environ.get(variable), key
        try:
            return load(choice, progress)
        finally:
            del os.environ[variable]
            if inherited is not None:
                os.environ[variable] = inherited

    return keyed if editor.can("experimental.midfillKeys") else load
