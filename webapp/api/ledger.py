from collections.abc import Mapping
from datetime import datetime, time
from typing import Any, ClassVar

from marshmallow import fields, post_load, validate

from core.config import config
from core.errors import Invalid
from core.ledger.moments import parse_moment, parse_zone
from core.ledger.queries import parse_address, parse_query
from core.ledger.versions import AFTER, BEFORE, CERTAINTIES
from core.times import now
from db.ledger.addresses import address_view
from db.ledger.search import search
from db.paging import Page, PageRequest
from webapp.access import ANY_USER, current_user, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import PageQuery, Schema, Sentence, Text, Time, page_of

blueprint = Blueprint(
    "ledger", "Find anything, and see who had an address. Each caller gets the kinds that it may read"
)

TYPED_TIME = "Such as 2026-03-31T14:30:00Z, 31 Mar 2026 14:30, yesterday 14:30 or 2 hours ago"


class TimesQuery(Schema):
    """`times` names the fields that hold a typed time, each with the time of day that a bare date means."""

    times: ClassVar[Mapping[str, time | None]] = {}

    tz = Text(metadata={"description": "The zone of a time that names none. NETLEDGER_TIMEZONE by default"})

    @post_load
    def _read_times(self, data: dict[str, Any], **_options: Any) -> dict[str, Any]:
        name = "tz"
        try:
            zone = parse_zone(typed) if (typed := data.pop("tz", "").strip()) else config().timezone
            for name, clock in self.times.items():
                typed = data.get(name, "").strip()
                data[name] = parse_moment(typed, zone, now(), clock=clock) if typed else None
        except Invalid as error:
            raise Invalid(error.message, field=name) from None
        return data


class AtQuery(TimesQuery):
    times: ClassVar = {"at": None}

    at = Text(metadata={"description": f"A past time. {TYPED_TIME}"})


class SearchQuery(AtQuery, PageQuery):
    class Meta:
        exclude = ("sort",)

    q = Text(required=True, metadata={"description": "An address, a range, a MAC in any spelling, or part of a name"})
    anywhere = fields.Boolean(load_default=False, metadata={"description": "Never stop at `startsOnly`"})


class SourceSchema(Schema):
    kind = fields.String(required=True)
    source_id = fields.String(metadata={"description": "Of the zone, scope or region"})
    source_name = fields.String()
    server_id = fields.UUID()
    server_name = fields.String(metadata={"description": "For a host, its region"})


class ListenerSchema(Schema):
    name = fields.String()
    exe = fields.String()
    ports = fields.List(fields.Integer())


class ValuesSchema(SourceSchema):
    id = fields.String()
    name = fields.String(metadata={"description": "A record's is its full name"})
    address = fields.String()
    mac = fields.String()
    type = fields.String()
    value = fields.String()
    ttl = fields.Integer()
    state = fields.String()
    description = fields.String()
    expires_at = Time(metadata={"description": "Absent if none was given, or if a later renewal replaced it"})
    listeners = fields.List(fields.Nested(ListenerSchema), metadata={"description": "Needs hosts.inspect"})
    network = fields.String()
    also_on = fields.List(fields.String(), metadata={"description": "Replicas or partners that hold the same"})
    since = Time(metadata={"description": "The first read that showed it"})


class ReadsSchema(Schema):
    certainty = fields.String(validate=validate.OneOf(CERTAINTIES), metadata={"description": "Only with `at`"})
    read_at = Time()
    next_read_at = Time(metadata={"description": "The first read after `at`"})


class FactSchema(ValuesSchema, ReadsSchema):
    side = fields.String(validate=validate.OneOf([BEFORE, AFTER]), metadata={"description": "The one read to show it"})
    expired = fields.Boolean()
    holder = fields.Boolean(metadata={"description": "A lease that is neither expired, declined nor unused"})
    age_seconds = fields.Integer(metadata={"description": "From `readAt` to now, or to `at`"})
    failing = fields.Boolean(metadata={"description": "The last attempt to read its zone or scope failed"})


class CoverageSchema(SourceSchema, ReadsSchema):
    reason = Sentence()


class PeriodSchema(ValuesSchema):
    previous_read_at = Time(metadata={"description": "The last read that did not yet show it"})
    last_seen_at = Time()
    until = Time(metadata={"description": "The first read that no longer showed it"})
    unwatched = fields.Boolean(metadata={"description": "`until` is no read, but when Netledger stopped reading"})


class VerdictSchema(Schema):
    certainty = fields.String(validate=validate.OneOf(CERTAINTIES), metadata={"description": "Only with `at`"})
    reason = Sentence()


class NetworkViewSchema(VerdictSchema):
    network = fields.String(required=True)
    holders = fields.List(fields.Nested(FactSchema), required=True)
    facts = fields.List(fields.Nested(FactSchema), required=True)
    coverage = fields.List(fields.Nested(CoverageSchema), required=True)
    timeline = fields.List(fields.Nested(PeriodSchema), required=True)
    timeline_truncated = fields.Boolean(required=True)


class AddressSchema(VerdictSchema):
    ip = fields.String(required=True)
    at = Time()
    networks = fields.List(fields.Nested(NetworkViewSchema), required=True)


class HitPageSchema(page_of(FactSchema)):  # type: ignore[misc]
    truncated = fields.Boolean(metadata={"description": "More rows match than are listed: narrow the search"})
    at = Time(attribute="notes.at")
    address = fields.String(attribute="notes.address", metadata={"description": "If the text is one address"})
    starts_only = fields.Boolean(
        attribute="notes.starts_only",
        metadata={"description": "The ledger is large and names start with the text, so none was searched inside"},
    )


@blueprint.get("/search")
@requires(ANY_USER)
@blueprint.arguments(SearchQuery, location="query", as_kwargs=True)
@blueprint.response(200, HitPageSchema)
def search_everything(paging: PageRequest, at: datetime | None, anywhere: bool) -> Page:
    """Search records, leases, reservations, zones, scopes and hosts"""
    return find(paging, at, anywhere)


def find(paging: PageRequest, at: datetime | None, anywhere: bool) -> Page:
    query = parse_query(paging.q)
    hits = search(query, at, current_user().permissions, anywhere=anywhere)
    shown = hits.facts[(paging.page - 1) * paging.page_size :][: paging.page_size]
    is_address = query.network and query.network.num_addresses == 1 and not query.mac
    address = str(query.network.network_address) if query.network and is_address else None
    notes = {"at": at, "address": address, "starts_only": hits.starts_only}
    return Page(
        [fact.describe() for fact in shown], len(hits.facts), paging.page, paging.page_size, hits.truncated, notes
    )


@blueprint.get("/addresses/<ip>")
@requires(ANY_USER)
@blueprint.arguments(AtQuery, location="query", as_kwargs=True)
@blueprint.response(200, AddressSchema)
def get_address(ip: str, at: datetime | None) -> dict[str, Any]:
    """All that is known of an address, now or at a past time"""
    return address_view(parse_address(ip), at, current_user().permissions)
