"""How much input the command line takes. docs/limits.md states each of these."""

MAX_FILE_BYTES = 32 * 2**20
MAX_RECORD_CHARACTERS = 32_000_000
"""One line of a batch's input."""
MAX_RECORD_NESTING = 200
"""Well under the depth at which Python's JSON parser gives up, so the limit does not vary with the stack."""
MAX_ID_CHARACTERS = 4096
