"""Follows docs/getting-started.md. With LOOP_DESKTOP_PICTURES=docs/pictures, it also makes that page's pictures."""

import os
from pathlib import Path

from loop_desktop.host.clock import now_ms
from loop_desktop.host.model_profiles import Profile, save_profile
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.changes.rows import CommentRow
from loop_desktop.ui.window.window import FIRST_SIZE
from tests.backends.transcripts.saved import CODEX_HEADER, event, put
from tests.changes.folders import committed
from tests.library.chats import DAY, lines, record
from tests.samples import PI_HEADER, jsonl, pi_entry
from tests.scripted_model import Call, Reply, ScriptedModel, in_turn
from tests.ui.driving.test_changes import Reviewer

PRICES = '''"""Prices, in cents."""


def total(prices):
    return sum(prices)


def discounted(price, percent):
    return price - percent
'''
TEST = """import pytest

from prices import discounted


def test_a_tenth_off():
    assert discounted(2000, 10) == 1800


def test_no_more_than_the_whole_price():
    with pytest.raises(ValueError):
        discounted(2000, 120)
"""
ROUNDED = "    return round(price * (100 - percent) / 100)"
CHECK = '    if not 0 <= percent <= 100:\n        raise ValueError(f"{percent}% is no discount")\n'
FIX = {"oldText": "    return price - percent", "newText": CHECK + ROUNDED}
ANSWER = """Fixed: `discounted` now takes a **percentage** off the price.

| Price | Discount | Before | Now |
|--:|--:|--:|--:|
| 2000 | 10% | 1990 | 1800 |
| 999 | 25% | 974 | 749 |

I also made it refuse a discount of over 100%."""
SCRIPT = in_turn(
    Reply("I will look at how the discount is worked out.", [Call("read", {"path": "prices.py"})]),
    Reply("It subtracts the percentage as if it were cents.", [Call("edit", {"path": "prices.py", "edits": [FIX]})]),
    Reply("Now the tests.", [Call("write", {"path": "test_prices.py", "content": TEST})]),
    Reply(ANSWER),
)


EARLIER_CHATS = [
    ("claude", "shop", "Retry failed payments"),
    ("codex", "shop", "Why is the export slow?"),
    ("pi", "shop", "Round the tax per line"),
    ("claude", "shop", "Move orders to Postgres"),
    ("codex", "website", "Add a dark theme"),
    ("claude", "website", "Fix the menu on phones"),
    ("pi", "website", "Shrink the product photos"),
]


def save_earlier_chats(home, projects):
    for age, (agent, project, title) in enumerate(EARLIER_CHATS, 1):
        (folder := projects / project).mkdir(exist_ok=True)
        time = now_ms() - age * DAY
        header = {"id": f"chat-{age}", "cwd": str(folder)}
        place, data = {
            "claude": (".claude/projects/p", lines(header["id"], [record("1", "user", title, time)], folder)),
            "codex": (
                ".codex/sessions",
                jsonl(CODEX_HEADER | {"payload": header}, event("user_message", message=title)),
            ),
            "pi": (".pi/agent/sessions/p", jsonl(PI_HEADER | header, pi_entry("user", title))),
        }[agent]
        file = put(home / place / f"rollout-{age}.jsonl", data)
        os.utime(file, (time / 1000, time / 1000))


def picture(user, widget, name):
    if folder := os.environ.get("LOOP_DESKTOP_PICTURES"):
        user.qtbot.wait(2500)
        assert widget.grab().save(str(Path(folder, f"{name}.png")))


def test_a_first_turn_is_approved_reviewed_and_undone(user, home, monkeypatch):
    user.project = committed(user.project.with_name("shop"), {"prices.py": PRICES})
    save_earlier_chats(home, user.project.parent)
    monkeypatch.setattr(user.window.context.desktop, "now", now_ms)
    user.window.context.change(keeping_was_offered=True)
    with ScriptedModel(SCRIPT, models=("example",), context_window=128_000) as model:
        save_profile(Profile("openai", "example", model.url, 128_000))
        user.window.restore_layout()
        user.window.resize(1440, 880)
        user.window.install_features()
        user.until(lambda: all(title in user.listed() for _, _, title in EARLIER_CHATS))
        user.window.run("new_chat")
        user.until(lambda: user.new_chat_form)
        user.pick_project()
        user.pick_agent("example")
        user.focus(user.window)
        user.type("Discounts are too small. Fix that, and add tests.")
        picture(user, user.window, "new-chat")
        user.keys("Return")
        user.until(lambda: user.window.page and user.dock)
        user.card()
        picture(user, user.window, "approval")
        user.allow_all()
        user.settle()
    assert FIX["newText"] in (user.project / "prices.py").read_text()
    reviewer = Reviewer(user)
    reviewer.open()
    pane = user.window.shell.side_pane
    pane.move_edge(pane.width() / 2)
    user.finish(reviewer.view.review.read_all())
    reviewer.go_to(ROUNDED)
    user.keys("C")
    user.type("Round half a cent in the customer's favour.")
    user.keys("Return")
    user.until(lambda: reviewer.rows(CommentRow))
    picture(user, user.window, "review")
    user.window.resize(FIRST_SIZE)
    user.until(lambda: pane.width() < FIRST_SIZE.width())
    assert user.sidebar.isVisible()
    assert user.composer.isVisible()
    user.keys("Ctrl+D")
    user.type("/undo")
    user.keys("Return")
    dialog = user.dialog(PlanDialog)
    picture(user, dialog, "undo")
    user.click("Undo 2 files", dialog)
    user.until(lambda: not (user.project / "test_prices.py").exists())
    user.until(lambda: (user.project / "prices.py").read_text() == PRICES)
