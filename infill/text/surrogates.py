"""Lone surrogates, left where a client cuts text by UTF-16 units. No parser or tokenizer takes them."""

import re

SURROGATE = re.compile("[\ud800-\udfff]")


def without_surrogates(text: str) -> str:
    """Each becomes U+FFFD, so that no position moves."""
    try:
        if not text.isascii():
            text.encode()  # far quicker than a search
    except UnicodeEncodeError:
        return SURROGATE.sub("\ufffd", text)
    return text
