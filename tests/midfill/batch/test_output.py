import json
import os
import signal
from pathlib import Path

import pytest

from infill import MidfillError
from midfill.cli import options
from tests.midfill.cli.fake import HANG, checksum
from tests.midfill.cli.process import start_fake

BATCH = ("batch", "in.jsonl", "-o", "out.jsonl")
IN, OUT = Path("in.jsonl"), Path("out.jsonl")


def record(prefix):
    return json.dumps({"prefix": prefix, "suffix": ""}) + "\n"


@pytest.fixture
def unbroken(midfill, model):
    """The output of a whole run, which is left in place."""
    model.answer = checksum
    IN.write_text(record("a = ") + "bad\n\n" + record("b = ") + record(f"{HANG}\nc = ") + record("d = "))
    assert midfill(*BATCH)[0] == 1
    model.loads = 0
    model.requests.clear()
    return OUT.read_bytes()


def test_resuming_from_any_cut_gives_the_unbroken_output(midfill, unbroken):
    ends = [index + 1 for index, byte in enumerate(unbroken) if byte == ord("\n")]
    for cut in {0, *range(1, len(unbroken), 37), *ends, *(end - 1 for end in ends)}:
        OUT.write_bytes(unbroken[:cut] + b"\0" * (cut % 3))
        assert midfill(*BATCH, "--resume")[0] == 1
        assert OUT.read_bytes() == unbroken


def test_resuming_repeats_no_work(midfill, model, unbroken):
    _, _, err = midfill(*BATCH, "--resume")
    assert "5 records (5 done earlier): 4 completed, 0 empty, 1 failed" in err
    assert model.loads == 0
    IN.write_text(IN.read_text() + record("e = "))
    midfill(*BATCH, "--resume")
    assert [request.prefix for request in model.requests] == ["e = "]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
@pytest.mark.slow
def test_resuming_after_a_signal(midfill, unbroken, name):
    OUT.unlink()
    process = start_fake("batch", IN.absolute(), "-o", OUT.absolute())
    try:
        assert b"hanging\n" in process.stderr
        assert "another `midfill batch` is writing" in midfill(*BATCH, "--resume")[2]
    finally:
        process.send_signal(getattr(signal, name))
        _, err = process.communicate()
    if name == "SIGINT":
        assert process.returncode == 130
        assert err == b"midfill: interrupted after 3 records; add --resume to go on from here\n"
    assert OUT.read_bytes().count(b"\n") == 3
    midfill(*BATCH, "--resume")
    assert OUT.read_bytes() == unbroken


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
@pytest.mark.slow
def test_resuming_after_the_disk_filled(midfill, unbroken):
    import resource

    OUT.unlink()
    process = start_fake(
        *("batch", IN.absolute(), "-o", OUT.absolute()),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
    )
    assert process.communicate()[1].endswith(b"File too large; add --resume to go on from here\n")
    assert (process.returncode, OUT.read_bytes()) == (2, unbroken[:200])
    midfill(*BATCH, "--resume")
    assert OUT.read_bytes() == unbroken


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        (None, [], "already exists"),
        (None, ["--resume", "--effort", "best"], "other options"),
        (None, ["--resume", "--model", "large"], "add --model auto"),
        ((IN, lambda data: data.replace(b"b = ", b"z = ")), ["--resume"], "its line 3 answers another input"),
        ((IN, lambda data: data.splitlines()[0]), ["--resume"], "more results than"),
        ((OUT, lambda data: b"my notes"), ["--resume"], "not a result"),
        ((OUT, lambda data: b'{"id": 1}\n'), ["--resume"], "not a result"),
        ((OUT, lambda data: data.replace(b'"version": 1', b'"version": 2')), ["--resume"], "format 2"),
    ],
)
def test_earlier_results_are_not_touched(midfill, model, unbroken, change, flags, message):
    if change:
        path, edit = change
        path.write_bytes(edit(path.read_bytes()))
    before = OUT.read_bytes()
    code, _, err = midfill(*BATCH, *flags)
    assert (code, OUT.read_bytes(), model.loads) == (2, before, 0)
    assert message in err


@pytest.mark.parametrize(
    ("settings", "flags"), [("bc436e32a7f3", []), ("3e54dd61f800", []), ("5d44020f2c59", ["--model", "base"])]
)
def test_a_batch_that_the_first_release_began_is_resumed(midfill, model, unbroken, settings, flags):
    """The digests are those that 0.1.0 wrote: by default, with --seed 42, and with --model base."""
    first = json.loads(unbroken.splitlines()[0])
    begun = json.dumps({**first, "key": f"{first['key'].split('-')[0]}-{settings}"}).encode() + b"\n"
    OUT.write_bytes(begun)
    if flags:
        assert "add --model base" in midfill(*BATCH, "--resume")[2]
    for _ in range(2):  # the second time, it holds results of both releases
        assert "done earlier" in midfill(*BATCH, "--resume", *flags)[2]
    assert OUT.read_bytes().startswith(begun)
    assert OUT.read_bytes().count(b"\n") == unbroken.count(b"\n")


def test_overwrite(midfill, unbroken):
    OUT.write_bytes(b"old\n" * 1000)
    midfill(*BATCH, "--overwrite")
    assert OUT.read_bytes() == unbroken


@pytest.mark.parametrize("flag", ["--overwrite", "--resume"])
@pytest.mark.parametrize("name", ["in.jsonl", "link.jsonl"])
def test_the_input_is_never_the_output(midfill, unbroken, name, flag):
    os.link(IN, "link.jsonl")
    before = IN.read_bytes()
    code, _, err = midfill("batch", IN, "-o", name, flag)
    assert (code, IN.read_bytes()) == (2, before)
    assert "is the input" in err


def test_a_model_that_cannot_load_costs_no_results_and_leaves_no_file(midfill, unbroken, monkeypatch):
    def fail(args):
        raise MidfillError("unknown model")

    monkeypatch.setattr(options, "load_completer", fail)
    IN.write_text("bad\n" + record("a = "))
    assert midfill(*BATCH, "--overwrite") == (2, b"", "midfill: unknown model\n")
    assert OUT.read_bytes() == unbroken
    assert midfill("batch", IN, "-o", "new.jsonl")[0] == 2
    assert not Path("new.jsonl").exists()


def test_a_model_that_cannot_load_stops_the_run_however_late_it_is_first_needed(midfill, monkeypatch):
    def fail(args):
        raise MidfillError("unknown model")

    monkeypatch.setattr(options, "load_completer", fail)
    IN.write_text("bad\n" * 101 + record("a = "))
    assert (midfill(*BATCH)[0], OUT.read_text().count("\n")) == (2, 101)


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["missing.jsonl", "-o", "new.jsonl"], "missing.jsonl: No such file"),
        ([IN, "-o", "nowhere/new.jsonl"], "nowhere/new.jsonl: No such file"),
        ([IN, "-o", "new.jsonl.gz"], "not compressed"),
        ([IN, "--resume"], "needs -o"),
        ([IN, "--project", "nowhere"], "not a folder"),
    ],
)
def test_refusals_come_before_the_model(midfill, model, unbroken, argv, message):
    code, _, err = midfill("batch", *argv)
    assert (code, model.loads, sorted(Path().iterdir())) == (2, 0, [IN, OUT])
    assert message in err
