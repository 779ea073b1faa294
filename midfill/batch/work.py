"""Completing records, here or on a cluster's worker."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from engine.errors import MidfillError, ModelUnavailable
from engine.steps import Steps, in_turn
from midfill.batch.records import Record

if TYPE_CHECKING:
    from infill.completer import Completer

Done = tuple[Record, dict[str, object]]
"""A record, without its text, and the fields of its result."""


def complete_all(records: Iterable[Record], load: Callable[[], "Completer"], parallel: int) -> Iterator[Done]:
    for record, fields in in_turn((_complete(record, load) for record in records), parallel):
        if isinstance(fields, ModelUnavailable):
            raise fields  # in its turn, so that the run can be resumed from this record
        yield replace(record, request=MidfillError("done")), fields


def _complete(
    record: Record, load: Callable[[], "Completer"]
) -> Steps[tuple[Record, dict[str, object] | ModelUnavailable]]:
    if isinstance(record.request, MidfillError):
        return record, record.failed(record.request)
    try:
        return record, record.completed((yield from load().begin(record.request)))
    except ModelUnavailable as error:
        return record, error
    except MidfillError as error:
        return record, record.failed(error)
    except Exception as error:
        # One odd record must not end a run of hours, nor stop every resume at the same place.
        return record, record.failed(f"internal error: {type(error).__name__}: {error}")
