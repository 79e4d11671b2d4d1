"""What the host routes take and give. Their names are snake_case."""

from typing import Any

import marshmallow
from marshmallow import fields, post_load, validate

from core.hosts import config, summary
from core.hosts.retention import BUCKET
from db.models.hosts import HOST_STATUSES
from webapp.api.schemas import LARGEST_PAGE, PageQuery, Schema, Sentence, Text, Time

FIRST_PAGE = 20
_RUN_TYPES = validate.OneOf([config.COLLECT, config.SYNC])
_ADMINS = {"description": "For admins only"}


class SnakeSchema(Schema):
    def on_bind_field(self, field_name: str, field_obj: fields.Field[Any]) -> None:
        field_obj.data_key = field_obj.data_key or field_name


class HostPageQuery(PageQuery):
    """Takes `page_size` as the other host routes do, and `pageSize` as the other lists do."""

    size = fields.Integer(data_key="page_size", validate=validate.Range(1, LARGEST_PAGE))

    @post_load
    def _gather(self, data: dict[str, Any], **options: Any) -> dict[str, Any]:
        if "size" in data:
            data["page_size"] = data.pop("size")
        gathered: dict[str, Any] = super()._gather(data, **options)
        return gathered


class HostQuery(HostPageQuery):
    region_id = fields.UUID(data_key="region_id")
    status = fields.String(validate=validate.OneOf(HOST_STATUSES))


class RunQuery(HostPageQuery):
    run_type = fields.String(data_key="run_type", validate=_RUN_TYPES)


class RowQuery(SnakeSchema):
    run_id = fields.UUID(required=True, metadata={"description": "That of the batch on display"})
    bucket = fields.String(load_default=BUCKET, load_only=True, validate=validate.OneOf([BUCKET]))
    page = fields.Integer(load_default=1, validate=validate.Range(1, 10**9))
    page_size = fields.Integer(load_default=FIRST_PAGE, validate=validate.Range(1, 100))
    search = Text(load_default="", metadata={"description": "Part of a name, address, region or PID, in any case"})


class HostSchema(SnakeSchema):
    id = fields.String()
    region_id = fields.UUID()
    region_name = fields.String()
    network = fields.String()
    ip_addr = fields.String()
    hostname = fields.String()
    mac = fields.String()
    os_type = fields.String()
    os_name = fields.String()
    os_version = fields.String()
    os_bit = fields.String()
    cpu_model = fields.String()
    cpu_arch = fields.String()
    cpu_core = fields.Integer()
    memory = fields.Integer(metadata={"description": "GiB"})
    disk = fields.Integer(metadata={"description": "GiB"})
    organization = fields.String()
    expected = fields.Boolean()
    status = fields.String(validate=validate.OneOf(HOST_STATUSES))
    error = fields.String(metadata=_ADMINS)
    first_observed = Time()
    last_observed = Time()


class ProcessSchema(SnakeSchema):
    pid = fields.String()
    name = fields.String()
    arg = fields.String()
    exe = fields.String()
    cwd = fields.String()
    ports = fields.List(fields.Integer())


_COUNT_FIELDS = {bool: fields.Boolean, int: fields.Integer, str: fields.String}
CountsSchema = marshmallow.Schema.from_dict(
    {name: _COUNT_FIELDS[type(zero)](required=True) for name, zero in summary.Counts().described().items()},
    name="HostCounts",
)


class SnapshotSchema(SnakeSchema):
    region_id = fields.UUID()
    region_name = fields.String()
    child_execution_id = fields.String()
    status = fields.String()
    reason_code = fields.String()
    error_message = Sentence(metadata=_ADMINS)
    message = fields.Nested(CountsSchema)
    missing_hosts = fields.List(fields.String(), metadata={"description": "The first 100"})
    row_quota = fields.Integer()
    byte_quota = fields.Integer()
    byte_size = fields.Integer()
    cleanup_status = fields.String()


class RunSchema(SnakeSchema):
    id = fields.UUID(required=True)
    run_type = fields.String(required=True, validate=_RUN_TYPES)
    status = fields.String(required=True)
    reason_code = fields.String(required=True)
    error_message = fields.String(required=True, metadata={"description": "`region:REASON` pairs. For admins only"})
    config_version = fields.Integer(required=True)
    started_at = Time(required=True)
    deadline_at = Time(required=True)
    finished_at = Time(allow_none=True)
    message = fields.Nested(CountsSchema, required=True)
    regions = fields.List(fields.Nested(SnapshotSchema), required=True)


class HealthSchema(SnakeSchema):
    reason_code = fields.String(metadata={"description": "SNAPSHOT_CLEANUP_FAILED, or empty"})
    cleanup_pending = fields.Integer()
    cleanup_failed = fields.Integer()


class HostConfigSchema(SnakeSchema):
    auto_sync_enabled = fields.Boolean()
    auto_collect_enabled = fields.Boolean()
    sync_interval_minutes = fields.Integer(strict=True, validate=validate.Range(1, 1440))
    collect_interval_minutes = fields.Integer(strict=True, validate=validate.Range(1, 1440))
    row_limit = fields.Integer(strict=True, validate=validate.Range(1, config.MOST_ROWS))
    byte_limit = fields.Integer(strict=True, validate=validate.Range(1, config.MOST_BYTES))
    version = fields.Integer(dump_only=True)
    last_sync_at = Time(dump_only=True, allow_none=True)
    last_collect_at = Time(dump_only=True, allow_none=True)
    health = fields.Nested(HealthSchema, dump_only=True)


class RowPageSchema(SnakeSchema):
    total_count = fields.Integer(required=True, metadata={"description": "Series read, whatever the search"})
    retained_count = fields.Integer(required=True, metadata={"description": "Rows kept, whatever the search"})
    matched_retained_count = fields.Integer(required=True, metadata={"description": "Kept rows that match"})
    truncated = fields.Boolean(required=True)
    page = fields.Integer(required=True)
    page_size = fields.Integer(required=True)
    data = fields.Raw(required=True, metadata={"type": "array", "items": {"type": "object"}})


class BucketSchema(SnakeSchema):
    count = fields.Integer(required=True)


class DetailSchema(SnakeSchema):
    add = fields.Nested(BucketSchema, required=True)
    update = fields.Nested(BucketSchema, required=True)
    delete = fields.Nested(BucketSchema, required=True)
    relation = fields.Nested(BucketSchema, required=True)
    raw_data = fields.Nested(RowPageSchema, required=True)


class DisplaySchema(SnakeSchema):
    display_source = fields.String(required=True, validate=validate.OneOf([config.COLLECT, config.SYNC, "none"]))
    display_schema = fields.Constant("host_collect_v2")
    can_view_raw_detail = fields.Boolean(required=True)
    run = fields.Nested(RunSchema, required=True, allow_none=True)
    message = fields.Nested(CountsSchema, required=True)
    summary = fields.Nested(CountsSchema, attribute="message", dump_only=True)
    detail = fields.Nested(DetailSchema, required=True)
    task = fields.Nested(HostConfigSchema, required=True)
