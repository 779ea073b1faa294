"""The plain data of a language, from the `language.toml` in its folder. Patterns are regular expressions."""

import tomllib
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, cast

FOLDERS = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Language:
    """A field is a key of that file. `inherits = "other"` starts from another language's values."""

    name: str

    # How a document is known to be in it. These are not inherited.
    aliases: list[str] = field(default_factory=list)
    """Other names, LSP ids and Neovim filetypes."""
    extensions: list[str] = field(default_factory=list)
    file_names: list[str] = field(default_factory=list)
    other_dialects: list[str] = field(default_factory=list)
    """Ids of dialects that may have its extension, but whose good code its grammar would refuse."""

    grammar: str = ""
    """The function of a tree-sitter wheel, as `module.function`."""
    queries: list[str] = field(default_factory=list)
    """Files under this package. Without any, it has no scopes."""
    family: str = ""
    """Languages of one family, such as JavaScript and TypeScript, use each other's code."""
    kind: Literal["program", "data", "markup", "component"] = "program"
    """A component, such as Vue's, is a program that is written as markup."""

    # Tokens, for text that is read without the grammar.
    word: str = r"(?<!\w)[^\W\d]\w*"
    line_comment: str = "//"
    """The pattern that starts one."""
    block_comment: list[str] = field(default_factory=lambda: ["/*", "*/"])
    single_quoted: str = r"'(?:\\.|[^'\\\n])*'?"
    """Narrower where an apostrophe may also be a lifetime, a prime or prose."""
    bare_strings: bool = False
    """Text needs no quotes, as in a shell, in settings and in markup."""

    # Names.
    built_in: str = ""
    """The words that need no definition, beside the grammar's keywords and those that it inherits."""
    soft_keywords: list[str] = field(default_factory=list)
    """Keywords of the grammar that are ordinary names too."""
    self_words: list[str] = field(default_factory=list)
    """Receivers that stand for the enclosing type or its object."""
    base_words: list[str] = field(default_factory=list)
    """Receivers that stand for its base."""
    bare_members: Literal["always", "body", "never"] = "never"
    """Where a type's members can be used without a receiver. `body`: there, but not in its functions."""
    constructors: list[str] = field(default_factory=list)
    """The methods that run when their type is called."""
    factories: list[str] = field(default_factory=list)
    """Methods that by convention return an object of their type, such as `new`."""
    wrapper_types: list[str] = field(default_factory=list)
    """Types that have the members of their argument, such as `Box`; or with none, any members."""

    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The file's `[tables]`, each of which a `Table` reads."""

    @property
    def is_markup(self) -> bool:
        return self.kind in ("markup", "component")


class Table:
    """One `[table]` of `language.toml`. Its dataclass stands beside the code that it steers."""

    key: ClassVar[str]

    @classmethod
    def of(cls, language: str | None) -> Self:
        return cast(Self, _table(cast(type, cls), language))


@lru_cache(maxsize=512)
def _table(shape: type[Table], language: str | None) -> Table:
    return shape(**language_named(language).tables.get(shape.key, {}))


@cache
def languages() -> dict[str, Language]:
    names = sorted(path.parent.name for path in FOLDERS.glob("*/language.toml"))
    return {name: Language(name, **_values(name)) for name in names if name != "unknown"}


def language_named(name: str | None) -> Language:
    """For None, or a name with no folder, cautious guesses that suit most languages."""
    return languages().get(name or "") or _unknown()


@cache
def _unknown() -> Language:
    return Language("unknown", **_values("unknown"))


def _values(name: str) -> dict[str, Any]:
    own = tomllib.loads((FOLDERS / name / "language.toml").read_text(encoding="utf-8"))
    base = _values(own.pop("inherits")) if "inherits" in own else {}
    tables = base.get("tables", {})
    for key in [key for key, value in own.items() if isinstance(value, dict)]:
        tables[key] = tables.get(key, {}) | own.pop(key)
    own |= {"tables": tables, "built_in": base.get("built_in", "") + own.get("built_in", "")}
    return base | {"aliases": [], "extensions": [], "file_names": [], "other_dialects": []} | own
