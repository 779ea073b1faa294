"""Lone surrogates, left where a client cuts text by UTF-16 units. No parser or tokenizer takes them."""

import re

SURROGATE = re.compile("[\ud800-\udfff]")


def without_surrogates(text: str) -> str:
    """Each becomes U+FFFD, so that no position moves."""
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)
