"""What the scripted model says to a real agent, and what it has been told."""

from tests.scripted_model import Call, Reply, ScriptedModel


class Story:
    """It answers from the request alone, because agents slip in requests of their own, such as for a title."""

    def __init__(self):
        self.model = ScriptedModel(self._answer, models=(), strict=False)
        self._steps = {}

    def on(self, words, *steps):
        """Answer the prompt that holds `words` with one step for each tool result since.

        A step is a text, a `Call`, a `Reply`, or a function from the `Request` to one of those.
        """
        self._steps[words] = steps

    @property
    def requests(self):
        return [request for request in self.model.requests if request.tools]

    def heard(self, role="user"):
        """Return all that the model's latest request held from the user, or from tools."""
        return "\n".join(text for said_by, text in self.requests[-1].messages if said_by == role)

    def _answer(self, request):
        if not request.tools:
            return Reply("A title")
        results = 0
        for role, text in reversed(request.messages):
            found = [words for words in self._steps if role == "user" and words in text]
            if found:
                steps = self._steps[max(found, key=text.rindex)]
                return _reply(steps[min(results, len(steps) - 1)], request)
            results += role == "tool"
        return Reply("Nothing was scripted.")


def _reply(step, request):
    if callable(step):
        step = step(request)
    if isinstance(step, Call):
        return Reply(calls=[Call(step.name, step.arguments, namespace=step.namespace)], piece=200)
    return Reply(step, piece=200) if isinstance(step, str) else step
