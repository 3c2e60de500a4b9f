import json
import shutil
import sys

import pytest

from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import data_folder
from loop_desktop.workspace.saved_commands import TEST, SavedCommand, check_command, save_command, saved_commands
from loop_desktop.workspace.suggested_commands import suggested_commands
from tests.shared_data import ROOT


def test_a_command_replaces_the_one_with_its_name_in_its_project_alone(tmp_path):
    save_command(tmp_path / "a", SavedCommand(TEST, "old"))
    save_command(tmp_path / "a", SavedCommand("Lint", "ruff"))
    save_command(tmp_path / "a", SavedCommand(TEST, "new"))
    assert saved_commands(tmp_path / "a") == [SavedCommand(TEST, "new"), SavedCommand("Lint", "ruff")]
    assert (check_command(tmp_path / "a"), check_command(tmp_path / "b")) == ("new", "")


@pytest.mark.parametrize(("content", "cause"), [("{", "damaged"), ('{"version": 2}', "newer")])
def test_a_file_that_cannot_be_read_is_not_overwritten(tmp_path, content, cause):
    data_folder().mkdir()
    (data_folder() / "commands.json").write_text(content)
    with pytest.raises(UserError, match=cause):
        save_command(tmp_path, SavedCommand(TEST, "true"))
    assert (data_folder() / "commands.json").read_text() == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_suggestions_come_from_the_projects_own_scripts(tmp_path, encoding):
    scripts = {"build": "", "start": "", "dev": "", "a; rm x": ""}
    (tmp_path / "package.json").write_text(json.dumps({"scripts": scripts}), encoding)
    (tmp_path / "pnpm-lock.yaml").touch()
    (tmp_path / "Makefile").write_text("CC := cc\r\n.PHONY: test\r\ntest: all\r\n\t./check\r\n", encoding, newline="")
    lines = [(command.name, command.line) for command in suggested_commands(str(tmp_path))]
    assert lines == [("Test", "make test"), ("Dev server", "pnpm run dev"), ("build", "pnpm run build")]


@pytest.mark.parametrize("content", ["{", "[]", '{"scripts": 7}'])
def test_a_broken_package_file_suggests_nothing(tmp_path, content):
    (tmp_path / "package.json").write_text(content)
    assert suggested_commands(str(tmp_path)) == []


@pytest.mark.skipif(sys.platform == "win32", reason="the sample has a POSIX path")
def test_the_first_versions_file_opens_whole():
    shutil.copytree(ROOT / "tests/hardening/stored/commands-1", data_folder())
    assert saved_commands("/project") == [SavedCommand(TEST, "pytest -q"), SavedCommand("Dev server", "npm run dev")]
