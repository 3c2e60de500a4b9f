import subprocess
import sys

from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.backends.acp.journal import encode, encode_many, list_journals, load_journal
from loop_desktop.backends.acp.journal_files import journal_folder
from loop_desktop.conversation.events import Put
from loop_desktop.conversation.state import Ability
from tests.driving import fake_chat, in_loop, opened, said, turn
from tests.fake_agent import streamed
from tests.samples import prompt
from tests.shared_data import ROOT

STREAMING = """
import asyncio, sys
from tests.driving import *
async def main():
    async with fake_chat(sys.argv[1]) as chat:
        await chat.send(Prompt("stream 5000 15"))
        text = (await until(lambda: said(chat)))[0]
        await asyncio.sleep(1)
        print(len(text), flush=True)
        await asyncio.sleep(60)
asyncio.run(main())
"""


def test_a_killed_chat_reopens_with_all_but_its_last_second_and_continues(tmp_path):
    with subprocess.Popen([sys.executable, "-c", STREAMING, tmp_path], cwd=ROOT, stdout=subprocess.PIPE) as app:
        a_second_ago = int(app.stdout.readline())
        app.kill()
    (entry,) = list_journals()
    assert (entry.title, entry.project, bool(entry.session_id)) == ("stream 5000 15", str(tmp_path), True)
    with entry.path.open("ab") as file:
        file.write(b'{"type":"extend","ke')

    @in_loop
    async def go_on():
        async with opened(AcpBackend.reopen(entry.path)) as chat:
            assert len(said(chat)[0]) >= a_second_ago
            assert streamed(5000).startswith(said(chat)[0])
            assert "had not finished" in chat.conversation.messages[-1].error
            await turn(chat, "more")

    go_on()
    saved = load_journal(entry.path)
    assert (len(saved.messages), saved.info.skipped_records) == (4, 0)


@in_loop
async def test_a_failed_write_is_reported_and_retry_saves_everything(tmp_path):
    journal_folder().parent.mkdir(parents=True)
    journal_folder().write_text("in the way")
    async with fake_chat(tmp_path) as chat:
        await turn(chat, "one")
        assert "could not be saved" in chat.conversation.problem.text
        journal_folder().unlink()
        await chat.retry()
        assert (chat.conversation.problem.text, chat.is_unsaved) == ("", False)
    (copy := tmp_path / "copy.jsonl").write_bytes(chat.backend.path.read_bytes())
    async with opened(AcpBackend.reopen(copy)) as foreign:
        assert said(foreign) == ["You said: one"]
        assert foreign.abilities is Ability.NONE, "a journal from elsewhere never runs its command"


def test_many_records_are_written_as_each_would_be_alone(monkeypatch):
    key = "sk-" + "a1" * 20
    monkeypatch.setenv("OPENAI_API_KEY", key)
    texts = ["plain"] * 40 + [f"My key is {key}"] + ["plain"] * 40 + ["half a pair: \ud83d"]
    records = [Put(prompt(f"q{n}", text)) for n, text in enumerate(texts)]
    written = b"".join(encode_many(records))
    assert written == b"".join(map(encode, records))
    assert key.encode() not in written
