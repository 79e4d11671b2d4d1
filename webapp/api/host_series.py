from typing import Any

from marshmallow import fields

from core.permissions import INSPECT_HOSTS
from db.hosts import display
from db.paging import Page, PageRequest
from webapp.access import requires
from webapp.api.base import Blueprint
from webapp.api.host_schemas import HostPageQuery, SnakeSchema
from webapp.api.schemas import page_of

blueprint = Blueprint("host_series", "The raw rows of the batch on display, to export")

_COLUMNS = ["row_type", "cloud_name", "ip_addr", "hostname", "pid", "process_name", "arg", "exe", "cwd", "ports"]
SeriesSchema = SnakeSchema.from_dict(
    {name: fields.String() for name in (*_COLUMNS, "_status", "_error", "__time__", "_row_key")}, name="Series"
)


@blueprint.get("/hosts/display/series")
@requires(INSPECT_HOSTS)
@blueprint.arguments(HostPageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(SeriesSchema))
def list_series(paging: PageRequest) -> Page:
    """The raw rows of whichever batch is on display, in their own order. For admins only"""
    run = display.displayed_run()
    found: dict[str, Any] = display.row_page(run.id, paging.q, paging.page, paging.page_size) if run else {}
    return Page(found.get("data", []), found.get("matched_retained_count", 0), paging.page, paging.page_size)
