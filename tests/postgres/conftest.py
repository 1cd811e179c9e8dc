"""The fixtures of the tests on PostgreSQL, beside those of the end-to-end tests."""
from collections.abc import Iterator

import pytest

from conftest import onceward, ports, service
from postgres.cluster import Cluster
from postgres.databases import Databases
from real.testbed import Testbed
from support.ports import Ports
from support.program import Onceward

__all__ = ["onceward", "ports", "service"]


@pytest.fixture(scope="session")
def databases() -> Iterator[Databases]:
    with Testbed() as testbed:
        yield Databases(testbed.start("postgres"))


@pytest.fixture
def ledgers(databases: Databases) -> Databases:
    databases.in_use = 0
    return databases


@pytest.fixture
def cluster(onceward: Onceward, ledgers: Databases, ports: Ports) -> Cluster:
    return Cluster(onceward, ledgers.new("shared"), ports)
