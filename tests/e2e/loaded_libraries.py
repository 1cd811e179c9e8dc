"""Only tests/newest/run names this file. Its other tests prove nothing unless this passes."""
from pathlib import Path

from support import config
from support.program import LIBRARIES, Onceward
from support.service import Service


def test_the_program_has_loaded_the_other_libraries(onceward: Onceward, service: Service) -> None:
    assert LIBRARIES
    onceward.configure(config.tracker(config.route(service)))
    mapped = Path(f"/proc/{onceward.serve().process.pid}/maps").read_text().split()
    for name in "libcurl", "libmicrohttpd":
        folders = {Path(word).parent for word in mapped if f"/{name}." in word}
        assert folders == {Path(LIBRARIES).resolve()}, name
