"""Load on `midfill serve`: one client, then eight at once, each asking for whole lines in new contexts.

It fails on any answer but 200 and 429.
"""

import argparse
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import httpx2

from midfill.bench.figures import Figures, hardware, percentile, table
from midfill.bench.lsp_client import MIDFILL
from midfill.evaluation.holes import make_holes
from midfill.evaluation.task import Task


def load(url: str, tasks: Iterator[Task], clients: int, seconds: float, statuses: Counter[int]) -> Figures:
    began = time.monotonic()

    def client(_: int) -> list[tuple[int, float, int]]:
        answers = []
        with httpx2.Client(base_url=url, trust_env=False, timeout=120) as http:
            while time.monotonic() < began + seconds:
                task, asked = next(tasks), time.monotonic()
                body = {"prompt": task.prefix, "suffix": task.suffix, "stop": ["\n"]}
                reply = http.post(
                    "/v1/fim/completions", json=body, headers={"Midfill-Language": task.language}
                )
                tokens = reply.json().get("usage", {}).get("completion_tokens", 0)
                answers.append((reply.status_code, (time.monotonic() - asked) * 1000, tokens))
                time.sleep(reply.status_code == 429)
        return answers

    with ThreadPoolExecutor(clients) as pool:
        answers = [answer for own in pool.map(client, range(clients)) for answer in own]
    statuses.update(status for status, _, _ in answers)
    elapsed, times = time.monotonic() - began, [ms for status, ms, _ in answers if status == 200]
    rate = sum(tokens for _, _, tokens in answers) / elapsed
    return {
        "clients": clients,
        "answered": len(times),
        "p50_ms": percentile(times, 0.5),
        "p95_ms": percentile(times, 0.95),
        "tokens_a_second_in_all": round(rate, 1),
        "for_one_request": round(sum(tokens for _, _, tokens in answers) / sum(times) * 1000, 1),
        "hours_a_million_tokens": round(1e6 / rate / 3600, 1),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--seconds", type=float, default=60, help="for eight clients; one gets half of it")
    args = parser.parse_args()
    holes = make_holes(args.folders, kinds=["line"], languages=["python"], sample=300, project=False)
    statuses: Counter[int] = Counter()
    with subprocess.Popen([MIDFILL, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            url = re.findall(r"http://\S+", server.stderr.readline())[0]
            print(next(line for line in server.stderr if "ready" in line), hardware())
            rows = [
                load(url, cycle(holes), n, args.seconds / share, statuses) for n, share in ((1, 2), (8, 1))
            ]
        finally:
            server.kill()
    print(table(rows), f"statuses: {dict(statuses)}", sep="\n")
    return int(not statuses.keys() <= {200, 429})


if __name__ == "__main__":
    sys.exit(main())
