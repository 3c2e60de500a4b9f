"""The command palette, which finds a command by its title or by another word for it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from loop_desktop.host.language import tr, translatable
from loop_desktop.ui.base.command_table import TABLE
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.reading.chooser import Chooser, Item

MOST_RECENT = 6
_UNLISTED = "palette", "start_find", "menu"
SYNONYMS = {
    "new_chat": translatable("start, create, conversation, session, thread"),
    "open_file": translatable("load, import, transcript"),
    "export": translatable("save, share, print, download, PDF, HTML, Markdown"),
    "settings": translatable("preferences, options, configure, install, API key"),
    "quit": translatable("exit, close"),
    "search": translatable("resume, recent, history, switch chat, find everywhere"),
    "find": translatable("search this chat"),
    "attach": translatable("upload, image, picture, screenshot"),
    "allow": translatable("approve, accept, yes"),
    "reject": translatable("deny, decline, refuse"),
    "continue_later": translatable("continue then, don’t continue, rate limit"),
    "steer": translatable("steer, send now"),
    "stop": translatable("cancel, interrupt, abort"),
    "about": translatable("information, details, status"),
    "model": translatable("switch model, effort, reasoning"),
    "mode": translatable("permissions, approvals, plan mode"),
    "terminal_pane": translatable("shell, console, command line"),
    "saved_commands": translatable("task, script, dev server, build"),
    "rewind": translatable("rewind, go back, checkpoint"),
    "edit_prompt": translatable("change message, resend"),
    "retry_turn": translatable("regenerate, rerun, retry"),
    "branch": translatable("fork, duplicate, clone"),
    "hand_over": translatable("switch agent, handoff, transfer"),
    "undo_turn": translatable("revert, roll back, restore"),
    "redo_turn": translatable("reapply, bring back"),
    "commit": translatable("git, check in"),
    "bring_work": translatable("merge, apply, keep"),
    "remove_worktree": translatable("delete worktree, clean up"),
    "pin_chat": translatable("favourite, favorite, star, bookmark"),
    "rename_chat": translatable("title, name"),
    "archive_chat": translatable("hide"),
    "delete_chat": translatable("remove, erase, trash"),
    "changes": translatable("diff, review, changed files"),
    "usage": translatable("cost, tokens, spending, price"),
    "trace": translatable("blame, trace, who wrote"),
    "keys": translatable("hotkeys, key bindings, help"),
    "outline": translatable("contents, list of prompts"),
    "thinking": translatable("reasoning, thoughts"),
    "follow": translatable("autoscroll, auto-scroll, tail"),
    "larger_text": translatable("zoom in, bigger font"),
    "smaller_text": translatable("zoom out, smaller font"),
    "light_theme": translatable("light mode, day, appearance"),
    "dark_theme": translatable("dark mode, night, appearance"),
    "first": translatable("top, beginning"),
    "latest": translatable("bottom, end"),
}


def open_palette(
    over: QWidget,
    context: Context,
    commands: Commands,
    recent: Sequence[str],
    keep_recent: Callable[[tuple[str, ...]], object],
) -> None:
    """`recent` names the commands that were last run from here, the latest first."""

    def run(name: str) -> None:
        keep_recent(tuple(dict.fromkeys((name, *recent)))[:MOST_RECENT])
        commands.run(name)

    places = {name: place for place, name in enumerate(recent)}
    items = []
    for command in sorted(TABLE, key=lambda command: places.get(command.name, len(recent))):
        if command.name not in _UNLISTED and commands.is_enabled(command.name):
            english = SYNONYMS.get(command.name, "")
            # The English words serve in every language, since they need no input method.
            synonyms = " ".join((command.title, english, english and tr(english)))
            items.append(
                Item(tr(command.title), context.keymap.label(command.name), partial(run, command.name), synonyms)
            )
    Chooser(over, context.theme, tr("Type a command"), items)
