"""Completing records, here or on a cluster's worker."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from engine.errors import MidfillError, ModelUnavailable
from engine.steps import Steps, in_turn
from midfill.batch.records import Record

if TYPE_CHECKING:
    from infill.completer import Completer

Done = tuple[str, dict[str, object]]
"""A record's digest, and the fields of its result."""


def complete_all(records: Iterable[Record], load: Callable[[], "Completer"], parallel: int) -> Iterator[Done]:
    """A failure of the model is raised in its record's turn, so that the run can be resumed from there."""
    return in_turn((_complete(record, load) for record in records), parallel)


def _complete(record: Record, load: Callable[[], "Completer"]) -> Steps[Done]:
    if isinstance(record.request, MidfillError):
        return record.digest, record.failed(record.request)
    completer = load()  # its failure is no record's
    try:
        return record.digest, record.completed((yield from completer.begin(record.request)))
    except ModelUnavailable:
        raise
    except MidfillError as error:
        return record.digest, record.failed(error)
    except Exception as error:
        # One odd record must not end a run of hours, nor stop every resume at the same place.
        return record.digest, record.failed(f"internal error: {type(error).__name__}: {error}")
