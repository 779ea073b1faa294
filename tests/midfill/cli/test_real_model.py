import json
import shutil
import unicodedata
from pathlib import Path

import pytest

from midfill.cli import options
from tests.midfill.cli.process import ROOT

pytestmark = pytest.mark.model

CLEAN = """\
#!/usr/bin/env python3
# Résumé of a list; coding: latin-1
def total(numbers):
    result = 0
    for number in numbers:
        <FILL>
    return result
"""


@pytest.fixture(autouse=True)
def loaded_once(completer, monkeypatch):
    monkeypatch.setattr(options, "load_completer", lambda args: completer)


def test_the_example_gets_the_code_that_it_lacks(midfill):
    path = Path(shutil.copy(ROOT / "examples" / "stats.py", "."))
    expected = path.read_text().replace("<FILL>", "len(values)", 1).replace("<FILL>", "for value in values:")
    code, _, err = midfill("fill", path, "--write", "--trace")
    assert code == 0
    assert "pass  1 |" in err
    assert path.read_text() == expected


def fill_of(midfill, name, text, encoding):
    """What takes the marker's place, having checked that every other byte is kept."""
    Path(name).write_bytes(text.encode(encoding))
    code, out, err = midfill("fill", name, "--span", "line")
    before, after = (side.encode(encoding) for side in text.split("<FILL>"))
    assert (code, out.startswith(before), out.endswith(after)) == (0, True, True)
    assert "syntax valid" in err
    return out[len(before) : -len(after)].decode(encoding)


def test_the_fill_does_not_depend_on_how_the_file_was_saved(midfill):
    fill = fill_of(midfill, "a.py", CLEAN, "latin-1")
    assert fill == "result += number"
    # A byte-order mark overrules the coding line.
    for name, text, encoding in [
        ("tool", CLEAN.replace("\n", "\r"), "latin-1"),
        ("a.py", CLEAN.replace("    ", "\t"), "latin-1"),
        ("A.PY", "\ufeff" + CLEAN.replace("\n", "\r\n"), "utf-16-le"),
        ("a.py", "\ufeff" + unicodedata.normalize("NFD", CLEAN).rstrip(), "utf-8"),
    ]:
        assert fill_of(midfill, name, text, encoding) == fill


def test_a_result_does_not_depend_on_the_record_before(midfill):
    """Or a resumed run would differ. These two look like typing, for which the completer has caches."""
    before, after = CLEAN.split("<FILL>")
    lines = [json.dumps({"id": typed, "prefix": before + typed, "suffix": after}) for typed in ("", "result")]
    other = json.dumps({"id": "other", "prefix": "import ", "suffix": "\n"})

    def last_result(*records):
        Path("in.jsonl").write_text("\n".join(records))
        code, out, _ = midfill(
            "batch", "in.jsonl", "--span", "line", "--language", "python", "--parallel", "1"
        )
        assert code == 0
        return {**json.loads(out.splitlines()[-1]), "ms": 0}

    unbroken = last_result(*lines)
    assert unbroken["completion"] == " += number"
    assert unbroken["passes"] > 0, "it was answered from the suggestion before"
    assert last_result(other, lines[1]) == unbroken
