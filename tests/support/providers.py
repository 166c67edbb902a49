"""Mocks of what real services add to an answer, and of the requests that they refuse with 400.

The error texts are those of public reports.
"""


def error(message, **fields):
    return {"error": {"message": message, "type": "invalid_request_error", **fields}}


def gemini_error(message):
    return [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]


def answers_in(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


class Provider:
    """Takes anything, and adds nothing."""

    def __init__(self):
        self.issued = []

    def refusal(self, request):
        return None

    def amend(self, choice, request):
        pass

    def issue(self):
        self.issued.append(f"opaque-ü-{len(self.issued)}")
        return self.issued[-1]


class Gemini(Provider):
    """Signs the first call of each answer."""

    def amend(self, choice, request):
        for call in choice["message"].get("tool_calls", ())[:1]:
            call["extra_content"] = {"google": {"thought_signature": self.issue()}}

    def refusal(self, request):
        for call in (m["tool_calls"][0] for m in answers_in(request) if "tool_calls" in m):
            if "extra_content" not in call:
                return gemini_error(
                    "Function call is missing a thought_signature in functionCall parts."
                )
            signature = call["extra_content"]["google"]["thought_signature"]
            if signature not in (*self.issued, "skip_thought_signature_validator"):
                return gemini_error("Corrupted thought signature.")
        return None


class DeepSeek(Provider):
    """Wants reasoning on every assistant message, with tool calls or without."""

    def amend(self, choice, request):
        choice["message"]["reasoning_content"] = self.issue()

    def refusal(self, request):
        if all(message.get("reasoning_content") for message in answers_in(request)):
            return None
        return error("The `reasoning_content` in the thinking mode must be passed back to the API.")


class Groq(DeepSeek):
    """Refuses a field that is not standard, as after a gateway that adds one."""

    def refusal(self, request):
        if any("reasoning_content" in message for message in answers_in(request)):
            return error("'messages.2' : property 'reasoning_content' is unsupported")
        return None


class OpenAi(Provider):
    def amend(self, choice, request):
        choice["message"] |= {"refusal": None, "annotations": []}

    def refusal(self, request):
        if "tools" not in request or request.get("reasoning_effort") == "none":
            return None
        return error(
            "Function tools with reasoning_effort are not supported for scripted in"
            " /v1/chat/completions. To use function tools, use /v1/responses or set"
            " reasoning_effort to 'none'.",
            param="reasoning_effort",
        )


class Ollama(Provider):
    """Thinks for so many tokens, unless it is told not to."""

    def __init__(self, thinks=0, has_tools=True):
        self.thinks, self.has_tools = thinks, has_tools

    def amend(self, choice, request):
        if self.thinks and request.get("reasoning_effort") != "none":
            choice["message"]["reasoning"] = "Let me see."
            if self.thinks >= request["max_tokens"]:
                choice["message"] = {"role": "assistant", "content": "", "reasoning": "Let me"}
                choice["finish_reason"] = "length"

    def refusal(self, request):
        if "tools" in request and not self.has_tools:
            return error("registry.ollama.ai/library/small:latest does not support tools")
        return None
