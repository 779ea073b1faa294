"""Lines damaged at random, and each language's own parser to say whether the damage matters."""

import ast
import os
import random
import re
import subprocess
import tempfile
import warnings
from pathlib import Path

from infill.syntax.lexing import indentation

PROGRAMS = {"python": None, "javascript": "node", "go": "gofmt", "c": "gcc"}

_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|[-+*/%&|^<>=!:]+|\S""")
# gcc also refuses unknown names and wrong types, which no parser could.
_GCC_SYNTAX = re.compile(
    r"error: (expected|missing terminating|stray|unterminated|invalid suffix|invalid preprocessing"
    r"|.else. without|#include expects|macro names must|two or more data types)"
)


def damage(line: str, document: str, language: str, rng: random.Random) -> str:
    """One slip: a token dropped, doubled, swapped, replaced or added; a quote lost; in Python, an indent."""
    tokens = list(_TOKEN.finditer(line))
    index = rng.randrange(len(tokens))
    token = tokens[index]
    before, after = line[: token.start()], line[token.end() :]
    start = rng.randrange(len(document))
    stranger: str = rng.choice(_TOKEN.findall(document[start : start + 400]) or ["x"])
    kind = rng.choice(
        ["drop", "double", "swap", "replace", "add", "quote", *["indent"] * (language == "python")]
    )
    if kind == "drop":
        return before + after
    if kind == "double":
        return f"{before}{token[0]} {token[0]}{after}"
    if kind == "swap" and index + 1 < len(tokens):
        other = tokens[index + 1]
        return f"{before}{other[0]} {token[0]}{line[other.end() :]}"
    if kind == "replace":
        return before + stranger + after
    if kind == "add":
        return f"{before}{stranger} {token[0]}{after}"
    if kind == "quote" and (quotes := [at for at, character in enumerate(line) if character in "\"'"]):
        at = rng.choice(quotes)
        return line[:at] + line[at + 1 :]
    if kind == "indent":
        return " " * max(0, len(indentation(line)) + rng.choice([-4, -2, -1, 1, 2, 4])) + line.lstrip()
    return line


def judge(text: str, path: Path, package: Path, language: str) -> bool | None:
    """True if the language's own parser takes `text`, False if it refuses it, None for any other error."""
    if language == "python":
        with warnings.catch_warnings(action="ignore"):
            try:
                ast.parse(text)
            except SyntaxError:
                return False
        return True
    with tempfile.TemporaryDirectory() as folder:
        module = language == "javascript" and re.search(r"^(import|export) ", text, re.MULTILINE)
        file = Path(folder, "file" + (".mjs" if module else path.suffix))
        file.write_text(text, "utf-8")
        includes = [f"-iquote{at}" for at in (path.parent, package, package / "lib", package / "include")]
        command = {
            "javascript": ["node", "--check"],
            "go": ["gofmt", "-e"],
            "c": ["gcc", "-fsyntax-only", "-w", *includes],
        }[language]
        done = subprocess.run([*command, file], capture_output=True, env={**os.environ, "LC_ALL": "C"})
    if done.returncode and language == "c" and not _GCC_SYNTAX.search(done.stderr.decode(errors="replace")):
        return None
    return not done.returncode
