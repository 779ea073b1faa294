"""All that a remote model is told of a cursor. No other text of the user's goes into a request."""

import re
from dataclasses import dataclass

from infill.languages import language_named
from infill.models.context import Context
from infill.models.interface import Control
from infill.project.secrets import masked
from infill.request import Snippet
from infill.text.surrogates import without_surrogates

_TOKENS = {"fast": 1024, "balanced": 2048, "best": 4096}
_CHARACTERS_A_TOKEN = 4
_SNIPPETS_OF_A_KIND = 4


@dataclass(frozen=True)
class RemoteGap:
    before: str
    after: str
    others: tuple[Snippet, ...] = ()
    """The project's snippets, then the imports and signatures that lie above `before`."""
    language: str | None = None
    max_tokens: int = 1
    stop: str = "\n"

    @classmethod
    def of(cls, context: Context, control: Control) -> "RemoteGap":
        def clean(text: str) -> str:
            return masked(without_surrogates(text), context.language)

        room = (control.context_tokens or _TOKENS[control.effort]) * _CHARACTERS_A_TOKEN
        # Masked as one text and before it is cut, since the cursor or the cut may lie inside a credential.
        whole, cursor = clean(context.before + context.after), len(context.before)
        before = _last_lines(whole[:cursor], room * 3 // 4)
        outline = "".join(f"{line}\n" for up, line in context.outline if up > before.count("\n"))
        # What changes with each key would make the server read everything again.
        kinds = dict.fromkeys(each.kind for each in context.related if each.kind != "typed")
        others = [
            snippet
            for kind in kinds
            for snippet in [each for each in context.related if each.kind == kind][:_SNIPPETS_OF_A_KIND]
        ]
        return cls(
            before,
            _first_lines(whole[cursor:], room // 4),
            tuple(
                Snippet(without_surrogates(each.path), _first_lines(clean(each.text), room // 4))
                for each in (*others, Snippet("", outline))
                if each.text
            ),
            context.language,
            control.max_tokens or (256 if context.multiline else 64),
            "\n\n\n\n" if context.multiline else "\n",
        )

    def prompt(self) -> str:
        """For an API with no field for other code: that goes above `before`, as comments."""
        comment = _comment_marker(self.language)
        lines = [line for each in self.others for line in each.text.splitlines()] if comment else []
        return "".join(f"{comment} {line}\n" for line in lines) + self.before


def _comment_marker(name: str | None) -> str | None:
    language = language_named(name)
    if language.kind != "program" or not (language.grammar and language.line_comment):
        return None
    return next((each for each in ("//", "#", "--") if re.match(language.line_comment, f"{each} ")), None)


def _last_lines(text: str, room: int) -> str:
    near = text[-room:]
    return near.partition("\n")[2] if len(text) > room and "\n" in near else near


def _first_lines(text: str, room: int) -> str:
    return text if len(text) <= room else text[: text.rfind("\n", 0, room) + 1 or room]
