"""Tiny documents with `‸` at the cursor."""

from infill.cleanup.vetting import Rejection, Site
from infill.syntax import Parsers


def site(document, language="python", *, may_cover=False):
    prefix, suffix = document.split("‸")
    return Site(Parsers(), prefix, suffix, language, may_cover=may_cover)


def check(document, raw, expected, language="python", *, may_cover=False):
    """Vetting `raw` gives the `expected` document, or no edit if that is None."""
    prefix, suffix = document.split("‸")
    outcome = site(document, language, may_cover=may_cover).vet(raw)
    if isinstance(outcome, Rejection):
        assert expected is None, outcome
    else:
        assert prefix + outcome.text + suffix[outcome.covers :] == expected
        assert may_cover or not outcome.covers
    return outcome
