import uuid
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Index, text
from sqlalchemy.orm import Mapped, mapped_column

from core.messages import Message
from core.secrets import decrypt
from core.server_options import DEFAULT_NETWORK
from core.servers import AGENT, Endpoint
from db.models.base import Base, Created, RandomKey

ONLINE = "Online"
OFFLINE = "Offline"
_REGISTERED = text("deleted_at IS NULL")


class Server(Base):
    """A deleted server stays, without its key, because history names it."""

    __tablename__ = "servers"
    __table_args__ = (
        Index("servers_name_key", text("lower(name)"), unique=True, postgresql_where=_REGISTERED),
        Index("servers_agent_url_key", "agent_url", unique=True, postgresql_where=_REGISTERED),
    )

    id: Mapped[RandomKey]
    name: Mapped[str]
    host: Mapped[str]
    role: Mapped[str]
    kind: Mapped[str] = mapped_column(default=AGENT)
    agent_url: Mapped[str]
    zones: Mapped[list[str]] = mapped_column(default=list, comment="What to read, of a server that cannot list them")
    encrypted_key: Mapped[str | None]
    tls_insecure: Mapped[bool]
    legacy: Mapped[bool | None]
    read_only: Mapped[bool] = mapped_column(default=False)
    paused: Mapped[bool] = mapped_column(default=False)
    partner_id: Mapped[uuid.UUID | None] = mapped_column(comment="Its DHCP failover partner, which names it in turn")
    network: Mapped[str] = mapped_column(default=DEFAULT_NETWORK, comment="Addresses join only within one")
    replica_group: Mapped[str | None] = mapped_column(comment="DNS servers of one group replicate their zones")
    refresh_interval_minutes: Mapped[int | None] = mapped_column(comment="In place of its role's; 0 is never")
    concurrency: Mapped[int | None]
    calls_per_second: Mapped[int | None]
    excluded_zones: Mapped[list[str]] = mapped_column(default=list)
    status: Mapped[str] = mapped_column(default=ONLINE)
    failure_count: Mapped[int] = mapped_column(default=0)
    last_checked: Mapped[Created]
    last_error: Mapped[Message | None]
    alerted: Mapped[bool] = mapped_column(default=False, comment="Its present outage has been notified")
    checking_until: Mapped[datetime | None] = mapped_column(comment="The lease of an automatic health check")
    created_at: Mapped[Created]
    deleted_at: Mapped[datetime | None]

    @property
    def endpoint(self) -> Endpoint:
        return replace(self.keyless_endpoint, key=decrypt(self.encrypted_key))

    @property
    def keyless_endpoint(self) -> Endpoint:
        """For asking a source about its traits, which makes no call."""
        options = (self.tls_insecure, self.legacy, self.calls_per_second, self.kind, tuple(self.zones))
        return Endpoint(self.role, self.agent_url, "", *options)
