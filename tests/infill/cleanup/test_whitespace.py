import pytest

from tests.infill.marked import check


@pytest.mark.parametrize(
    ("document", "raw", "expected"),
    [
        ("if x:\n    a()\n    ‸", " b()", "if x:\n    a()\n    b()"),
        ("if x:\n    a()\n    ‸", "    b()", "if x:\n    a()\n    b()"),
        ("if x:\n    ‸", "    b()", "if x:\n    b()"),
        ("if x:\n\ta()\n\t‸", "\tb()", "if x:\n\ta()\n\tb()"),
        ("if x:\n    a()\n    ‸", "    b()\n        c()", "if x:\n    a()\n    b()\n    c()"),
        ("if x:\n    ‸", "    if y:\n        c()", "if x:\n    if y:\n        c()"),
    ],
)
def test_extra_indentation_is_dropped(document, raw, expected):
    check(document, raw, expected)


@pytest.mark.parametrize(
    ("document", "raw", "expected"),
    [
        ("if x:\n    a()\n‸", "    b()", "if x:\n    a()\n    b()"),
        ("if x:\n    a()\n  ‸", "  b()", "if x:\n    a()\n    b()"),
        ("if x:\n  ‸\n    a()", "  b()", "if x:\n    b()\n    a()"),
        ("if x:\n    if y:\n    ‸", "    b()", "if x:\n    if y:\n        b()"),
    ],
)
def test_indentation_that_is_needed_or_lines_up_stays(document, raw, expected):
    check(document, raw, expected)


@pytest.mark.parametrize(
    ("language", "document", "raw", "expected"),
    [
        ("python", "if x:\n\ta()\n\t‸", "    b()", "if x:\n\ta()\n\tb()"),
        ("python", "if x:\n\ta()\n‸", "    b()", "if x:\n\ta()\n\tb()"),
        ("python", "if x:\n\t‸", "if y:\n        b()", "if x:\n\tif y:\n\t\tb()"),
        ("python", "if x:\n  a()\n‸", "\tb()", "if x:\n  a()\n  b()"),
        ("c", "void f() {\n\t‸\n}", "/*\n     * Why.\n     */", "void f() {\n\t/*\n\t * Why.\n\t */\n}"),
        ("c", "void f() {\n\tg();\n}\n‸", "/*\n * Why.\n */", "void f() {\n\tg();\n}\n/*\n * Why.\n */"),
        (None, "A = b \\\n  c\nall:\n‸", "\tcc a.c", "A = b \\\n  c\nall:\n\tcc a.c"),
    ],
)
def test_the_file_decides_between_tabs_and_spaces(language, document, raw, expected):
    check(document, raw, expected, language)


@pytest.mark.parametrize(
    ("document", "raw", "expected"),
    [
        ("x = ‸", " 1", "x = 1"),
        ("x = 'a ‸'", " b", "x = 'a  b'"),
        ("x = 1 ‸", " # why", "x = 1  # why"),
        ("x = ‸\ny = 2", "1 \n\n", "x = 1\ny = 2"),
        ("x = ‸y", "not ", "x = not y"),
        ("‸", "a = 1\r\nb = 2\r\n", "a = 1\nb = 2"),
        ("x = ‸", " \n ", None),
        ("x = ‸", "", None),
    ],
)
def test_spacing(document, raw, expected):
    check(document, raw, expected)
