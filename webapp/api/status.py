from marshmallow import fields, validate

from actors.status import MOST_UNITS, Status, read_status
from db.heartbeats import SCHEDULER, WEB, WORKER
from webapp.access import requires
from webapp.api.base import Blueprint
from webapp.api.schemas import Schema, Sentence, Time

blueprint = Blueprint("status", "Netledger's own processes, queues and schedules")


class LivingProcessSchema(Schema):
    role = fields.String(validate=validate.OneOf([WEB, WORKER, SCHEDULER]))
    host = fields.String()
    pid = fields.Integer()
    version = fields.String()
    queues = fields.List(fields.String())
    threads = fields.Integer(metadata={"description": "Of a worker"})
    started_at = Time()
    seen_at = Time()


class QueueSchema(Schema):
    name = fields.String()
    workers = fields.Integer()
    messages = fields.Integer(allow_none=True, metadata={"description": "Waiting for a thread. Null without Redis"})
    oldest_seconds = fields.Float(allow_none=True, metadata={"description": "How long the first of them has waited"})
    waiting_units = fields.Integer()
    running_units = fields.Integer()


class RunningUnitSchema(Schema):
    task_id = fields.UUID()
    task_type = fields.String()
    task_started_at = Time()
    server = fields.String(metadata={"description": "Or the region"})
    step = fields.String()
    target = fields.String()
    attempts = fields.Integer()


class TimingSchema(Schema):
    name = fields.String()
    title = Sentence()
    interval_minutes = fields.Integer(metadata={"description": "0 is off"})
    last_run_at = Time(allow_none=True)
    next_run_at = Time(allow_none=True)


class ProblemSchema(Schema):
    code = fields.String()
    message = Sentence()

    def get_attribute(self, obj: object, attr: str, default: object) -> object:
        return obj if attr == "message" else getattr(obj, attr)


class StatusSchema(Schema):
    status = fields.String(required=True, validate=validate.OneOf(["ok", "degraded"]))
    problems = fields.List(fields.Nested(ProblemSchema), required=True)
    processes = fields.List(fields.Nested(LivingProcessSchema), required=True)
    queues = fields.List(fields.Nested(QueueSchema), required=True)
    running_units = fields.List(
        fields.Nested(RunningUnitSchema), required=True, metadata={"description": f"The first {MOST_UNITS}"}
    )
    schedules = fields.List(fields.Nested(TimingSchema), required=True)


@blueprint.get("/status")
@requires("audit.read")
@blueprint.response(200, StatusSchema)
def get_status() -> Status:
    """The living processes, the queues, the running units and the schedules"""
    return read_status()
