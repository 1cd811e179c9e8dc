"""Stripe's refunds and customers, after the types made from its OpenAPI description, and its pages
on idempotent requests and on errors."""
import time
from urllib.parse import parse_qsl

from support import Json
from support.ports import Ports
from support.web import Request, Response, json_response
from vendors.mock import Mock

KEY = "sk_test_good"
PAYMENT = "pi_paid"
PAID = 5000
PARAMETERS = {"refunds": {"payment_intent", "amount", "reason"}, "customers": {"name", "email"}}


def error(status: int, message: str, type: str = "invalid_request_error", **more: str) -> Response:
    return json_response({"error": {"type": type, "message": message, **more}}, status)


class Stripe(Mock):
    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        self.saved: dict[str, tuple[bytes, Response]] = {}  # By key: the request and its answer.
        self.fails_after_commit = False
        self.refund_status = "succeeded"

    def add(self, kind: str, **fields: Json) -> Json:
        self.effects.append({"id": f"{kind}_{len(self.effects)}", "object": kind, "metadata": {},
                             "created": int(time.time()), **fields})
        return self.effects[-1]

    def handle(self, request: Request) -> Response:
        if request.headers["Authorization"] != f"Bearer {KEY}":
            return error(401, "Invalid API Key provided")
        resource, _, id = request.path.removeprefix("/v1/").partition("/")
        if request.method == "POST":
            return self._once(request, resource)
        items = [item for item in reversed(self.effects) if item["object"] + "s" == resource]
        if not id:
            return self._page(request.query, items)
        found = [item for item in items if item["id"] == id]
        return json_response(found[0]) if found else error(404, "No such object")

    def _once(self, request: Request, resource: str) -> Response:
        key = request.headers["Idempotency-Key"]
        if key in self.saved:
            body, answer = self.saved[key]
            return answer if body == request.body else error(
                400, "This key was first used with other parameters", "idempotency_error")
        form = dict(parse_qsl(request.body.decode()))
        metadata = {name[len("metadata["):-1]: form.pop(name)
                    for name in list(form) if name.startswith("metadata[")}
        if unknown := set(form) - PARAMETERS[resource]:  # Validation saves nothing under the key.
            return error(400, f"Received unknown parameter: {unknown.pop()}")
        answer = (self._refund(form, metadata) if resource == "refunds"
                  else json_response(self.add("customer", metadata=metadata, **form)))
        if self.fails_after_commit:
            answer = error(500, "An unknown error occurred", "api_error")
        if key:
            self.saved[key] = request.body, answer
        return answer

    def _refund(self, form: dict[str, str], metadata: Json) -> Response:
        if form["payment_intent"] != PAYMENT:
            return error(400, "No such payment_intent", code="resource_missing")
        left = PAID - sum(item.get("amount", 0) for item in self.effects)
        amount = int(form.get("amount", left))
        if amount > left:
            return error(400, "Refund amount is greater than unrefunded amount on charge")
        return json_response(self.add("refund", payment_intent=PAYMENT, amount=amount,
                                      status=self.refund_status, metadata=metadata))

    def _page(self, query: dict[str, str], items: list[Json]) -> Response:
        items = [item for item in items if item["created"] >= int(query.get("created[gte]", 0))
                 and query.get("payment_intent") in (None, item.get("payment_intent"))]
        if "starting_after" in query:
            items = items[[item["id"] for item in items].index(query["starting_after"]) + 1:]
        size = min(int(query.get("limit", 10)), 100)
        return json_response({"object": "list", "data": items[:size],
                              "has_more": len(items) > size})
