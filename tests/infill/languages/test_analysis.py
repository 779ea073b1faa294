import pytest

from infill.languages import analyse
from infill.languages.captures import PAGE


@pytest.mark.parametrize("language", [None, "markdown", "sql", "cobol"])
def test_without_scopes_nothing_is_bound(language):
    analysis = analyse('x = a.x + "x"', language)
    assert not analysis.has_scopes
    assert [word.role for word in analysis.named("x")] == ["name", "member", "string"]
    assert not any(map(analysis.binding, analysis.named("x")))
    assert analysis.lookup("x", 3) is analysis.call_at(3) is analysis.owner(analysis.at(6)) is None
    assert analysis.calls("x") == analysis.wildcards == analysis.visible(3) == []


def test_a_text_that_takes_too_long_to_parse_has_no_scopes():
    assert not analyse("slow = f(1)\n" * 5000, "python", seconds=0).has_scopes


def test_roles():
    analysis = analyse("from x import x as y\nf(x, a.x, x='x')  # x\n", "python")
    roles = [word.role for word in analysis.named("x")]
    assert roles == ["other", "imported", "name", "member", "keyword", "string", "comment"]


def test_a_scope_reaches_across_pages():
    code = "def f(x):\n" + "    print(x)\n" * PAGE + "print(x)\n"
    analysis = analyse(code, "python")
    assert analysis.uses(analysis.lookup("x", 20)) == analysis.named("x")[:-1]


@pytest.mark.parametrize(
    ("language", "code", "renamed", "rekeyed"),
    [
        ("javascript", "f({ x });", "x: y", "y: x"),
        ("javascript", "const { x = 1 } = a;", "x: y", "y: x"),
        ("typescript", "import { x } from 'a';", "x as y", "y as x"),
        ("typescript", "export { x };", "y as x", "x as y"),
        ("python", "from a import x", "x as y", "y as x"),
        ("rust", "fn f() { S { x } }", "x: y", "y: x"),
        ("ruby", "f(x:)", "x: y", "y: x"),
        ("csharp", "var a = new { x };", "x = y", "y = x"),
        ("python", "f({x})", "y", "y"),
    ],
)
def test_a_shorthand_is_spelled_out(language, code, renamed, rekeyed):
    (word,) = analyse(code, language).named("x")
    assert (word.renamed("y"), word.rekeyed("y")) == (renamed, rekeyed)


def test_what_is_visible():
    code = "import os\ndef f(a):\n    b = 1\ndef g(c):\n    return c\n"
    assert [each.name for each in analyse(code, "python").visible(len(code) - 2)] == ["c", "os", "f", "g"]


def test_imports_name_their_source():
    analysis = analyse("from .a import b\nfrom c.d import *\nimport e.f as g\n", "python")
    assert [analysis.lookup(name, 0).definitions[0].source for name in "bg"] == [".a", "e.f"]
    assert analysis.wildcards == ["c.d"]


def test_a_nested_import_has_its_whole_path():
    analysis = analyse("use crate::{a::{self, b, c as d, *}, e::f, g::*};\n", "rust")
    sources = [analysis.named(name)[0].source for name in "abcdf"]
    assert sources == ["crate", "crate::a", "crate::a", "crate::a", "crate::e"]
    assert analysis.wildcards == ["crate::a", "crate::g"]


def test_an_owner_is_known_by_name_in_a_file_that_does_not_define_it():
    analysis = analyse("from a import Cache\nc = Cache()\nc.get(os.environ.get(make().get))\n", "python")
    assert [analysis.owner(word) for word in analysis.named("get")] == ["Cache", None, None]


@pytest.mark.parametrize(
    ("language", "code", "fits"),
    [
        (
            "python",
            "def f(a, b=1): pass\nf(); f(1); f(1, 2); f(1, 2, 3); f(b=1); f(1, a=1); f(*c)",
            "-++---+",
        ),
        ("python", "def f(a, *b, c, **d): pass\nf(1, 2, 3); f(1, 2, c=3); f(a=1, c=2, e=3)", "-++"),
        ("python", "def f(a, *, b): pass\nf(1, 2); f(1, b=2); f(1, b=2, c=3)", "-+-"),
        ("python", "class A:\n    def f(self, a): self.f(1); self.f(1, 2)", "+-"),
        ("python", "class A:\n    @staticmethod\n    def f(a): A.f(1); A.f()", "+-"),
        ("python", "class f:\n    def __init__(self, a): f(1); f()", "+-"),
        ("javascript", "const f = ({ a, b }, c = 1, ...d) => 1; f(); f(1); f(1, 2, 3, 4);", "-++"),
        ("typescript", "function f(this: A, a: B<C, D>, b?: E) {} f(); f(1 /* c */); f(1, 2, 3);", "-+-"),
        ("go", "func f(a, b int, c ...int) { f(1); f(1, 2); f(1, 2, 3, 4); f(g()) }", "-+++"),
        ("rust", "impl S { fn f(&self, (a, b): P) { self.f(); self.f(p); } }", "-+"),
        ("java", "class f { f(int a, int... b) { new f(); new f(1, 2, 3); } }", "-+"),
        ("c", "int *f(void) { f(); f(1); }", "+-"),
        ("cpp", "void A::f(int a, int b = 1) { f(); f(1); f(1, 2, 3); }", "-+-"),
        ("csharp", "class A { void f(int a, int b = 1) { f(b: 1); f(b: 1, a: 2); } }", "-+"),
        ("php", "<?php function f($a, $b = 1) { f(b: 1); f(1); f(...$c); }", "-++"),
        ("ruby", "def f(a, b:, &c)\n  f(1, 2)\n  f(1, b: 2, &c)\nend", "-+"),
        ("lua", "local function f(a, b) f(1); f(1, 2, 3) end", "+-"),
        ("kotlin", "fun f(a: Int, b: Int = 1) {\n  f(b = 1)\n  f(1)\n}", "-+"),
    ],
)
def test_which_calls_fit_a_signature(language, code, fits):
    analysis = analyse(code + "\n", language)
    (signature,) = analysis.signatures("f")
    assert "".join("-+"[signature.accepts(call)] for call in analysis.calls("f")) == fits


def test_the_innermost_call_and_signature_at_an_offset():
    code = "@cache\ndef f(a=g(h(1), k=2)): pass\n"
    analysis = analyse(code, "python")
    assert [analysis.call_at(code.index(at)).callee.name for at in "12"] == ["h", "g"]
    assert [each.keyword for each in analysis.call_at(code.index("2")).arguments] == ["", "k"]
    assert analysis.signature_at(code.index("1")).decorated
    assert analysis.call_at(0) is None


def test_a_pair_needs_no_grammar():
    code = 'oops ) f(a, "),", Map<b, c>, [d, e] // f,\n,) ('
    pair = analyse(code, None).pair(code.index("a"))
    assert [code[start:end] for start, end in pair.items] == ["a", '"),"', "Map<b, c>", "[d, e]"]
    assert analyse(code, None).pair(len(code)) is None
