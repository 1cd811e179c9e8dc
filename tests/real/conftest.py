"""The fixtures of the tests against real services, beside those of the end-to-end tests."""
import os
import re
from collections.abc import Iterator

import pytest

from conftest import onceward, ports
from real.editors import Editor, GhostEditor, WordPressEditor
from real.gitea import Repository
from real.proxy import FaultProxy, ProxyTo
from real.testbed import Testbed
from real.writer import Writer
from support.ports import Ports
from support.program import Onceward

__all__ = ["onceward", "ports"]

SLOW_TO_START = ["ghost", "wordpress", "gitea"]


def pytest_itemcollected(item: pytest.Function) -> None:
    """Gives one worker all tests that have a service in their name or among their fixtures, so
    that they share it. The others are kept together by file."""
    words = re.split(r"[\W_]", " ".join([item.nodeid, *item.fixturenames]))
    service = next((name for name in SLOW_TO_START if name in words), item.path.stem)
    item.add_marker(pytest.mark.xdist_group(service))


@pytest.fixture(scope="session")
def testbed() -> Iterator[Testbed]:
    with Testbed() as started:
        yield started


@pytest.fixture
def proxy_to(ports: Ports) -> ProxyTo:
    """Puts a fault proxy in front of an origin, such as http://127.0.0.1:8080."""
    return lambda upstream: ports.enter_context(FaultProxy(ports, upstream))


@pytest.fixture(scope="module", params=["wordpress", "ghost"])
def editor(request: pytest.FixtureRequest, testbed: Testbed) -> Editor:
    env = testbed.shared(request.param).env
    if request.param == "wordpress":
        return WordPressEditor(env)
    return GhostEditor(env)


def writer_for(editor: Editor, onceward: Onceward, proxy_to: ProxyTo) -> Writer:
    writer = Writer(onceward, editor, proxy_to(editor.url))
    writer.configure()
    return writer


@pytest.fixture
def writer(editor: Editor, onceward: Onceward, proxy_to: ProxyTo) -> Writer:
    return writer_for(editor, onceward, proxy_to)


@pytest.fixture
def wordpress(testbed: Testbed, onceward: Onceward, proxy_to: ProxyTo) -> Writer:
    return writer_for(WordPressEditor(testbed.shared("wordpress").env), onceward, proxy_to)


@pytest.fixture
def ghost(testbed: Testbed, onceward: Onceward, proxy_to: ProxyTo) -> Writer:
    return writer_for(GhostEditor(testbed.shared("ghost").env), onceward, proxy_to)


@pytest.fixture
def repository(onceward: Onceward, testbed: Testbed, proxy_to: ProxyTo) -> Repository:
    env = testbed.shared("gitea").env
    made = Repository(env, os.urandom(6).hex(), proxy_to(env["GITEA_URL"]))
    made.call("POST", "/user/repos", {"name": made.name, "private": True})
    made.configure(onceward)
    return made
