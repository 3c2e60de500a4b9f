"""ssh's questions come through the same program as git's."""

from loop_desktop.host.askpass import questions_go_to as questions_go_to
