import pytest

from midfill.evaluation.execution import Limits, execute


@pytest.mark.parametrize(
    ("program", "verdict"),
    [
        ("import math\nassert math.isqrt(10) == 3\nprint('é')", "passed"),
        ("assert 1 == 2", "failed"),
        ("def (", "failed"),
        ("raise SystemExit(0)", "failed"),
        ("input()", "failed"),
        ("data = b'x' * 2**29", "out of memory"),
    ],
)
def test_verdicts(program, verdict):
    assert execute(program, Limits(memory_bytes=2**28)) == verdict


def test_loops_and_sleeps_end():
    assert execute("while True: pass", Limits(cpu_seconds=0.2)) == "out of time"
    assert execute("import time\ntime.sleep(60)", Limits(seconds=0.3)) == "out of time"


def test_the_users_environment_and_folder_are_not_passed_on(tmp_path, monkeypatch):
    monkeypatch.setenv("CANARY", "1")
    monkeypatch.chdir(tmp_path)
    assert execute("import os\nassert 'CANARY' not in os.environ\nopen('litter', 'w')") == "passed"
    assert not list(tmp_path.iterdir())
