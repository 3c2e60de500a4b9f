"""Which of the secrets that we hold are masked, and where."""

import json

import pytest

from loop_desktop.agent.history import PromptEntry, SessionLog
from loop_desktop.backends.acp import recorder
from loop_desktop.backends.acp.journal import JournalHeader, load_journal
from loop_desktop.backends.acp.recorder import Recorder
from loop_desktop.backends.tool_kinds import with_shared_kind
from loop_desktop.conversation.events import Extend, Put
from loop_desktop.conversation.messages import Message, Role, Text, ToolCall, ToolResult
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host import keys
from loop_desktop.host.keys import remember_named_secrets, remember_secret, without_keys
from tests.driving import in_loop, until

AWKWARD = 'p4ss"w\\ord-9X2'


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    monkeypatch.setattr(keys, "_keys", set())
    monkeypatch.setattr(keys, "_owned", {})


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("API_TOKEN", "token-0123456789", "[key]"),
        ("Authorization", "Basic dXNlcjpwYXNzd29yZDE=", "Basic [key]"),
        ("DB", "postgres://me:s3cret%40-0123456@db/app", "postgres://me:[key]@db/app"),
        ("", "https://example.com/?apiKey=abcdef0123456789&a=1", "https://example.com/?apiKey=[key]&a=1"),
        ("DB_PASSWORD", AWKWARD, "[key]"),
    ],
)
def test_a_key_like_secret_is_masked_everywhere_even_inside_json(name, value, shown):
    remember_named_secrets({name: value}, "db")
    assert without_keys(value) == shown
    assert json.loads(without_keys(json.dumps([value]))) == [shown]


@pytest.mark.parametrize("value", ["postgres", "postgres://postgres:postgres@localhost:5432/app"])
def test_an_ordinary_word_is_masked_only_in_what_its_own_server_says(value):
    remember_named_secrets({"DB_PASSWORD": value}, "db")
    text = f"Upgrade postgres at {value}"
    assert without_keys(text) == without_keys(text, "other") == text
    assert without_keys("postgres, not postgresql", "db") == "[key], not postgresql"


def test_a_placeholder_key_or_a_plain_secret_answer_destroys_no_text(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-no-key-required")
    keys.checked_key("lm-studio", "http://127.0.0.1/v1")
    remember_secret("postgres")
    remember_named_secrets({"AUTH_URL": "https://example.com/oauth2"}, "db")
    assert without_keys("https://example.com/oauth2", "db") == "https://example.com/oauth2"
    assert without_keys("sk-no-key-required lm-studio postgres") == "sk-no-key-required lm-studio postgres"


def test_the_agents_history_holds_no_key_with_a_quote_or_backslash(tmp_path):
    remember_named_secrets({"DB_PASSWORD": AWKWARD}, "db")
    SessionLog("0" * 32, tmp_path).add(PromptEntry(f"{AWKWARD} {json.dumps(AWKWARD)}"))
    assert SessionLog.load("0" * 32, tmp_path).entries[0].text == '[key] "[key]"'


def test_the_journal_masks_a_password_in_its_servers_results_and_nowhere_else(tmp_path):
    def call(name):
        return with_shared_kind(ToolCall(name, name, result=ToolResult(name, text="postgres")))

    remember_named_secrets({"DB_PASSWORD": "postgres"}, "db")
    conversation = Conversation()
    parts = Text("Upgrade postgres"), call("mcp__db__query"), call("mcp__other__query"), call("bash")
    conversation.apply(Put(Message(key="a", role=Role.ASSISTANT, parts=parts)))
    header = JournalHeader("loop-desktop-journal", 1, "custom", (), "Agent", str(tmp_path))
    Recorder(tmp_path / "chat.jsonl", header, conversation, lambda: None)._write([])
    text, *calls = load_journal(tmp_path / "chat.jsonl").messages[0].parts
    assert text.text == "Upgrade postgres"
    assert [each.result.text for each in calls] == ["[key]", "postgres", "postgres"]


@in_loop
async def test_a_key_that_streams_in_slowly_is_masked_in_the_journal(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "DELAY_SECONDS", 0)
    remember_named_secrets({"API_TOKEN": "token-0123456789"}, "db")
    conversation = Conversation()
    header = JournalHeader("loop-desktop-journal", 1, "custom", (), "Agent", str(tmp_path))
    writer = Recorder(tmp_path / "chat.jsonl", header, conversation, lambda: None)
    for piece in ("It is", " token-01", "234", "56789, to"):
        event = Extend("a", piece)
        writer.add(event)
        conversation.apply(event)
        if piece == "It is":
            writer.begin()
        await until(lambda: writer._timer is None)
    writer.flush()
    assert load_journal(writer.path).messages[0].parts[0].text == "It is [key], to"
