"""Whether a text leaves its document's blocks balanced, where other errors keep the tree from saying."""

import re
from collections import Counter

from infill.languages.lexer import Brackets
from infill.syntax.blocks import Blocks
from infill.syntax.lexing import code_only, depth, line_end


class Balance:
    """The blocks of a document, as seen from one place in it."""

    def __init__(self, document: str, place: int, language: str) -> None:
        blocks = Blocks.of(language)
        code = code_only(document, language) if blocks.keywords else ""
        opening, closing = [len(re.findall(pattern, code)) for pattern in blocks.keywords] or (0, 0)
        self._open_keywords = opening - closing
        brackets = Brackets(document, language, blocks.brackets)
        self._strays = Counter(document[at] for at in brackets.openers + brackets.closers)
        self.pair = brackets.innermost(place)
        """The innermost brackets around the place."""
        self.block_end = len(document)
        """The end of the line that closes them."""

        if self.pair:
            opener, closer = self.pair
            self._aligned = _lines_up(document, _phrase_start(document, brackets, opener), place, closer)
            self.block_end = line_end(document, closer)
        else:
            # At the top level, unless the place is in a block that is never closed.
            last_opener = max((start for start in brackets.openers if start < place), default=None)
            inside = last_opener is not None and "\n}" not in document[last_opener:place]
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
        return self._strays == before._strays and self._aligned


def _phrase_start(document: str, brackets: Brackets, opener: int) -> int:
    """In `if (a &&⏎ b) {` the brace belongs with the line of the `if`."""
    for start, end in reversed(brackets.pairs):
        if end < opener:
            if document.find("\n", end, opener) >= 0:
                break
            opener = start
    return opener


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
