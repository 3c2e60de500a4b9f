"""Small sessions as each agent would save them, and reading them back."""

import asyncio
import hashlib
import json
import sqlite3
from contextlib import asynccontextmanager, closing

from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.conversation.messages import ToolCall, source_text
from loop_desktop.conversation.reducer import Conversation
from tests.samples import NOON, PI_HEADER, jsonl, pi_entry


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def read(path, session=""):
    conversation = Conversation()
    asyncio.run(TranscriptBackend(path, session=session).open(conversation.apply))
    return conversation


def said(conversation):
    return [source_text(message) for message in conversation.messages]


def calls(conversation):
    return [part for message in conversation.messages for part in message.parts if isinstance(part, ToolCall)]


@asynccontextmanager
async def following(path, session=""):
    """Yield the conversation, and a function that announces a change and returns the events that it caused."""
    conversation, listeners, events = Conversation(), [], []

    def watch(_, listener):
        listeners.append(listener)
        return lambda: listeners.remove(listener)

    async def changed():
        events.clear()
        listeners[0]()
        backend._was_read.clear()
        await backend._was_read.wait()
        return list(events)

    backend = TranscriptBackend(path, watch, session)
    await backend.open(lambda event: (events.append(event), conversation.apply(event)))
    yield conversation, changed
    await backend.close()
    assert not listeners


def pi(question, answer, session="s"):
    return jsonl(PI_HEADER | {"id": session}, pi_entry("user", question), pi_entry("assistant", answer))


def claude_record(uuid, parent, role, content, reply=None, **fields):
    message = {"role": role, "content": content, "id": reply}
    return {"type": role, "uuid": uuid, "parentUuid": parent, "sessionId": "c", "message": message, **fields}


def claude(question, answer):
    return jsonl(claude_record("1", None, "user", question), claude_record("2", "1", "assistant", answer))


CODEX_HEADER = {"type": "session_meta", "payload": {"id": "x", "cwd": "/project"}}


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def model_text(role, text, **fields):
    return item("message", role=role, content=[{"type": "output_text", "text": text}], **fields)


def codex(question, answer):
    return jsonl(CODEX_HEADER, event("user_message", message=question), model_text("assistant", answer))


LOOP_HEADER = {"format": "loop-session", "version": 2, "id": "l", "cwd": "/project"}


def loop(question, answer):
    return jsonl(LOOP_HEADER, {"role": "user", "content": question}, {"role": "assistant", "content": answer})


def loop_folder(folder, *messages, before=b"", after=b""):
    data = jsonl(*messages)
    put(folder / "messages.jsonl", before + data + after)
    commit = {"generation": hashlib.sha256(data).hexdigest(), "start": len(before), "bytes": len(data)}
    meta = {"format": "loop-session", "version": 3, "header": LOOP_HEADER, "messageCount": len(messages)} | commit
    return put(folder / "meta.json", json.dumps(meta, indent=2).encode())


GEMINI_HEADER = {"sessionId": "g", "projectHash": "0"}


def gemini_message(message_id, kind, content, **fields):
    return {"id": message_id, "type": kind, "content": content, **fields}


def gemini(question, answer):
    return jsonl(GEMINI_HEADER, gemini_message("1", "user", question), gemini_message("2", "gemini", answer))


def opencode_message(role, *parts, **info):
    parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"info": {"role": role, **info}, "parts": parts}


def opencode_export(*messages):
    return json.dumps({"info": {"id": "o"}, "messages": messages}, indent=2, ensure_ascii=False).encode() + b"\n"


def opencode(question, answer):
    return opencode_export(opencode_message("user", question), opencode_message("assistant", answer))


def store(path, session, *messages, parent=None, newer=()):
    """Add messages to a session of an OpenCode database. `newer` are its messages in the table of version 2."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            """PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
            CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, title, directory, time_updated);
            CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, time_updated, data);
            CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, time_updated, data);
            CREATE TABLE IF NOT EXISTS session_message (id, session_id, type, seq, time_created, time_updated, data);
            CREATE TABLE IF NOT EXISTS credential (secret);"""
        )
        database.execute("REPLACE INTO session VALUES (?, ?, ?, '/project', ?)", (session, parent, session, NOON))
        for n, message in enumerate(newer):
            row = message.get("id", f"n{n}"), session, message["type"], n, message.get("at", n), n, json.dumps(message)
            database.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        (count,) = database.execute("SELECT count(*) FROM message").fetchone()
        for n, message in enumerate(messages, count):
            row = f"m{n}", session, n, n, json.dumps(message["info"])
            database.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
            rows = [(f"p{n}.{p}", f"m{n}", session, n, json.dumps(part)) for p, part in enumerate(message["parts"])]
            database.executemany("INSERT INTO part VALUES (?, ?, ?, ?, ?)", rows)
    return path


def cursor_message(role, *blocks):
    blocks = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"role": role, "message": {"content": blocks}}


def cursor(question, answer):
    asked = cursor_message("user", f"<user_query>\n{question}\n</user_query>")
    return jsonl(asked, cursor_message("assistant", answer))


LINE_FORMATS = pi, claude, codex, loop, gemini
FORMATS = *LINE_FORMATS, opencode
