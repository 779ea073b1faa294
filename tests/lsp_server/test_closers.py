"""What a suggestion opens, it closes: never twice, and with the cursor left inside."""

import re

import pytest

from infill import Suggestion
from infill.syntax import Checker, Parsers
from lsp_server.closers import closers_for
from midfill.bench.lsp_client import AUTOMATIC, position
from tests.lsp_server.editing import URI, Typist, items, open_marked

PARSERS = Parsers()
SNIPPETS = {"textDocument": {"completion": {"completionItem": {"snippetSupport": True}}}}
OURS = {"experimental": {"midfillStatus": True, "midfillSnippets": True}}


# The suggestion stands between « and ‸, and its closers between ‸ and ».
@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("javascript", "const out = paths.«join('‸')»\n"),
        ("javascript", "const s = «`a ${f(‸)}`»\n"),
        ("javascript", "const r = «/[(]/.test(‸)»\n"),
        ("javascript", "describe(«'x', () => {‸}»)\n"),
        ("javascript", "describe(«'x', () => {‸»\n  it();\n});\n"),
        ("javascript", "function f() {\n  if «(x) {‸}»\n}\n"),
        ("javascript", "function f() {\n  if «(x) {‸»\n    g();\n  } else {\n  }\n}\n"),
        ("javascript", "if «(x) {\n  g(‸)\n}»\n"),
        ("javascript", "f(«[ // all (of them‸\n]»)\n"),
        ("javascript", "// «don't (‸»\n"),
        ("javascript", "/*\n * «don't call f(‸»\n */\n"),
        ("javascript", "const s = `\n  «it's (‸»\n`;\n"),
        ("python", "print(«len(‸)»)\n"),
        ("python", 'print(«f"{a[‸]}"»)\n'),
        ("python", 'print("«a (b‸»")\n'),
        ("python", "print(«a) + f(b‸»)\n"),
        ("python", "g(\n    a, «f(‸)»)\n"),
        ("python", "x = «f(‸»a, b)\n"),
        ("python", "x = «f(‸»\n    a,\n)\n"),
        ("python", "x = g(«f(‸)»\n    a,\n)\n"),
        ("python", "for x in «range(‸)»\n    pass\n"),
        ("python", 'def f():\n    «"""Say ‸"""»\n'),
        ("python", 'def f():\n    """One.\n\n    «It\'s two."""‸»\n'),
        ("python", 'x = «"a\\"b‸"»\n'),
        ("python", "print(«total‸»\n"),
        ("java", "class A {\n  A(int a,\n      int b) «{‸»\n    f();\n  }\n}\n"),
        ("python", 'x = f«"a {b} c‸"»\n'),
        ("python", 'x = f"""\nTag«: {a.get("b"‸)}»\n"""\n'),
        ("python", 'x = f"""\nTag«: {a[‸]}»\n"""\n'),
        ("rust", "fn f«<'a>(x: &'a str‸)»\n"),
        ("go", "func f() {\n\t«for _, x := range xs {‸}»\n}\n"),
        ("html", '<a «href="‸"»>\n'),
        ("html", "<p>«it's (‸»</p>\n"),
        ("markdown", "See «(it's‸»\n"),
        ("markdown", "```python\n«print('‸')»\n```\n"),
        (None, "val x = «f(listOf(‸))»\n"),
        (None, "if «(x) {‸»\n  y()\n}\n"),
    ],
)
def test_closers(language, marked):
    prefix, text, closers, suffix = re.split("[«‸»]", marked)
    parses = Checker(PARSERS, prefix, suffix, language).check(text).status == "valid"
    assert closers_for(prefix, text, suffix, language, parses=parses) == closers


def offered(fresh, model, marked, text, covers=0, **initialize):
    fresh.initialize(**initialize)
    model.suggestions = [Suggestion(text, 0.9, "incomplete", covers)]
    [item] = items(fresh, fresh.inline(URI, open_marked(fresh, marked, language="javascript")))
    return item["insertText"]


def snippet(value):
    return {"kind": "snippet", "value": value}


def test_a_snippet_keeps_the_users_text_as_text(fresh, model):
    found = offered(fresh, model, "x = ‸", r"$1({a: '\d${b}", capabilities=SNIPPETS)
    assert found == snippet(r"\$1({a: '\\d\${b\}$0'\})")


@pytest.mark.parametrize(
    "client",
    [
        {},
        {"capabilities": SNIPPETS, "clientInfo": {"name": "emacs", "version": "GNU Emacs 30.1"}},
        {
            "capabilities": SNIPPETS,
            "clientInfo": {"name": "GoLand 2025.1", "version": "GoLand (build GO-251.2)"},
        },
    ],
)
def test_a_client_that_takes_no_snippet_gets_plain_text(fresh, model, client):
    assert offered(fresh, model, "paths.‸", "join('$", **client) == "join('$')"


@pytest.mark.parametrize(
    ("capabilities", "expected"), [(SNIPPETS, "{\r\n  f()\r\n}"), (OURS, snippet("{\r\n  f($0)\r\n\\}"))]
)
def test_several_lines_are_a_snippet_only_where_their_indent_is_safe(fresh, model, capabilities, expected):
    assert offered(fresh, model, "if (x) ‸\r\n", "{\r\n  f(", capabilities=capabilities) == expected


def test_the_menus_entry_is_closed_too(fresh, model):
    fresh.initialize({"completionMenu": True}, SNIPPETS)
    fresh.settled()
    model.suggestions = [Suggestion("in('", 0.9, "incomplete")]
    params = {"textDocument": {"uri": URI}, "position": position(open_marked(fresh, "paths.jo‸"))}
    [entry] = items(fresh, fresh.request("textDocument/completion", params))
    assert (entry["label"], entry["insertTextFormat"]) == ("join('')", 2)
    assert entry["textEdit"]["newText"] == "join('$0')"


@pytest.mark.parametrize(("later", "expected"), [("join(a, ‸", "'')"), ("join(a, ‸)", "''")])
def test_a_bracket_that_was_typed_along_is_closed_once(client, model, later, expected):
    def suggest(text):
        model.suggestions = [Suggestion(text, 0.9, "incomplete")]

    typist = Typist(client, "x = ‸")
    suggest("join(a, '")
    assert typist.offered(AUTOMATIC) == ["join(a, '')"]
    suggest("a, '")
    typist.make("x = " + later.replace("a, ", "")).offered()
    suggest("'")
    assert typist.make("x = " + later).offered() == [expected]
