"""The one spelling in which the model reads code, so that how a file was saved does not change its fill.

Vetting spells the fill as the file does again.
"""

import re
import unicodedata
from dataclasses import replace

from infill.models.context import Context

_INDENT = re.compile(r"(?m)^[ \t]*\t")


def canonical(text: str) -> str:
    """Accents composed, and a tab of indentation as four spaces."""
    text = unicodedata.normalize("NFC", text)
    return _INDENT.sub(lambda indent: indent[0].expandtabs(4), text) if "\t" in text else text


def canonical_context(context: Context) -> Context:
    in_a_line = "x" * bool(context.before.rpartition("\n")[2].strip())  # then `after` starts with no indent
    return replace(
        context,
        before=canonical(context.before),
        after=canonical(in_a_line + context.after).removeprefix(in_a_line),
        outline=tuple((up, canonical(line)) for up, line in context.outline),
        related=tuple(replace(snippet, text=canonical(snippet.text)) for snippet in context.related),
    )
