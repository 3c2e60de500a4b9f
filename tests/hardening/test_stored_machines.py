"""Version 1 of what is kept about other machines must open in every later release. Never edit the samples."""

import shutil
from pathlib import Path
from types import SimpleNamespace

from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.far.outbox import Outbox
from loop_desktop.core.client.replica import HeldPrompt
from loop_desktop.host.folders import data_folder
from loop_desktop.remote.saved import SavedMachine, folder_for, load_machines
from tests.driving import in_loop

SAMPLES = Path(__file__).with_name("stored") / "machines-1"


@in_loop
async def test_a_machine_and_the_prompts_that_wait_for_it_open_whole():
    for folder in (data_folder(), folder_for("box")):
        shutil.copytree(SAMPLES, folder)
    assert folder_for("box").name == "052a78c58a71c78a"
    assert load_machines() == {"box": SavedMachine("box", "command", "false", gets_secrets=True)}
    await (outbox := Outbox("box", None, None)).load()
    assert outbox.held_for(SimpleNamespace(handle="a")) == [HeldPrompt("0a1b", Prompt("Go on"), may_have_arrived=True)]
