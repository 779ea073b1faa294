"""The `midfill` command's entry point.

`engine` and `infill` are common names, and editors often start us with the user's project on PYTHONPATH.
This module has a name of its own, so it can put that project out of reach before anything else is imported.
"""

import os
import sys


def main() -> int:
    home = os.path.dirname(os.path.realpath(__file__))  # noqa: PTH120 (pathlib could be shadowed too)
    listed = os.environ.get("PYTHONPATH")
    foreign = {os.path.realpath(entry) for entry in listed.split(os.pathsep)} - {home} if listed else set()
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) not in foreign]

    from infill.cli import main as run

    return run()
