"""A large chat is shown from its tail, and is then exactly what reading its file gives."""

import asyncio
import os
import shutil

import pytest

from loop_desktop.backends import tails
from loop_desktop.backends.acp.journal_files import journal_folder
from loop_desktop.backends.address import FileAddress
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.conversation import pages
from loop_desktop.conversation.withheld import without_bulk
from loop_desktop.host.errors import UserError
from loop_desktop.host.frames import frame_of
from loop_desktop.library import indexing
from loop_desktop.library.library import Library
from loop_desktop.library.tails import keep_tails
from tests.library.chats import lines, record, save, turn
from tests.shared_data import DATA, ROOT, shared

NOT_CHATS = ".md", ".sql", ".db", ".meta.json", ".db-rows.json"
SAVED = sorted(
    str(path.relative_to(DATA))
    for path in DATA.glob("transcripts/**/*.*")
    if path.is_file() and not path.name.endswith(NOT_CHATS)
)
JOURNALS = sorted((ROOT / "tests/hardening/stored").glob("**/journals/*.jsonl"))


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr(tails, "SMALLEST", 0)
    monkeypatch.setattr(pages, "PAGE_BYTES", 2000)


@pytest.fixture
def chat_file(home):
    return save(home, "long", [each for n in range(60) for each in turn(f"Prompt {n}")])


def state_of(conversation):
    return conversation.messages, conversation.timings, conversation.standing_events(), conversation.has_earlier


async def read_whole(path):
    chats = OpenChats()
    chat = await chats.open(FileAddress(str(path)))
    await chats.close_all()
    return chat.conversation


def check_against_whole_read(path):
    async def check():
        whole = await read_whole(path)
        keep_tails({str(path): path.stat().st_size})
        chats = OpenChats()
        chat = await chats.open(FileAddress(str(path)), tail_suffices=True)
        shown = chat.conversation
        assert shown.has_earlier
        last = whole.messages[len(whole.messages) - len(shown.messages) :]
        assert frame_of(shown.messages) == frame_of(list(map(without_bulk, last)))
        assert shown.timings == {key: timing for key, timing in whole.timings.items() if shown.message(key)}
        assert (shown.title, shown.plan, shown.info.project) == (whole.title, whole.plan, whole.info.project)
        await chats.read_rest(chat)
        assert state_of(shown) == state_of(whole)
        await chats.close_all()

    asyncio.run(check())


def first_shown(path, meanwhile=lambda: None):
    """Return whether the chat opens at a tail, and the chat once it has been read."""

    async def show():
        chats = OpenChats()
        chat = await chats.open(FileAddress(str(path)), tail_suffices=True)
        had_tail = chat.conversation.has_earlier
        meanwhile()
        try:
            await chats.read_rest(chat)
        finally:
            await chats.close_all()
        return had_tail, chat.conversation

    return asyncio.run(show())


@pytest.mark.parametrize("name", SAVED or ["transcripts"])
def test_a_real_transcript_is_the_same_by_way_of_its_tail(name):
    check_against_whole_read(shared(name))


@pytest.mark.parametrize("journal", JOURNALS, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_a_journal_is_the_same_by_way_of_its_tail(journal):
    journal_folder().mkdir(parents=True)
    check_against_whole_read(shutil.copyfile(journal, journal_folder() / journal.name))


def test_a_rewound_chat_is_the_same_by_way_of_its_tail(chat_file):
    with chat_file.open("ab") as file:
        file.write(lines("long", [record("again", "user", "Once more") | {"parentUuid": "Prompt 57-a"}]))
    check_against_whole_read(chat_file)


def test_indexing_lets_a_chat_open_at_its_tail(chat_file):
    assert not first_shown(chat_file)[0]
    Library().update()
    assert first_shown(chat_file)[0]


def test_a_file_that_was_edited_without_changing_its_size_or_date_is_read_whole(chat_file):
    Library().update()
    before = chat_file.stat()
    edited = chat_file.with_name("edited")
    edited.write_bytes(chat_file.read_bytes().replace(b"Finished", b"Polished"))
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    edited.replace(chat_file)
    had_tail, conversation = first_shown(chat_file)
    assert not had_tail
    assert conversation.messages[-1].parts[0].text == "Polished"


def test_a_chat_that_has_grown_gets_a_new_tail_once_it_is_quiet(home, monkeypatch):
    path = save(home, "long", [each for n in range(600) for each in turn(f"Prompt {n}")])
    library = Library()
    library.update()
    with path.open("ab") as file:
        file.write(lines("long", turn("More")))
    library.update()
    assert not first_shown(path)[0]
    monkeypatch.setattr(indexing, "QUIET_SECONDS", 0)
    library.update()
    assert first_shown(path)[0]
    assert len(list(tails.tails_folder().iterdir())) == 1


def test_nothing_of_a_tail_stays_if_the_file_changes_before_it_is_read(home):
    todos = {"todos": [{"content": "Ship", "status": "pending"}]}
    call = {"type": "tool_use", "id": "t", "name": "TodoWrite", "input": todos}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "Done"}
    path = save(home, "long", [*turn("Plan"), record("c", "assistant", [call]), record("r", "user", [result])])
    Library().update()
    assert asyncio.run(read_whole(path)).plan.steps
    had_tail, conversation = first_shown(path, lambda: save(home, "long", turn("Another")))
    assert had_tail
    assert state_of(conversation) == state_of(asyncio.run(read_whole(path)))


def test_a_file_that_goes_before_it_is_read_is_reported(chat_file):
    Library().update()
    with pytest.raises(UserError, match="does not exist"):
        first_shown(chat_file, chat_file.unlink)


@pytest.mark.parametrize("damage", [b"", b"\0\0\0\5hello", frame_of({"type": "reset"})])
def test_a_damaged_tail_is_passed_over(chat_file, damage):
    Library().update()
    tails.tail_path(chat_file).write_bytes(damage)
    had_tail, conversation = first_shown(chat_file)
    assert not had_tail
    assert len(conversation.messages) == 120


def test_a_deleted_chat_leaves_no_tail(chat_file):
    Library().update()
    chat_file.unlink()
    Library().update()
    assert not list(tails.tails_folder().iterdir())
