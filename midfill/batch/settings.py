"""The options that a batch's results depend on. Each result holds their digest, which resuming checks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from engine.checkpoints.families import PRESETS
from infill.models.loading import DEFAULT_MODEL
from midfill.batch.records import digest

_SEEDS_TRIED = 10_000


@dataclass(frozen=True)
class BatchSettings:
    model: str
    adapter: str
    request: Mapping[str, object]
    project: str | None

    @cached_property
    def digest(self) -> str:
        return digest([self.model, self.adapter, self.request, self.project])

    def difference(self, stored: str) -> str | None:
        """Why results with the digest `stored` cannot be continued with these settings; None if they can."""
        if self._made(stored, _SEEDS_TRIED):
            return None
        for model in (DEFAULT_MODEL, *PRESETS):
            if replace(self, model=model)._made(stored, 1):
                return f"it was begun with another model; add --model {model}"
        return "it was begun with other options; give the same model, adapter, project and completion options"

    def _made(self, stored: str, seeds: int) -> bool:
        # Files of release 0.1.0 also digest its version, and a seed that changed no result.
        return stored == self.digest or any(
            stored == digest(["0.1.0", self.model, self.adapter, seed, self.request, self.project])
            for seed in range(seeds)
        )
