"""Going back, as a person does it."""

import json

from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from loop_desktop.conversation.branches import ORIGINS
from loop_desktop.ui.branching.dialog import BranchDialog
from tests.ui.driver import Reader


def from_menu(user, words, title):
    """Choose from the menu of the row that holds these words, and return the dialog."""
    user.view.commands.run("first")
    point = Reader(user.qtbot, user.window).point(words, words)
    viewport = user.view.viewport()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, viewport.mapToGlobal(point))
    QApplication.sendEvent(viewport, event)
    user.pick(title)
    return user.dialog(BranchDialog)


def arrive(user, source):
    user.until(lambda: user.chat is not source)
    user.focus(user.window)
    user.rest()


def edit(user, old, new):
    source = user.chat
    from_menu(user, old, "Edit and send again…")
    user.keys("Ctrl+A")
    user.type(new)
    user.keys("Return")
    user.until(lambda: user.chat is not source and user.chat.conversation.timings.keys() - source.conversation.timings)
    arrive(user, source)


def notices(chat):
    return [message.notice for message in chat.conversation.messages if message.notice in ORIGINS]


def saved_chat(folder, project):
    """Write two turns as pi saves them."""
    call = {"type": "toolCall", "id": "c1", "name": "bash", "arguments": {"command": "pytest -q"}}
    messages = [
        {"role": "user", "content": "Remember apples"},
        {"role": "assistant", "content": [call], "stopReason": "toolUse"},
        {"role": "toolResult", "toolCallId": "c1", "content": [{"type": "text", "text": "3 passed"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Green it is."}], "stopReason": "stop"},
        {"role": "user", "content": "Remember bananas"},
        {"role": "assistant", "content": [{"type": "text", "text": "Yellow it is."}], "stopReason": "stop"},
    ]
    records = [{"type": "session", "version": 3, "id": "saved", "cwd": str(project)}]
    for number, message in enumerate(messages):
        parent = f"m{number - 1}" if number else None
        records.append({"type": "message", "id": f"m{number}", "parentId": parent, "message": message})
    path = folder / "saved.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
