"""Adds the sheet of keys and the About dialog."""

from loop_desktop.ui.shell import Shell


def install(shell: Shell) -> None:
    shell.commands.register("keys", lambda: _show_keys(shell))
    shell.commands.register("about_app", lambda: _show_about(shell))


def _show_keys(shell: Shell) -> None:
    from loop_desktop.ui.widgets.key_sheet import KeySheet

    KeySheet(shell.context.keymap, shell.window).open()


def _show_about(shell: Shell) -> None:
    from loop_desktop.ui.help.about import AboutDialog

    AboutDialog(shell.context, shell.window).open()
