"""Reads prompts that a client has laid out for a fill-in-the-middle model, as Zed does."""

import re
from dataclasses import dataclass

from engine.errors import MidfillError
from infill.models.remote.fim_formats import FIM_FORMATS
from infill.request import Snippet

_FILE_MARKER = re.compile(r"<\|file_sep(?:arator)?\|>|<file_sep>|<filename>")
_REPOSITORY_MARKER = re.compile(r"<\|?repo_?name\|?>")
_BLANK_SUFFIX = "<|endoftext|>"
"""What Continue sends for none."""


@dataclass(frozen=True)
class Prompt:
    prefix: str
    suffix: str
    files: tuple[Snippet, ...] = ()
    """Other code that came with it, the newest last."""


def read_prompt(text: str, suffix: str | None) -> Prompt:
    """Markers count only if no suffix was sent apart, and they frame the whole text. Else they are code."""
    if suffix:
        return Prompt(text, "" if suffix == _BLANK_SUFFIX else suffix)
    for above, prefix, below in filter(None, (fim.split(text) for fim in FIM_FORMATS)):
        start, *files = _FILE_MARKER.split(above)
        if not start or _REPOSITORY_MARKER.match(start):
            named = (file.partition("\n") for file in files)
            return _checked(Prompt(prefix, below, tuple(Snippet(path, code) for path, _, code in named)))
    return _checked(Prompt(text, ""))


def _checked(prompt: Prompt) -> Prompt:
    # Zed would put the fill in place of the whole region around that marker.
    if "<|user_cursor" in prompt.prefix:
        raise MidfillError("this prompt asks for a rewrite, not a fill: set Zed's prompt_format to qwen")
    return prompt
