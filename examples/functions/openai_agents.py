"""A tool times out after its effect, and the model, which is scripted here, calls it again."""
from collections.abc import Callable
from typing import Any

from agents import Agent, Model, ModelResponse, Runner, Usage, function_tool, set_tracing_disabled
from openai.types.responses import ResponseFunctionToolCall

import onceward


def refund(order: int) -> str:
    """Refunds an order."""
    print(f"refunded order {order}")
    raise TimeoutError("the bank did not answer")


class CallsTwice(Model):
    turn = 0

    async def get_response(self, *args: Any, **kwargs: Any) -> ModelResponse:
        self.turn += 1
        call = ResponseFunctionToolCall(type="function_call", call_id=str(self.turn),
                                        name="refund", arguments='{"order": 1042}')
        return ModelResponse([call] if self.turn <= 2 else [], Usage(), None)

    def stream_response(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError


def run(refund: Callable[[int], str]) -> None:
    agent = Agent(name="support", model=CallsTwice(), tools=[function_tool(refund)])
    Runner.run_sync(agent, "Refund order 1042.")


set_tracing_disabled(True)
print("without the guard")
run(refund)
print("with the guard")
run(onceward.guard(id=lambda order: f"refund-{order}")(refund))
