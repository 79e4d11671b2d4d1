import uuid
from typing import Any

from marshmallow import fields, validate

from actors.refresh import control, progress
from actors.refresh.detail import TaskDetail, task_detail
from actors.refresh.start import refresh_fleet
from actors.refresh.work import REFRESH
from core import refresh
from core.errors import Invalid
from core.messages import Phrase
from db import tasks
from db.app import transaction
from db.models.tasks import COMPLETED, FAILED, QUEUED, RUNNING, Task
from webapp.access import caller, requires
from webapp.api.base import Blueprint, row_id
from webapp.api.schemas import Schema, Sentence, Text, Time

blueprint = Blueprint("tasks", "Refreshes, and the tasks that run them")

BAD_LIMIT = Phrase("invalid_limit", "The limit must be a positive whole number, or all.")

MOST_TASKS = 5000


class TaskSchema(Schema):
    id = fields.UUID(required=True)
    type = fields.String(required=True)
    status = fields.String(required=True, validate=validate.OneOf([QUEUED, RUNNING, COMPLETED, FAILED]))
    payload = fields.Function(lambda task: progress.payload(task), metadata={"type": "object"})
    cancelled = fields.Boolean()
    created_by = fields.Function(lambda task: str(task.created_by or ""), metadata={"type": "string"})
    created_at = Time(required=True)
    updated_at = Time(required=True)
    finished_at = Time()


class FailedTargetSchema(Schema):
    server_id = fields.UUID()
    server_name = fields.String()
    target_id = fields.String(metadata={"description": "Absent where the server as a whole failed"})
    target = fields.String(metadata={"description": "The zone's name or the scope's address; empty for the server"})
    code = fields.String(attribute="error.code")
    error = Sentence()


class TaskDetailSchema(TaskSchema):
    total_targets = fields.Integer()
    finished_targets = fields.Integer()
    failed_targets = fields.List(fields.Nested(FailedTargetSchema))


class TaskListSchema(Schema):
    items = fields.List(fields.Nested(TaskSchema), required=True)


class TaskListQuery(Schema):
    limit = Text(load_default="30", metadata={"description": f"A number, or `all` for the newest {MOST_TASKS}"})


class RefreshSchema(Schema):
    type = Text(load_default="", allow_none=True)


class RefreshQuery(Schema):
    accept_empty = fields.Boolean(
        load_default=False, metadata={"description": "Believe an empty list of zones or scopes, or an emptied zone"}
    )


@blueprint.post("/refresh")
@requires("refresh.manage")
@blueprint.arguments(RefreshSchema, required=False)
@blueprint.arguments(RefreshQuery, location="query", as_kwargs=True)
@blueprint.response(202, TaskSchema)
def start_refresh(given: dict[str, Any], accept_empty: bool) -> Task:
    """Refresh every server, or every server of one role"""
    task_type = (given["type"] or "").strip().lower() or refresh.ALL
    with transaction():
        return refresh_fleet(task_type, caller(), accept_empty=accept_empty)


@blueprint.get("/refresh/tasks")
@requires("audit.read")
@blueprint.arguments(TaskListQuery, location="query", as_kwargs=True)
@blueprint.response(200, TaskListSchema)
def list_tasks(limit: str) -> dict[str, Any]:
    """Refresh tasks, newest first"""
    limit = limit.strip().lower() or "30"
    if not (count := MOST_TASKS if limit == "all" else row_id(limit)):
        raise Invalid(BAD_LIMIT(), field="limit")
    return {"items": tasks.newest(REFRESH.name, min(count, MOST_TASKS))}


@blueprint.get("/refresh/tasks/<uid:task_id>")
@requires("audit.read")
@blueprint.response(200, TaskDetailSchema)
def get_task(task_id: uuid.UUID) -> TaskDetail:
    """One task, with its failed targets and their reasons"""
    return task_detail(task_id)


@blueprint.post("/refresh/tasks/<uid:task_id>/cancel")
@requires("refresh.manage")
@blueprint.response(202, TaskSchema)
def cancel_task(task_id: uuid.UUID) -> Task:
    """Stop a task. It ends as failed, unless nothing was left to do, and what it has stored stays"""
    with transaction():
        return control.cancel_refresh(task_id, caller())


@blueprint.post("/refresh/tasks/<uid:task_id>/retry")
@requires("refresh.manage")
@blueprint.arguments(RefreshQuery, location="query", as_kwargs=True)
@blueprint.response(202, TaskSchema)
def retry_task(task_id: uuid.UUID, accept_empty: bool) -> Task:
    """Start a new task over the targets that failed in this one"""
    with transaction():
        return control.retry_refresh(task_id, caller(), accept_empty=accept_empty)
