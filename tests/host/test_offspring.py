"""Finding the program that works in a folder."""

import os

import psutil

from loop_desktop.host.offspring import program_working_in


def test_a_process_that_the_system_will_not_describe_hides_no_other(tmp_path, monkeypatch):
    folder_of = psutil.Process.cwd

    def refuse(_):
        raise OSError(22, "Invalid parameter")

    def only_ours(process):
        return folder_of(process) if process.pid == os.getpid() else refuse(process)

    monkeypatch.setattr(psutil.Process, "cwd", only_ours)
    monkeypatch.setattr(psutil.Process, "name", refuse)
    assert program_working_in(tmp_path.resolve()) == ""
    monkeypatch.chdir(tmp_path)
    assert program_working_in(tmp_path.resolve()) == f"PID {os.getpid()}"
