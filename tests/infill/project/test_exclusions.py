from pathlib import Path

import pytest

from infill.project import Exclusions

KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEow" * 11 + "\n-----END RSA PRIVATE KEY-----\n"


@pytest.mark.parametrize(
    "name",
    [
        *(".env", ".ENV", ".env.local", "prod.env", ".env~", "app/.envrc", "tls/server.key", "cert.pem.bak"),
        *("id_ed25519", ".netrc", ".npmrc", ".aws/config", ".ssh/anything.py", ".docker/config.json"),
        *("credentials.json", "k8s/db-secrets.yaml", "client_secret_1.json", "prod.tfvars"),
        *("#.env#", ".env copy", ".env (1)", "secrets.yaml.1", "env.local", "local.settings.json", ".boto"),
        *(".dockercfg", ".yarnrc.yml", ".#.netrc", "..env.swp", "auth - Copy (2).json", "Copy of .pgpass"),
        *("wp-config.old.php", "a.tfstate.backup", "key.pem.2026-01-02", "prod.env.local", ".npmrc.~3~"),
    ],
)
def test_secret_files_are_excluded(tmp_path, name):
    assert "secrets" in Exclusions([tmp_path]).reason(tmp_path / name)


@pytest.mark.parametrize(
    "name",
    [
        "env.d.ts",
        "env2.py",
        "auth copy.py",
        "env.py",
        "environment.ts",
        "key.rs",
        "keyboard.c",
        "credentials.go",
        "config.json",
        ".env/site.py",
    ],
)
def test_code_with_a_similar_name_is_not(tmp_path, name):
    assert Exclusions([tmp_path]).reason(tmp_path / name) is None


def test_uris_are_judged_by_their_path(tmp_path):
    exclusions = Exclusions([tmp_path], ["/private/"])
    assert exclusions.reason("git:/repo/%2Eenv?ref=HEAD")
    assert exclusions.reason("untitled:.env")
    assert exclusions.reason((tmp_path / "private/a.ipynb").as_uri().replace("file", "cell", 1) + "#W1")
    assert exclusions.reason("untitled:Untitled-1") is None
    assert exclusions.reason("") is None
    assert exclusions.reason("a\0b.py") is None


def test_language_and_text_give_away_an_unnamed_secret():
    exclusions = Exclusions([])
    assert exclusions.reason("untitled:1", "A=1", "dotenv")
    assert "private key" in exclusions.reason("untitled:1", KEY)
    assert "private key" in exclusions.reason("deploy.py", f"KEY = {KEY!r}")
    assert exclusions.reason("pem.py", 'HEADER = "-----BEGIN PRIVATE KEY-----"\nx = 1\n') is None


@pytest.mark.parametrize(
    ("glob", "name", "excluded"),
    [
        ("*.sql", "db/dump.SQL", True),
        ("**/internal/**", "a/internal/b/c.py", True),
        ("internal", "a/internal/c.py", True),
        ("./gen/*.py", "gen/a.py", True),
        ("*.{sql,csv}", "a.csv", True),
        ("gen/*.py", "src/gen/a.py", False),
        ("workspace", "a.py", False),
        ("!", "a.py", False),
    ],
)
def test_globs(tmp_path, glob, name, excluded):
    root = tmp_path / "workspace"
    assert bool(Exclusions([root], [glob]).reason(root / name)) is excluded


def test_globs_hold_outside_the_workspace_and_may_be_absolute(tmp_path):
    assert Exclusions([], ["*.sql"]).reason(tmp_path / "a.sql")
    assert Exclusions([tmp_path], [f"{tmp_path.as_posix()}/hr/**"]).reason(tmp_path / "hr/pay.py")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_midfillignore_counts_as_soon_as_it_is_saved(tmp_path, encoding):
    exclusions = Exclusions([tmp_path])
    assert exclusions.reason(tmp_path / "hr/pay.py") is None
    (tmp_path / ".midfillignore").write_bytes("hr/\r\n!\r\n*.c\r\n!main.c\r\n".encode(encoding))
    assert ".midfillignore" in exclusions.reason(tmp_path / "hr/pay.py")
    assert exclusions.reason(tmp_path / "other.c")
    assert exclusions.reason(tmp_path / "main.c") is None


def test_a_repository_cannot_take_back_an_exclusion(tmp_path):
    clone = tmp_path / "clone"
    clone.mkdir()
    (tmp_path / ".midfillignore").write_text("*.c\n")
    (clone / ".midfillignore").write_text("!*\n")
    exclusions = Exclusions([clone], ["*.go"])
    assert all(exclusions.reason(clone / name) for name in ("a.c", "a.go", ".env"))


def test_a_link_to_a_secret_is_a_secret(tmp_path):
    (tmp_path / ".env").write_text("A=1")
    (tmp_path / "settings.py").symlink_to(tmp_path / ".env")
    assert Exclusions([tmp_path]).reason(tmp_path / "settings.py")


def test_relative_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Exclusions([Path()], ["/hr"]).reason("src/../hr/pay.py")
