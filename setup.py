"""Adds one step to the build that pyproject.toml describes: compiling the kernel."""

import runpy
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

KERNEL = Path("engine", "backends", "native")
BUILD = runpy.run_path(str(KERNEL / "build.py"))


class WithKernel(build_py):
    def run(self) -> None:
        super().run()
        try:
            BUILD["compile_into"](KERNEL if self.editable_mode else Path(self.build_lib, KERNEL))
        except (OSError, subprocess.CalledProcessError) as error:
            if BUILD["FOR_ALL"]:
                raise
            self.warn(f"Midfill will run without its kernel, and more slowly: {error}")


class ForThisPlatform(Distribution):
    def has_ext_modules(self) -> bool:
        return not BUILD["FOR_ALL"]


setup(cmdclass={"build_py": WithKernel}, distclass=ForThisPlatform)
