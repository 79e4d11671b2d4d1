from marshmallow import fields, validate

from actors.refresh.work import REFRESH
from db import task_lists
from db.models.tasks import ACTIVE, COMPLETED, FAILED
from db.paging import Page, PageRequest
from webapp.access import requires
from webapp.api.base import Blueprint
from webapp.api.schemas import PageQuery, Schema, Sentence, Time, page_of

blueprint = Blueprint("task_lists", "Refresh tasks, to search and export")


class TaskSummarySchema(Schema):
    id = fields.UUID()
    type = fields.String()
    status = fields.String()
    resource_name = fields.String(metadata={"description": "Its server, zone or scope, unless it covers many"})
    username = fields.String(metadata={"description": "Who started it, unless Netledger did"})
    total_agents = fields.Integer()
    completed_agents = fields.Integer(data_key="syncedAgents")
    failed_agents = fields.Integer()
    skipped_agents = fields.Integer()
    failed_agent = fields.String(metadata={"description": "The first that failed, whose reason is `error`"})
    error = Sentence()
    created_at = Time()
    started_at = Time()
    finished_at = Time()


class TaskQuery(PageQuery):
    status = fields.String(validate=validate.OneOf([*ACTIVE, COMPLETED, FAILED]))


@blueprint.get("/tasks")
@requires("audit.read")
@blueprint.arguments(TaskQuery, location="query", as_kwargs=True)
@blueprint.response(200, page_of(TaskSummarySchema))
def list_summaries(paging: PageRequest, status: str = "") -> Page:
    """Search refresh tasks, newest first"""
    return task_lists.listing(REFRESH.name, status).page(paging)
