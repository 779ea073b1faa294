"""Whatever a model writes, wherever the cursor is, an edit keeps the user's text and breaks nothing."""

import ast
import json
import re
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tree_sitter import Parser

from infill.cleanup.vetting import Site, Vetted
from infill.syntax import Parsers, load_grammar

pytestmark = pytest.mark.slow

DOCUMENTS = {
    "python": '''import os

@cache
def f(a, b=(1, 2)):
    """Adds (a)."""
    for x in a:
        if x[0] > b:
            log(":(", g(x))
        else:
            continue
    return {"é": [a, b]}

class A:
    def g(self):
        try:
            h()
        except E:
            pass
''',
    "javascript": """function f(a, b) {
  // Adds (a).
  for (const x of a) {
    if (x[0] > b) {
      log(":(", g(x));
    }
  }
  return { é: [a, `${b}`] };
}
""",
    "go": """package p

func f(a []int) int {
\tfor _, x := range a {
\t\tlog(":(", g(x))
\t}
\treturn a[0]
}
""",
    "json": '{\n  "a": [1, 2],\n  "b": {"c": ":("}\n}\n',
}
PARSERS = Parsers()
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=600)


@st.composite
def fills(draw):
    """A document less a stretch, and that stretch with tokens or more of the document after it."""
    language = draw(st.sampled_from(sorted(DOCUMENTS)))
    document = DOCUMENTS[language]
    start = draw(st.integers(0, len(document)))
    end = start + draw(st.sampled_from([0, 0, 1, 3, 10, 30]))
    tokens = sorted({*re.findall(r"\w+|\s+|.", document), "\0", "\ud800", "\r", "\t"})
    noise = "".join(draw(st.lists(st.sampled_from(tokens), max_size=5)))
    raw = document[start : end + draw(st.sampled_from([-2, 0, 0, 1, 20]))] + noise
    return language, document[:start], raw, document[end:], draw(st.booleans())


def parses(text, language):
    try:
        if language == "python":
            with warnings.catch_warnings(action="ignore"):
                ast.parse(text)
    except SyntaxError:
        return False
    return (
        language == "python"
        or not Parser(load_grammar(language)).parse(f"{text}\n".encode()).root_node.has_error
    )


@seeded
@given(fills())
def test_an_edit_removes_none_of_the_users_text(fill):
    language, prefix, raw, suffix, may_cover = fill
    edit = Site(PARSERS, prefix, suffix, language, may_cover=may_cover).vet(raw)
    if isinstance(edit, Vetted):
        written = iter(edit.text)
        assert all(character in written for character in suffix[: edit.covers])
        assert "\n" not in suffix[: edit.covers]
        assert may_cover or not edit.covers
        assert edit.text.strip()
        assert not re.search("[\0\r\ud800]", edit.text)
    else:
        assert edit.error_at is None or 0 <= edit.error_at <= len(raw)


@seeded
@given(fills())
def test_an_edit_adds_no_error_beyond_being_unfinished(fill):
    language, prefix, raw, suffix, may_cover = fill
    edit = Site(PARSERS, prefix, suffix, language, may_cover=may_cover).vet(raw)
    if not isinstance(edit, Vetted) or not parses(prefix + suffix, language):
        return
    result = prefix + edit.text + suffix[edit.covers :]
    assert edit.syntax in ("valid", "incomplete")
    assert edit.syntax != "valid" or parses(result, language)
    if edit.syntax == "incomplete" and language == "json":
        # A second opinion on "unfinished": the standard library reads as far as the edit's last token.
        try:
            json.loads(prefix + edit.text, strict=False)
        except json.JSONDecodeError as error:
            assert (
                re.fullmatch(r'\s*|".*|[\w.-]+', (prefix + edit.text)[error.pos :], re.DOTALL)
                or "Extra" in error.msg
            )
