"""The options that a batch's results depend on. Each result holds their digest, which resuming checks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from engine.checkpoints.families import PRESETS
from infill.models.loading import DEFAULT_MODEL
from midfill.batch.records import digest

_SMALL_SEEDS = range(10_000)
"""These are found without `--seed`. Trying all 2**32 would take hours."""


@dataclass(frozen=True)
class BatchSettings:
    model: str
    adapter: str
    request: Mapping[str, object]
    project: str | None
    seed: int | None = None
    """It changes no result, but the digests that release 0.1.0 wrote include it."""

    @cached_property
    def digest(self) -> str:
        return digest([self.model, self.adapter, self.request, self.project])

    def difference(self, stored: str) -> str | None:
        """Why results with the digest `stored` cannot be continued with these settings; None if they can."""
        if self._matches(stored, [self.seed or 0, *_SMALL_SEEDS]):
            return None
        for model in (DEFAULT_MODEL, *PRESETS):
            if replace(self, model=model)._matches(stored, [self.seed or 0]):
                return f"it was begun with another model; add --model {model}"
        return (
            "it was begun with other options; give the same model, adapter, project and completion options, "
            "and --seed if it had one"
        )

    def _matches(self, stored: str, seeds: list[int]) -> bool:
        released = (["0.1.0", self.model, self.adapter, seed, self.request, self.project] for seed in seeds)
        return stored == self.digest or stored in map(digest, released)
