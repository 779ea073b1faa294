import ast
import inspect
import textwrap

import pytest

from infill.syntax.lint import faults
from infill.syntax.lint_site import LintSite


def check(marked, fill, elsewhere=""):
    return dict(LintSite(*marked.split("‸"), elsewhere).faults(fill))


@pytest.mark.parametrize(
    ("body", "right", "wrong", "fault"),
    [
        ("return ‸", "a", "a + b", "undefined name"),
        ("‸\nn += a\nreturn n", "n = 0", "pass", "read before it is set"),
        ("if a:\n n = 1\n‸\n n = 2\nreturn n", "else:", "elif a is None:", "read before it is set"),
        ("n = a + 1\nreturn ‸", "n", "a", "unused value"),
        ("n = a\n‸\nreturn n", "n += 1", "n = 1", "unused value"),
        ("for x in a:\n print(‸)", "x", "a", "unused value"),
        ("return ‸", "a", "1", "unused parameter"),
        ("if a:\n return 1\n‸", "return 2", "print(a)", "falls off the end"),
        ('"""Returns one more."""\n‸', "return a + 1", "print(a + 1)", "falls off the end"),
        ("‸\nreturn a", "a = -a", "a = a", "no effect"),
        ("‸\nreturn a", "a.sort()", "sorted(a)", "no effect"),
        ("return a[0] == ‸", "a[1]", "a[0]", "no effect"),
        ("‸\nreturn a", "a.pop()", "return a[0]", "unreachable"),
        ("for x in a:\n ‸", "print(x)", "return print(x)\nreturn 0", "unreachable"),
        ("a.pop()\n‸", "a.sort()", "a.pop()", "repeats itself"),
        ("if a:\n return 1\n‸", "return 2", "return 1", "repeats itself"),
        ("if a > 1:\n print(1)\nelif ‸:\n print(2)", "a", "a > 1", "repeats itself"),
        ("for ‸:\n print(a, *a)", "_ in a", "a in a", "loop variable in use"),
        ("while a:\n ‸", "a.pop()", "print(1)", "endless loop"),
        ("for x in a:\n if ‸:\n  print(x)", "x", "a", "fixed condition"),
        ("return ‸", "a and abs(a)", "f(a - 1)", "endless recursion"),
        ("return f(‸) if a else 0", "a - 1", "a", "endless recursion"),
        ("def g(b):\n return ‸\nreturn g(a)", "a + b", "a", "unused parameter"),
    ],
)
def test_a_fault_is_found_in_the_wrong_fill_alone(body, right, wrong, fault):
    marked = "def f(a):\n" + textwrap.indent(body, "    ") + "\n"
    assert check(marked, right) == {}
    assert check(marked, wrong.replace("\n", "\n    ")) == {fault: 1}


@pytest.mark.parametrize(
    "body",
    [
        "last = None\nfor x in a:\n print(last)\n last = x",
        "while True:\n if a.pop():\n  return 1",
        "try:\n n = int(a)\nexcept ValueError as error:\n n = str(error)\nreturn n",
        "done = False\ntry:\n a()\n done = True\nfinally:\n print(done)",
        "with open(a) as file:\n return [y for x in file if (y := x.strip())]",
        "n = 0\ndef g():\n nonlocal n\n n += a\nreturn g",
        "global total\ntotal = a",
        "g = lambda: n\nn = a\nreturn g",
        "head, rest = a\nreturn head",
        "n: int\nimport os.path\nn = os.getpid()\nreturn n + a",
        "match a:\n case [x, *more] if x:\n  return more\n case {**others}:\n  return others\nreturn 0",
        '"""Returns each."""\nyield from a',
    ],
)
def test_sound_code_has_no_fault(body):
    assert check("def f(a):\n‸\n", textwrap.indent(body, "    ")) == {}


def test_only_the_function_at_the_cursor_counts_and_names_outside_it_are_known():
    marked = (
        "import os\nbroken(\nclass A:\n    def g(self):\n        x = 1\n"
        '    def f(\n        self, unused\n    ):\n        """Text\nat the margin."""\n‸\n'
        "    def h(self):\n        self\ndef later(): 0\n"
    )
    assert check(marked, "        return os, later, re", "import re") == {}
    assert check(marked, "        return re") == {"undefined name": 1}


@pytest.mark.parametrize(
    ("marked", "fill"),
    [("‸\n", "x = y"), ("def f():\n‸\n", "    y = (z"), ("def f():\n‸\n", "    y = " + "-" * 2900 + "z\0")],
)
def test_there_is_nothing_to_say_outside_a_function_or_about_what_does_not_parse(marked, fill):
    assert check(marked, fill) == {}


def test_deep_loops_are_given_up():
    loops = "".join(f"{' ' * level}for _ in a:\n" for level in range(1, 60))
    assert check(f"def f(a):\n{loops}‸\n", " " * 60 + "y") == {}


def test_the_standard_library_seldom_has_a_fault():
    counts = []
    for module in (inspect, textwrap, ast):
        tree = ast.parse(inspect.getsource(module))
        functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
        counts += [bool(faults(function, frozenset(vars(module)))) for function in functions]
    assert len(counts) > 50
    assert sum(counts) < 0.2 * len(counts)
