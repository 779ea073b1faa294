"""Recognising secrets by a file's name, its language or its text."""

import fnmatch
import re
from functools import lru_cache
from pathlib import PurePath

_DATA = ("json", "yaml", "yml", "toml", "ini", "cfg", "conf", "xml", "csv", "txt", "properties", "enc")
_NAMES = (
    *(".env", ".env[._-]*", "*.env", ".envrc", ".flaskenv", ".dev.vars"),
    *(
        "*.pem",
        "*.key",
        "*.p8",
        "*.p12",
        "*.pfx",
        "*.ppk",
        "*.jks",
        "*.keystore",
        "*.kdbx",
        "*.gpg",
        "*.ovpn",
    ),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"),
    *("[._]netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".git-credentials", ".s3cfg"),
    *(
        ".vault-token",
        "kubeconfig",
        "*.kubeconfig",
        "*.tfvars",
        "*.tfvars.json",
        "*.tfstate",
        "wp-config.php",
    ),
    *("credentials", ".credentials", "secrets", ".secrets", "*.secret", "*.secrets"),
    *("auth.json", "token.json", "service[_-]account*.json", "serviceaccount*.json"),
    *(f"*{stem}*.{ending}" for stem in ("secret", "credential") for ending in _DATA),
)
# Editors' backups of a secret are as secret.
_BACKUP = re.compile(r"(~|\.(bak|old|orig|backup|save))$")
_NAME = re.compile("|".join(map(fnmatch.translate, _NAMES)))
_FOLDERS = frozenset({".ssh", ".gnupg", ".aws", ".azure", ".kube", ".secrets"})
_LANGUAGES = frozenset({"dotenv", "env", "pem", "netrc"})

# The header alone is not a key: code that reads keys has to name it.
_KEY_BLOCK = re.compile(r"PRIVATE KEY(?: BLOCK)?-----.{0,300}?[A-Za-z0-9+/]{40}", re.DOTALL)
_CREDENTIAL = re.compile(
    r"""
    \b(?:AKIA|ASIA)[A-Z0-9]{16}\b
    | \b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_|hf_|npm_|pypi-|AIza|eyJ)
      (?=[\w-]{0,60}\d)[\w-]{24}
    | ://[^\s/:@'"]{1,80}:[^\s/@'"{}$%<]{3,200}@
    | (?i:passw(?:or)?d|secret|token|(?:api|access|private)[_-]?key)\w{0,30}['"]?
      (?:\s?:\s?[&\w]{1,10})?\s{0,20}(?::=|=>|[:=])\s{0,20}b?['"`][^\s'"`]{8}
    """,
    re.VERBOSE,
)


def is_secret_path(path: PurePath) -> bool:
    *folders, name = [part.lower() for part in path.parts] or [""]
    if _NAME.match(_BACKUP.sub("", name)) or not _FOLDERS.isdisjoint(folders):
        return True
    return name == "config.json" and folders[-1:] == [".docker"]


def is_secret_language(language: str) -> bool:
    return language.lower() in _LANGUAGES


def holds_private_key(text: str) -> bool:
    return "PuTTY-User-Key-File-" in text[:100] or _KEY_BLOCK.search(text) is not None


@lru_cache(maxsize=1024)  # keystrokes on one line quote mostly the same lines
def holds_credential(line: str) -> bool:
    """Whether a line of ordinary code seems to spell out a password or an access token."""
    return ("'" in line or '"' in line or "`" in line or "=" in line) and bool(_CREDENTIAL.search(line))
