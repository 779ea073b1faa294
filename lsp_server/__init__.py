"""The language server: documents, positions, cancelling and settings. `midfill lsp` runs it.

State changes only on the main loop. The one worker thread gets an immutable snapshot.
`connection` is the one place that answers, cancels and catches; `documents` the one that converts positions.
A key passes through `workspace`, `requests`, `worker`, `completions` and `snapshot`, and on into `infill`.
"""

from lsp_server.process import main

__all__ = ["main"]
