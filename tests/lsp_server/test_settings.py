import pytest

from lsp_server.settings import Settings, read_settings
from midfill.bench.lsp_client import AUTOMATIC
from tests.lsp_server.editing import accepted, configure, flush, shown
from tests.lsp_server.fakes import until

LAST = Settings("large", "none", "cpu", 2, "best", 64, 9, 0.1, ("*.key",), True)
PULLS = {"workspace": {"configuration": True}}


@pytest.mark.parametrize("section", [None, {}, [], {"model": None, "adapter": "", "exclude": {}, "other": 1}])
def test_absent_means_the_default(section):
    assert read_settings(section, LAST) == (Settings(), [])


@pytest.mark.parametrize(
    ("key", "name", "value"),
    [
        ("model", "model", 3),
        ("threads", "threads", -1),
        ("threads", "threads", True),
        ("effort", "effort", ["best"]),
        ("contextTokens", "context_tokens", 10**6),
        ("deadlineMs", "deadline_ms", "soon"),
        ("minConfidence", "min_confidence", float("nan")),
        ("nextEdits", "next_edits", "no"),
        ("completionMenu", "completion_menu", "yes"),
    ],
)
def test_a_bad_value_keeps_the_last_and_spoils_no_other(key, name, value):
    settings, [problem] = read_settings({"device": "mps", key: value}, LAST)
    assert settings == Settings(device="mps", **{name: getattr(LAST, name)})
    assert problem.startswith(f"midfill.{key} must be")


@pytest.mark.parametrize(
    "bad",
    [
        {"exclude": "priv/"},
        {"exclude": ["a", 1]},
        {"exclude": {"priv/": True}},
        {"excludes": ["priv/"], "exclude": []},
    ],
)
def test_a_bad_exclude_excludes_everything_until_it_is_mended(fresh, model, bad):
    fresh.initialize(bad)
    assert accepted(fresh, "x = ‸") == []
    [message] = shown(fresh)
    assert "every file is excluded" in message
    configure(fresh, exclude=["other/"])
    assert accepted(fresh, "y = ‸") == ["y = 1"]
    configure(fresh, **bad)
    assert accepted(fresh, "z = ‸") == []
    assert [request.prefix for request in model.requests] == ["y = "]


def test_a_section_that_is_no_object_changes_nothing():
    assert read_settings("fast", LAST) == (LAST, ['midfill must be an object, not "fast"; nothing changes.'])


def test_a_slip_in_a_name_is_pointed_out():
    _, problems = read_settings({"min_confidence": 0, "enabled": True, "serverPath": "", "trace": {}}, LAST)
    assert problems == ["midfill.min_confidence is not a setting; did you mean minConfidence?"]


def test_settings_reach_the_next_request(client, model, monkeypatch):
    configure(client, effort="fast", contextTokens=64, deadlineMs=30_000, minConfidence=0.9)
    monkeypatch.setattr("lsp_server.snapshot.Snapshot.age_ms", lambda _: 20)
    accepted(client, "x = ‸", trigger=AUTOMATIC)
    accepted(client, "x = ‸")
    configure(client, deadlineMs=0)
    accepted(client, "x = ‸", trigger=AUTOMATIC)
    assert [(r.effort, r.context_tokens, r.deadline_ms) for r in model.requests] == [
        ("fast", 64, 29_980),
        ("fast", 64, 30_000),
        ("balanced", None, 0),
    ]
    assert model.requests[0].min_confidence == 0.9


def test_a_bad_setting_is_reported_once(fresh, model):
    fresh.initialize({"effort": "best", "threads": "all"})
    for _ in range(3):
        configure(fresh, effort="warp", threads="all")
    assert accepted(fresh, "x = ‸")
    assert model.requests[0].effort == "best"
    threads, effort = shown(fresh)
    assert "midfill.threads" in threads and "midfill.effort" in effort and "midfill.threads" not in effort


def test_settings_are_pulled_before_any_model_loads_and_after_a_change(fresh, model):
    fresh.configuration = {"model": "large"}
    fresh.initialize(capabilities=PULLS)
    assert accepted(fresh, "x = ‸")
    fresh.configuration = {"model": "other"}
    fresh.notify("workspace/didChangeConfiguration", {"settings": None})
    until(lambda: len(model.loads) == 2)
    assert [choice.model for choice in model.loads] == ["large", "other"]


def test_initialization_options_outlast_an_empty_pull(fresh, model):
    """As in Helix, which sends its one table as options, and again as a change."""
    fresh.initialize({"effort": "best"}, PULLS)
    fresh.notify("workspace/didChangeConfiguration", {"settings": {"effort": "best"}})
    fresh.wait(lambda: fresh.sent("workspace/configuration"))
    flush(fresh)
    assert accepted(fresh, "x = ‸")
    assert model.requests[0].effort == "best"
