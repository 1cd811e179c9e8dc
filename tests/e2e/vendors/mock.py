"""What the mocks share. Each handles a request as the real service would."""
from support import Json
from support.ports import Ports
from support.service import Scripted


class Mock(Scripted):
    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        self.effects: list[Json] = []
