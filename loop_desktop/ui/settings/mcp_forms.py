"""The dialogs that add MCP servers: field by field, or from pasted JSON."""

import re
from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from loop_desktop.host import mcp_launch, mcp_secrets, mcp_servers
from loop_desktop.host.command_words import line_of, words_of
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.host.mcp_servers import McpServer
from loop_desktop.ui.settings.work_status import WorkStatus
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.select import Select

_MOST_NAMED = 40
_EXAMPLE = """{
  "mcpServers": {
    "notes": {"command": "notes-server", "args": []}
  }
}"""


async def tools_in_words(server: McpServer) -> str:
    names = await mcp_launch.list_tools(server)
    if not names:
        return tr("The server answered, but has no tools.")
    listed = ", ".join(names[:_MOST_NAMED]) + (", …" if names[_MOST_NAMED:] else "")
    return plural(len(names), "{n} tool: {names}", "{n} tools: {names}", names=listed)


class _Form(QDialog):
    """`saved` is given a sentence to show, if there is anything to say."""

    def __init__(self, title: str, verb: str, saved: Callable[[str], None], parent: QWidget) -> None:
        super().__init__(parent.window())
        self._saved = saved
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setAccessibleName(title)
        self.resize(min(540, parent.window().width()), 0)
        self.status = WorkStatus()
        self.status.setMinimumHeight(52)
        self.save_button = QPushButton(verb)
        self.save_button.setObjectName("primary")
        self.save_button.clicked.connect(lambda: self.status.begin(self._save_and_close()))
        QShortcut(QKeySequence("Ctrl+Return"), self, self.save_button.click)
        self.finished.connect(self.status.stop)

    def _lay_out(self, fields: QFormLayout, *others: QPushButton) -> None:
        cancel = QPushButton(tr("Cancel"))
        cancel.clicked.connect(self.reject)
        buttons = QHBoxLayout()
        for button in others:
            buttons.addWidget(button)
        buttons.addStretch(1)
        buttons.addWidget(cancel)
        buttons.addWidget(self.save_button)
        fields.setSpacing(10)
        fields.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        fields.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        column = QVBoxLayout(self)
        column.setContentsMargins(20, 18, 20, 16)
        column.setSpacing(12)
        column.addWidget(plain_text.label(self.windowTitle(), "question"))
        column.addLayout(fields)
        column.addWidget(self.status, 1)
        column.addLayout(buttons)
        self.save_button.setDefault(True)
        self.status.setText(tr("Keys, tokens and passwords go to the system’s keyring."))

    async def _save(self) -> str:
        raise NotImplementedError

    async def _save_and_close(self) -> None:
        remark = await self._save()
        self.status.let_finish()
        self.accept()
        self._saved(remark)


class ServerForm(_Form):
    def __init__(self, server: McpServer | None, saved: Callable[[str], None], parent: QWidget) -> None:
        super().__init__(tr("Edit an MCP server") if server else tr("Add an MCP server"), tr("Save"), saved, parent)
        self._before = server or McpServer("", "stdio")
        self.name = QLineEdit(self._before.name, placeholderText="notes")
        self.transport = Select()
        self.transport.addItem(tr("A program on this computer (stdio)"), "stdio")
        self.transport.addItem(tr("An address (HTTP)"), "http")
        self.transport.addItem(tr("An address (SSE, the older kind)"), "sse")
        self.transport.setCurrentIndex(self.transport.findData(self._before.transport))
        self.target = QLineEdit(self._before.url or line_of(self._before.command))
        self.target.setCursorPosition(0)
        self.values = _text_box(lines=4)
        self.values.setPlainText(_as_lines(self._before))
        self.folder = QLineEdit(self._before.folder, placeholderText=tr("The chat’s project"))
        allowed = () if "*" in self._before.only_tools else self._before.only_tools
        self.only_tools = QLineEdit(", ".join(allowed))
        self.only_tools.setPlaceholderText(tr("All tools") if self._before.only_tools else tr("No tools"))
        self.without_tools = QLineEdit(", ".join(self._before.without_tools), placeholderText="delete_*, drop_table")
        self.test_button = QPushButton(tr("Test"))
        inputs = self.name, self.transport, self.target, self.values, self.folder, self.only_tools, self.without_tools
        self._labels = {field: plain_text.label() for field in inputs}
        self._fields = QFormLayout()
        for field, label in self._labels.items():
            label.setWordWrap(False)
            self._fields.addRow(label, field)
        self._lay_out(self._fields, self.test_button)
        self.transport.currentIndexChanged.connect(self._describe)
        self.test_button.clicked.connect(lambda: self.status.begin(self._test()))
        self._describe()
        self.name.setFocus()

    def _describe(self) -> None:
        if self.transport.currentData() == "stdio":
            titles = tr("Command"), tr("Variables")
            self.target.setPlaceholderText("npx -y @example/notes")
            self.values.setPlaceholderText(tr("One on each line, such as {example}", example="API_KEY=…"))
        else:
            titles = tr("URL"), tr("Headers")
            self.target.setPlaceholderText("https://example.com/mcp")
            example = "Authorization: Bearer …"
            self.values.setPlaceholderText(tr("One on each line, such as {example}", example=example))
        self._fields.setRowVisible(self.folder, self.transport.currentData() == "stdio")
        all_titles = tr("Name"), tr("Kind"), *titles, tr("Start in"), tr("Allowed tools"), tr("Excluded tools")
        for (field, label), title in zip(self._labels.items(), all_titles, strict=True):
            label.setText(title)
            field.setAccessibleName(title)

    def _server(self) -> McpServer:
        """What was not edited stays exactly as it was, which its text may not show."""
        before = self._before
        transport = self.transport.currentData()
        target = self.target.text().strip()
        lines = self.values.toPlainText()
        values = before.values if lines == _as_lines(before) else _from_lines(lines)
        server = McpServer(self.name.text().strip(), transport, values=values, enabled=before.enabled)
        only_tools = _names(self.only_tools)
        if not only_tools and before.only_tools:
            only_tools = ("*",)
        server = replace(server, only_tools=only_tools, without_tools=_names(self.without_tools))
        if transport != "stdio":
            return mcp_servers.checked(replace(server, url=target))
        command = before.command if target == line_of(before.command) else _words(target)
        return mcp_servers.checked(replace(server, command=command, folder=self.folder.text().strip()))

    async def _test(self) -> None:
        self.status.say(await tools_in_words(self._server()), "success")

    async def _save(self) -> str:
        await mcp_secrets.save_server(self._server(), self._before.name)
        return ""


class PasteForm(_Form):
    def __init__(self, saved: Callable[[str], None], parent: QWidget) -> None:
        super().__init__(tr("Paste MCP servers"), tr("Add"), saved, parent)
        self.text = _text_box(lines=12)
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.setPlaceholderText(_EXAMPLE)
        self.text.setAccessibleName(tr("The servers, as JSON"))
        fields = QFormLayout()
        fields.addRow(self.text)
        self._lay_out(fields)
        self.text.setFocus()

    async def _save(self) -> str:
        known = {server.name for server in mcp_servers.load().servers}
        pasted = mcp_servers.servers_in(self.text.toPlainText())
        await mcp_secrets.add_servers([server for server in pasted if server.name not in known])
        skipped = [server.name for server in pasted if server.name in known]
        return tr("Already in the list, and left unchanged: {names}", names=", ".join(skipped)) if skipped else ""


def _text_box(lines: int) -> QPlainTextEdit:
    box = QPlainTextEdit(tabChangesFocus=True)
    box.setObjectName("field")
    box.setFixedHeight(box.fontMetrics().lineSpacing() * lines + 20)
    return box


def _names(field: QLineEdit) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, field.text().split(","))))


def _as_lines(server: McpServer) -> str:
    between = "=" if server.transport == "stdio" else ": "
    return "\n".join(f"{name}{between}{value}" for name, value in server.values.items())


def _from_lines(text: str) -> dict[str, str]:
    values = {}
    for number, line in enumerate(text.splitlines(), 1):
        if pair := re.fullmatch(r"\s*(?:export )?([\w.-]+)\s*[=:]\s*([\"']?)(.*?)\2\s*", line):
            values[pair[1]] = pair[3]
        elif line.strip():
            raise UserError(tr("Line {n} needs a name and a value, such as {example}.", n=number, example="NAME=value"))
    return values


def _words(line: str) -> tuple[str, ...]:
    try:
        return tuple(words_of(line))
    except ValueError:
        raise UserError(tr("The command has an unclosed quotation mark or escape.")) from None
