"""Changing the keys of any command."""

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from loop_desktop.host.language import tr
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.base.command_table import COMMANDS, TABLE
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.keymap import Keymap, key_of, usual_keys, written
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind
from loop_desktop.ui.widgets.elided import draw_line
from loop_desktop.ui.widgets.list_rows import draw_highlight

_MODIFIER_KEYS = (Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_AltGr, Qt.Key.Key_Meta)
_COMMANDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier


_ROW_HEIGHT = 30
_MOST_ROWS = 13


class KeysEditor(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._listening = False
        self._contested: QKeySequence | None = None
        self._searched: list[str] = []
        self.filter = QLineEdit(placeholderText=tr("Find a command or a key"))
        self.filter.setAccessibleName(tr("Find a command or a key"))
        self.filter.textChanged.connect(self._describe)
        self.list = QListWidget()
        self.list.setObjectName("keys")
        self.list.setAccessibleName(tr("Commands"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setItemDelegate(_Delegate(context, self))
        self.list.addItems([""] * len(TABLE))
        self.list.setCurrentRow(0)
        self.list.itemDoubleClicked.connect(self._listen)
        self.list.itemPressed.connect(self._rest)
        self.status = plain_text.label(name="muted")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(10)
        for widget in (self.filter, self.list, self.status):
            column.addWidget(widget)
        column.addLayout(self._buttons())
        self.filter.installEventFilter(self)
        self.list.installEventFilter(self)
        self._describe()
        self._rest()

    def narrow(self, words: list[str]) -> bool:
        """Show the commands that a search of all settings finds, and tell whether there are any."""
        self._searched = words
        self.filter.clear()
        self._describe()
        return not self.list.currentItem().isHidden()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if self._listening and watched is self.list and event.type() == QEvent.Type.FocusOut:
            self._rest()
        if not isinstance(event, QKeyEvent):
            return False
        if self._listening and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        if event.type() != QEvent.Type.KeyPress:
            return False
        if self._listening:
            self._hear(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._listen()
        elif watched is self.filter and event.key() == Qt.Key.Key_Down:
            self.list.setFocus()
        elif watched is self.list and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove()
        else:
            return False
        return True

    @property
    def _name(self) -> str:
        return TABLE[self.list.currentRow()].name

    def _buttons(self) -> QHBoxLayout:
        row = QHBoxLayout()
        for title, action in (
            (tr("Reset all…"), self._offer_to_reset_all),
            (tr("Reset"), self._reset),
            (tr("Remove"), self._remove),
            (tr("Change"), self._listen),
        ):
            button = QPushButton(title)
            button.clicked.connect(action)
            row.addWidget(button)
        row.insertStretch(1)
        return row

    def _listen(self) -> None:
        if not self.list.currentItem().isHidden():
            self._listening = True
            self._contested = None
            self.list.setFocus()
            self._say(tr("Press the new shortcut for “{command}”, or Esc to cancel.", command=_title(self._name)))

    def _hear(self, event: QKeyEvent) -> None:
        if event.key() in _MODIFIER_KEYS or event.key() in (0, Qt.Key.Key_unknown) or event.isAutoRepeat():
            return
        key = key_of(event)
        owner = self._context.keymap.owner(key)
        if key == QKeySequence("Esc"):
            self._rest()
        elif not COMMANDS[self._name].reading and not _spares_typing(key):
            self._say(tr("This command also works while you type, so it needs Ctrl, Alt or a function key."))
        elif owner and owner != self._name and key != self._contested:
            self._contested = key
            text = tr(
                "{key} is used by “{command}”. Press it again to move it here.", key=written(key), command=_title(owner)
            )
            self._say(text)
        else:
            self._store({self._name: (key.toString(),)}, taken=[key])

    def _remove(self) -> None:
        self._store({self._name: ()}, taken=[])

    def _reset(self) -> None:
        """Its usual keys come back, also from any command that had them."""
        self._store({}, taken=usual_keys(self._name))

    def _offer_to_reset_all(self) -> None:
        def reset() -> None:
            self._context.change(keys={})
            self._describe()

        text = tr("Every command goes back to its default shortcut.")
        ConfirmDialog(self, tr("Reset all shortcuts?"), text, tr("Reset"), reset, DialogKind.DESTRUCTIVE).open()

    def _store(self, own: dict[str, tuple[str, ...]], taken: list[QKeySequence]) -> None:
        if self.list.currentItem().isHidden():
            return
        chosen = self._context.settings.current.keys
        others = {
            name: tuple(key for key in keys if QKeySequence(key) not in taken)
            for name, keys in chosen.items()
            if name != self._name
        }
        self._context.change(keys=others | own)
        self._describe()
        self._rest()
        announce(self, self.list.currentItem().text())

    def _rest(self) -> None:
        self._listening = False
        self.status.setText(tr("Choose a command and press Enter. Then press its new shortcut."))

    def _say(self, text: str) -> None:
        self.status.setText(text)
        announce(self, text)

    def _describe(self) -> None:
        keymap = self._context.keymap
        words = [*self._searched, *self.filter.text().casefold().split()]
        shown: list[QListWidgetItem] = []
        for row, command in enumerate(TABLE):
            item = self.list.item(row)
            item.setText(f"{tr(command.title)}: {keys_in_words(keymap, command.name)}")
            item.setHidden(not all(word in item.text().casefold() for word in words))
            if not item.isHidden():
                shown.append(item)
        self.list.setFixedHeight(_ROW_HEIGHT * min(max(1, len(shown)), _MOST_ROWS) + 12)
        if shown and self.list.currentItem().isHidden():
            self.list.setCurrentItem(shown[0])


class _Delegate(QStyledItemDelegate):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /) -> QSize:
        return QSize(100, _ROW_HEIGHT)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /
    ) -> None:
        theme = self._context.theme
        keymap = self._context.keymap
        name = TABLE[index.row()].name
        is_current = bool(option.state & QStyle.StateFlag.State_Selected)
        draw_highlight(
            painter, theme, option, current=is_current, focused=bool(option.state & QStyle.StateFlag.State_HasFocus)
        )
        colour = "accent" if name in keymap.chosen else "muted"
        if _lost_key(keymap, name):
            colour = "warning"
        area = option.rect.adjusted(10, 0, -10, 0)
        half = area.adjusted(area.width() // 3, 0, 0, 0)
        taken = draw_line(painter, half, keys_in_words(keymap, name), theme[colour], right=True)
        draw_line(painter, area.adjusted(0, 0, -taken - 12, 0), _title(name), theme["ink"])


def keys_in_words(keymap: Keymap, name: str) -> str:
    keys = keymap.labels(name)
    if lost := _lost_key(keymap, name):
        keys.append(tr("{key} now runs “{command}”", key=written(lost), command=_title(keymap.owner(lost) or name)))
    return ", ".join(keys)


def _lost_key(keymap: Keymap, name: str) -> QKeySequence | None:
    if name in keymap.chosen:
        return None
    return next((key for key in usual_keys(name) if key not in keymap.keys(name)), None)


def _title(name: str) -> str:
    return tr(COMMANDS[name].title)


def _spares_typing(key: QKeySequence) -> bool:
    combination = key[0]  # type: ignore[index]
    return bool(combination.keyboardModifiers() & _COMMANDING) or Qt.Key.Key_F1 <= combination.key() <= Qt.Key.Key_F35
