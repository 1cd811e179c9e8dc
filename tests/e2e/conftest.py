"""The fixtures of the end-to-end tests, which drive the built program from outside."""
import signal
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.assistant import Assistant  # noqa: E402
from support.blog import Blog  # noqa: E402
from support.ledgers import Ledgers  # noqa: E402
from support.ports import Ports, default_ports_lock  # noqa: E402
from support.program import Onceward  # noqa: E402
from support.proxy import Proxy  # noqa: E402
from support.service import Service  # noqa: E402
from support.website import Website  # noqa: E402

# Under nohup, the program would inherit a deafness to SIGHUP, which a test sends.
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture
def ports() -> Iterator[Ports]:
    with Ports() as reserved:
        yield reserved


@pytest.fixture
def default_ports() -> Iterator[None]:
    """For a test that lets onceward listen on 7411 or 7412: such tests take turns."""
    with default_ports_lock():
        yield


@pytest.fixture
def onceward(request: pytest.FixtureRequest, tmp_path: Path, ports: Ports) -> Iterator[Onceward]:
    if "default_ports" in request.fixturenames:  # The turn must outlast the test's processes.
        request.getfixturevalue("default_ports")
    program = Onceward(tmp_path, ports)
    yield program
    program.close()


@pytest.fixture
def service(ports: Ports) -> Iterator[Service]:
    with Service(ports) as running:
        yield running


@pytest.fixture
def pager(ports: Ports) -> Service:
    return ports.enter_context(Service(ports))


@pytest.fixture
def proxy(onceward: Onceward, service: Service) -> Proxy:
    return onceward.proxy(service.url)


@pytest.fixture
def website(ports: Ports) -> Iterator[Website]:
    with Website(ports) as running:
        yield running


@pytest.fixture
def blog(onceward: Onceward, ports: Ports) -> Blog:
    return Blog(onceward, ports)


@pytest.fixture
def ledgers(tmp_path: Path) -> Ledgers:
    return Ledgers(tmp_path)


@pytest.fixture
def clock_set(onceward: Onceward) -> Callable[[int], dict[str, str]]:
    """Gives the environment in which the wall clock is off by so many seconds."""
    env = onceward.preloading("set_clock")
    return lambda seconds: {**env, "CLOCK_SET_SECONDS": str(seconds)}


@pytest.fixture
def assistant(onceward: Onceward) -> Iterator[Assistant]:
    started = Assistant(onceward)
    yield started
    started.close()
