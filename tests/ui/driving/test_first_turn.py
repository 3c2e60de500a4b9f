"""Follows docs/getting-started.md. With LOOP_DESKTOP_PICTURES=docs/pictures, it also makes that page's pictures."""

import os
from pathlib import Path

from loop_desktop.host.model_profiles import Profile, save_profile
from loop_desktop.ui.changes.diff_view import DiffView
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from tests.changes.folders import committed
from tests.scripted_model import Call, Reply, ScriptedModel, in_turn

PRICES = '''"""Prices, in cents."""


def total(prices):
    return sum(prices)


def discounted(price, percent):
    return price - percent
'''
TEST = """from prices import discounted


def test_a_tenth_off():
    assert discounted(2000, 10) == 1800
"""
FIX = {"oldText": "price - percent", "newText": "round(price * (100 - percent) / 100)"}
ANSWER = """Fixed: `discounted` now takes a **percentage** off the price.

| Price | Discount | Before | Now |
|--:|--:|--:|--:|
| 2000 | 10% | 1990 | 1800 |
| 999 | 25% | 974 | 749 |

I also added a test in `test_prices.py`."""
SCRIPT = in_turn(
    Reply("I will look at how the discount is worked out.", [Call("read", {"path": "prices.py"})]),
    Reply("It subtracts the percentage as if it were cents.", [Call("edit", {"path": "prices.py", "edits": [FIX]})]),
    Reply("", [Call("write", {"path": "test_prices.py", "content": TEST})]),
    Reply(ANSWER),
)


def picture(user, widget, name):
    if folder := os.environ.get("LOOP_DESKTOP_PICTURES"):
        user.qtbot.wait(2500)
        assert widget.grab().save(str(Path(folder, f"{name}.png")))


def test_a_first_turn_is_approved_reviewed_and_undone(user):
    user.project = committed(user.project.with_name("shop"), {"prices.py": PRICES})
    with ScriptedModel(SCRIPT, models=("example",), context_window=128_000) as model:
        save_profile(Profile("openai", "example", model.url, 128_000))
        user.window.restore_layout()
        user.window.resize(1440, 880)
        user.window.install_features()
        user.window.run("new_chat")
        user.until(lambda: user.new_chat_form)
        user.pick_project()
        user.pick_agent("example")
        user.focus(user.window)
        user.type("The discounts are too small. Please fix that, and add a test.")
        picture(user, user.window, "new-chat")
        user.keys("Return")
        user.until(lambda: user.window.page and user.dock)
        user.card()
        picture(user, user.window, "approval")
        user.allow_all()
        user.settle()
    assert FIX["newText"] in (user.project / "prices.py").read_text()
    user.keys("Ctrl+D")
    user.until(lambda: any(len(view.review.files) == 2 for view in user.window.findChildren(DiffView)))
    picture(user, user.window, "review")
    user.keys("Ctrl+D")
    user.composer.editor.setFocus()
    user.type("/undo")
    user.keys("Return")
    dialog = user.dialog(PlanDialog)
    picture(user, dialog, "undo")
    user.click("Undo 2 files", dialog)
    user.until(lambda: not (user.project / "test_prices.py").exists())
    user.until(lambda: (user.project / "prices.py").read_text() == PRICES)
