"""Many agents on one port."""

from collections.abc import Mapping
from random import Random
from typing import Self, TypeVar

from scripts.fleet.agent import Agent
from scripts.fleet.churn import churn
from scripts.fleet.dhcp import DhcpAgent
from scripts.fleet.dhcp_legacy import LegacyDhcpAgent
from scripts.fleet.dhcp_modern import ModernDhcpAgent
from scripts.fleet.dns import DnsAgent
from scripts.fleet.dns_legacy import LegacyDnsAgent
from scripts.fleet.dns_modern import ModernDnsAgent
from scripts.fleet.metrics import Region
from scripts.fleet.server import Exchange, Server
from scripts.fleet.traffic import Traffic
from scripts.fleet.wire import TEXT, Reply

A = TypeVar("A", bound=Agent)


class Fleet:
    """Listens from the moment it is made. `seed` decides its shapes and churn."""

    def __init__(self, port: int = 0, seed: int = 0) -> None:
        self.agents: dict[str, Agent] = {}
        self.regions: dict[str, Region] = {}
        self.random = Random(seed)
        self._traffic = Traffic()
        self._server = Server(port, self._handle)
        self.port = self._server.port

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """End every call, held or not, and every connection."""
        self._server.close()

    def add_dns(self, name: str, legacy: bool = False, key: str | None = None) -> DnsAgent:
        """Without `key` the agent gets one of its own. With an empty one it checks none."""
        return self._add(LegacyDnsAgent, name, key) if legacy else self._add(ModernDnsAgent, name, key)

    def add_dhcp(self, name: str, legacy: bool = False, key: str | None = None) -> DhcpAgent:
        return self._add(LegacyDhcpAgent, name, key) if legacy else self._add(ModernDhcpAgent, name, key)

    def add_region(self, name: str) -> Region:
        region = self.regions[name] = Region(name, f"http://127.0.0.1:{self.port}/{name}")
        return region

    @property
    def peak_busy(self) -> int:
        """The most agents that had a call in flight at one time."""
        return self._traffic.peak_busy

    def forget_calls(self) -> None:
        """Empty every agent's `calls`, and start the peaks again."""
        for agent in self.agents.values():
            agent.calls.clear()
        self._traffic.forget_peaks()

    def prepare(self) -> None:
        for agent in self.agents.values():
            agent.prepare()

    def truth(self) -> dict[str, Mapping[str, object]]:
        return {name: agent.truth() for name, agent in self.agents.items()}

    def listed(self) -> dict[str, Mapping[str, object]]:
        return {name: agent.listed() for name, agent in self.agents.items()}

    def churn(self, fraction: float) -> int:
        """Change that share of the records and leases, at random over all targets. Return how many that was."""
        return churn(self.agents.values(), fraction, self.random)

    def _add(self, kind: type[A], name: str, key: str | None) -> A:
        if name in self.agents:
            raise ValueError(f"the fleet already has an agent named {name}")
        url = f"http://127.0.0.1:{self.port}/{name}"
        agent = self.agents[name] = kind(name, url, f"key-of-{name}" if key is None else key, self._traffic)
        return agent

    def _handle(self, exchange: Exchange) -> None:
        name, _, path = exchange.path[1:].partition("/")
        if agent := self.agents.get(name) or self.regions.get(name):
            exchange.path = f"/{path}"
            agent.handle(exchange)
        else:
            exchange.send(Reply(404, TEXT, [b"no such agent\n"]))
