"""Names, scopes and bindings. Offsets count characters."""

from dataclasses import dataclass, field
from typing import Literal

Offsets = tuple[int, int]
WordRole = Literal["name", "member", "keyword", "key", "imported", "other", "string", "comment"]
Kind = Literal["variable", "parameter", "function", "type", "import", "field"]
ScopeKind = Literal["file", "class", "function", "block"]

EVERYWHERE = (0, 1 << 62)


@dataclass(frozen=True)
class Scope:
    kind: ScopeKind
    start: int
    end: int
    name: str = field(default="", compare=False)
    """Of its function or type."""
    parent: "Scope | None" = field(default=None, compare=False, repr=False)
    hides: str | None = field(default=None, compare=False, repr=False)
    """The namespace whose outer variables cannot be seen from inside, as in a PHP function."""
    rebinds_self: bool = field(default=False, compare=False, repr=False)
    """`this` is no longer the object of the class around it."""

    @property
    def chain(self) -> list["Scope"]:
        """It and the scopes around it, the file's last."""
        scopes = [self]
        while scopes[-1].parent:
            scopes.append(scopes[-1].parent)
        return scopes


@dataclass(frozen=True)
class Occurrence:
    """One whole word in a document."""

    name: str
    start: int
    end: int
    role: WordRole
    """A `name` is looked up in scopes. The others: `a.member`, `f(keyword=1)`, `{key: 1}`,
    `import imported as b`; `other` is a label, a reserved word or part of a module's path."""
    scope: Scope = field(compare=False)
    """The innermost around it. Of a definition, the one that it binds in."""
    defines: Kind | None = None
    namespace: str = ""
    """Keeps apart names that are spelled alike, such as PHP's `$count` and `count()`."""
    receiver: Offsets | None = None
    """What stands left of a member's dot; a keyword's callee; the type of a key's literal."""
    source: str = ""
    """The module that it is imported from."""
    type: str = ""
    """The name of the type that it is declared with, or that a function returns."""
    value: Offsets | None = None
    """The expression that it is defined as."""
    shorthand: str = ""
    """If it stands for both a key and a name: how to spell that out, such as `{key}: {name}`."""
    visible: Offsets = field(default=EVERYWHERE, repr=False)
    """The part of its scope from which a definition can be seen."""
    rule: str = field(default="", repr=False)
    """`shadows`, `assigns`, `global` or `nonlocal`: see README.md."""

    def renamed(self, new: str) -> str:
        """The text for this word that renames the variable. A shorthand keeps its key."""
        return self.shorthand.format(key=self.name, name=new) if self.shorthand else new

    def rekeyed(self, new: str) -> str:
        """The text for this word that renames the key. A shorthand keeps its variable."""
        return self.shorthand.format(key=new, name=self.name) if self.shorthand else new


@dataclass(frozen=True)
class Binding:
    """One variable, function, type or member, with each place that defines it."""

    definitions: tuple[Occurrence, ...]

    def __hash__(self) -> int:
        return self.definitions[0].start

    @property
    def name(self) -> str:
        return self.definitions[0].name

    @property
    def scope(self) -> Scope:
        return self.definitions[0].scope

    @property
    def kind(self) -> Kind | None:
        return self.definitions[0].defines
