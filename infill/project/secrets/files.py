"""Recognising a file of secrets by its name or its language."""

import fnmatch
import re
from pathlib import PurePath

_DATA = ("json", "yaml", "yml", "toml", "ini", "cfg", "conf", "xml", "csv", "txt", "properties", "enc")
_STAGES = ("local", "dev", "development", "test", "stage", "staging", "prod", "production")
_NAMES = (
    *(".env", ".env[._-]*", "*.env", "env", ".envrc", ".flaskenv", ".dev.vars", ".dev.vars.*"),
    *(f"{stem}[._-]{stage}" for stem in ("env", "*.env", ".envrc") for stage in _STAGES),
    *("*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.gpg"),
    *("*.ovpn", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "key.properties", "keystore.properties"),
    *("[._]netrc", ".authinfo", ".msmtprc", ".htpasswd", ".git-credentials", ".vault-token"),
    *(".npmrc", ".yarnrc", ".yarnrc.y*ml", ".pypirc", "nuget.config", ".sentryclirc"),
    *(".pgpass", "pgpass.conf", ".pg_service.conf", ".my.cnf", ".mylogin.cnf"),
    *(".s3cfg", ".boto", ".dockercfg", ".dockerconfigjson", ".databrickscfg", "rclone.conf", ".rclone.conf"),
    *("kubeconfig", "*.kubeconfig", "*.tfvars", "*.tfvars.json", "*.tfstate", ".terraformrc", "terraform.rc"),
    *("credentials", ".credentials", "secrets", ".secrets", "*.secret", "*.secrets"),
    *("auth.json", "token.json", "service[_-]account*.json", "serviceaccount*.json"),
    *("local.settings.json", "wp-config.php"),
    *(f"*{stem}*.{ending}" for stem in ("secret", "credential") for ending in _DATA),
)
_NAME = re.compile("|".join(map(fnmatch.translate, _NAMES)))
# What editors, file managers, merges and people add to the name of a copy. A copy of a secret is as secret.
_COPY_MARK = re.compile(
    r"""
    ^(?:\.?\#|\._|copy\ of\ ) | [\#~\ .]+$
    | (?: (?:\ -)?[\ _-]copy(?:\ \d+)? | \ ?\([^()]*\) | [\ ._~-]+\d[\d_-]*~? | \d+
        | [._-](?:bak|bkp?|old|new|orig|backup|save|te?mp|sw[a-p]|rej|disabled) )(?=\.|$)
    """,
    re.VERBOSE,
)
_FOLDERS = frozenset({".ssh", ".gnupg", ".aws", ".azure", ".kube", ".secrets"})
_IN_FOLDER = frozenset({(".docker", "config.json"), (".m2", "settings.xml"), ("gh", "hosts.yml")})
_LANGUAGES = frozenset({"dotenv", "env", "pem", "netrc"})


def is_secret_path(path: PurePath) -> bool:
    *folders, name = [part.lower() for part in path.parts] or [""]
    if not _FOLDERS.isdisjoint(folders):
        return True
    folder = folders[-1] if folders else ""
    while not (_NAME.match(name) or (folder, name) in _IN_FOLDER):
        if not (marks := list(_COPY_MARK.finditer(name))):
            return False
        name = name[: marks[-1].start()] + name[marks[-1].end() :]
    return True


def is_secret_language(language: str) -> bool:
    return language.lower() in _LANGUAGES
