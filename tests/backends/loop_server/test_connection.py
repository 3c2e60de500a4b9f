import os
import socket
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from loop_desktop.chats.loop.connection import ServerConnection
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.directory import ChatDirectory
from loop_desktop.core.requests.library import Listing
from loop_desktop.host.errors import UserError
from loop_desktop.library.entries import Entry
from tests.backends.loop_server.connecting import QUICK, texts, turn, until
from tests.driving import in_loop
from tests.loop_test_server import LoopTestServer


@asynccontextmanager
async def connected(url, **how):
    chats = OpenChats()
    connection = ServerConnection(chats, url, QUICK)
    await connection.open(**how)
    try:
        yield connection
    finally:
        await chats.close_all()
        await connection.close()


@pytest.mark.parametrize("in_project", [True, False])
@in_loop
async def test_a_chat_is_created_renamed_pinned_archived_and_deleted(server, tmp_path, in_project):
    async with connected(server.url) as connection:
        project = await connection.add_project(tmp_path) if in_project else None
        assert connection.projects == ([project] if project else [])
        chat = await connection.new_chat(project)
        await turn(chat, "hello")
        (entry,) = await until(lambda: [entry for entry in connection.entries() if entry.unread])
        assert (entry.id, entry.project) == (chat.id, project.path if project else "")
        assert await connection.open_newest() is chat
        await connection.rename(entry, "Greeting")
        await connection.pin(entry, True)
        await connection.archive(entry, True)
        (entry,) = connection.entries()
        assert (entry.title, entry.pinned, entry.unread, entry.archived) == ("Greeting", True, True, True)
        await connection.delete(entry)
        assert (connection.entries(), server.sessions) == ([], {})


@in_loop
async def test_the_draft_of_a_chat_that_was_never_sent_has_the_same_name_after_a_restart(server):
    async with connected(server.url) as connection:
        name = (await connection.new_chat()).backend.draft_id
    async with connected(server.url) as connection:
        chat = await connection.new_chat()
        assert chat.backend.draft_id == name
        await chat.send(Prompt("later"))
        assert chat.backend.draft_id == chat.id


@in_loop
async def test_images_and_files_come_from_the_server_by_range(server, tmp_path):
    picture, sound = b"\x89PNG\r\n\x1a\n" + bytes(40), bytes(range(256)) * 1000
    for name, data in {"图 1.png": picture, "a&b.mp3": sound, "unlinked.txt": b"x"}.items():
        (tmp_path / name).write_bytes(data)
    async with connected(server.url) as connection:
        chat = await connection.new_chat(await connection.add_project(tmp_path))
        await turn(chat, "say:![picture](图%201.png) [sound](a&b.mp3)")
        files = chat.backend.files
        assert (await files.size("图 1.png", image=True), await files.size("a&b.mp3", image=False)) == (48, 256_000)
        assert await files.read("图 1.png", 1, 3, image=True) == b"PNG"
        assert await files.read("a&b.mp3", 255_990, 100, image=False) == sound[255_990:]
        assert await files.read("a&b.mp3", 256_000, 100, image=False) == b""
        with pytest.raises(UserError, match="does not serve this file"):
            await files.size("unlinked.txt", image=False)


@in_loop
async def test_a_chat_whose_files_are_in_the_library_is_listed_once(server):
    session = server.add_session(rounds=1)
    saved = Entry(id="a", file="meta.json", agent="Loop", session_id=session.id)
    other = Entry(id="b", file="other.jsonl", agent="pi", session_id=session.id)
    async with connected(server.url) as connection:
        directory = ChatDirectory(SimpleNamespace(chats=[]))
        directory.listing = Listing(saved=[saved, other], on_servers=connection.entries())
        assert [listed.entry for listed in directory.listed()] == [other, *connection.entries()]
        assert texts(await connection.open_chat(saved)) == ["Prompt 0", "Answer 0"]


@in_loop
async def test_the_lists_follow_a_server_that_comes_up_later(server, tmp_path):
    server.go_down()
    async with connected(server.url, keep_trying=True) as connection:
        assert connection.problem
        server.add_session(server.add_project(tmp_path), rounds=1)
        server.come_up()
        await until(lambda: connection.entries() and not connection.problem)
        await (await connection.open_newest()).send(Prompt("approve it"))
        await until(lambda: connection.entries()[0].waiting)
        with pytest.raises(UserError, match="A chat in this project is busy"):
            await connection.archive(connection.entries()[0], True)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((200, b"<html>", {}), "is not Loop"),
        ((200, b'{"ok": true}', {}), "is not Loop"),
        ((404, b"Not found", {}), "is not Loop"),
        ((401, b"{}", {}), "asks for a login"),
        ((503, b'{"code": "server_closing"}', {}), "shutting down"),
    ],
)
@in_loop
async def test_a_server_that_cannot_be_used_says_why(server, reply, words):
    server.request_fault = lambda *_: reply
    with pytest.raises(UserError, match=words):
        await ServerConnection(OpenChats(), server.url).open()


@in_loop
async def test_no_server_and_a_bad_address_each_say_so():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        connection = ServerConnection(OpenChats(), f"127.0.0.1:{unanswered.getsockname()[1]}", QUICK._replace(reply=3))
        with pytest.raises(UserError, match="No Loop server answers"):
            await connection.open()
    with pytest.raises(UserError, match="not a server's address"):
        ServerConnection(OpenChats(), "ftp://")


@in_loop
async def test_requests_go_neither_through_a_proxy_nor_after_a_redirect(server, monkeypatch):
    with LoopTestServer() as elsewhere:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        async with connected(server.url) as connection:
            server.request_fault = lambda method, path: (307, b"", {"Location": elsewhere.url + path})
            with pytest.raises(UserError, match="redirects"):
                await connection.new_chat()
        assert elsewhere.requests == []


@pytest.mark.skipif(not os.environ.get("LOOP_SMOKE_URL"), reason="LOOP_SMOKE_URL does not name a running Loop")
@in_loop
async def test_a_real_server_lists_its_chats_and_shows_the_newest_whole():
    """It only reads, so it costs no tokens and changes no chat."""
    async with connected(os.environ["LOOP_SMOKE_URL"]) as connection:
        assert connection.entries(), "The server needs at least one chat."
        chat = await connection.open_chat(connection.entries()[0])
        await chat.backend.load_all()
        assert chat.conversation.messages
        assert not chat.conversation.has_earlier
        assert chat.conversation.options.options
