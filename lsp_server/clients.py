"""What a client can take, from its capabilities and, where those mislead, from its name."""

import re
from dataclasses import dataclass
from typing import Literal

from lsprotocol import types

from lsp_server.documents import ENCODINGS

Snippets = Literal["none", "simple", "all"]
"""`simple`: one line, inserted at the cursor. Editors indent a snippet's later lines anew, and Neovim's own
inline completion ignores a snippet's range."""

_LSP4IJ = re.compile(r"\(build [A-Z]+-\d|intellij|lsp4ij", re.IGNORECASE)
"""It goes by the IDE's name, with a version such as "PyCharm (build PY-251.1)"."""


@dataclass(frozen=True)
class Client:
    encoding: str
    covers: bool
    """Whether ghost text can replace text right of the cursor. LSP4IJ keeps that, whatever the range."""
    inline_snippets: Snippets
    menu_snippets: Snippets

    @classmethod
    def of(cls, params: types.InitializeParams) -> "Client":
        capabilities, info = params.capabilities, params.client_info
        name = f"{info.name} {info.version or ''}" if info else ""
        is_lsp4ij = bool(_LSP4IJ.search(name))
        in_menu = declares(capabilities, "text_document.completion.completion_item.snippet_support")
        menu: Snippets = "simple" if in_menu else "none"
        # LSP has no capability for snippets in ghost text. These two would show a snippet's source.
        inline = "none" if is_lsp4ij or name.lower().startswith("emacs") else menu
        if declares(capabilities, "experimental.midfillSnippets"):
            inline = "all"
        return cls(_encoding(capabilities), not is_lsp4ij, inline, menu)


def declares(capabilities: types.ClientCapabilities, path: str) -> bool:
    found: object = capabilities
    for name in path.split("."):
        found = found.get(name) if isinstance(found, dict) else getattr(found, name, None)
    return bool(found)


def _encoding(capabilities: types.ClientCapabilities) -> str:
    """UTF-16 whenever it is offered: some plugins, such as copilot-lsp, count in it whatever was agreed."""
    offered = (capabilities.general and capabilities.general.position_encodings) or ()
    names: list[str] = [getattr(kind, "value", kind) for kind in offered]
    return "utf-16" if "utf-16" in names else next((name for name in names if name in ENCODINGS), "utf-16")
