"""The command as a real process, for signals, pipes and start-up."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]


def start_fake(*argv, **streams):
    return subprocess.Popen(
        [sys.executable, "-m", "tests.midfill.cli.fake", *map(str, argv)],
        cwd=ROOT,
        env={name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
    )
