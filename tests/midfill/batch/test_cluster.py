"""`midfill batch --ray local`, with the default model."""

import contextlib
import json
import subprocess

import psutil
import pytest

from midfill.bench.lsp_client import MIDFILL
from midfill.cli import main, options
from tests.lsp_server.fakes import until

pytestmark = pytest.mark.model


def results(path):
    return [{**json.loads(line), "ms": 0} for line in path.read_text().splitlines()]


def workers(driver):
    found = []
    for process in psutil.Process(driver.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if "MapWorker" in " ".join(process.cmdline()):
                found.append(process)
    return found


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
        until(lambda: spread.read_text().count("\n") > 3 or driver.poll() is not None, 240)
        assert driver.poll() is None, driver.stderr.read()
        first, _ = workers(driver)
        first.kill()
        assert spread.read_text().count("\n") < 81
        assert driver.wait(240) == 1
    assert results(spread) == results(plain)
