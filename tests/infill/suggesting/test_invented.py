"""What a model could only have made up is not offered. The fills come best first."""

import pytest

from infill.request import Snippet
from tests.infill.scripted import Scripted, offered

URL = "# See https://github.com/python/cpython/issues/"
DOCKER = "FROM node:20\nWORKDIR /app\nCOPY . .\nRUN npm ci\n‸"


@pytest.mark.parametrize(
    ("language", "document", "fills", "expected"),
    [
        ("python", '__author__ = "‸"\n', ["<NAME>", "John Doe"], []),
        ("python", '# By Ada\n__author__ = "‸"\n', ["<NAME>", "John Doe", "Ada"], ['__author__ = "Ada"']),
        ("python", "send(‸)\n", ['to="<EMAIL>"', 'to="a@b.c"', "None"], ["send(None)"]),
        ("python", 'a = "<NAME>"\nb = "‸"\n', ["<NAME>"], ['b = "<NAME>"']),
        ("java", "class A {\n‸\n}", ["List<KEY> keys;"], ["List<KEY> keys;"]),
        ("python", f"{URL}‸\n", ["100", "101"], []),
        ("python", f"{URL}1‸\n", ["00"], []),
        ("python", f"{URL}4711\n{URL}‸\n", ["471", "4711"], [f"{URL}4711"]),
        ("python", "# Fixes ‸\n", ["#123", "CVE-2021-44228", "a crash"], ["# Fixes a crash"]),
        ("python", 'commit = "‸"\n', ["9fceb02", "550e8400-e29b-41d4-a716-446655440000"], []),
        (
            "python",
            "x = ‸\n",
            ["0xdeadbeef01", "1000000", "1234567e8"],
            ["x = 0xdeadbeef01", "x = 1000000", "x = 1234567e8"],
        ),
        ("python", 'u = "‸"\n', ["http://localhost:8080/v1/"], ['u = "http://localhost:8080/v1/"']),
        ("dockerfile", DOCKER, ["FROM node:20", "EXPOSE 80"], ["EXPOSE 80"]),
    ],
)
def test_an_id_or_a_persons_data_is_copied_or_left_out(language, document, fills, expected):
    assert offered(Scripted(*fills), document, language) == expected


def test_another_file_may_hold_it():
    related = (Snippet("lock.py", 'PINNED = "9fceb02"'),)
    assert offered(Scripted("9fceb02"), 'c = "‸"\n', "python", related=related) == ['c = "9fceb02"']


def test_the_lines_before_the_file_starts_over_are_kept():
    model = Scripted("EXPOSE 80\nFROM node:20\nWORKDIR /app")
    assert offered(model, DOCKER, "dockerfile", span="block") == ["EXPOSE 80"]


def test_an_alternative_is_another_idea_and_no_shorter_cut():
    model = Scripted("1 + 2 + 3", "1 + 2", "1", "4")
    assert offered(model, "x = ‸\n", "python") == ["x = 1 + 2 + 3", "x = 4"]
