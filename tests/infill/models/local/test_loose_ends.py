import pytest

from infill.models.context import Context, RequestKind
from infill.models.local.loose_ends import loose_ends

PYTHON = """def f(xs, limit):
    ‸
    for x in xs:
        if x > top:
            top = x
    return json.dumps(top)
"""
GO = "package p\n\nfunc F(a int) int {\n\tshared()\n\t‸\n\tshared()\n\treturn total\n}\n"


@pytest.mark.parametrize(
    ("language", "text", "fill", "undefined", "unused"),
    [
        ("python", PYTHON, "", {"top", "json"}, {"limit"}),
        ("python", PYTHON, "import json; top = limit", set(), set()),
        ("python", PYTHON, "best = limit  # top", {"top", "json"}, {"best"}),
        ("go", GO, "", {"total"}, {"a"}),
        ("go", GO, "total := a", set(), set()),
    ],
)
def test_a_fill_ties_up_the_names_around_it(language, text, fill, undefined, unused):
    assert loose_ends(Context(*text.split("‸"), language=language), fill) == (undefined, unused)


def test_someone_who_types_has_yet_to_use_what_they_define():
    context = Context("def f(a):\n    ", "\n", RequestKind.INVOKED, language="python")
    assert loose_ends(context, "b = a").unused == set()


def test_a_name_is_defined_elsewhere_only_if_it_stands_there_as_a_whole_word():
    def undefined(signature):
        context = Context("def f():\n    ", "\n    return b\n", language="python", outline=((1, signature),))
        return loose_ends(context).undefined

    assert (undefined("def f(brackets):"), undefined("def f(b):")) == ({"b"}, set())
