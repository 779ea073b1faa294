import pytest

from infill.cleanup.vetting import Rejection, Vetted
from tests.infill.marked import check, site


@pytest.mark.parametrize(
    ("language", "document", "raw", "expected"),
    [
        ("python", "x = ‸", "f(a))", "x = f(a)"),
        ("python", "x = ‸", "f(a) g(b)", "x = f(a)"),
        ("python", "‸", "a = 1\nb = = 2", "a = 1"),
        ("python", "x = ‸", "1\0\0", "x = 1"),
        ("python", "x = ‸", "a\ufffd", "x = a"),
        ("c", "void f() {\n  ‸\n}", "g(); }", "void f() {\n  g();\n}"),
        ("go", "func f() {\n\t‸\n}", "g(1) h(2)", "func f() {\n\tg(1)\n}"),
    ],
)
def test_a_failing_end_is_trimmed(language, document, raw, expected):
    outcome = check(document, raw, expected, language)
    assert (outcome.trimmed, outcome.syntax) == (True, "valid")


@pytest.mark.parametrize(
    ("language", "document", "raw", "rest"),
    [
        ("python", "‸", "f(a b)", "b)"),
        ("python", "‸", "these are words", "are words"),
        ("python", "if x:\n    ‸", "   f('é' b)", "b)"),
        ("java", "class A { void f() {\n‸\n} }", 'g("é秒" b);', "b);"),
    ],
)
def test_a_rejection_points_into_the_raw_fill(language, document, raw, rest):
    outcome = site(document, language).vet(raw)
    assert isinstance(outcome, Rejection)
    assert raw[outcome.error_at :] == rest


def test_unfinished_is_not_wrong():
    assert site("def f(a):\n    ‸").vet("if a:") == Vetted("if a:", 0, "incomplete")


@pytest.mark.parametrize("fault", ["x = = 1", "x = (1,", "def (:", "x = 'a"])
def test_an_unrelated_error_50_lines_up(fault):
    document = f"{fault}\n" + "".join(f"def f{n}():\n    pass\n" for n in range(25)) + "y = ‸\n"
    assert site(document).vet("g(1)") == Vetted("g(1)", 0, "valid")
    assert isinstance(site(document).vet("* / 2"), Rejection)


def test_without_a_grammar_a_fill_is_cleaned_but_unchecked():
    assert site("(print ‸)", None).vet("x y z)") == Vetted("x y z", 0, "unchecked")


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("q = (rows\n‸.first())", True),
        ("f(\n  a,\n  ‸)", True),
        ("pri‸nt(x)", True),
        ("print(‸)", False),
        ("f(a‸, b)", False),
        ("if a:\n    ‸\n", False),
    ],
)
def test_in_the_way(document, expected):
    assert site(document).in_the_way() is expected
