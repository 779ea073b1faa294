"""install.py, with a real environment and pip but made-up packages. CI also runs it on the real ones."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import install

LINUX = ("linux", "x86_64", "#1 SMP Debian 6.1.0-13")
DARWIN = "Darwin Kernel Version {}.1.0: Mon Oct  9 21:27:24 PDT 2023"


@pytest.mark.parametrize(
    ("python", "system", "torch"),
    [
        ("3.11", LINUX, "2.13.0"),
        ("3.15", LINUX, "2.15.0"),
        ("3.16", LINUX, None),
        ("3.14", ("linux", "aarch64", ""), "2.13.0"),
        ("3.12", ("linux", "riscv64", ""), None),
        ("3.12", ("win32", "AMD64", "10.0.22631"), "2.13.0"),
        ("3.12", ("win32", "ARM64", "10.0.22631"), None),
        ("3.12", ("darwin", "arm64", DARWIN.format(23)), "2.13.0"),
        ("3.12", ("darwin", "arm64", DARWIN.format(22)), None),
        ("3.12", ("darwin", "x86_64", DARWIN.format(24)), None),
    ],
)
def test_pip_brings_torch_and_transformers_where_torch_has_wheels(python, system, torch):
    machine = dict(zip(["sys_platform", "platform_machine", "platform_version"], system, strict=True))
    listed = tomllib.loads((install.HERE / "pyproject.toml").read_text())["project"]["dependencies"]
    heavy = [
        requirement
        for requirement in map(Requirement, listed)
        if requirement.name in install.HEAVY
        and requirement.marker.evaluate({**machine, "python_version": python})
    ]
    assert [requirement.name for requirement in heavy] == (["torch", "transformers"] if torch else [])
    assert not torch or torch in heavy[0].specifier


def test_lean_leaves_out_those_two_and_nothing_else():
    def names(extras, lean):
        return {Requirement(each).name for each in install.requirements(extras, lean=lean)}

    assert names([], False) - names([], True) == {"torch", "transformers"}
    assert {"fastapi", "ray", "pytest"} <= names(["dev"], False) - names([], False)
    assert "midfill" not in names(["dev"], False)


def test_the_lock_file_pins_every_requirement_and_names_no_index():
    text = (install.HERE / "requirements.lock").read_text()
    pins = [Requirement(line) for line in text.splitlines() if not line.startswith("#")]
    versions = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
    for each in map(Requirement, install.requirements(["dev", "benchmarks"], lean=False)):
        pinned = versions.get(canonicalize_name(each.name))
        assert pinned and pinned in each.specifier, f"run `bash .ci/lock.sh` for {each.name}"
    assert "://" not in text


def wheel(folder, name, source, build="1", version=1):
    path, record = folder / f"{name}-{version}-{build}-py3-none-any.whl", f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{name}.py", source)
        archive.writestr(f"{record}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        archive.writestr(f"{record}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{record}/entry_points.txt", f"[console_scripts]\n{name} = {name}:main\n")
        archive.writestr(f"{record}/RECORD", "")
    return path


@pytest.mark.slow
def test_a_failed_or_interrupted_set_up_is_finished_by_the_next(tmp_path):
    index, env = tmp_path / "index", tmp_path / "env"
    index.mkdir()
    shutil.copy(install.__file__, tmp_path)
    (tmp_path / "pyproject.toml").write_text('[project]\ndependencies = ["library", "torch"]\n')
    (tmp_path / "requirements.lock").write_text("library==1\n")
    variables = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(index), "PIP_CONFIG_FILE": os.devnull}

    def set_up(build):
        ours = wheel(tmp_path, "midfill", f"import library\ndef main(): print({build})", build)
        command = [sys.executable, tmp_path / "install.py", "--lean", "--no-link", "--into", env]
        return subprocess.run(
            [*command, "--wheel", ours], env={**os.environ, **variables}, capture_output=True, text=True
        )

    def output():
        return subprocess.check_output([env / "bin/midfill"], text=True)

    offline = set_up("1")
    assert offline.returncode == 1
    assert "Check the network" in offline.stderr.splitlines()[-1]
    assert not (env / "bin/midfill").exists()

    # What pip leaves when it is killed while it unpacks a wheel that starts with its metadata.
    [packages] = env.glob("lib/python*/site-packages")
    with zipfile.ZipFile(wheel(index, "library", "")) as archive:
        archive.extract("library-1.dist-info/METADATA", packages)
    wheel(index, "library", "raise SystemExit('not the locked version')", version=2)
    assert set_up("1").returncode == 0
    assert output() == "1\n"
    assert set_up("1").stdout == f"Installed {env / 'bin/midfill'}\n"

    # The Python that it was made from has gone, and the extension has been updated.
    for python in list(Path(env, "bin").glob("python*")):
        python.unlink()
        python.symlink_to(tmp_path / "removed")
    assert set_up("2").returncode == 0
    assert output() == "2\n"
