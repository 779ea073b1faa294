import json
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

from midfill.cli import COMMANDS
from tests.midfill.cli.process import ROOT, start_fake


def test_version(midfill):
    assert midfill("--version")[:2] == (0, f"midfill {metadata.version('midfill')}{os.linesep}".encode())


def test_no_command_lists_them(midfill):
    code, _, err = midfill()
    assert code == 2
    assert all(name in err for name in COMMANDS)


@pytest.mark.slow
def test_help_imports_no_torch():
    script = (
        "import contextlib, sys\n"
        "from midfill.cli import COMMANDS, main\n"
        "for words in [[], *([name] for name in COMMANDS)]:\n"
        "    with contextlib.suppress(SystemExit):\n"
        "        main([*words, '--help'])\n"
        "sys.exit('torch' in sys.modules)\n"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert done.stdout.count("usage: midfill") == len(COMMANDS) + 1


def test_lsp_accepts_stdio(midfill, monkeypatch):
    monkeypatch.setattr("lsp_server.main", lambda **defaults: 7)
    assert midfill("lsp", "--stdio") == (7, b"", "")


@pytest.fixture(params=["fill", "batch"])
def argv(request, tmp_path):
    """One file that both commands can read."""
    path = tmp_path / "input"
    path.write_text(json.dumps({"prefix": "<FILL>", "suffix": ""}))
    return request.param, path


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe as an invalid argument")
@pytest.mark.slow
def test_a_closed_pipe_is_one_message(argv):
    reader, writer = os.pipe()
    os.close(reader)
    process = start_fake(*argv, stdout=writer)
    os.close(writer)
    assert process.communicate()[1] == b"midfill: stopped, because the output's reader closed the pipe\n"
    assert process.returncode == 141


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.slow
def test_a_full_disk_is_one_message(argv):
    with Path("/dev/full").open("wb") as full:
        process = start_fake(*argv, stdout=full)
    assert process.communicate()[1] == b"midfill: standard output: No space left on device\n"
    assert process.returncode == 2


@pytest.mark.parametrize(("name", "message"), [("bsae", "unknown model"), ("base", "needs the network")])
@pytest.mark.slow
def test_without_a_model_fill_gives_one_message(tmp_path, name, message):
    """Through the real loader, with an empty cache and the hub client told that it is offline."""
    done = subprocess.run(
        [sys.executable, "-c", "import midfill; exit(midfill.main())", "fill", "-", "--model", name],
        input="x = <FILL>\n",
        env={**os.environ, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert all(line.startswith("midfill: ") for line in done.stderr.splitlines())
    assert message in done.stderr.splitlines()[-1]
