"""Text as the rest of Midfill wants it: line feeds only, and no byte-order mark."""

BOM = "\ufeff"


def without_bom(text: str) -> str:
    return text.removeprefix(BOM)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def plain(text: str) -> str:
    return unix_lines(without_bom(text))
