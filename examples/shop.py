"""A shop with no protection against repeats, for docs/guides/service.md.

POST /orders takes an order, and GET /orders lists them all. It takes an order whose `ref` starts
with "lost" too, but then hangs up, as a bad network would.
"""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer

orders: list[dict[str, object]] = []


class Shop(BaseHTTPRequestHandler):
    def answer(self, status: int, value: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode() + b"\n")

    def do_GET(self) -> None:
        self.answer(200, orders)

    def do_POST(self) -> None:
        ref = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["ref"]
        orders.append({"number": len(orders) + 1, "ref": ref})
        if not ref.startswith("lost"):
            self.answer(201, orders[-1])

    def log_message(self, *unused: object) -> None:
        pass


HTTPServer(("127.0.0.1", 3000), Shop).serve_forever()
