"""Fields and schemas that several subjects share."""

import uuid
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import Any

import marshmallow
from marshmallow import ValidationError, fields, post_dump, post_load, pre_load, validate

from core.messages import Message
from core.spelling import camel_case
from core.times import rfc3339
from db.paging import PageRequest
from webapp import browser

LARGEST_PAGE = 1000


class Text(fields.String):
    """Text from a user: of bounded length, and without NUL, which PostgreSQL cannot hold."""

    def __init__(self, longest: int = 255, **options: Any) -> None:
        super().__init__(validate=validate.Length(max=longest), **options)

    def _deserialize(self, value: Any, attr: str | None, data: Mapping[str, Any] | None, **options: Any) -> str:
        text = super()._deserialize(value, attr, data, **options)
        if "\0" in text:
            raise ValidationError("Must not contain NUL.")
        return text


class ServerId(fields.UUID):
    """Blank is no server. A malformed one matches none, as in a path."""

    def _deserialize(self, value: Any, attr: str | None, data: Mapping[str, Any] | None, **options: Any) -> Any:
        if not isinstance(value, str):
            raise self.make_error("invalid_uuid")
        return uuid_or_nil(value.strip()) if value.strip() else None


def uuid_or_nil(text: str) -> uuid.UUID:
    """A malformed id becomes one that nothing has, so that it gets the subject's own 404."""
    try:
        return uuid.UUID(text)
    except ValueError:
        return uuid.UUID(int=0)


class Time(fields.DateTime):
    def _serialize(self, value: datetime | None, attr: str | None, obj: Any, **options: Any) -> str | None:
        return rfc3339(value) if value else None


class Sentence(fields.String):
    """A stored message, in the reader's language."""

    def _serialize(self, value: Any, attr: str | None, obj: Any, **options: Any) -> str | None:
        return value.text(browser.language()) if isinstance(value, Message) else None


class Schema(marshmallow.Schema):
    """Names are camelCase outside. A null is left out unless its field allows it."""

    def on_bind_field(self, field_name: str, field_obj: fields.Field[Any]) -> None:
        field_obj.data_key = field_obj.data_key or camel_case(field_name)

    @pre_load
    def _allow_echoes(self, data: Any, **_options: Any) -> Any:
        """Clients may send back a whole object that they read. Many write null for a field that they left unset."""
        if type(data) is not dict:
            return data
        nulls = {key for key, value in data.items() if value is None}
        ignored = {
            field.data_key
            for field in self.fields.values()
            if field.dump_only or (field.data_key in nulls and not field.allow_none)
        }
        return {key: value for key, value in data.items() if key not in ignored}

    @post_dump
    def _omit_nulls(self, data: dict[str, Any], **_options: Any) -> dict[str, Any]:
        if None not in data.values():
            return data
        nullable = {field.data_key for field in self.fields.values() if field.allow_none}
        return {key: value for key, value in data.items() if value is not None or key in nullable}


class OkSchema(Schema):
    status = fields.String(required=True)


OK = {"status": "ok"}


class PageQuery(Schema):
    page = fields.Integer(validate=validate.Range(1, 10**9))
    page_size = fields.Integer(validate=validate.Range(1, LARGEST_PAGE))
    q = Text(metadata={"description": "Part of a name, value or address, in any letter case"})
    sort = Text(metadata={"description": "A field's name, with a leading - for descending order"})

    @post_load
    def _gather(self, data: dict[str, Any], **_options: Any) -> dict[str, Any]:
        """Views get `paging`, and any filters of a subclass, as keyword arguments."""
        paging = PageRequest(**{name: data.pop(name) for name in PageRequest._fields if name in data})
        return {"paging": paging, **data}


class ServerPageQuery(PageQuery):
    server_id = fields.UUID()


class PageSchema(Schema):
    """A route that answers with one of these also exports as CSV and XLSX."""


@cache
def page_of(item: type[marshmallow.Schema]) -> type[marshmallow.Schema]:
    page_fields: dict[str, fields.Field[Any]] = {
        "items": fields.List(fields.Nested(item), required=True),
        **{name: fields.Integer(required=True) for name in ("total", "page", "page_size")},
    }
    return PageSchema.from_dict(page_fields, name=item.__name__.removesuffix("Schema") + "Page")


class TargetSchema(Schema):
    """What zones and scopes have in common."""

    id = fields.String(dump_only=True)
    server_id = ServerId()
    server_name = fields.String(dump_only=True)
    version = fields.String(dump_only=True)
    sync_status = fields.String(dump_only=True, validate=validate.OneOf(["idle", "synced", "failed"]))
    last_synced_at = Time(dump_only=True, metadata={"description": "The last successful read"})
    last_error = Sentence(dump_only=True)


class RowSchema(Schema):
    """What records, leases, reservations and exclusions have in common."""

    id = fields.String(dump_only=True)
    version = fields.String(dump_only=True, metadata={"description": "Changes whenever the row does"})
    first_seen_at = Time(dump_only=True)
    updated_at = Time(dump_only=True, metadata={"description": "The read that first showed these values"})
    last_synced_at = Time(dump_only=True, allow_none=True)
