"""`midfill batch --ray local`."""

import contextlib
import json
import os
import socket
import subprocess
from pathlib import Path

import psutil
import pytest

from infill import MidfillError, ModelUnavailable
from midfill.batch.cluster import complete_on_ray
from midfill.batch.records import Record
from midfill.bench.lsp_client import MIDFILL
from midfill.cli import main, options
from tests.lsp_server.fakes import until


@pytest.fixture(autouse=True)
def no_cloud_lookup(tmp_path, monkeypatch):
    """Without this file, a starting Ray asks each cloud's metadata service where it is running."""
    monkeypatch.setenv("XDG_CACHE_HOME", os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"))
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")


def results(path):
    return [{**json.loads(line), "ms": 0} for line in path.read_text().splitlines()]


def workers(driver, doing=""):
    """Ray puts the actor's class in a process's title, and then the method that it is running."""
    assert driver.poll() is None, driver.stderr.read()
    found = []
    for process in psutil.Process(driver.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            title = " ".join(process.cmdline())
            if "ray::_Worker" in title and doing in title:
                found.append(process)
    return found


@pytest.mark.model
def test_two_workers_give_a_plain_runs_results_though_one_is_killed(completer, tmp_path, monkeypatch):
    source, plain, spread = (tmp_path / name for name in ("in.jsonl", "plain.jsonl", "ray.jsonl"))
    records = [{"prefix": f"a{n} = {n}\nb{n} = ", "suffix": f"\nprint(b{n})\n"} for n in range(80)]
    source.write_text("\n".join([*map(json.dumps, records[:9]), "not JSON", *map(json.dumps, records[9:])]))
    command = ["batch", str(source), "--language", "python", "--span", "line", "--effort", "fast", "-o"]
    monkeypatch.setattr(options, "load_completer", lambda args: completer)
    assert main([*command, str(plain)]) == 1

    # It resumes a run that was begun without Ray.
    spread.write_text("".join(plain.read_text().splitlines(keepends=True)[:3]))
    on_ray = [MIDFILL, *command, spread, "--resume", "--ray", "local", "--workers", "2"]
    with subprocess.Popen(on_ray, stderr=subprocess.PIPE, text=True) as driver:
        # Results are no sign to wait for: they come in order, and so may all come as the run ends.
        until(lambda: len(workers(driver)) == 2, 240)
        until(lambda: workers(driver, ".complete"), 240)[0].kill()
        assert spread.read_text().count("\n") < 81
        assert driver.wait(240) == 1
    assert results(spread) == results(plain)


class Deadly:
    """Ends the process that unpickles it, as a crash in native code would."""

    def __reduce__(self):
        return os._exit, (1,)


@pytest.mark.slow
def test_a_record_that_kills_every_worker_ends_the_run_after_those_before_it(monkeypatch):
    monkeypatch.setattr("midfill.batch.cluster.MAX_ATTEMPTS", 1)
    monkeypatch.setattr("midfill.batch.cluster._RECORDS_A_TASK", 1)
    records = [Record(1, "", {"id": 1}, MidfillError("not JSON")), Record(2, "", {}, Deadly())]
    with socket.create_server(("127.0.0.1", 0)) as unused:  # a model that costs nothing to load
        options = {"model": f"http://127.0.0.1:{unused.getsockname()[1]}", "device": "cpu", "threads": 1}
        done = complete_on_ray(records, "local", options, 1, 1)
        assert next(done) == ("", {"id": 1, "error": "line 1: not JSON"})
        with pytest.raises(ModelUnavailable, match="every worker that took the next records died"):
            next(done)
