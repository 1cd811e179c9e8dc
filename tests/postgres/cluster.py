"""Several nodes on one database."""
from collections.abc import Mapping, Sequence

from postgres.wire import Wire
from support import Json
from support.ports import Ports
from support.program import Onceward
from support.serve import Serve


class Cluster:
    """The first node reaches the database over `wire`."""

    def __init__(self, onceward: Onceward, ledger: str, ports: Ports) -> None:
        self._onceward = onceward
        self.ledger = ledger
        self.wire = Wire(ports, ledger)

    def start(self, document: Json,
              envs: Sequence[Mapping[str, str]] = ({}, {}, {})) -> list[Serve]:
        self._onceward.configure({**document, "ledger": self.ledger})
        urls = self.wire.url, self.ledger, self.ledger
        return [self._onceward.serve("--ledger", url, env=env) for url, env in zip(urls, envs)]
