import itertools
import warnings

import pytest

from infill.languages.parsers import SECONDS
from infill.syntax import Checker, Parsers
from infill.text.languages import NAMES
from tests.infill.marked import site

# A sound document; a whole line for it; a correct start; a line that nothing can mend.
SAMPLES = {
    "python": ("def f(a):\n    ‸\n    return a\n", "g(a)", "g(a,", "g(a b)"),
    "javascript": ("function f(a) {\n  ‸\n  return a;\n}\n", "g(a);", "if (a) {", "g(a b);"),
    "typescript": ("function f(a: A) {\n  ‸\n  return a;\n}\n", "let b: B = a;", "if (a) {", "let b: = a;"),
    "tsx": ("function f(a: A) {\n  ‸\n  return a;\n}\n", "g(<b>{a}</b>);", "g(<b>", "g(<b c=>a</b>);"),
    "go": ("package p\nfunc f(a A) {\n\t‸\n\th()\n}\n", "b := a", "if a {", "b := := a"),
    "rust": ("fn f(a: A) {\n    ‸\n    h();\n}\n", "let b = a;", "if a {", "let = a;"),
    "java": ("class A {\n  void f() {\n    ‸\n    h();\n  }\n}\n", "int b = 1;", "if (a) {", "int b = ;"),
    "c": ("void f(int a) {\n  ‸\n  h();\n}\n", "int b = a;", "if (a) {", "int b = ;"),
    "cpp": ("void f(int a) {\n  ‸\n  h();\n}\n", "auto b = n::g<int>(a);", "if (a) {", "auto b = ;"),
    "csharp": ("class A {\n  void F() {\n    ‸\n    H();\n  }\n}\n", "var b = 1;", "if (a) {", "var b = ;"),
    "ruby": ("def f(a)\n  ‸\n  a\nend\n", "g(a)", "if a", "g(a,, b)"),
    "php": ("<?php\nfunction f($a) {\n  ‸\n  h();\n}\n", "$b = $a;", "if ($a) {", "$b = = $a;"),
    "lua": ("function f(a)\n  ‸\n  return a\nend\n", "local b = a", "if a then", "local = a"),
    "bash": ("f() {\n  ‸\n  h\n}\n", 'echo "$a"', "if a; then", "a | | b"),
    "kotlin": ("fun f(a: A) {\n  ‸\n  h()\n}\n", "val b = a", "if (a) {", "val b = = a"),
    "swift": ("func f(a: A) {\n  ‸\n  h()\n}\n", "let b = a", "if a {", "let = a"),
    "json": ('{\n  ‸\n  "z": 0\n}\n', '"a": [1],', '"a": [', '"a" 1,'),
    "html": ("<ul>\n  ‸\n</ul>\n", "<li>{{ a > 1 }} && b</li>", "<li class=", "<li>a</b>"),
    "xml": ("<a>\n  ‸\n</a>\n", '<b c="d"/>', "<b>", "<b c=d/>"),
    "css": ("a {\n  ‸\n  top: 0;\n}\n", "color: red;", "color: rgb(1,", "color: red);"),
    "yaml": ("a:\n  ‸\n  z: 0\n", "b: [1]", "b: [1,", "b: c: d"),
    "toml": ("[a]\n‸\nz = 0\n", "b = [1]", "b = [1,", "b = = 1"),
    "sql": ("SELECT a\nFROM t\n‸\nORDER BY a;\n", "WHERE b = 1", "WHERE b IN (1,", "WHERE b IN (1,, 2)"),
    "vue": ("<template>\n  ‸\n</template>\n", '<a @click="go(1)">{{ b }}</a>', "<a :b=", "<a>b</i>"),
    "svelte": ("<div>\n  ‸\n</div>\n", "{#if a}<b>{c}</b>{/if}", "{#if a}", "<b>c</i>"),
}


def status(document, text, language="python"):
    return site(document, language).check(text).status


@pytest.mark.parametrize("language", NAMES)
def test_whole_unfinished_and_wrong_lines(language):
    document, *lines = SAMPLES[language]
    assert [status(document, line, language) for line in lines] == ["valid", "incomplete", "invalid"]


@pytest.mark.parametrize("language", NAMES)
def test_at_the_end_of_an_unfinished_file(language):
    document, whole, start, wrong = SAMPLES[language]
    document = document.partition("‸")[0] + "‸"
    assert status(document, whole, language) != "invalid"
    assert [status(document, line, language) for line in (start, wrong)] == ["incomplete", "invalid"]


@pytest.mark.parametrize("language", sorted(set(NAMES) - {"json", "xml", "yaml"}))
@pytest.mark.parametrize("above", [True, False])
def test_only_new_errors_count(language, above):
    document, whole, _, wrong = SAMPLES[language]
    other = document.removeprefix("<?php\n")
    broken, sound = document.replace("‸", wrong), other.replace("‸", whole)
    document = broken + sound + other if above else document + sound + other.replace("‸", wrong)
    assert [status(document, line, language) for line in (whole, wrong)] == ["valid", "invalid"]


@pytest.mark.parametrize(
    ("document", "text", "expected"),
    [
        ("a = 1\n‸\n", "  b = 2", "invalid"),
        ("if a:\n    b()\n‸\n", "  c()", "invalid"),
        ("if a:\n‸\n", "b()", "invalid"),
        ("def f():\n    a()\n‸\n    b()\n", "c()", "invalid"),
        ("if a:\n    b()\n‸\nelse:\n    c()\n", "d()", "invalid"),
        ("try:\n    a()\n‸\n", "b()", "invalid"),
        ("‸", "print 'a'", "invalid"),
        ("‸", "f(a=1, 2)", "invalid"),
        ("‸", "x = 1 +\n2", "invalid"),
        ("‸", "x.\ny", "invalid"),
        ("‸", "import os import sys", "invalid"),
        ("for a in b:\n    c()\n‸\n", "elif d:", "invalid"),
        ("f(‸)", "a)", "invalid"),
        ("x = (‸)", "a if b", "invalid"),
        ("f(a, ‸'b')", "help", "invalid"),
        ("for ‸ in xs", "x", "incomplete"),
        ("try:\n    f(‸)", "a", "incomplete"),
        ("def f(‸)", "a, b", "incomplete"),
        ("x = [\n    f(‸),", "a", "incomplete"),
        ("‸\ny = 2\n", "x =", "incomplete"),
        ("‸\ny = 2\n", "if x:", "incomplete"),
        ("‸\ny = 2\n", "try:\n    a()", "incomplete"),
        ("‸\ny = 2\n", "@cache", "incomplete"),
        ("‸\ny = 2\n", '"""Adds', "incomplete"),
        ("f(\n    ‸\n    b,\n)\n", "a", "incomplete"),
        ("def f():\n    c()\n    ‸\n        b()\n", "a()", "incomplete"),
        ("def f():\n    ‸\n        b()\n", "if a:", "valid"),
        ("if a:\n    b()\nelif c: d()\n‸\n    e()\n", "else:", "valid"),
        ("try:\n    a()\nexcept A:\n    b()\n‸\n    e()\n", "finally:", "valid"),
        ("match a:\n    case 1:\n        b()\n    ‸\n        c()\n", "case _:", "valid"),
        ("try:\n    def f():\n        ‸\n    def g(): ...\nexcept A:\n    pass\n", "a()", "valid"),
        ('x = """\n‸\ndef f(:\n"""\n', "any ) thing", "valid"),
        ("def f():\n    a = = 1\n    ‸\n", "b()", "valid"),
        ("def f():\n    ‸\n    c()\n    a = = 1\n", "b()", "valid"),
        ("def f():\n    ‸\n    c()\n    a = = 1\n", "b(", "incomplete"),
        ("def f(a b):\n    ‸\n", "c()", "valid"),
    ],
)
def test_python_gets_the_checks_that_its_grammar_lacks(document, text, expected):
    assert status(document, text) == expected


def test_python_warns_of_nothing():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert status("‸", r"x = '\d' if 1else 2") == "valid"
    assert not caught


@pytest.mark.parametrize(
    ("language", "document", "text", "expected"),
    [
        ("javascript", "function f() {\n  ‸\n}\n", "g(); }", "invalid"),
        ("javascript", "function f() {\n  g();\n‸\n", "} }", "invalid"),
        ("javascript", "function f() {\n  g();\n‸\n", "}", "valid"),
        ("javascript", "function f() {\n  g();\n‸\n", "h();", "incomplete"),
        ("javascript", "function f() {\n  ‸\n    g();\n  }\n}\n", "h();", "incomplete"),
        ("javascript", "function f() {\n  ‸\n    g();\n  }\n}\n", "if (a) { {", "incomplete"),
        ("javascript", "‸\n  g();\n} catch (e) {\n}\n", "try {", "valid"),
        ("java", "class A { void f() {\n‸\n  g();\n} catch (E e) {\n}\n} }", "if (a) {", "incomplete"),
        ("javascript", "‸\n  g();\n} finally {\n}\n", "if (a) {", "incomplete"),
        ("rust", "fn f() {\n‸\n  g();\n} else {\n}\n}\n", "while a {", "incomplete"),
        ("go", "package p\nfunc f() {\n‸\ncase 1:\n}\n}\n", "if a {", "incomplete"),
        ("javascript", "‸\n  g();\n  a = = 1;\n} else {\n}\n", "if (a) {", "valid"),
        ("javascript", "‸", "f(a, , b);", "invalid"),
        ("javascript", "‸", "x = [a, , b.else, { if: 1 }];", "valid"),
        ("javascript", "/**\n ‸", "* Adds two numbers.", "incomplete"),
        ("javascript", "‸\nf();\n/* g */\n", "/**", "incomplete"),
        ("javascript", "‸\nf();\n", "g('src/*');", "valid"),
        ("go", "package p\n‸\n", "g()", "invalid"),
        ("go", "package p\nvar a = []int{\n\t‸\n}\n", "1", "incomplete"),
        ("go", "package p\nvar a = []int{\n\t‸\n}\n", "1, // one", "valid"),
        ("c", "void f() {\n  ‸\n}\n", "a = else;", "invalid"),
        ("c", "void f() {\n  ‸\n  a = 1;\n}\n", "free(p)", "incomplete"),
        ("c", "void f() {\n  ‸\n}\n", "p = va_arg(ap, char *);", "unchecked"),
        ("c", "void f() {\n  a = CAST(unsigned *, b);\n  c();\n  ‸\n}\n", "d();", "valid"),
        ("ruby", "a\n‸\n", "end", "invalid"),
        ("ruby", "def f\n  ‸\nend\n", "a.end + r.begin", "valid"),
        ("ruby", "a = 1\nb = <<~X\n  (\nX\n" + "c = 1\n" * 80 + "‸\n", "d = 2", "valid"),
        ("tsx", "a = <>\n  <b />\n‸\n", "</>", "valid"),
        ("javascript", "function f(..‸) {}", "return a", "invalid"),
        ("javascript", "function f(..‸) {}", ".rest", "valid"),
        ("java", "class A { void f() {\nfor (‸ i < n; i++) {}\n} }", "int i =", "invalid"),
        ("rust", "fn f() {\nlet a: Vec<‸>\n}", "Option<u8", "invalid"),
        ("cpp", "void f() {\n  EXPECT_EQ(0, ‸);\n}\n", "a.", "invalid"),
        ("xml", "‸", "<!--", "incomplete"),
        ("bash", "a\n‸\n", "fi", "invalid"),
        ("bash", "a\n‸\n", "echo done", "valid"),
    ],
)
def test_other_languages(language, document, text, expected):
    assert status(document, text, language) == expected


@pytest.mark.parametrize("language", ["python", "go", "java"])
def test_the_middle_of_50000_lines(language):
    document, whole, _, wrong = SAMPLES[language]
    filler = document.replace("‸", whole) * 5000
    if language == "java":
        methods = "  void g() {\n    h();\n  }\n\n" * 6000
        document = document.replace("  void f", methods + "  void f").replace(
            "  }\n}", "  }\n" + methods + "}"
        )
    else:
        document = filler + document + filler
    place = site(document, language)
    assert [place.check(line).status for line in (whole, wrong)] == ["valid", "invalid"]


@pytest.mark.parametrize("language", ["python", "javascript", None])
@pytest.mark.parametrize(
    "document",
    [
        "f(a);" * 200_000 + "‸" + "g(b);" * 200_000,
        "a" * 2_000_000 + "‸",
        "(\n" * 50_000 + "‸",
        "[" * 5000 + "‸" + "]" * 5000,
    ],
    ids=["minified", "one word", "open brackets", "nested"],
)
def test_extreme_documents_still_get_an_answer(document, language):
    place = site(document, language)
    assert place.vet("c1").text == "c1"
    assert place.outline() == []
    assert not place.opens_block()
    assert place.block_end("c1") is None


RUBY = 'class A < B\n  def f(a) # it\'s\n    a.each { |b| puts "#{b}" } unless a.nil?\n  end\nend\n' * 500
PROSE = "It's a sentence (with an aside), and then another: not code at all.\n" * 500
CONFLICT = "const A = () => (\n<<<<<<< HEAD\n  <a b={c}>\n=======\n  <a>\n>>>>>>> d\n  </a>\n);\n" * 1200


@pytest.mark.parametrize(
    ("language", "half"),
    [("tsx", CONFLICT), ("go", RUBY), ("java", RUBY), ("rust", PROSE), ("javascript", PROSE)],
    ids=["conflict", "ruby as go", "ruby as java", "prose as rust", "prose as javascript"],
)
def test_past_its_time_for_parsing_a_text_gets_the_check_on_pairs_alone(language, half, monkeypatch):
    # A clock that ticks with the parser's work, and not with the machine's speed.
    ticks = itertools.count()
    monkeypatch.setattr("infill.languages.parsers.time.thread_time", lambda: next(ticks) * SECONDS / 50)
    place = site(f"{half}f(‸)\n{half}", language)
    assert [place.check(text).status for text in ("a b", "g(a")] == ["unchecked", "invalid"]
    assert next(ticks) < 200


@pytest.mark.parametrize("width", [3000, 30_000])
@pytest.mark.parametrize("language", ["javascript", "c", None])
def test_a_line_of_spaces_gets_an_answer(width, language):
    assert site(f"f();\n{' ' * width}‸\n", language).vet("g();").text == "g();"


def test_far_statements_are_not_parsed_again_for_each_text():
    functions = "function g() {\n  h();\n}\n" * 500
    pruned = site(f"{functions}function f() {{\n  ‸\n}}\n{functions}", "javascript").checker.excerpt.pruned
    assert len(pruned.above + pruned.below) < 1000


@pytest.mark.parametrize("language", ["python", "javascript"])
def test_surrogates_and_nuls(language):
    document = "a = '\ud800\0'\nb = ‸\n"
    assert status(document, "1", language) == "valid"
    assert status(document, "'\udc00'", language) == "invalid"


@pytest.mark.parametrize(
    ("document", "text", "expected"),
    [
        ("int a;\n‸\nint b;\n", "LIB_API size_t f(char *_Nonnull s, int v[] MAYBE_UNUSED);", "valid"),
        ("void f() {\n  ‸\n}\n", "int size = 64 KB;", "valid"),
        ("int a;\n‸\n{\n  g();\n}\n", 'TEST_CASE("a (b", "c")', "valid"),
        ("void f() {\n  ‸\n}\n", "put put(c, file);", "invalid"),
        ("void f() {\n  n = 1;\n  ‸\n}\n", "n count = 2;", "invalid"),
        ("void f() {\n  ‸\n}\n", "count n = 2;", "valid"),
        ("void f() {\n  ‸\n}\n", 'g(name "text");', "invalid"),
        ("int = ;\nvoid f() {\n  g();\n‸\n", "}", "valid"),
    ],
)
def test_c_before_the_preprocessor(document, text, expected):
    assert status(document, text, "c") == expected


def test_typing_with_kept_trees_gives_the_same_verdicts_as_starting_afresh():
    kept = Parsers()
    typed = "if (a) { g('é', [1, 2]); }"
    for length in range(len(typed)):
        prefix, suffix = "function f(a) {\n  " + typed[:length], "\n  return a;\n}\n"
        for text in (typed[length:], ") ) ]", "b"):
            fresh = Checker(Parsers(), prefix, suffix, "javascript").check(text)
            assert Checker(kept, prefix, suffix, "javascript").check(text) == fresh


@pytest.mark.parametrize(
    ("language", "document", "sound", "spoilt"),
    [
        ("svelte", "<p>{‸}</p>\n", "user?.name as string", "user name"),
        ("svelte", "<p>{user.‸}</p>\n", "name", "name."),
        ("svelte", "{#if ‸}\n{/if}\n", "a && b", "a &&"),
        ("svelte", "{#each ‸}\n{/each}\n", "users as user (user.id)", None),
        ("svelte", '<p class="a {‸}" />\n', "on ? 'b' : 'c'", "on ? 'b'"),
        ("svelte", "<p {...‸} />\n", "rest", "rest;"),
        ("svelte", "<p>{a b + ‸}</p>\n", "c", None),  # the error was there
        ("vue", "<template>\n  <p>{{ ‸ }}</p>\n</template>\n", "price | currency", "price +"),
        ("vue", '<template>\n  <p :class="‸" />\n</template>\n', "{ on: isOn }", "{ on: }"),
        ("vue", '<template>\n  <p @click="‸" />\n</template>\n', "a = 1; b()", "a = "),
        ("vue", '<template>\n  <p v-for="‸" />\n</template>\n', "user of users", None),
        ("vue", '<template>\n  <p @click="a()">{{ ‸ }}</p>\n</template>\n', "b", "b; c"),
        ("css", "a {\n  --b: var(‸);\n}\n", "--c", "--c;"),
        ("sql", "INSERT INTO t (a, ‸)\nVALUES (1, 2);\n", "b", "b c d"),
        ("rust", "fn f() {\n    let a: Option<Vec‸> = g();\n}\n", "<u8>", "<u8"),
    ],
)
def test_what_stands_between_a_pair_is_judged_as_what_it_is(language, document, sound, spoilt):
    assert status(document, sound, language) != "invalid"
    assert spoilt is None or status(document, spoilt, language) == "invalid"


def test_wide_characters_after_an_error_do_not_crash_the_parser():
    checker = Checker(Parsers(), "a = 1;\nb = ", ';é"😀\n日本+日本,",=  ', "javascript")
    assert checker.check("+);").status == "invalid"
