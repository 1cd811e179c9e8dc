"""An HTTP proxy in front of a real service, which misbehaves as a test scripts it.

It takes the behaviours of support.service, where the honest handling is to pass the request on:

    cut()                 drops the request
    commit_then_cut()     cuts the answer after the commit
    Hold()                keeps the answer, so that the test can kill onceward
    Late()                hangs up, and passes the request on at land()
    proxy.down()          is unreachable until up()
"""
from collections.abc import Callable

from support.ports import Ports
from support.service import Scripted
from support.web import Request, Response, fetch

# These describe one connection, or are written anew for the next.
NOT_PASSED_ON = {"host", "connection", "keep-alive", "transfer-encoding", "content-length",
                 "expect", "date", "server"}


class FaultProxy(Scripted):
    def __init__(self, ports: Ports, upstream: str) -> None:
        super().__init__(ports)
        self.upstream = upstream

    def handle(self, request: Request) -> Response:
        headers = {name.title(): value for name, value in request.headers.items()
                   if name.lower() not in NOT_PASSED_ON}
        answer = fetch(request.method, self.upstream + request.target, request.body or None,
                       headers)
        return Response(answer.status, answer.body,
                        {name: value for name, value in answer.headers.items()
                         if name.lower() not in NOT_PASSED_ON})


ProxyTo = Callable[[str], FaultProxy]
