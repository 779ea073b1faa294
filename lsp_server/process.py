"""The server as a process: it owns the standard streams, and ends promptly."""

import asyncio
import logging
import os
import sys
from typing import Any, BinaryIO

from lsp_server.loading import Load, load_pipeline
from lsp_server.server import serve
from lsp_server.settings import Settings


def main(load: Load = load_pipeline, **defaults: Any) -> int:
    """Serves LSP on standard input and output, then ends the process. `defaults` are fields of `Settings`."""
    source, sink = _claim_standard_streams()
    logging.basicConfig(format="midfill: %(message)s", level=logging.WARNING)
    # How long the worker's Python may keep the main loop from a key or an answer. The default is 5 ms.
    sys.setswitchinterval(0.001)
    try:
        code = asyncio.run(serve(source, sink, load, Settings(**defaults)))
    except KeyboardInterrupt:
        code = 130
    sys.stderr.flush()
    # A download or a pass may still run in native code, which an orderly exit would wait for or abort in.
    os._exit(code)


def _claim_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Moves the protocol to private descriptors, where no library, native or not, can read or write."""
    source = os.fdopen(os.dup(0), "rb", buffering=0)
    sink = os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return source, sink
