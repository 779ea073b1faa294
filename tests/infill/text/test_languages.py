import pytest

from infill.text.languages import detect, from_path, is_source, near_miss


@pytest.mark.parametrize(
    ("language", "path", "text", "expected"),
    [
        ("Python", "a.js", "", "python"),
        ("typescriptreact", None, "", "tsx"),
        ("shellscript", None, "", "bash"),
        ("cs", None, "", "csharp"),
        ("plaintext", "A.PY", "", "python"),
        (None, "C:\\code\\main.rs", "", "rust"),
        (None, "file:///code/x.h", "", "cpp"),
        (None, "code/Gemfile", "", "ruby"),
        (None, "run", "#!/usr/bin/env -S python3.12 -u\n", "python"),
        (None, None, "\ufeff#!/bin/sh\r\n", "bash"),
        (None, "run", "#!/usr/bin/perl\n", None),
        ("dockercompose", None, "", "yaml"),
        (None, "README.md", "", "markdown"),
        ("scss", "a.css", "", None),
        ("zsh", "a.sh", "", None),
        (None, "notes.txt", "", None),
        (None, None, "", None),
    ],
)
def test_detect(language, path, text, expected):
    assert detect(language, path, text) == expected


@pytest.mark.parametrize("path", ["go", "three.js/LICENSE", ""])
def test_only_an_extension_counts(path):
    assert from_path(path) is None


def test_settings_and_markup_are_no_source_files():
    assert [*filter(is_source, ["a.py", "a.vue", "a.yaml", "a.json", "a.md", "a.txt"])] == ["a.py", "a.vue"]


def test_a_slip_in_a_name_is_told_from_another_language():
    names = ["pyhton", "Javscript", "python", "haskell", "scss", "kotlin", "text", "plaintext", "r", "scala"]
    assert [near_miss(name) for name in names] == ["python", "javascript", *[None] * 8]
