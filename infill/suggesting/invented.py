"""What a model cannot know, and so must copy from the user's code or leave out."""

import re
from functools import cached_property

from infill.models.context import Context

_REDACTED = re.compile(
    r"(?<![\w<])<(?:NAME|EMAIL|PASSWORD|KEY|USERNAME|IP_ADDRESS|URL|SECRET|SSH_KEY|PHONE)\b"
)
"""What stands in for personal data in the code that models are trained on."""
_IDENTIFIER = re.compile(
    r"""
      (?: \w://[^\s"'`<>/]+ /[^\s"'`<>]*? (?<=[/=\#_-]) \d{2,} (?![\d.])  # a number in a URL's path
        | (?i: \b(?:issues?|bug|pull|PR|ticket|fix(?:es|ed)?|closes|see)\s\# | \b(?:gh|bpo)- ) \d+
        | \bCVE-\d{4}-\d+
        | \b[0-9a-f]{8} (?:-[0-9a-f]{4}){2} [-0-9a-f]*  # a UUID
        | (?<![\w\#]) (?=[a-f]*\d) (?=\d*[a-f]) (?!0b[01]+\b) (?!\d+[ef]\d*\b) [0-9a-f]{7,} \b  # a hash
      )""",
    re.VERBOSE,
)
_VALUE = re.compile(r"""[^"'`\n]*""")
_LEAST_OPENING = 8


class Inventions:
    """For one request. Give it the candidates best first."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._line = context.before[context.before.rfind("\n") + 1 :][-300:]
        self._personal: set[str] = set()
        """The starts of fills after which the model expects personal data."""

    def first(self, fill: str) -> int | None:
        """Where the fill makes up an id, a hash or someone's data, or starts its file over."""
        text, typed = self._line + fill, len(self._line)
        places = []
        for found in _REDACTED.finditer(text):
            if found.end() > typed and found[0] not in self._known:
                places.append(max(0, found.start() - typed))
                self._personal.add(fill[: places[-1]])
        for start in filter(fill.startswith, self._personal):
            if (value := _VALUE.match(fill, len(start))) and value[0] not in self._known:
                places.append(len(start))
        for found in _IDENTIFIER.finditer(text):
            if found.end() > typed and not re.search(rf"{re.escape(found[0])}(?!\w)", self._known):
                places.append(max(0, found.end() - typed - len(re.split(r"\W", found[0])[-1])))
        if self._opening and (again := f"\n{text}\n".find(f"\n{self._opening}\n")) >= 0:
            places.append(max(0, again - typed))
        return min(places, default=None)

    @cached_property
    def _known(self) -> str:
        context = self._context
        return "\0".join([context.before, context.after, *(each.text for each in context.related)])

    @cached_property
    def _opening(self) -> str:
        """The file's first line, at the end of a file. A model that is done there begins the next one."""
        context = self._context
        first, *others = context.before.lstrip("\n").split("\n")[:-1] or [""]
        once = len(first) >= _LEAST_OPENING and len(others) > 1 and first not in others
        return first if once and not context.after.strip() and not first.startswith("@") else ""
