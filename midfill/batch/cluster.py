"""A batch on Ray. Reading, context and writing stay with the driver; workers only complete."""

import logging
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from typing import Any

from engine.errors import MidfillError, ModelUnavailable
from midfill.batch.records import Record
from midfill.batch.work import Done, complete_all

_RECORDS_A_TASK = 16
"""So many are done again when a worker dies."""
_TASKS_A_WORKER = 3
"""Sent ahead, so that no worker waits for the driver."""
MAX_ATTEMPTS = 4


class _Worker:
    def __init__(self, options: Mapping[str, Any], parallel: int) -> None:
        self._options, self._parallel = options, parallel
        self._completer: Any = None

    def complete(self, records: list[Record], previous: object) -> tuple[list[Done], str | None]:
        """The results as far as it got, and why it stopped early. Ray would add a traceback to an error.

        Ray holds a task back until the driver has the result of `previous`. Otherwise a crash in this task
        could lose that result on its way.
        """
        from infill.completer import Completer

        done: list[Done] = []
        try:
            completer = self._completer = self._completer or Completer(**self._options)
            done.extend(complete_all(records, lambda: completer, self._parallel))
        except MidfillError as error:
            return done, f"on a Ray worker: {error}"
        return done, None


def complete_on_ray(
    records: Iterable[Record], address: str, options: Mapping[str, Any], workers: int | None, parallel: int
) -> Iterator[Done]:
    """`options` are keywords for `Completer`. `local` starts a cluster on this machine."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise MidfillError("--ray needs the extra `ray`: run `python3 install.py --extra ray`") from None
    local = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == "local" else {}
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
    except Exception as error:  # a start that times out raises a plain Exception
        raise MidfillError(f"cannot reach Ray at {address}: {str(error).splitlines()[0]}") from None
    try:
        workers, threads, gpus = _fit_workers(ray.cluster_resources(), options, workers)
        actor = ray.remote(
            num_cpus=threads, num_gpus=gpus, max_restarts=-1, max_task_retries=MAX_ATTEMPTS - 1
        )
        start = actor(_Worker).remote
        pool = [start({**options, "threads": threads}, parallel) for _ in range(workers)]
        for task in _submitted(iter(records), pool):
            done, failure = ray.get(task)
            yield from done
            if failure:
                raise ModelUnavailable(failure)
    except ray.exceptions.RayActorError:
        raise ModelUnavailable("Ray gave up: every worker that took the next records died") from None
    except ray.exceptions.RayError as error:
        raise ModelUnavailable(f"Ray gave up: {str(error).strip().splitlines()[-1]}") from None
    finally:
        ray.shutdown()


def _submitted(records: Iterator[Record], pool: Sequence[Any]) -> Iterator[Any]:
    """Deals the records out to the workers in turn. Yields the tasks in order, each once enough follow it."""
    tasks: deque[Any] = deque()
    for worker in cycle(pool):
        previous = tasks[-len(pool)] if len(tasks) >= len(pool) else None
        chunk: list[Record] = []
        try:
            chunk.extend(islice(records, _RECORDS_A_TASK))
        except MidfillError:  # what was read before the fault in the input is still done
            yield from (*tasks, worker.complete.remote(chunk, previous))
            raise
        if not chunk:
            break
        tasks.append(worker.complete.remote(chunk, previous))
        if len(tasks) == _TASKS_A_WORKER * len(pool):
            yield tasks.popleft()
    yield from tasks


def _fit_workers(
    has: Mapping[str, float], options: Mapping[str, Any], workers: int | None
) -> tuple[int, int, int]:
    """The workers, and the CPUs and GPUs of each. Ray would wait for ever for more than the cluster has."""
    gpus = int(
        options["device"].startswith("cuda") or (options["device"] == "auto" and has.get("GPU", 0) > 0)
    )
    threads = options["threads"] or 1
    most = int(min(has.get("CPU", 0) // threads, has.get("GPU", 0) if gpus else float("inf")))
    if (workers or 1) > most:
        each = f"{threads} CPU{' and a GPU' * gpus}"
        raise MidfillError(f"the cluster has room for {most} workers of {each}, not for {workers or 1}")
    return workers or most, threads, gpus
