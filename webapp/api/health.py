from typing import Any

from marshmallow import fields, validate

import db.app
from actors import watch
from core.times import now
from db.runtime import client
from webapp.access import ANYONE, requires
from webapp.api.base import Blueprint
from webapp.api.schemas import Schema, Time

blueprint = Blueprint("health", "Whether Netledger itself is well")


class ServiceSchema(Schema):
    status = fields.String(required=True, validate=validate.OneOf(["online", "offline"]))


class OwnHealthSchema(Schema):
    status = fields.String(required=True, validate=validate.OneOf(["ok", "degraded"]))
    time = Time(required=True)
    services = fields.Dict(fields.String(), fields.Nested(ServiceSchema), required=True)


@blueprint.get("/health")
@requires(ANYONE)
@blueprint.doc(security=[])
@blueprint.response(200, OwnHealthSchema)
def health() -> dict[str, Any]:
    """The state of PostgreSQL and Redis"""
    reachable = {"postgresql": db.app.is_reachable(), "redis": client.is_reachable()}
    if reachable["postgresql"]:
        watch.note_redis(reachable["redis"])
    return {
        "status": "ok" if all(reachable.values()) else "degraded",
        "time": now(),
        "services": {name: {"status": "online" if up else "offline"} for name, up in reachable.items()},
    }
