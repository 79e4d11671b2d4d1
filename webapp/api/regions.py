import uuid
from typing import Any

from flask import request
from marshmallow import fields, validate

from actors.hosts import regions as actions
from core.hosts import expected
from core.permissions import INSPECT_HOSTS
from core.spreadsheets import LARGEST_FILE
from db.hosts import regions
from db.models.servers import OFFLINE, ONLINE
from db.paging import Page, PageRequest
from webapp.access import caller, can, requires
from webapp.api.base import CSV_BODY, Blueprint
from webapp.api.schemas import OK, OkSchema, PageQuery, Schema, Sentence, Text, Time, page_of

blueprint = Blueprint("regions", "Where hosts are collected from, and which hosts are expected there")


class RegionSchema(Schema):
    id = fields.UUID(dump_only=True)
    name = Text()
    network = Text(allow_none=True, metadata={"description": "Addresses join only within one. `default` unless set"})
    source_url = Text(1024, allow_none=True, metadata={"description": "A Prometheus-compatible server, or empty"})
    selector = Text(4096, allow_none=True, metadata={"description": 'Label matchers, such as `instance_id="cmdb_7"`'})
    username = Text(load_only=True)
    password = Text(1024, load_only=True)
    token = Text(8192, load_only=True, metadata={"description": "A bearer token, instead of a user name and password"})
    clear_credentials = fields.Boolean(load_only=True)
    has_credentials = fields.Boolean(dump_only=True)
    tls_insecure = fields.Boolean()
    host_count = fields.Integer(dump_only=True)
    expected_count = fields.Integer(dump_only=True)
    created_at = Time(dump_only=True)


class RegionCheckSchema(Schema):
    status = fields.String(required=True, validate=validate.OneOf([ONLINE, OFFLINE]))
    has_samples = fields.Boolean(required=True)
    code = fields.String(attribute="problem.code")
    detail = Sentence(metadata={"description": "For admins only"})


class ExpectedHostSchema(Schema):
    address = Text(required=True, data_key="ip")
    name = Text()
    os_type = Text()
    organization = Text()


class ExpectedListSchema(Schema):
    hosts = fields.List(
        fields.Nested(ExpectedHostSchema), required=True, validate=validate.Length(max=expected.MOST_EXPECTED)
    )


class ExpectedCountSchema(Schema):
    total = fields.Integer(required=True)


@blueprint.before_request  # type: ignore[untyped-decorator]
def _allow_long_lists() -> None:
    if request.endpoint in ("regions.replace_expected_hosts", "regions.import_expected_hosts"):
        request.max_content_length = LARGEST_FILE


@blueprint.get("/regions")
@requires("hosts.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(RegionSchema))
def list_regions(paging: PageRequest) -> Page:
    """List regions"""
    return regions.listing().page(paging)


@blueprint.post("/regions")
@requires("hosts.manage")
@blueprint.arguments(RegionSchema)
@blueprint.response(201, RegionSchema)
def create_region(given: dict[str, Any]) -> Any:
    """Add a region, without calling its source"""
    return regions.describe(actions.register(given, caller()))


@blueprint.get("/regions/<uid:region_id>")
@requires("hosts.read")
@blueprint.response(200, RegionSchema)
def get_region(region_id: uuid.UUID) -> Any:
    """One region"""
    return regions.describe(region_id)


@blueprint.put("/regions/<uid:region_id>")
@requires("hosts.manage")
@blueprint.arguments(RegionSchema)
@blueprint.response(200, RegionSchema)
def update_region(given: dict[str, Any], region_id: uuid.UUID) -> Any:
    """Change a region. Omitted fields, and blank credentials, keep their values"""
    actions.update(region_id, given, caller())
    return regions.describe(region_id)


@blueprint.delete("/regions/<uid:region_id>")
@requires("hosts.manage")
@blueprint.response(200, OkSchema)
def delete_region(region_id: uuid.UUID) -> dict[str, str]:
    """Delete a region and its hosts. Their history is kept"""
    actions.delete(region_id, caller())
    return OK


@blueprint.post("/regions/test")
@requires("hosts.manage")
@blueprint.arguments(RegionSchema)
@blueprint.response(200, RegionCheckSchema)
def test_details(given: dict[str, Any]) -> dict[str, Any]:
    """Test connection details before saving them"""
    return _check_result(actions.check_unsaved(given))


@blueprint.post("/regions/<uid:region_id>/test")
@requires("hosts.manage")
@blueprint.response(200, RegionCheckSchema)
def test_region(region_id: uuid.UUID) -> dict[str, Any]:
    """Test a saved region's source"""
    return _check_result(actions.check_saved(region_id))


@blueprint.get("/regions/<uid:region_id>/hosts")
@requires("hosts.read")
@blueprint.arguments(PageQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(ExpectedHostSchema))
def list_expected_hosts(region_id: uuid.UUID, paging: PageRequest) -> Page:
    """The hosts that a region expects"""
    return regions.expected_listing(region_id).page(paging)


@blueprint.put("/regions/<uid:region_id>/hosts")
@requires("hosts.manage")
@blueprint.arguments(ExpectedListSchema)
@blueprint.response(200, ExpectedCountSchema)
def replace_expected_hosts(given: dict[str, Any], region_id: uuid.UUID) -> dict[str, int]:
    """Replace the list of hosts that a region expects"""
    return _expect(region_id, expected.clean(enumerate((expected.Expected(**host) for host in given["hosts"]), 1)))


@blueprint.post("/regions/<uid:region_id>/hosts/import")
@requires("hosts.manage")
@blueprint.doc(requestBody=CSV_BODY)
@blueprint.response(200, ExpectedCountSchema)
def import_expected_hosts(region_id: uuid.UUID) -> dict[str, int]:
    """Replace the list from CSV with the columns ip, name, osType and organization: the body, or a form's `file`"""
    upload = request.files.get("file") if request.mimetype == "multipart/form-data" else None
    return _expect(region_id, expected.from_csv(upload.read() if upload else request.get_data()))


def _expect(region_id: uuid.UUID, hosts: list[expected.Expected]) -> dict[str, int]:
    actions.expect(region_id, hosts, caller())
    return {"total": len(hosts)}


def _check_result(tested: actions.Tested) -> dict[str, Any]:
    return {
        "status": ONLINE if tested.answered else OFFLINE,
        "has_samples": tested.problem is None,
        "problem": tested.problem,
        "detail": tested.problem if can(INSPECT_HOSTS) else None,
    }
