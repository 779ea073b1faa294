"""Credentials that are given to a name such as `password`, in code, in settings or on a command line."""

import re
from collections.abc import Iterator, Sequence

from infill.languages import language_named
from infill.project.secrets import assignments, fields
from infill.project.secrets.scanning import (
    LINE_ENDS,
    REST_OF_LINE,
    Evidence,
    Offsets,
    Word,
    evidence_of,
    line_before,
)

_CELL_MAGIC = re.compile(r"%%(?<![^\n]%%)[a-z]")  # at a line's start, but quicker to search for than `^%%`
# Before the name of an environment variable, in a shell, a notebook or a Dockerfile.
_ENVIRONMENT = re.compile(
    r"(?:%(?:set_)?env|\b(?:export|ENV|ARG|(?i:setenv|setx?)|env)|\s-e)(?: -\w+| \w+=\S*)*[ \t]+$|^\s*!"
    r"""|(?:\$env:|(?i:env)(?:iron)?[\[(]['"])$"""
)
_KEY_OR_TOKEN = re.compile(r"(?i)(?:\b|_)(?:key|token)$")
_SETTER = re.compile(r"(?i:\b(?:set|config|login \S+)|[\s'\"]-\w+)[ \t]+(?:\S*:)?$")
_SPACED = re.compile(
    r"""(?:[ \t]*(?:\\\s++|\n\s*- )|[ \t]++)(?:"([^"\n]*)|'([^'\n]*)|([^\s'"`=:<>|&{(\[$\\-][^\s'"`;]*+))"""
)
# The line's last word, if it is no plain one, perhaps after one other: `enable secret 0 ...`.
_LAST_WORD = re.compile(r"(?: [\w-]+)? (?=\S*\d)([^\s$<{=][^\s;]{3,});?[ ]*$", re.MULTILINE)


def values(text: str, words: Sequence[Word], language: str | None) -> Iterator[Offsets]:
    needs_quotes = not (language_named(language).bare_strings or _CELL_MAGIC.search(text))
    for word in words:
        evidence = evidence_of(word.text)
        if not (evidence or _KEY_OR_TOKEN.search(word.text)):
            continue
        line = line_before(text, word.start)
        in_shell = "env." in word.text or _ENVIRONMENT.search(line[-200:]) is not None
        # In code, `CACHE_KEY` is seldom secret. In the environment it usually is.
        if _KEY_OR_TOKEN.search(word.text) and (in_shell or (word.text.isupper() and not needs_quotes)):
            evidence = Evidence.SURE
        if evidence:
            is_bare = in_shell or not needs_quotes
            yield from assignments.values(text, word, line, evidence, is_bare=is_bare)
            yield from _spaced(text, word, line, evidence, in_shell=in_shell, is_bare=is_bare)
            yield from fields.values(text, word, line, evidence)


def _spaced(
    text: str, name: Word, line: str, evidence: Evidence, *, in_shell: bool, is_bare: bool
) -> Iterator[Offsets]:
    """`ENV PASSWORD ...`, `--password ...`, `requirepass ...`, `config set password ...`."""
    if is_bare and evidence is Evidence.SURE and (last := _LAST_WORD.match(text, name.end)):
        yield last.span(1)
    if value := _SPACED.match(text, name.end):
        group = value.lastindex or 0
        is_setting = is_bare and (not line.strip(" \t#;") or _SETTER.search(line[-80:]))
        if (
            (in_shell or name.text.startswith("-") or (is_setting and LINE_ENDS.match(text, value.end())))
            or name.text in ("requirepass", "masterauth")
        ) and evidence.admits(value[group]):
            rest = in_shell and group == 3 and REST_OF_LINE.match(text, value.end(), value.end() + 300)
            yield value.start(group), rest.end() if rest else value.end(group)
