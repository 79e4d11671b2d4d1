"""What a backup caught unfinished is ended, not resumed: an old edit must never reach a server."""

from sqlalchemy import delete, select, update

from actors.edits.conclusion import conclude
from actors.engine.advance import cancel, end_queued_units
from core.bulk.outcomes import CANCELLING, RUNNING
from core.discovery import modules_of
from core.messages import Phrase
from db import lanes
from db.app import db
from db.models.bulk import BulkChange
from db.models.edits import QUEUED, Edit
from db.models.installation import Heartbeat
from db.models.tasks import IS_ACTIVE, Lane, Task

RESTORED = Phrase("restored", "It had not ended when the backup was made. What happened after that is not known.")


def end_unfinished_work() -> None:
    """In the transaction of the restore."""
    # Each kind of work registers itself.
    modules_of("actors")
    for table in (Heartbeat, Lane):
        db.session.execute(delete(table))
    lanes.requeue_orphans()
    for task in db.session.scalars(select(Task).where(IS_ACTIVE)).all():
        for job in task.jobs:
            end_queued_units(job, task, RESTORED())
        cancel(task)
    while edit_id := db.session.scalar(select(Edit.id).filter_by(status=QUEUED).order_by(Edit.id).limit(1)):
        db.session.get_one(Edit, edit_id).start_at = None
        conclude(edit_id, RESTORED())
    # A read-back would take later changes for losses, and put old values back.
    db.session.execute(update(Edit).where(Edit.start_at.is_not(None)).values(start_at=None))
    db.session.execute(update(BulkChange).filter_by(status=RUNNING).values(status=CANCELLING))
