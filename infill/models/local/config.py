"""Everything that decides how one request is decoded. A part is switched off here, and nowhere else."""

from dataclasses import dataclass, replace

from engine.decoding.config import BeamConfig
from infill.models.local.rules import RULES
from infill.models.local.scorers import SCORERS


@dataclass(frozen=True, kw_only=True)
class DecodingConfig(BeamConfig):
    context_tokens: int
    repairs: int
    """How often a fill that does not parse is masked at its fault and denoised again."""
    rules: frozenset[str] = frozenset(RULES)
    scorers: frozenset[str] = frozenset(SCORERS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := (self.rules - RULES.keys()) | (self.scorers - SCORERS.keys()):
            raise ValueError(f"there is no rule or scorer named {', '.join(sorted(unknown))}")
        if self.repairs < 0:
            raise ValueError(f"repairs must be at least 0, not {self.repairs}")

    def without(self, *names: str) -> "DecodingConfig":
        """With these rules and scorers switched off."""
        if unknown := set(names) - RULES.keys() - SCORERS.keys():
            raise ValueError(f"there is no rule or scorer named {', '.join(sorted(unknown))}")
        return replace(self, rules=self.rules - set(names), scorers=self.scorers - set(names))
