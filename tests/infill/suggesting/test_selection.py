"""What an editor is offered when the model's fill would not fit as it stands. None: nothing."""

import pytest

from infill.request import Snippet
from infill.suggesting.pipeline import Pipeline
from tests.infill.scripted import Scripted, offered

A, I = True, False  # noqa: E741 - automatic, invoked


def check(language, document, fill, automatic, expected, **options):
    lines = offered(Scripted(fill), document, language, automatic=automatic, **options)
    assert lines == ([] if expected is None else [expected])


@pytest.mark.parametrize(
    ("language", "document", "fill", "automatic", "expected"),
    [
        ("python", 'a = f"{host}/api/one"\nc = f"{‸}"', 'host}/api/¦two"', A, 'c = f"{host}/api"'),
        ("python", 'a = f"{host}/api/one"\nc = f"{‸}"', "host}/api/", A, 'c = f"{host}/api/"'),
        ("javascript", "const c = `${‸}`;", "host}/api/", A, "const c = `${host}/api/`;"),
        ("ruby", 'c = "#{‸}"', "host}/api", A, 'c = "#{host}/api"'),
        ("python", 'c = "{‸}".format(a=1)', "a}/b", A, 'c = "{a}".format(a=1)'),
        ("html", '<p class="a">Two</p>\n<p ‸></p>', 'class="a">Three', A, '<p class="a">Three</p>'),
        ("html", '<p class="a">Two</p>\n<p ‸></p>', 'class="a">Three</p>', I, '<p class="a">Three</p>'),
        ("xml", "<r>\n<a ‸/>\n</r>", 'b="c"/>', A, '<a b="c"/>'),
        ("html", "<td><b>2</b></td>\n<td>‸</td>", "<b>3", A, "<td><b>3</b></td>"),
        ("html", "<td><b>2</b></td>\n<td>‸</td>", "<b>3</b></td>", A, "<td><b>3</b></td>"),
        ("html", "<td><b>2</b></td>\n<td>‸</td>", "<b>3¦</b>", A, None),
        ("vue", "<template>\n<p>{{ ‸ }}</p>\n</template>", "f(user¦.name)", A, None),
        ("vue", '<template>\n<a @click="‸"></a>\n</template>', "open(user¦.id)", A, '<a @click="open"></a>'),
        ("svelte", "<li>‸</li>", "{user¦.name}", A, None),
        ("javascript", "<ul>\n<li>{u.name}</li>\n<li>‸</li>\n</ul>", "{u¦.age}", A, None),
        ("javascript", "<ul>\n<li>{u.name}</li>\n<li>‸</li>\n</ul>", "{u", A, None),
        ("tsx", "x = <p>\n  <span>a</span>\n  <span>b</span>\n  ‸\n</p>;", "</span>", I, None),
        ("html", "<div>\n  <p>a</p>\n  ‸\n</div>", "</div>", I, None),
        ("html", "<div>\n  <p>a</p>\n‸\n", "</div>", I, "</div>"),
        ("javascript", "it('a', () => {\n  go();\n});\nit('b', ‸)", "() => {", A, "it('b', () => {})"),
        ("lua", "it('a', function()\n  go()\nend)\nit('b', ‸)", "function()", A, "it('b', function() end)"),
        ("go", 'func f() {\n\tt.Run("b", ‸)\n}', "func(t *T) {", I, '\tt.Run("b", func(t *T) {})'),
        (
            "javascript",
            "const b = items.‸.length;",
            "filter((x) => x",
            I,
            "const b = items.filter((x) => x).length;",
        ),
        ("python", 'x = [\n{"id": 2, "name": "bob"},\n{‸},\n]', '"id": 3, "name": "¦cy"', A, '{"id": 3},'),
        (
            "python",
            "if response.status_code ‸ 429:\n    pass",
            "== 200",
            I,
            "if response.status_code == 429:",
        ),
        ("java", "class A { int f() {\nreturn a ‸ b;\n} }", "+ 1", I, "return a + b;"),
        ("python", "print(‸)", "len(xs¦)", A, "print(len)"),
        ("python", "print(‸)", "total  # all", I, "print(total)"),
        ("rust", "fn f() {\nlet a: Vec<‸>\n}", "Option<u8>> = g();", A, "let a: Vec<Option<u8>> = g();"),
        ("css", "a {\n  color: rgb(‸);\n}", "1, 2, calc(3¦ * 2));", A, "  color: rgb(1, 2, calc);"),
        ("yaml", "a: [‸]\n", 'one, "tw¦o"]', A, "a: [one]"),
        ("toml", "a = { ‸ }\n", 'b = 1, c = "¦d"', A, "a = { b = 1 }"),
        ("sql", "SELECT ‸ FROM t;", "name, count(¦*)", A, "SELECT name, count FROM t;"),
        ("kotlin", "println(‸)", 'name + "Hel¦lo")', A, "println(name)"),
        ("python", "x = a ‸ b", "if c", I, None),
        ("swift", 'print("\\(‸)")', "a) b", A, 'print("\\(a) b")'),
        ("kotlin", "val a = f(‸, 2)", "one)", I, "val a = f(one, 2)"),
        # At the end of its line a fill may be unfinished, even past the closers that it covers.
        ("javascript", "if (‸)\n", "ready) {", A, "if (ready) {"),
        ("python", "if ready‸  # why\n", " and steady", A, "if ready and steady  # why"),
        ("html", "<ul>\n  ‸\n</ul>", '<li class="a">', A, '  <li class="a">'),
    ],
)
def test_a_line_joins_up(language, document, fill, automatic, expected):
    check(language, document, fill, automatic, expected)


@pytest.mark.parametrize(
    ("fill", "shown"), [("number {\n  return 1;", "number {"), ("number {\n  return 1;\n}",) * 2]
)
def test_a_blocks_lines_are_offered_only_with_its_closer(fill, shown):
    lines = offered(Scripted(fill), "function one(): ‸", "typescript", automatic=True, span="auto")
    assert lines == ["function one(): " + shown]


def test_the_model_is_told_where_to_mend():
    model = Scripted("== 200", "==", "(1")
    offered(model, "if status ‸ 429:\n    pass", "python")
    assert model.faults[:2] == [2, None] and model.faults[2] is not None


def test_each_alternative_joins_up():
    fills = ("a, b", '"c', "[d", "e)")
    assert offered(Scripted(*fills), "f(‸)", "python") == ["f(a, b)", "f(e)", "f([d])"]


def test_what_is_left_after_typing_along_joins_up():
    pipeline = Pipeline(model := Scripted("items.filter((x) => x.ok"))
    assert offered(pipeline, "a = ‸\n", "javascript", automatic=True) == ["a = items.filter((x) => x.ok"]
    model.fills = ()
    assert offered(pipeline, "a = items.filter(‸)\n", "javascript", automatic=True) == [
        "a = items.filter((x) => x.ok)"
    ]
    assert offered(pipeline, "a = items.‸\n", "javascript", automatic=True, names=("map",)) == []


@pytest.mark.parametrize(
    ("language", "document", "fill", "expected"),
    [
        ("html", "<script>\nf(‸)\n</script>", "a b", "f(a)"),
        ("html", "<script>\n‸\n</script>", "if (a < b) go();", "if (a < b) go();"),
        ("html", "<script>\n‸\n</script>", "</script>", None),
        ("html", "<style>\na { top: ‸; }\n</style>", "calc(1px", "a { top: calc(1px); }"),
        ("vue", '<script setup lang="ts">\n‸\n</script>', "let a: number = 1;", "let a: number = 1;"),
        ("svelte", "<script>\n‸\n</script>", "let = = 1;", None),
        ("markdown", "Try:\n\n```python\nx = ‸\n```\n", "= 1", None),
        ("markdown", "- Try:\n  ```py\n  x = ‸\n  ```\n", "f(1)", "  x = f(1)"),
        ("markdown", "```js\ngo();\n‸", "```", "```"),
        ("markdown", "```js\ngo();\n```\nIt's ‸\n", "= not code", "It's = not code"),
        ("markdown", "See [this](‸)", "a.md) and more", "See [this](a.md) and more"),
        ("python", "!cat data/a.csv\n!cat data/b.csv\n!cat ‸", "data/c.csv", "!cat data/c.csv"),
        ("python", "%load_ext ‸", "autoreload", "%load_ext autoreload"),
        ("python", "%pip install ‸\n", "-q numpy pandas", "%pip install -q numpy pandas"),
        ("python", "%%bash\ncd data\n‸", "ls -l *.csv | wc -l", "ls -l *.csv | wc -l"),
        ("python", "%%bash\ncd data\n‸", "fi", None),
        ("python", "%%time\nx = ‸", "a b c d", "x = a"),
        ("python", "!ls (\n%time f()\nx = ‸\n!ls\n", "g(1)", "x = g(1)"),
        ("python", "a = row['id']\nprint(f'id {row[‸]}')", "'id']}')", "print(f'id {row[\"id\"]}')"),
    ],
)
def test_code_inside_other_code_is_judged_as_what_it_is(language, document, fill, expected):
    check(language, document, fill, I, expected)


@pytest.mark.parametrize(
    ("language", "document", "fill", "automatic", "expected"),
    [
        ("python", 'name = "ann"\ncity = "paris‸"', '",', I, None),
        ("python", "size = 3‸\n", ",", I, None),
        ("python", 'x = [\n    "ann",\n    "bob‸"\n]', '",', I, '    "bob",'),
        ("javascript", "log(a);‸\n", " //", I, None),
        ("javascript", "log(a);‸\n", " // why", I, "log(a); // why"),
        ("javascript", "log(b);\nlog(a)‸\n", ";", I, "log(a);"),
        ("css", "a {\n  color: red;‸\n}", " {", I, None),
        ("go", "package p\nfunc f() {\n}‸\n", ";", I, None),
        ("java", "class A {\n  int a;\n  void f() {\n  }‸\n}", ";", I, None),
        ("javascript", "go();\nconst a = {\n}‸\n", ";", I, "};"),
        ("python", "import os\nimport sys\n‸", "import¦ re", A, None),
        ("python", "def f():\n    ‸", "return¦ 1", A, None),
        ("python", "def f():\n    ‸", "return", A, None),
        ("python", "def f(a):\n    if a:\n        ‸", "return", A, "        return"),
        ("typescript", "‸", "const¦ a = 1;", A, None),
    ],
)
def test_no_scraps(language, document, fill, automatic, expected):
    check(language, document, fill, automatic, expected)


@pytest.mark.parametrize(
    ("language", "document", "repeat", "new"),
    [
        ("python", "from os.path import join, ‸", "join", "split"),
        ("python", "import pandas as pd\nx = 1\nimport ‸", "pandas", "numpy"),
        ("python", "from a import (\n    b,\n    ‸\n)", "b,", "c,"),
        ("python", "from a import b\n‸", "from a import b", "from a import c"),
        ("python", "def f():\n    import a\ndef g():\n    import b, ‸", "b", "a"),
        ("typescript", 'import { a, ‸ } from "m";', "a", "b"),
        ("javascript", 'import a from "a";\nimport ‸', 'a from "a";', 'b from "b";'),
        ("go", 'package p\nimport (\n\t"fmt"\n\t"‸"\n)', 'fmt"', 'os"'),
        ("rust", "use std::io::{Read, ‸};", "Read", "Write"),
        ("java", "import java.util.List;\nimport java.util.‸", "List;", "Map;"),
        ("c", "#include <stdio.h>\n#include ‸", "<stdio.h>", "<stdlib.h>"),
    ],
)
def test_no_repeated_import(language, document, repeat, new):
    expected = offered(Scripted(new), document, language)
    assert expected and offered(Scripted(repeat, new), document, language) == expected


HANDLER = Snippet("types.ts", "export type MiddlewareHandler = () => void")
SEND = "def send(request):\n    raise A(request=request)\n\n"


@pytest.mark.parametrize(
    ("language", "document", "fill", "related", "expected"),
    [
        ("typescript", "const noop: Mi‸", "ddleware", HANDLER, "const noop: MiddlewareHandler"),
        ("python", "def f(matches):\n    return len(ma‸)", "tch)", None, "    return len(matches)"),
        ("go", "package p\nfunc f(matches []int) {\n\tg(ma‸)\n}", "tch)", None, "\tg(matches)"),
        ("python", "def f(matches):\n    for ma‸", "tch in matches:", None, "    for match in matches:"),
        ("python", "def f(matches):\n    ma‸", "tch", None, "    match"),
        (
            "python",
            "from requests.ada‸",
            "pter import",
            Snippet("requests/adapters.py", "adapter = None"),
            "from requests.adapters import",
        ),
        ("python", "import js‸", "on", Snippet("json_utils.py", "a = 1"), "import json"),
        (
            "python",
            SEND + "def check(error):\n    raise InvalidHeader(‸)",
            "error, request=request)",
            None,
            "    raise InvalidHeader(error)",
        ),
        (
            "python",
            "def f(s):\n    offset = 0\n    while ‸ < len(s):\n        pos += 1\n",
            "pos",
            Snippet("", "-    pos = 0\n+    offset = 0\n", "edit"),
            None,
        ),
    ],
)
@pytest.mark.parametrize("automatic", [A, I])
def test_names_exist(language, document, fill, related, automatic, expected):
    check(language, document, fill, automatic, expected, related=(related,) if related else ())


def test_an_undefined_name_loses_to_a_defined_one():
    document = "def f(s):\n    offset = 0\n    while ‸ < len(s):\n        pos += 1\n"
    assert offered(Scripted("pos", "offset"), document, "python")[0] == "    while offset < len(s):"


@pytest.mark.parametrize(
    ("document", "fills", "expected"),
    [
        ("a = xs.‸", ("size()", "length"), ["a = xs.length"]),
        ("a = xs.fi‸", ("lt(f)",), ["a = xs.filter(f)"]),
        ("xs.‸", ("extra = 1",), ["xs.extra = 1"]),
        ("a = xs.zz‸", ("top",), ["a = xs.zztop"]),
        ("a = xs.length‸", (" + 1",), ["a = xs.length + 1"]),
    ],
)
def test_the_language_servers_list_holds(document, fills, expected):
    assert offered(Scripted(*fills), document, "javascript", names=("length", "filter(…)")) == expected
