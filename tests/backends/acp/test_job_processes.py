"""Stopping one background job ends no other."""

import pytest

from loop_desktop.backends.acp.calls import LiveCall
from loop_desktop.backends.acp.job_processes import processes_by_call
from loop_desktop.host.offspring import Process


def call_of(command, asked):
    call = LiveCall(command, "/")
    call.update({"kind": "execute", "rawInput": {"command": command}})
    call.first_seen = asked
    return call


@pytest.mark.parametrize("apart", [0, 5])
@pytest.mark.parametrize(
    ("commands", "processes"),
    [
        (("npm run dev", "npm run dev:api"), ("bash -c eval 'npm run dev'", "bash -c eval 'npm run dev:api'")),
        (("nohup sleep 9 > a &", "nohup sleep 9 8 > b &"), ("sleep 9", "sleep 9 8")),
        (("serve --port 1 --fast &", "serve --port 1 2>&1 &"), ("serve --port 1 --fast", "/bin/serve --port 1")),
    ],
)
def test_each_of_two_similar_commands_gets_its_own_process(commands, processes, apart):
    calls = [call_of(command, n * apart) for n, command in enumerate(commands)]
    living = [Process(10 + n, 1, n * apart + 0.5, command, True) for n, command in enumerate(processes)]
    assert list(processes_by_call(calls, living).values()) == [[living[0]], [living[1]]]


def test_the_same_command_twice_is_told_apart_by_time_and_children_stay_with_their_parent():
    calls = [call_of("sleep 100 &", 0), call_of("sleep 100 &", 1)]
    living = [Process(10, 1, 0.9, "sleep 100", True), Process(11, 1, 1.2, "sleep 100", True)]
    living.append(Process(12, 10, 5, "sleep 100", True))
    assert list(processes_by_call(calls, living).values()) == [[living[0], living[2]], [living[1]]]
