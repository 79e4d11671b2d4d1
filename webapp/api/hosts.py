import uuid
from typing import Any

from actors.hosts.regions import forget_host
from actors.hosts.start import configure, start_run
from core.hosts.config import COLLECT, SYNC
from core.permissions import INSPECT_HOSTS
from db.app import transaction
from db.hosts import display, inventory, runs
from db.paging import Page, PageRequest
from webapp.access import caller, can, requires
from webapp.api import host_schemas as schemas
from webapp.api.base import Blueprint
from webapp.api.schemas import OK, OkSchema, page_of

blueprint = Blueprint("hosts", "Hosts, their processes, and the runs that collect them")


@blueprint.get("/hosts")
@requires("hosts.read")
@blueprint.arguments(schemas.HostQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(schemas.HostSchema))
def list_hosts(paging: PageRequest, **filters: Any) -> Page:
    """List hosts"""
    return inventory.listing(**filters, with_errors=can(INSPECT_HOSTS)).page(paging)


@blueprint.get("/hosts/<row:host_id>")
@requires("hosts.read")
@blueprint.response(200, schemas.HostSchema)
def get_host(host_id: int) -> Any:
    """One host"""
    return inventory.describe(host_id, with_errors=can(INSPECT_HOSTS))


@blueprint.delete("/hosts/<row:host_id>")
@requires("hosts.manage")
@blueprint.response(200, OkSchema)
def delete_host(host_id: int) -> dict[str, str]:
    """Delete a host that is gone for good. Its history is kept, and it returns if it reports or is listed"""
    forget_host(host_id, caller())
    return OK


@blueprint.get("/hosts/<row:host_id>/processes")
@requires(INSPECT_HOSTS)
@blueprint.arguments(schemas.HostPageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(schemas.ProcessSchema))
def list_processes(host_id: int, paging: PageRequest) -> Page:
    """A host's processes, whether or not the batch had room for their rows. For admins only"""
    return inventory.process_listing(host_id).page(paging)


@blueprint.post("/hosts/collect")
@requires("hosts.manage")
@blueprint.response(202, schemas.RunSchema)
def collect() -> dict[str, Any]:
    """Read every region's source"""
    return _start(COLLECT)


@blueprint.post("/hosts/sync")
@requires("hosts.manage")
@blueprint.response(202, schemas.RunSchema)
def sync() -> dict[str, Any]:
    """Make hosts of every region's list"""
    return _start(SYNC)


@blueprint.get("/hosts/runs")
@requires("hosts.read")
@blueprint.arguments(schemas.RunQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(schemas.RunSchema))
def list_runs(paging: PageRequest, run_type: str | None = None) -> Page:
    """Runs, newest first"""
    page = runs.listing(run_type).page(paging)
    shown: Any = [display.describe(run, inspect=can(INSPECT_HOSTS)) for run in runs.with_snapshots(page.items)]
    return page._replace(items=shown)


@blueprint.get("/hosts/runs/<uid:run_id>")
@requires("hosts.read")
@blueprint.response(200, schemas.RunSchema)
def get_run(run_id: uuid.UUID) -> dict[str, Any]:
    """One run, with each region's snapshot"""
    return display.describe(runs.get(run_id), inspect=can(INSPECT_HOSTS))


@blueprint.get("/hosts/display")
@requires("hosts.read")
@blueprint.response(200, schemas.DisplaySchema)
def get_display() -> dict[str, Any]:
    """The newest complete batch and, for admins, its first rows"""
    return display.display(schemas.FIRST_PAGE, inspect=can(INSPECT_HOSTS))


@blueprint.get("/hosts/display/rows")
@requires(INSPECT_HOSTS)
@blueprint.arguments(schemas.RowQuery, location="query")
@blueprint.response(200, schemas.RowPageSchema)
def list_rows(query: dict[str, Any]) -> dict[str, Any]:
    """Page and search the raw rows of the batch on display. For admins only"""
    return display.row_page(query["run_id"], query["search"], query["page"], query["page_size"])


@blueprint.get("/hosts/config")
@requires("hosts.read")
@blueprint.response(200, schemas.HostConfigSchema)
def get_config() -> dict[str, Any]:
    """The switches, intervals and limits"""
    return display.settings()


@blueprint.put("/hosts/config")
@requires("hosts.manage")
@blueprint.arguments(schemas.HostConfigSchema)
@blueprint.response(200, schemas.HostConfigSchema)
def update_config(given: dict[str, Any]) -> dict[str, Any]:
    """Change some of them. An active run of the type that they belong to stores nothing more"""
    configure(given, caller())
    return display.settings()


def _start(run_type: str) -> dict[str, Any]:
    with transaction():
        run = start_run(run_type, caller())
    return display.describe(run, inspect=can(INSPECT_HOSTS))
