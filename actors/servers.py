"""Registering, changing and deleting servers."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import urlsplit

from actors import health
from actors.engine.advance import end_queued_units
from actors.sources import connect
from actors.sources.base import Source
from core import server_kinds, server_options
from core import servers as rules
from core.errors import Invalid, SourceFailure
from core.messages import Phrase
from core.secrets import encrypt
from core.times import now
from db import audit, events, partners, servers, targets, tasks
from db.app import transaction
from db.audit import Caller
from db.models.servers import Server

DELETED = Phrase("server_deleted", "The server was deleted.")
ROLE_IS_FIXED = Phrase("invalid_server.role_change", "A server's role cannot change. Add another server.")
KIND_IS_FIXED = Phrase("invalid_server.kind_change", "A server's kind cannot change. Add another server.")
KEY_NEEDED = Phrase(
    "invalid_server.key_needed", "Enter the API key again: the stored one is not sent to a new address."
)


def endpoint_of(fields: Mapping[str, Any]) -> rules.Endpoint:
    role, url = rules.clean_role(fields.get("role", "")), rules.clean_url(fields.get("agent_url", ""))
    kind = server_kinds.clean_kind(fields.get("kind", ""), role, url)
    key = server_kinds.clean_credentials(fields.get("api_key", ""), kind)
    zones = server_kinds.clean_zones(fields.get("zones", ()), kind)
    return rules.Endpoint(role, url, key, fields.get("tls_insecure", False), kind=kind, zones=zones)


@contextmanager
def connected(server_id: uuid.UUID) -> Iterator[tuple[Server, Source]]:
    """For a worker, outside any transaction."""
    with transaction():
        server = servers.find(server_id)
    if server is None:
        raise SourceFailure(DELETED())
    with closing(connect(server.endpoint)) as source:
        yield server, source


def register(fields: Mapping[str, Any], caller: Caller) -> uuid.UUID:
    """Saves without calling the server: testing and syncing it are steps of their own."""
    name, endpoint = rules.clean_name(fields.get("name", "")), endpoint_of(fields)
    server = Server(name=name, host=fields.get("host", "").strip() or name, role=endpoint.role)
    server.agent_url, server.tls_insecure = endpoint.url, endpoint.tls_insecure
    server.kind, server.zones = endpoint.kind, list(endpoint.zones)
    server.encrypted_key = encrypt(endpoint.key)
    with transaction():
        partners.lock()
        servers.save(server)
        _set_options(server, fields)
        _note(caller, "Created server", server, {}, _audited(server))
    return server.id


def update(server_id: uuid.UUID, fields: Mapping[str, Any], caller: Caller) -> None:
    """Fields that are left out keep their values, and so does a blank key."""
    with transaction():
        partners.lock()
        server = servers.get(server_id, lock=True)
        old = _audited(server)
        kept = {name: getattr(server, name) for name in ("role", "kind", "agent_url", "zones", "tls_insecure")}
        endpoint = endpoint_of({**kept, **fields})
        if endpoint.role != server.role:
            raise Invalid(ROLE_IS_FIXED(), field="role")
        if endpoint.kind != server.kind:
            raise Invalid(KIND_IS_FIXED(), field="kind")
        if server.encrypted_key and not endpoint.key and urlsplit(endpoint.url)[:2] != urlsplit(server.agent_url)[:2]:
            raise Invalid(KEY_NEEDED(), field="apiKey")
        if endpoint.url != server.agent_url:
            server.agent_url, server.legacy = endpoint.url, None
        server.name = rules.clean_name(fields.get("name", server.name))
        server.host = fields.get("host", server.host).strip() or server.name
        server.tls_insecure, server.zones = endpoint.tls_insecure, list(endpoint.zones)
        server.encrypted_key = encrypt(endpoint.key) or server.encrypted_key
        servers.save(server)
        _set_options(server, fields)
        _note(caller, "Updated server", server, old, _audited(server) | ({"keyChanged": True} if endpoint.key else {}))


def delete(server_id: uuid.UUID, caller: Caller) -> None:
    """Its rows leave the snapshot and stay in history. A refresh that is reading it stops."""
    with transaction():
        partners.lock()
        server = servers.get(server_id, lock=True)
        _note(caller, "Deleted server", server, _audited(server), {})
        partners.pair(server, None)
        server.deleted_at, server.encrypted_key = now(), None
        targets.remove_all(server.id)
        health.forget(server)
        for job, task in tasks.active_jobs(server.id):
            end_queued_units(job, task, DELETED())


def _set_options(server: Server, fields: Mapping[str, Any]) -> None:
    options = server_options.clean(fields, server.role)
    partners.pair(server, options.pop("partner_id", server.partner_id))
    for name, value in options.items():
        setattr(server, name, value)
    if server.paused:
        health.end_alert(server)


def _audited(server: Server) -> dict[str, Any]:
    return {
        "name": server.name,
        "host": server.host,
        "role": server.role,
        "kind": server.kind,
        "agentUrl": server.agent_url,
        "zones": server.zones,
        "tlsInsecure": server.tls_insecure,
        "readOnly": server.read_only,
        "paused": server.paused,
        "partnerId": server.partner_id,
        "network": server.network,
        "replicaGroup": server.replica_group,
        "refreshIntervalMinutes": server.refresh_interval_minutes,
        "concurrency": server.concurrency,
        "callsPerSecond": server.calls_per_second,
        "excludedZones": server.excluded_zones,
    }


def _note(caller: Caller, action: str, server: Server, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    audit.record(caller, "Server", action, server.name, serverId=server.id, **audit.changes(old, new))
    events.emit_updated()
