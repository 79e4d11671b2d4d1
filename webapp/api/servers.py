import uuid
from typing import Any

from marshmallow import fields, validate

from actors import health
from actors import servers as actions
from actors.refresh.start import sync_server
from core.errors import Invalid
from core.messages import Message, Phrase
from core.server_options import OVERRIDES
from db import servers
from db.app import transaction
from db.models.servers import OFFLINE, ONLINE
from db.models.tasks import Task
from db.paging import Page, PageRequest
from webapp import browser
from webapp.access import caller, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import OK, OkSchema, PageQuery, Schema, Sentence, Text, Time, page_of
from webapp.api.tasks import RefreshQuery, TaskSchema

blueprint = Blueprint("servers", "The DNS and DHCP servers that Netledger reads")

MISSING_FIELDS = Phrase("missing_agent_fields", "A connection test needs a URL and a role.")


def _override(name: str, description: str) -> fields.Integer:
    limits = validate.Range(*OVERRIDES[name])
    return fields.Integer(strict=True, allow_none=True, validate=limits, metadata={"description": description})


class ServerSchema(Schema):
    id = fields.UUID(dump_only=True)
    name = Text()
    host = Text()
    role = Text(metadata={"description": "DNS or DHCP"})
    kind = Text(metadata={"description": "agent, axfr or kea. By default axfr for a dns:// URL, and else agent"})
    agent_url = Text(1024)
    zones = fields.List(
        Text(), validate=validate.Length(max=10_000), metadata={"description": "The zones to transfer, for axfr"}
    )
    api_key = Text(
        1024,
        load_only=True,
        metadata={"description": "An agent's key, a TSIG key as algorithm:name:secret, or Kea's user:password"},
    )
    has_api_key = fields.Boolean(dump_only=True)
    tls_insecure = fields.Boolean()
    read_only = fields.Boolean(metadata={"description": "No edit reaches it"})
    paused = fields.Boolean(metadata={"description": "No schedule, health check or alert touches it"})
    partner_id = fields.UUID(allow_none=True, metadata={"description": "Its DHCP failover partner"})
    network = Text(60, metadata={"description": "Addresses are compared only within one network"})
    replica_group = Text(60, allow_none=True, metadata={"description": "Shared by DNS servers that replicate zones"})
    refresh_interval_minutes = _override("refresh_interval_minutes", "In place of its role's schedule; 0 is never")
    concurrency = _override("concurrency", "Zones or scopes that are read at once")
    calls_per_second = _override("calls_per_second", "The most that it is sent, by all workers together")
    excluded_zones = fields.List(
        Text(), validate=validate.Length(max=500), metadata={"description": "Zones to leave out; * is a wildcard"}
    )
    legacy = fields.Boolean(dump_only=True, metadata={"description": "Known once the agent has been synced"})
    status = fields.String(dump_only=True, validate=validate.OneOf([ONLINE, OFFLINE]))
    syncing = fields.Boolean(dump_only=True)
    failure_count = fields.Integer(dump_only=True)
    last_checked = Time(dump_only=True)
    last_error = Sentence(dump_only=True)


class CheckSchema(Schema):
    status = fields.String(required=True, validate=validate.OneOf([ONLINE, OFFLINE]))
    detail = fields.String(required=True)


class PingQuery(Schema):
    mode = Text(load_default="", metadata={"description": "`auto` obeys the failure threshold, and is not audited"})


class SyncQuery(RefreshQuery):
    skip_health_check = fields.Boolean(load_default=False)


@blueprint.get("/servers")
@requires("servers.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(ServerSchema))
def list_servers(paging: PageRequest) -> Page:
    """List servers"""
    return servers.listing().page(paging)


@blueprint.post("/servers")
@requires("servers.manage")
@blueprint.arguments(ServerSchema)
@blueprint.response(201, ServerSchema)
def create_server(given: dict[str, Any]) -> Any:
    """Register a server, without calling it"""
    return servers.describe(actions.register(given, caller()))


@blueprint.get("/servers/<uid:server_id>")
@requires("servers.read")
@blueprint.response(200, ServerSchema)
def get_server(server_id: uuid.UUID) -> Any:
    """One server"""
    return servers.describe(server_id)


@blueprint.put("/servers/<uid:server_id>")
@requires("servers.manage")
@blueprint.arguments(ServerSchema)
@blueprint.response(200, ServerSchema)
def update_server(given: dict[str, Any], server_id: uuid.UUID) -> Any:
    """Change a server. Omitted fields, and a blank key, keep their values"""
    actions.update(server_id, given, caller())
    return servers.describe(server_id)


@blueprint.delete("/servers/<uid:server_id>")
@requires("servers.manage")
@blueprint.response(200, OkSchema)
def delete_server(server_id: uuid.UUID) -> dict[str, str]:
    """Delete a server and its snapshot. Its history is kept"""
    actions.delete(server_id, caller())
    return OK


@blueprint.post("/servers/probe")
@requires("servers.manage")
@blueprint.arguments(ServerSchema)
@blueprint.response(200, CheckSchema)
def probe_server(given: dict[str, Any]) -> dict[str, str]:
    """Test connection details before saving them"""
    if not given.get("agent_url", "").strip() or not given.get("role", "").strip():
        raise Invalid(MISSING_FIELDS())
    return _check_result(health.probe(actions.endpoint_of(given)))


@blueprint.post("/servers/<uid:server_id>/ping")
@requires("servers.manage")
@blueprint.arguments(PingQuery, location="query", as_kwargs=True)
@blueprint.response(200, CheckSchema)
def ping_server(server_id: uuid.UUID, mode: str) -> dict[str, str]:
    """Test a registered server, and update its status"""
    return _check_result(health.ping(server_id, caller(), automatic=mode.strip().lower() == "auto"))


@blueprint.post("/servers/<uid:server_id>/sync")
@requires("servers.manage")
@blueprint.arguments(SyncQuery, location="query", as_kwargs=True)
@blueprint.response(202, TaskSchema)
def sync(server_id: uuid.UUID, **options: bool) -> Task:
    """Refresh everything on one server"""
    with transaction():
        return sync_server(server_id, caller(), **options)


def _check_result(failure: Message | None) -> dict[str, str]:
    return {"status": OFFLINE if failure else ONLINE, "detail": failure.text(browser.language()) if failure else ""}
