"""The same job on Ray Data. Reading, context and writing stay with the driver; workers only complete."""

import logging
import os
import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from engine.errors import MidfillError, ModelUnavailable
from midfill.batch.records import Record
from midfill.batch.work import Done, complete_all

_RECORDS_A_TASK = 16
"""So many are done again when a worker dies."""
MAX_ATTEMPTS = 4
"""Ray Data starts a dead worker again, and gives it the same task for ever. It has no setting for that."""


class _Attempts:
    """Runs as an actor, so that it outlives the workers."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._begun: Counter[int] = Counter()

    def allow_another(self, task: int) -> bool:
        self._begun[task] += 1
        return self._begun[task] <= self._most


class _Worker:
    def __init__(self, options: Mapping[str, Any], parallel: int, attempts: Any) -> None:
        from infill.completer import Completer

        self._parallel, self._attempts, self._failure = parallel, attempts, None
        try:
            self._completer = Completer(**options)
        except MidfillError as error:  # were it raised, Ray would start this worker again for ever
            self._failure = ModelUnavailable(f"on a Ray worker: {error}")

    def __call__(self, block: Mapping[str, Any]) -> dict[str, list[bytes]]:
        import ray

        records = (record for row in block["records"] for record in pickle.loads(row))
        done: list[Done] = []
        failure = self._failure
        if not ray.get(self._attempts.allow_another.remote(int(block["task"][0]))):
            failure = ModelUnavailable("Ray gave up: every worker that took the next records died")
        try:
            done.extend(() if failure else complete_all(records, lambda: self._completer, self._parallel))
        except ModelUnavailable as error:
            failure = error
        return {"results": [pickle.dumps((done, failure))]}


def complete_on_ray(
    records: Iterable[Record], address: str, options: Mapping[str, Any], workers: int | None, parallel: int
) -> Iterator[Done]:
    """`options` are keywords for `Completer`. `local` starts a cluster on this machine."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import pyarrow
        import ray.data
    except ImportError:
        raise MidfillError("--ray needs the extra `ray`: run `python3 install.py --extra ray`") from None
    local = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == "local" else {}
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
    except (OSError, ValueError, RuntimeError) as error:
        raise MidfillError(f"cannot reach Ray at {address}: {str(error).splitlines()[0]}") from None
    try:
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        workers, threads, gpus = _fit_workers(ray.cluster_resources(), options, workers)

        # One dataset, so that each worker loads once. Ray's store spills to disk what memory cannot hold.
        blocks: list[Any] = []
        failure, records = None, iter(records)
        while not failure:
            chunk: list[Record] = []
            try:
                chunk.extend(islice(records, _RECORDS_A_TASK))
            except MidfillError as error:  # what was read before it is still done
                failure = error
            if not chunk:
                break
            blocks.append(ray.put(pyarrow.table({"task": [len(blocks)], "records": [pickle.dumps(chunk)]})))
        if blocks:
            counter = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(_Attempts)
            results = ray.data.from_arrow_refs(blocks).map_batches(
                _Worker,
                fn_constructor_args=({**options, "threads": threads}, parallel, counter.remote(MAX_ATTEMPTS)),
                compute=ray.data.ActorPoolStrategy(size=min(workers, len(blocks))),
                batch_size=None,
                num_cpus=threads,
                num_gpus=gpus,
            )
            for row in results.iter_rows():
                done, stopped = pickle.loads(row["results"])
                yield from done
                if stopped:
                    raise stopped
        if failure:
            raise failure
    except ray.exceptions.RayError as error:
        raise ModelUnavailable(f"Ray gave up: {str(error).strip().splitlines()[-1]}") from None
    finally:
        ray.shutdown()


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
