"""Fills that are not worth reading: a lone keyword, or stray punctuation after a finished line."""

import re

from infill.syntax.blocks import CONTROL, Blocks, is_header
from infill.syntax.lexing import code_only, depth, unmatched
from infill.syntax.vicinity import Vicinity

_EMPTY_COMMENT = re.compile(r"[;,]?\s*(?://+|#+|--|/\*+|<!--)")
_SUFFIX = re.compile(r"\(\)|\[\]|\+\+|--|[?!]")
_GIVES_A_VALUE = re.compile(r"[^=!<>]=[^=]|\b(?:return|throw|export default|struct|enum|class|union|use)\b")

_OPENS_A_STATEMENT = re.compile(
    "import|from|use|using|package|export|def|class|func|function|fn|pub|public|private|protected|static|const|let"
    "|var|local|type|struct|async|await|if|for|while|with|raise|throw|assert|#include"
)


def is_lone_keyword(near: Vicinity, text: str) -> bool:
    """On a line of its own it says nothing yet. A `return` does, unless it is all of a function's body."""
    if (near.before + near.after).strip():
        return False
    if text.strip() == "return":
        header = near.above[-1] if near.above else ""
        return is_header(header, near.language) and not CONTROL.match(header)
    return bool(_OPENS_A_STATEMENT.fullmatch(text.strip()))


def is_scrap(near: Vicinity, text: str, covers: int) -> bool:
    """Whether it only adds punctuation or an empty comment. The caller checks that the line is finished."""
    written, covered = near.before + near.after[:covers], near.after[:covers]
    if near.after[covers:].strip() or not written.strip() or not text.startswith(covered):
        return False
    added = text[covers:].strip()
    if _EMPTY_COMMENT.fullmatch(added) and not (added == "--" and text[covers:] == added):
        return not code_only(written + ".", near.language).endswith((" ", '"'))
    code = code_only(near.before + text, near.language)[len(written) :].strip()
    if (
        code != added
        or not re.fullmatch(r"""[^\w\s"'`]{1,2}""", added)
        or unmatched(added, near.language).closers
    ):
        return False
    line = written.rstrip()
    if line.endswith((";", ",")):
        return True
    if added == ",":
        return not _in_a_list(near)
    if added == ";":
        return not _takes_a_semicolon(near, line)
    return not _SUFFIX.fullmatch(added) and not re.search(r"\w\Z", written)


def _in_a_list(near: Vicinity) -> bool:
    lines = "\n".join((*near.above, near.before + near.after))
    opened = unmatched(lines, near.language).openers
    neighbours = (code_only(line, near.language).rstrip() for line in near.above[-1:] + near.below[:1])
    if any(line.endswith(",") for line in neighbours):
        return True
    return bool(opened) and (lines[opened[-1]] != "{" or ":" in near.before)


def _takes_a_semicolon(near: Vicinity, line: str) -> bool:
    if line.endswith("}"):
        header = next((each for each in reversed(near.above) if depth(each) <= depth(line)), "")
        if not _GIVES_A_VALUE.search(line if "{" in line else header):
            return False
    others = [code_only(each, near.language).rstrip() for each in near.above + near.below]
    if not Blocks.of(near.language).semicolons or len(others) > 10:
        return any(each.endswith(";") for each in others)
    return True
