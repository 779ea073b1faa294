"""How much input the command line takes. docs/limits.md states each of these."""

MAX_FILE_BYTES = 32 * 2**20
MAX_RECORD_BYTES = 32 * 2**20
"""One line of a batch's input, after any decompression."""


def mebibytes(size: int) -> str:
    return f"{size / 2**20:.0f} MiB"
