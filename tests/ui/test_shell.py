import pytest
from PySide6.QtWidgets import QCheckBox

from loop_desktop.backends.address import SampleAddress
from tests.ui.user import user

__all__ = ["user"]


def test_a_misspelt_command_raises(window):
    with pytest.raises(KeyError, match="setings"):
        window.shell.commands.register("setings", print)
    with pytest.raises(KeyError, match="setings"):
        window.run("setings")


def test_a_features_settings_page_follows_the_others(user):
    user.window.install_features()
    user.window.shell.add_settings_page("Mine", lambda form: form.add_field("mine", QCheckBox("A switch")))
    user.keys("Ctrl+,")
    assert [form.title for form in user.settings().forms[-3:]] == ["Checkpoints", "Mine", "Keyboard shortcuts"]


def test_a_new_window_ends_the_old_ones_listeners_and_no_others(user):
    heard, chats = [], user.core
    chats.changed.connect(lambda: heard.append("service"))
    user.window.shell.follow(chats.changed, lambda: heard.append("window"))
    user.window.install_features()
    directory = user.core.directory
    user.window.deleteLater = lambda: None
    user.window = user.window.successor()
    user.finish(chats.open(SampleAddress()))
    assert set(heard) == {"service"}
    assert user.core.directory is directory
