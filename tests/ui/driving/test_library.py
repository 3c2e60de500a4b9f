import shutil
import sys

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loop_desktop.core.requests import chats
from loop_desktop.host.folders import kept_folder
from loop_desktop.timeline.calls import OpenFile
from loop_desktop.ui.chat.about import AboutDialog
from loop_desktop.ui.chat.kept_note import KeptNote
from loop_desktop.ui.library.trace_card import TraceCard
from loop_desktop.ui.reading.rows_viewer import RowsViewer
from loop_desktop.ui.sidebar.search import Search
from loop_desktop.ui.widgets.dialogs import ConfirmDialog
from tests.backends.transcripts.saved import put
from tests.library.chats import DAY, save, turn
from tests.ui.user import nameless_stops


def names(table):
    return [table.item(row, 0).text() for row in range(table.rowCount())]


def choose(title):
    menu = QApplication.activePopupWidget()
    (action,) = [action for action in menu.actions() if action.text() == title]
    menu.close()
    action.trigger()


def open_listed(user, title):
    user.keys("Ctrl+B")
    user.until(lambda: title in user.listed())
    user.sidebar.list.chosen.emit(user.item(title))
    user.until(lambda: user.window.page and user.window.page.is_painted)


def test_usage_leads_by_keyboard_from_a_bar_or_a_row_to_a_chat_whose_turns_are_priced(user, home):
    now = user.window.context.desktop.now()
    save(home, "a", turn("Dear", now - DAY, tokens=100_000), "/work/api")
    save(home, "b", turn("Odd", now, model="homemade"), "/work/web")
    user.keys("Ctrl+Shift+U")
    page = user.window.pages.other
    user.until(lambda: names(page.table) == ["api", "web"])
    assert (page.cost.value.text(), page.cost.note.text()) == ("$0.30+", "$0.30 at list prices")
    assert page.table.item(1, 5).text() == "no price"
    QTest.mouseMove(page.chart, page.chart.slot(29).center().toPoint())
    assert "Claude Code: no price" in page.chart.tip.text()
    page.chart.setFocus()
    user.keys("Left")
    assert "Claude Code: ~$0.30" in page.chart.tip.text()
    user.keys("Return")
    assert names(page.table) == ["Dear"]
    user.keys("Esc")
    assert names(page.table) == ["Dear", "Odd"]
    user.keys("Return")
    user.until(lambda: user.window.page and user.window.page.is_painted)
    footers = user.window.page.view.timeline.all_rows
    user.until(lambda: any(getattr(row, "spent", None) and row.spent.listed for row in footers()))
    user.keys("Ctrl+I")
    about = user.dialog(AboutDialog)
    user.until(lambda: about.values["Cost"].text() == "$0.30 at list prices")
    assert not page.periods.isVisible()


def test_a_line_of_the_file_viewer_leads_to_the_call_that_wrote_it(user, home):
    file = put(user.project / "a.py", b"first = 1\nsecond = 2\n")
    chatter = [record for n in range(30) for record in turn(f"Chatter {n}")]
    save(home, "a", turn("Add one", edit=(file, "", "first = 1")), user.project)
    save(home, "b", turn("Add two", edit=(file, "", "second = 2")) + chatter, user.project)
    open_listed(user, "Add one")
    user.until(lambda: "Add two" in user.listed())
    user.window.page.view.ask(OpenFile("a.py", 2))
    view = user.dialog(RowsViewer).view
    view.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(), QPoint()))
    choose("Which chats wrote this line?")
    user.until(lambda: user.window.findChild(TraceCard))
    assert [found.prompt for found in user.window.findChild(TraceCard).turns] == ["Add two"]
    user.focus(user.window)
    user.keys("Return")
    user.until(lambda: user.chat.title == "Add two" and user.window.page.is_painted)
    view = user.window.page.view
    assert view.attention.focused.item == "Add two-call"
    assert any("second = 2" in drawn.layout.row.text() for drawn in view.drawn.values())


def test_search_counts_a_chats_messages_and_is_filtered_by_keyboard(user, home):
    save(home, "a", turn("zebra one") + turn("zebra two"), "/work/api")
    save(home, "b", turn("zebra web"), "/work/web")
    user.keys("Ctrl+B")
    user.until(lambda: len(user.listed()) == 4)
    user.keys("Ctrl+K")
    search = user.window.findChild(Search)
    user.type("zebra")
    user.until(lambda: sorted(hit.matches for hit in search.hits) == [1, 2])
    user.keys("Tab Return")
    choose("api")
    user.until(lambda: len(search.hits) == 1)
    user.keys("Return")
    user.until(lambda: user.window.page and len(user.window.page.reading.find_bar.finder.matches) == 2)


def test_keeping_is_offered_once_and_a_kept_chat_opens_and_can_be_deleted(user, home):
    save(home, "a", turn("Precious"))
    user.keys("Ctrl+B")
    user.until(lambda: "Precious" in user.listed())
    user.click("Keep a backup")
    user.until(lambda: list(kept_folder().rglob("*.zst")))
    assert user.window.context.settings.current.keeping_was_offered
    # Under Wine the emptied folders stay for as long as they are watched.
    shutil.rmtree(home / ".claude", ignore_errors=sys.platform == "win32")
    user.until(lambda: "Precious" in user.listed() and user.item("Precious").entry.kept)
    user.sidebar.list.chosen.emit(user.item("Precious"))
    user.until(lambda: user.window.page and user.window.page.is_painted)
    assert not user.finish(chats.can_be_continued(user.chat))
    assert user.window.page.findChild(KeptNote).isVisible()
    user.keys("Ctrl+I")
    about = user.dialog(AboutDialog)
    assert "Resume in a terminal" not in about.values
    about.reject()
    user.window.run("delete_chat")
    user.dialog(ConfirmDialog).yes.click()
    user.until(lambda: "Precious" not in user.listed() and not list(kept_folder().rglob("*.zst")))


def usage_of_alike_projects(user, home):
    now = user.window.context.desktop.now()
    save(home, "a", turn("Dear", now, tokens=100_000), "/work/api")
    save(home, "b", turn("Cheap", now), "/play/api")
    user.keys("Ctrl+Shift+U")
    page = user.window.pages.other
    user.until(lambda: page.table.rowCount() == 2)
    return page


def test_usage_tells_alike_projects_apart_and_its_rows_answer_the_mouse_and_the_end_key(user, home):
    table = usage_of_alike_projects(user, home).table
    assert names(table) == ["api · work", "api · play"]
    resting = table.grab().toImage()
    QTest.mouseMove(table.viewport(), table.visualItemRect(table.item(1, 0)).center())
    assert table.grab().toImage() != resting
    table.setFocus()
    user.keys("End Return")
    assert names(table) == ["Cheap"]


def test_usage_search_and_trace_have_roles_and_names(user, home):
    def described(widget):
        interface = QAccessible.queryAccessibleInterface(widget)
        return interface.role().name, interface.text(QAccessible.Text.Name)

    page = usage_of_alike_projects(user, home)
    assert described(page.chart) == ("Chart", "Cost per day")
    assert described(page.chats) == ("Grouping", "Chats: 2. 2 prompts")
    assert described(page.table) == ("Table", "Usage")
    assert described(page.periods)[0] == "PageTabList"
    spoken = page.table.item(0, 0).data(Qt.ItemDataRole.AccessibleDescriptionRole)
    assert spoken == "Chats: 1, Input: 100k, Cached: 0, Output: 100, Cost: ~$0.30"
    assert nameless_stops(page) == []
    user.keys("Ctrl+K")
    search = user.window.findChild(Search)
    assert (described(search), nameless_stops(search)) == (("Dialog", "Search all chats"), [])
    user.window.context.trace_requested.emit("/work/api/a.py", None)
    user.until(lambda: user.window.findChild(TraceCard))
    card = user.window.findChild(TraceCard)
    assert (described(card), nameless_stops(card)) == (("Dialog", "Turns that changed a.py"), [])
