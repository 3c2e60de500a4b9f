from loop_desktop.conversation.messages import Message, Request, Role
from loop_desktop.conversation.spending import spending_in_turn
from loop_desktop.conversation.state import TurnRequests
from tests.samples import conversation_of, prompt


def test_a_turn_whose_agent_reported_no_tokens_takes_those_of_its_saved_file_even_without_a_price():
    conversation = conversation_of(prompt("q", "Go"), Message("a", Role.ASSISTANT, requests=(Request("local"),)))
    conversation.apply(TurnRequests("q", (Request("local", input=1100, output=50),)))
    assert spending_in_turn(conversation, conversation.messages).tokens == 1150
