import ast
import re

import pytest

import infill.languages.modules
import infill.names
import infill.project  # noqa: F401 - each table's class stands beside the code that reads it
from infill.languages import Table
from infill.languages.grammars import built_in, load_query
from infill.languages.language import FOLDERS, language_named, languages


@pytest.mark.parametrize("name", [name for name, language in languages().items() if language.queries])
def test_the_queries_fit_their_grammar(name):
    assert load_query(name).pattern_count
    for path in languages()[name].queries:
        # tree-sitter drops a node's fourth capture without a word.
        assert not re.search(r"(?:@[\w.]+\s+){3}@", (FOLDERS / path).read_text())


@pytest.mark.parametrize("name", [*languages(), None])
def test_each_table_is_one_that_is_read_and_has_only_its_keys(name):
    classes = {each.key: each for each in Table.__subclasses__()}
    for key, values in language_named(name).tables.items():
        assert values.items() <= vars(classes[key].of(name)).items()


def test_no_two_languages_claim_one_extension_or_alias():
    for claims in (
        [each for language in languages().values() for each in language.extensions],
        [each for language in languages().values() for each in (language.name, *language.aliases)],
    ):
        assert len(claims) == len(set(claims))


def test_no_code_branches_on_a_languages_name():
    packages = (FOLDERS.parent / name for name in ("languages", "syntax", "names", "cleanup"))
    branches = [
        f"{path.name}:{node.lineno}"
        for package in packages
        for path in package.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Compare)
        and any(isinstance(each, ast.Constant) and each.value in languages() for each in ast.walk(node))
    ]
    assert branches == []


def test_end_is_a_keyword_only_where_the_language_has_it():
    assert {name for name in ("python", "go", "java", "lua", "ruby") if "end" in built_in(name)} == {
        "lua",
        "ruby",
    }
