"""The parsers are in `infill.languages.parsers`."""

from infill.languages.parsers import Parsers, TooHard

__all__ = ["Parsers", "TooHard"]
