import pytest

from tests.infill.marked import site


@pytest.mark.parametrize(
    ("language", "document", "expected"),
    [
        ("python", "def f():‸", True),
        ("python", "def f():  # why\n    ‸\n\ndef g(): ...", True),
        ("python", "def f(a,\n      b):\n    ‸\nx = 1", True),
        ("python", "def f(a,\n      b):\n    ‸\n    x = 1", False),
        ("python", "def f():\n    a()\n    ‸", False),
        ("python", "# note:\n‸", False),
        ("python", "x = {\n    ‸\n}", False),
        ("go", "func f() {\n\t‸\n}", True),
        ("go", "func f() {‸\n\tg()\n}", False),
        ("javascript", "if (a) {\n  b();\n} else {‸\n}", True),
        ("ruby", "xs.each do |x|\n  ‸\nend", True),
        ("ruby", "def f(a)\n  ‸\nend", True),
        ("lua", "local function f(a)\n  ‸\nend", True),
        ("bash", "if a; then\n  ‸\nfi", True),
        (None, "fun f() {\n  ‸\n}", True),
    ],
)
def test_opens_block(language, document, expected):
    assert site(document, language).opens_block() is expected


@pytest.mark.parametrize(
    ("language", "document", "raw"),
    [
        ("python", "def f():\n    ‸", "a()\n\n    b()  # c|\n\n\ndef g"),
        ("python", "def f():\n    ‸", "if a:\n        b()\n    return c|\nx"),
        ("python", "def f():‸", "\n    a()|\nx"),
        ("python", "def f():\n‸", "    a()|\nx"),
        ("python", "def f(‸", "a):\n    b()|\nx"),
        ("python", "‸", "if a:\n    b()\nelse:\n    c()|\nx"),
        ("python", "if a:\n    ‸", "b()|\nelse:"),
        ("python", "class A:\n    x = 1\n    ‸", "def f(self):\n        pass|\n\n    def g"),
        ("python", "def f():\n    ‸", 'x = """\ntext\n"""\n    y = [\n1]'),
        ("python", "def f():\n    ‸", "a()\n  "),
        ("python", "def f():\n    ‸", "a()\n\n"),
        ("go", "func f() {\n\t‸\n}", "if a {\n\t\tb()\n\t}|\n}\n"),
        ("go", "func f() {\n\t‸", "b()\n}|\n\nfunc"),
        ("go", "func f() {\n\tif a {\n\t\t‸\n}", "b()\n\t}|\n\tc()"),
        ("go", "func f() {\n\tif a ‸\n}", "{\n\t\tb()\n\t} else {\n\t\tc()\n\t}|\n\td()"),
        ("ruby", "def f\n  ‸\nend", "a|\nend\n"),
    ],
)
def test_block_end(language, document, raw):
    expected = raw.index("|") if "|" in raw else None
    assert site(document, language).block_end(raw.replace("|", "")) == expected
