import pytest

from loop_desktop.backends.acp.spending import with_spending
from loop_desktop.conversation.state import Option, Options, Usage
from tests.samples import conversation_of, prompt, reply


@pytest.mark.parametrize(
    "usage",
    [
        {"inputTokens": 40, "cachedReadTokens": 60, "outputTokens": 15, "thoughtTokens": 5},
        {"inputTokens": 100, "cachedReadTokens": 60, "outputTokens": 15, "thoughtTokens": 5},
        {"inputTokens": 40, "cachedReadTokens": 60, "outputTokens": 10, "thoughtTokens": 5},
    ],
)
def test_a_turn_counts_the_same_however_its_agent_splits_the_total(usage):
    conversation = conversation_of(prompt("q", "Go"), reply("a", "Done."))
    conversation.apply(Usage(cost=0.75, currency="USD"))
    (request,) = with_spending(conversation, {"usage": usage | {"totalTokens": 115}}, 0.5).requests
    assert (request.input, request.cache_read, request.output, request.cost) == (40, 60, 15, 0.25)


def test_an_option_that_only_says_default_names_no_model():
    conversation = conversation_of(prompt("q", "Go"), reply("a", "Stopped"))
    conversation.apply(Options((Option(id="model", label="Model", category="model", current="default", choices=()),)))
    (request,) = with_spending(conversation, {"usage": {"inputTokens": 5}}, None).requests
    assert request.model == ""
