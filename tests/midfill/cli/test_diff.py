import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


def test_a_diff_shows_three_lines_around(midfill, model):
    Path("a.py").write_bytes(b"a\nb\nc\nd\nx = <FILL>\ne")
    code, out, _ = midfill("fill", "a.py", "--diff")
    assert code == 0
    assert out.decode() == (
        "--- a/a.py\n+++ b/a.py\n@@ -2,5 +2,5 @@\n b\n c\n d\n-x = <FILL>\n+x = 1\n e\n"
        "\\ No newline at end of file\n"
    )


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    bom=st.sampled_from(["", "\ufeff"]),
    parts=st.lists(st.sampled_from(["é", "\n", "\r\n", "\f", "<FILL>", "1\n2\n3\n4\n5\n6\n7\n"]), max_size=9),
    answer=st.sampled_from(["", "x", "\nx", "x\ny\n"]),
    at=st.booleans(),
)
def test_git_applies_the_diff_to_give_the_filled_file(midfill, model, bom, parts, answer, at):
    model.answer = lambda request: answer
    text = "".join(parts)
    lines = text.split("\n")
    flags = ["--at", f"{len(lines)}:{len(lines[-1]) + 1}"] if at or "<FILL>" not in text else []
    path = Path("a b.py")
    path.write_bytes((bom + text).encode())
    expected = midfill("fill", path, "--no-project", *flags)[1]
    if patch := midfill("fill", path, "--no-project", "--diff", *flags)[1]:
        subprocess.run(
            ["git", "-c", "core.autocrlf=false", "apply"], input=patch, check=True, capture_output=True
        )
    assert path.read_bytes() == expected


def test_a_long_file_whose_lines_repeat_gets_small_hunks(midfill, model):
    Path("a.txt").write_text("<FILL>\n" + "a\nb\n" * 5000 + "a<FILL>\nb\n" + "a\nb\n" * 5000)
    out = midfill("fill", "a.txt", "--diff")[1].decode()
    assert [line for line in out.split("\n")[2:-1] if line[0] in "+-"] == ["-<FILL>", "+1", "-a<FILL>", "+a1"]
