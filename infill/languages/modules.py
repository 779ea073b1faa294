"""Which file an import means."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath
from typing import Literal

from infill.languages.language import Table

Read = Callable[[str], str | None]
"""The text of the file at a path, if there is one."""
_Parts = tuple[str, ...]
_SEPARATOR = re.compile(r"[./:\\]+")


@dataclass(frozen=True)
class Modules(Table):
    key = "modules"

    index: str = ""
    """A pattern for the stem of a file that stands for its folder, such as `__init__`."""
    manifest: str = ""
    """The file at a package's root. With one, an absolute import has to start with the package's name."""
    package_name: str = ""
    """A pattern whose group is that name in the manifest."""
    own_package: str = ""
    """A pattern for the start of an import from the root of the importer's own package."""
    own_module: str = ""
    parent_module: str = ""
    """The words that start a relative import, where dots do not."""
    shared: Literal["", "folder", "project"] = ""
    """How far a top-level name is seen without an import."""
    open_types: bool = False
    """Whether other files can add members to a type."""
    traits: bool = False
    """Whether a type's bases are traits, which do not stand in for a method of its own that is gone."""
    closed: bool = False
    """Whether each name that is not built in has a definition or an import that Midfill can see."""

    def reach(self, source: str, importer: str, file: str, read: Read) -> Literal["is", "holds"] | None:
        """Whether the module that `importer` calls `source` is `file`, or a package that holds it."""
        module = self._module(file)
        for meant in self._meanings(source, PurePath(importer), PurePath(file), read):
            if module[: len(meant)] == meant:
                if len(module) == len(meant):
                    return "is"
                if not self.shared or len(module) == len(meant) + 1:
                    return "holds"
        return None

    def is_relative(self, source: str) -> bool:
        """Whether it names a part of the importer's own package, and so no library."""
        first = _SEPARATOR.split(source)[0]
        return first in ("", self.own_module, self.parent_module) or bool(self._in_own_package(source))

    def _meanings(self, source: str, importer: PurePath, file: PurePath, read: Read) -> Iterator[_Parts]:
        words = _words(source)
        if re.match(r"\.\.?/", source):
            path = PurePath(os.path.normpath(importer.parent / source))
            yield from (_parts(path), self._module(str(path)))  # It may be written with an extension.
        elif dots := len(source) - len(source.lstrip(".")):
            yield _parts(PurePath(*importer.parts[:-dots], *words))
        elif start := self._in_own_package(source):
            root = next((each for each in importer.parents if read(str(each / self.manifest))), None)
            yield _parts(PurePath(root or importer.parent, *_words(source[start.end() :])))
        elif self.manifest:
            if self.own_module:
                here, ups = self._module(str(importer)), words.count(self.parent_module)
                rest = [word for word in words if word not in (self.own_module, self.parent_module)]
                yield (*here[: len(here) - ups], *rest)
            for root in file.parents:
                found = re.search(self.package_name, read(str(root / self.manifest)) or "")
                if found and words[: len(name := _words(found[1]))] == name:
                    yield _parts(root.joinpath(*words[len(name) :]))
        else:
            # Any folder may be on the search path, but for one that is itself a package.
            for root in file.parents:
                meant = _parts(root.joinpath(*words))
                is_start = words and self._module(str(file))[: len(meant)] == meant != _parts(root)
                if is_start and read(str(root / f"{self.index}{file.suffix}")) is None:
                    yield meant

    def _in_own_package(self, source: str) -> re.Match[str] | None:
        return re.match(self.own_package, source) if self.own_package else None

    def _module(self, file: str) -> _Parts:
        return _module(file, self.index)


@lru_cache(maxsize=4096)
def _module(file: str, index: str) -> _Parts:
    path = PurePath(file)
    return _parts(path.parent if re.fullmatch(index, path.stem) else path.parent / path.stem)


def _words(source: str) -> list[str]:
    return [word for word in _SEPARATOR.split(source.replace("-", "_")) if word]


def _parts(path: PurePath) -> _Parts:
    """Imports leave `src` out, and may spell a hyphen as an underscore."""
    return tuple(part.replace("-", "_") for part in path.parts if part != "src")
