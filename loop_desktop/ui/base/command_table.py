"""Every action, once, with its usual keys. The menus, the palette and the key sheet all come from this table."""

import sys

from msgspec import Struct

from loop_desktop.host.language import translatable


class Command(Struct, frozen=True):
    name: str
    title: str
    keys: tuple[str, ...]
    menu: str = ""
    reading: bool = False
    """Its keys act only while the timeline has focus."""
    in_terminal: bool = False
    """Its keys act only while a terminal has focus, where they beat any other command's."""
    topic: str = ""
    """Its heading on the key sheet, if that does not follow from its menu."""
    starts_group: bool = False
    """Its menu has a separator above it."""


FILE = translatable("File")
EDIT = translatable("Edit")
VIEW = translatable("View")
APPEARANCE = translatable("Appearance")
GO = translatable("Go")
CHAT = translatable("Chat")
HELP = translatable("Help")

GENERAL = translatable("General")
COPYING = translatable("Finding and copying")
ANSWERING = translatable("Answering the agent")
MOVING = translatable("Moving around")
REVIEWING = translatable("In the Changes panel")
TERMINAL = translatable("In the terminal, where all other keys go to the shell")
_TOPICS = {"": GENERAL, FILE: GENERAL, HELP: GENERAL, EDIT: COPYING, APPEARANCE: VIEW, GO: MOVING}

_MAC = sys.platform == "darwin"
# On macOS, Qt calls Cmd "Ctrl" and Control "Meta".
_LASTING = "Ctrl+Alt+A" if _MAC else "Alt+A"
_ANSWER = "Ctrl+Shift" if _MAC else "Alt"
_PICK = "Ctrl" if _MAC else "Alt"
_CONTROL = "Meta" if _MAC else "Ctrl"
_OWN = "Ctrl" if _MAC else "Ctrl+Shift"
"""What no program in a terminal expects."""


def _in_terminal(name: str, title: str, *keys: str) -> Command:
    return Command(name, title, keys, in_terminal=True, topic=TERMINAL)


TABLE = (
    Command("new_chat", translatable("New chat"), ("Ctrl+N",), FILE),
    Command("open_file", translatable("Open file…"), ("Ctrl+O",), FILE),
    Command("export", translatable("Export…"), ("Ctrl+Shift+E",), FILE),
    Command("settings", translatable("Settings"), ("Ctrl+,",), FILE, starts_group=True),
    Command("language", translatable("Language"), ()),
    Command("agent_settings", translatable("Set up agents"), ()),
    Command("machine_settings", translatable("Machines"), ()),
    Command("add_machine", translatable("Add a machine…"), ()),
    Command("mcp_servers", translatable("MCP servers"), ()),
    Command("change_keys", translatable("Change keyboard shortcuts"), ()),
    Command("quit", translatable("Quit"), ("Ctrl+Q",), FILE, starts_group=True),
    Command("copy", translatable("Copy"), ("Ctrl+C", "Ctrl+Ins"), EDIT, reading=True),
    Command("copy_markdown", translatable("Copy as Markdown"), ("Ctrl+Shift+C",), EDIT, reading=True),
    Command("copy_row", translatable("Copy row"), ("Y",), EDIT, reading=True),
    Command("copy_message", translatable("Copy message"), ("Shift+Y",), EDIT, reading=True),
    Command("select_all", translatable("Select all"), ("Ctrl+A",), EDIT, reading=True),
    Command("find", translatable("Find in chat"), ("Ctrl+F",), EDIT, starts_group=True),
    Command("start_find", translatable("Find in chat, while reading"), ("/",), reading=True, topic=COPYING),
    Command("next_match", translatable("Next match"), ("N", "F3"), EDIT, reading=True),
    Command("previous_match", translatable("Previous match"), ("Shift+N", "Shift+F3"), EDIT, reading=True),
    Command("search", translatable("Search all chats"), ("Ctrl+K",), EDIT, starts_group=True),
    Command("sidebar", translatable("Sidebar"), ("Ctrl+B",), VIEW),
    Command("changes", translatable("Changes"), ("Ctrl+D",), VIEW),
    Command("terminal_pane", translatable("Terminal"), (f"{_CONTROL}+`",), VIEW),
    Command("history", translatable("History"), ("Ctrl+Shift+H",), VIEW),
    Command("usage", translatable("Usage"), ("Ctrl+Shift+U",), VIEW),
    Command("trace", translatable("Which chats changed a file?"), (), VIEW),
    Command("filter_chats", translatable("Filter chats"), ("Ctrl+Shift+F",), VIEW),
    Command("outline", translatable("Outline"), ("O",), VIEW, reading=True, starts_group=True),
    Command("thinking", translatable("Show thinking"), ("T",), VIEW, reading=True),
    Command("expand_all", translatable("Expand all"), ("E",), VIEW, reading=True),
    Command("collapse_all", translatable("Collapse all"), ("Shift+E",), VIEW, reading=True),
    Command("follow", translatable("Follow new content"), ("Shift+F",), VIEW, reading=True),
    Command("larger_text", translatable("Larger text"), ("Ctrl++", "Ctrl+="), VIEW, starts_group=True),
    Command("smaller_text", translatable("Smaller text"), ("Ctrl+-",), VIEW),
    Command("usual_text", translatable("Reset text size"), ("Ctrl+0",), VIEW),
    Command("system_theme", translatable("System theme"), (), APPEARANCE),
    Command("light_theme", translatable("Light theme"), (), APPEARANCE),
    Command("dark_theme", translatable("Dark theme"), (), APPEARANCE),
    Command("compose", translatable("Write a prompt"), ("I",), CHAT, reading=True),
    Command("attach", translatable("Attach files…"), ("Ctrl+Shift+A",), CHAT),
    Command("attach_output", translatable("Attach the output of your last ! command"), ("Ctrl+Shift+O",), CHAT),
    Command("model", translatable("Choose the model…"), ("Ctrl+Shift+M",), CHAT),
    Command("mode", translatable("Choose the mode…"), ("Ctrl+Shift+L",), CHAT),
    Command(
        "steer", translatable("Send now, while the agent works"), ("Ctrl+Return", "Ctrl+Enter"), CHAT, starts_group=True
    ),
    Command("stop", translatable("Stop"), ("Ctrl+.",), CHAT),
    Command("retry", translatable("Retry"), ("Ctrl+R",), CHAT),
    Command("continue_later", translatable("Continue when the usage limit resets"), (), CHAT),
    Command("jobs", translatable("Background jobs"), (), CHAT),
    Command("allow", translatable("Allow"), (f"{_ANSWER}+Y",), CHAT, topic=ANSWERING, starts_group=True),
    Command("reject", translatable("Reject"), (f"{_ANSWER}+N",), CHAT, topic=ANSWERING),
    Command("lasting_answers", translatable("Go to “Always allow” or “Trust”"), (_LASTING,), topic=ANSWERING),
    Command("answer_1", translatable("Pick answer 1"), (f"{_PICK}+1",), topic=ANSWERING),
    Command("answer_2", translatable("Pick answer 2"), (f"{_PICK}+2",), topic=ANSWERING),
    Command("answer_3", translatable("Pick answer 3"), (f"{_PICK}+3",), topic=ANSWERING),
    Command("answer_4", translatable("Pick answer 4"), (f"{_PICK}+4",), topic=ANSWERING),
    Command("answer_5", translatable("Pick answer 5"), (f"{_PICK}+5",), topic=ANSWERING),
    Command("answer_6", translatable("Pick answer 6"), (f"{_PICK}+6",), topic=ANSWERING),
    Command("answer_7", translatable("Pick answer 7"), (f"{_PICK}+7",), topic=ANSWERING),
    Command("answer_8", translatable("Pick answer 8"), (f"{_PICK}+8",), topic=ANSWERING),
    Command("answer_9", translatable("Pick answer 9"), (f"{_PICK}+9",), topic=ANSWERING),
    Command("edit_prompt", translatable("Edit and send again…"), (), CHAT, starts_group=True),
    Command("rewind", translatable("Go back to an earlier prompt…"), (), CHAT),
    Command("retry_turn", translatable("Try this turn again…"), (), CHAT),
    Command("replay_turn", translatable("Try this turn with others…"), (), CHAT),
    Command("show_attempts", translatable("Compare the attempts"), (), topic=CHAT),
    Command("add_attempt", translatable("Add an agent"), (), topic=CHAT),
    Command("keep_attempt", translatable("Keep this one"), (), topic=CHAT),
    Command("keep_on_branch", translatable("Keep on its branch"), (), topic=CHAT),
    Command("undo_keeping", translatable("Undo keeping"), (), topic=CHAT),
    Command("discard_attempts", translatable("Discard the others"), (), topic=CHAT),
    Command("branch", translatable("Branch from here…"), (), CHAT),
    Command("hand_over", translatable("Hand over to another agent…"), (), CHAT),
    Command("undo_turn", translatable("Undo the latest turn’s changes…"), (), CHAT, starts_group=True),
    Command("redo_turn", translatable("Redo undone changes…"), (), CHAT),
    Command("ask_for_review", translatable("Ask for a review…"), (), CHAT, starts_group=True),
    Command("commit", translatable("Commit…"), (), CHAT),
    Command("push", translatable("Push"), (), CHAT),
    Command("open_pull_request", translatable("Open pull request…"), (), CHAT),
    Command("send_feedback", translatable("Send failed checks and comments"), (), CHAT),
    Command("check_pull_request", translatable("Refresh the pull request"), (), topic=CHAT),
    Command("switch_branch", translatable("Switch or create a git branch…"), (), topic=CHAT),
    Command("fetch", translatable("Fetch"), (), topic=CHAT),
    Command("force_push", translatable("Force push…"), (), topic=CHAT),
    Command("bring_work", translatable("Bring into the main checkout…"), (), CHAT),
    Command("update_worktree", translatable("Update from the base branch"), (), CHAT),
    Command("remove_worktree", translatable("Remove worktree…"), (), CHAT),
    Command("worktrees", translatable("Worktrees…"), (), CHAT),
    Command("run_test", translatable("Run the project’s Test command"), (), CHAT, starts_group=True),
    Command("saved_commands", translatable("Run a saved command…"), ("Ctrl+Shift+R",), CHAT),
    Command("edit_saved_commands", translatable("Edit saved commands…"), (), topic=CHAT),
    Command("about", translatable("About this chat"), ("Ctrl+I",), CHAT, starts_group=True),
    Command("terminal", translatable("Open in the system’s terminal"), (), CHAT),
    Command("rename_chat", translatable("Rename chat…"), (), CHAT),
    Command("pin_chat", translatable("Pin or unpin chat"), (), CHAT),
    Command("archive_chat", translatable("Archive or unarchive chat"), (), CHAT),
    Command("delete_chat", translatable("Delete chat…"), (), CHAT),
    Command("next_chat", translatable("Next chat"), (f"{_CONTROL}+Tab",), GO),
    Command("previous_chat", translatable("Previous chat"), (f"{_CONTROL}+Shift+Tab",), GO),
    Command("next_active", translatable("Next chat that needs you"), ("Ctrl+J",), GO),
    Command("next_prompt", translatable("Next prompt"), ("]",), GO, reading=True, starts_group=True),
    Command("previous_prompt", translatable("Previous prompt"), ("[",), GO, reading=True),
    Command("next_failure", translatable("Next failure"), ("X",), GO, reading=True),
    Command("previous_failure", translatable("Previous failure"), ("Shift+X",), GO, reading=True),
    Command("first", translatable("Jump to first"), ("G", "Home", "Ctrl+Home"), GO, reading=True, starts_group=True),
    Command("latest", translatable("Jump to latest"), ("Shift+G", "End", "Ctrl+End"), GO, reading=True),
    Command("next_row", translatable("Next row"), ("J", "Down"), reading=True, topic=MOVING),
    Command("previous_row", translatable("Previous row"), ("K", "Up"), reading=True, topic=MOVING),
    Command("page_down", translatable("Page down"), ("Space", "PgDown"), reading=True, topic=MOVING),
    Command("page_up", translatable("Page up"), ("Shift+Space", "PgUp"), reading=True, topic=MOVING),
    Command("activate", translatable("Open"), ("Return", "Enter"), reading=True, topic=MOVING),
    Command("expand", translatable("Expand, or scroll right"), ("Right",), reading=True, topic=MOVING),
    Command("collapse", translatable("Collapse, or scroll left"), ("Left",), reading=True, topic=MOVING),
    Command("next_target", translatable("Next link or button"), ("Tab",), reading=True, topic=MOVING),
    Command(
        "previous_target",
        translatable("Previous link or button"),
        ("Shift+Tab", "Shift+Backtab"),
        reading=True,
        topic=MOVING,
    ),
    Command("next_scope", translatable("Changes: next tab"), ("D",), reading=True, topic=REVIEWING),
    Command("comment", translatable("Comment on these lines"), ("C",), reading=True, topic=REVIEWING),
    Command(
        "select_next_line",
        translatable("Changes: extend the selection down"),
        ("Shift+Down", "Shift+J"),
        reading=True,
        topic=REVIEWING,
    ),
    Command(
        "select_previous_line",
        translatable("Changes: extend the selection up"),
        ("Shift+Up", "Shift+K"),
        reading=True,
        topic=REVIEWING,
    ),
    Command("mark_viewed", translatable("Mark or unmark the file as viewed"), ("V",), reading=True, topic=REVIEWING),
    Command("stage", translatable("Stage or unstage"), ("S",), reading=True, topic=REVIEWING),
    Command("undo_file", translatable("Undo or discard the file…"), ("U",), reading=True, topic=REVIEWING),
    _in_terminal("terminal_copy", translatable("Terminal: copy"), f"{_OWN}+C"),
    _in_terminal("terminal_paste", translatable("Terminal: paste"), f"{_OWN}+V", "Shift+Ins"),
    _in_terminal("terminal_select_all", translatable("Terminal: select all"), f"{_OWN}+A"),
    _in_terminal("terminal_find", translatable("Terminal: find"), f"{_OWN}+F"),
    _in_terminal("terminal_attach", translatable("Terminal: attach output to your prompt"), "Ctrl+Shift+O"),
    _in_terminal("terminal_links", translatable("Terminal: open a link…"), "Ctrl+Shift+K"),
    _in_terminal("terminal_as_text", translatable("Terminal: read as text"), "Ctrl+Shift+S"),
    _in_terminal("terminal_page_up", translatable("Terminal: page up"), "Shift+PgUp"),
    _in_terminal("terminal_page_down", translatable("Terminal: page down"), "Shift+PgDown"),
    _in_terminal("new_terminal", translatable("Terminal: new tab"), f"{_OWN}+T"),
    _in_terminal("close_terminal", translatable("Terminal: close the tab"), f"{_OWN}+W"),
    _in_terminal("next_terminal", translatable("Terminal: next tab"), "Ctrl+PgDown"),
    _in_terminal("previous_terminal", translatable("Terminal: previous tab"), "Ctrl+PgUp"),
    _in_terminal("fill_with_terminal", translatable("Terminal: fill the window"), "Ctrl+Shift+Return"),
    _in_terminal("leave_terminal", translatable("Terminal: go to the chat"), "Ctrl+Shift+I"),
    _in_terminal("hide_terminal", translatable("Terminal: hide")),
    Command("revert_hunk", translatable("Revert this change"), ("R",), reading=True, topic=REVIEWING),
    Command("jump_to_file", translatable("Jump to a file"), ("F",), reading=True, topic=REVIEWING),
    Command("next_comment", translatable("Next comment or finding"), ("M",), reading=True, topic=REVIEWING),
    Command("side_by_side", translatable("Side by side"), ("B",), reading=True, topic=REVIEWING),
    Command("ignore_space", translatable("Ignore white space"), ("W",), reading=True, topic=REVIEWING),
    Command(
        "next_step", translatable("Next step: commit, push or pull request"), ("P",), reading=True, topic=REVIEWING
    ),
    Command("deselect", translatable("Clear the selection"), ("Esc",), reading=True, topic=COPYING),
    Command("menu", translatable("Menu"), ("F10",), topic=GENERAL),
    Command("keys", translatable("Keyboard shortcuts"), ("?",), HELP, reading=True),
    Command("palette", translatable("Command palette"), ("Ctrl+Shift+P",), HELP),
    Command("demo", translatable("Show a sample conversation"), (), HELP),
    Command("about_app", translatable("About Loop Desktop"), (), HELP, starts_group=True),
)
COMMANDS = {command.name: command for command in TABLE}
ROW_COMMANDS = {
    *COMMANDS,
    "decline_hooks",
    "offer_hooks",
    "open_branch",
    "open_source",
    "put_in_terminal",
    "read_brief",
    "show_findings",
    "stage_all",
    "tick_finding",
    "uncomment",
    "undo_stray_edit",
    "unfold",
}
"""What a row's button can run. Some commands make sense only there, and so have no key and are in no menu."""
PAST_TERMINAL = (
    "terminal_pane",
    "saved_commands",
    "palette",
    "next_chat",
    "previous_chat",
    "larger_text",
    "smaller_text",
    "usual_text",
)
"""The window's commands whose keys a terminal does not take."""


def by_topic() -> dict[str, list[Command]]:
    """Return the commands under the headings of the key sheet."""
    topics: dict[str, list[Command]] = {}
    for command in TABLE:
        topics.setdefault(command.topic or _TOPICS.get(command.menu, command.menu), []).append(command)
    topics[TERMINAL] += [COMMANDS[name] for name in PAST_TERMINAL]
    return topics
