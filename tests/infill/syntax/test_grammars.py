import pytest

from infill import MidfillError
from infill.syntax import load_grammar
from infill.text.languages import NAMES


@pytest.mark.parametrize("name", NAMES)
def test_every_grammar_loads(name):
    assert load_grammar(name).node_kind_count


def test_a_missing_grammar_names_its_package():
    with pytest.raises(MidfillError, match="reinstall tree-sitter-cobol"):
        load_grammar("cobol")
