"""LangGraph runs a node again from its first line when it resumes after an interrupt."""
from collections.abc import Callable
from typing import TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

import onceward


class State(TypedDict):
    order: int


def refund(order: int) -> str:
    print(f"refunded order {order}")
    return "receipt-1"


def run(refund: Callable[[int], str]) -> None:
    def node(state: State) -> State:
        receipt = refund(state["order"])
        interrupt(f"Mail {receipt} to the customer?")
        return state

    graph = StateGraph(State).add_node(node).add_edge(START, "node").compile(InMemorySaver())
    thread: RunnableConfig = {"configurable": {"thread_id": "1"}}
    graph.invoke({"order": 1042}, thread)
    graph.invoke(Command(resume="yes"), thread)


print("without the guard")
run(refund)
print("with the guard")
run(onceward.guard(id=lambda order: f"refund-{order}")(refund))
