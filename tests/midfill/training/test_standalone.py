import pytest

from midfill.training.standalone import standalone_functions

HALF = "def half(n):\n    m = n // 2\n    return m"
ROOT = "def root(n):\n    m = half(n) + 1\n    return sqrt(m)"


def test_a_function_comes_with_the_imports_and_helpers_that_it_needs():
    text = f"import os\nfrom math import floor, sqrt\n\n@cached\n{HALF}\n\n{ROOT}\n"
    assert standalone_functions(text) == [HALF, f"from math import sqrt\n\n\n{HALF}\n\n\n{ROOT}"]


@pytest.mark.parametrize(
    "text",
    [
        f"from numpy import sqrt\nfrom .math import half\n{ROOT}",
        "LIMIT = 2\ndef f(n):\n    m = n + LIMIT\n    return m",
        "def f(n):\n    print(n)\n    return n",
        f"{HALF}\nprint 'old'",
    ],
)
def test_none_that_needs_its_project_has_no_logic_or_does_not_parse(text):
    assert standalone_functions(text) == []
