"""Whether a text leaves its document's blocks balanced, where other errors keep the tree from saying."""

import re
from collections import Counter

from infill.syntax.lexing import CLOSER_OF, code_only, depth

_DIRECTIVES = (r"(?m)^[ \t]*#[ \t]*if", r"(?m)^[ \t]*#[ \t]*endif")
_KEYWORDS = {
    "c": _DIRECTIVES,
    "cpp": _DIRECTIVES,
    "csharp": _DIRECTIVES,
    "bash": (r"(?m)(?:^|[;&|({]|\belse|\bthen|\bdo)\s*(?:if|case|do)\s", r"(?m)(?:^|;)\s*(?:fi|esac|done)\b"),
    "lua": (r"\b(?:if|do|function|repeat)\b", r"\b(?:end|until)\b"),
    "ruby": (
        r"(?m)(?:^|[=(])\s*(?:def|class|module|if|unless|while|until|case|begin)\b|\bdo\b",
        r"(?<![.:@])\bend\b(?!:)",
    ),
}
# A pattern's `)` has no opener.
_BRACKETS = {"bash": re.compile(r"[{}]")}
_ALL_BRACKETS = re.compile(r"[][(){}]")


class Balance:
    """The blocks of a document, as seen from one place in it."""

    def __init__(self, document: str, place: int, language: str) -> None:
        code = code_only(document, language)
        words = [len(re.findall(pattern, code)) for pattern in _KEYWORDS.get(language, ())]
        self._open_keywords = words[0] - words[1] if words else 0
        self._strays: Counter[str] = Counter()
        self._aligned: bool | None = None
        self.block_end = len(document)
        """The end of the line that closes the innermost bracket around the place."""

        stack: list[tuple[int, int]] = []  # Each opener's offset, and where its phrase began.
        last_closed = (-1, -1)
        for found in _BRACKETS.get(language, _ALL_BRACKETS).finditer(code):
            at = found.start()
            if found[0] in CLOSER_OF:
                # In `if (a &&⏎ b) {` the brace belongs with the line of the `if`.
                continues = last_closed[0] >= 0 and code.find("\n", last_closed[0], at) < 0
                stack.append((at, last_closed[1] if continues else at))
            elif stack and CLOSER_OF[code[stack[-1][0]]] == found[0]:
                start, phrase = stack.pop()
                last_closed = (at, phrase)
                if start < place <= at and self._aligned is None:
                    self._aligned = _lines_up(document, phrase, place, at)
                    self.block_end = document.find("\n", at) % (len(document) + 1)
            else:
                self._strays[found[0]] += 1
        self._strays.update(code[start] for start, _ in stack)
        if self._aligned is None:
            # At the top level, unless the place is in a block that is never closed.
            last_opener = max((start for start, _ in stack if start < place), default=None)
            inside = last_opener is not None and "\n}" not in code[last_opener:place]
            self._aligned = not inside and not depth(_line_to(document, place))

    @property
    def even(self) -> bool:
        return not self._strays and not self._open_keywords

    def settles(self, before: "Balance") -> bool:
        """Whether what is still unmatched was so before, and does not look like this place's doing."""
        if self._open_keywords and abs(self._open_keywords) >= abs(before._open_keywords):
            return False
        if not self._strays or self._strays < before._strays:
            return True
        return self._strays == before._strays and bool(self._aligned)


def _line_to(document: str, offset: int) -> str:
    return document[document.rfind("\n", 0, offset) + 1 : offset]


def _lines_up(document: str, opener: int, place: int, closer: int) -> bool:
    """Whether the indentation agrees that these brackets are a pair with the place between them."""
    closing = _line_to(document, closer)
    if closing.strip():
        return True
    inside = _line_to(document, place)
    indented = depth(inside) > depth(closing) or inside.lstrip().startswith(("#", "case ", "/"))
    return indented and depth(closing) == depth(_line_to(document, opener))
