import pytest

from tests.infill.marked import check

both_ways = pytest.mark.parametrize("may_cover", [False, True])
with_and_without_grammar = pytest.mark.parametrize("language", ["python", None])


@both_ways
@with_and_without_grammar
@pytest.mark.parametrize(
    ("document", "raw", "expected"),
    [
        ("print(‸)", "total)", "print(total)"),
        ("print(‸)", "len(xs)", "print(len(xs))"),
        ("print(‸)", "len(xs))", "print(len(xs))"),
        ('log(":(", ‸)', "n", 'log(":(", n)'),
        ('log(":(", ‸)', "n)", 'log(":(", n)'),
        ("log(‸)", '":)"', 'log(":)")'),
        ('print("‸")', 'hi")', 'print("hi")'),
        ('print("‸")', "hi", 'print("hi")'),
        ("print(‸)", '"hi"', 'print("hi")'),
        ('print(f"{‸}")', 'x}")', 'print(f"{x}")'),
        ("f(g(‸))", "x)", "f(g(x))"),
        ("f(g(‸)", "x))", "f(g(x))"),
        ("f(‸)", "a).g(b)", "f(a).g(b)"),
        ("f(\n    a[‸],\n)", "0],", "f(\n    a[0],\n)"),
        ("if ‸:\n    pass", "xs[1:]:", "if xs[1:]:\n    pass"),
        ("f(‸)", "\n    a,\n    b,\n)", "f(\n    a,\n    b,\n)"),
        ('"""‸"""', 'Adds."""', '"""Adds."""'),
        ("print(‸)", ")", None),
    ],
)
def test_closers_are_not_doubled_and_needed_ones_stay(document, raw, expected, language, may_cover):
    check(document, raw, expected, language, may_cover=may_cover)


@pytest.mark.parametrize(
    ("language", "document", "raw", "covered", "inserted"),
    [
        ("python", "if f(‸)", "a):", "if f(a):", "if f(a)"),
        ("python", 'print("‸")', 'hi", end=x)', 'print("hi", end=x)', 'print("hi")'),
        ("python", "f(‸)", "a)  # why", "f(a)  # why", "f(a)"),
        ("javascript", "if (‸)\n", "a) {", "if (a) {\n", "if (a)\n"),
        ("c", "void f() { \n  g(‸)\n}", "1);", "void f() { \n  g(1);\n}", "void f() { \n  g(1)\n}"),
        (None, "if (‸)", "a) {", "if (a) {", "if (a)"),
    ],
)
def test_text_past_the_closers_needs_covering(language, document, raw, covered, inserted):
    assert check(document, raw, covered, language, may_cover=True).covers
    check(document, raw, inserted, language)


@both_ways
@with_and_without_grammar
@pytest.mark.parametrize(
    ("document", "raw", "expected"),
    [
        ("f(‸, b)", "a, b)", "f(a, b)"),
        ("f(‸, b)", "a,", "f(a, b)"),
        ("f(‸, b)", "a, c)", "f(a, c, b)"),
        ("x = ‸ + 1", "a + 1", "x = a + 1"),
        ("x = ‸ + 1", "a + 1\ny = 2", "x = a + 1"),
        ("x = ‸bar()", "foo.bar()", "x = foo.bar()"),
        ("x = ‸s + 1", "addres", "x = address + 1"),
        ("pri‸nt(x)", "nt(x)", None),
    ],
)
def test_running_on_into_the_line_is_cut(document, raw, expected, language, may_cover):
    check(document, raw, expected, language, may_cover=may_cover)


@with_and_without_grammar
@pytest.mark.parametrize(
    ("document", "raw", "expected"),
    [
        ("‸\nreturn a", "return a", None),
        ("ret‸\nreturn a", "urn a", None),
        ("‸\n\nb = 2\nc = 3", "b = 2\nc = 3", None),
        ("‸\nb = 2\nc = 3", "a = 1\nb = 2\nc =", "a = 1\nb = 2\nc = 3"),
        ("‸\nprint(total)", "total = 1\nprint(tot", "total = 1\nprint(total)"),
        ("‸b = 2\n", "a = 1\nb = 2\n", "a = 1\nb = 2\n"),
        ("‸b = 2\n", "a = 1\n", "a = 1\nb = 2\n"),
    ],
)
def test_running_on_into_the_next_lines_is_cut(document, raw, expected, language):
    check(document, raw, expected, language)


@pytest.mark.parametrize("language", ["javascript", None])
@pytest.mark.parametrize(
    ("document", "raw", "expected"),
    [
        ("function f() {\n  ‸\n}", "g();\n}", "function f() {\n  g();\n}"),
        ("function f() {\n  ‸\n}", "if (a) {\n    g();\n  }", "function f() {\n  if (a) {\n    g();\n  }\n}"),
        ("{\n‸\n}", "if (a) {\ng();\n}\n}", "{\nif (a) {\ng();\n}\n}"),
        ("{\n  if (a) {\n    g();\n  ‸\n}", "}", "{\n  if (a) {\n    g();\n  }\n}"),
        ("function f() {\n  g();\n‸\n}", "}", None),
    ],
)
def test_a_closing_line_stays_only_if_needed(document, raw, expected, language):
    check(document, raw, expected, language)


def test_the_next_line_is_repeated_where_the_syntax_needs_it():
    check("{\n{\ng();\n‸\n}", "}", "{\n{\ng();\n}\n}", "javascript")
    check("if a:\n    ‸\nreturn b", "return b", "if a:\n    return b\nreturn b")
