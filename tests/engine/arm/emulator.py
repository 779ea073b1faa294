"""Stands in for the loaded kernel, and has each call run by an Arm build under qemu. See guest.c."""

import ctypes
import re
import struct
import subprocess
from functools import partial
from pathlib import Path

import numpy as np

from engine.backends.native import build

PAGE, ARGUMENTS = 4096, 8


class EmulatedLibrary:
    def __init__(self, which, cpu, folder):
        source = "".join(path.read_text() for path in build.FOLDER.glob("*.c"))
        self._names, self.calls = re.findall(r"EXPORT void (\w+)", source), 0
        listed = " ".join(f"EACH({name})" for name in self._names)
        guest = Path(__file__).with_name("guest.c").resolve()
        flags = "-nostdlib", "-static", f"-DFUNCTIONS={listed}"
        build.compile_for("aarch64-linux-none", which, folder / "guest", *flags, guest)
        (folder / "guest").chmod(0o755)
        # With no limit on the stack, Linux maps qemu's own memory far from this process's.
        command = ["sh", "-c", 'ulimit -s unlimited; exec "$@"', "sh", "qemu-aarch64-static", "-cpu", cpu]
        self.process = subprocess.Popen([*command, folder / "guest"], stdin=-1, stdout=-1)

    def __getattr__(self, name):
        return partial(self._call, self._names.index(name))

    def _call(self, number, *arguments):
        self.calls += 1
        values = [*map(_value, arguments), *[0] * (ARGUMENTS - len(arguments))]
        self._send(struct.pack(f"{1 + ARGUMENTS}q", number, *values))
        sent = {}
        while address := struct.unpack("q", self.process.stdout.read(8))[0]:
            sent[address] = ctypes.string_at(address, PAGE)
            self._send(sent[address])
        for address, before in sent.items():
            after = np.frombuffer(self.process.stdout.read(PAGE), np.uint8)
            # Only what the kernel changed: Python has meanwhile used other parts of the same pages.
            changed = after != np.frombuffer(before, np.uint8)
            np.frombuffer((ctypes.c_char * PAGE).from_address(address), np.uint8)[changed] = after[changed]

    def _send(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()


def _value(argument):
    return (
        argument.value
        if isinstance(argument, ctypes.c_int64)
        else ctypes.cast(argument, ctypes.c_void_p).value or 0
    )
