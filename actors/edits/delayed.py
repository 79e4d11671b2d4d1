"""One refresh per zone or scope, once its edits have paused for the quiet window."""

from actors.duties import duty
from actors.refresh.start import refresh_scope, refresh_zone
from core.errors import Conflict, NotFound, Unavailable
from core.servers import DNS
from db import edits, settings
from db.app import db, transaction


@duty(every_seconds=0.5)
def start_delayed_refreshes() -> None:
    while _start_one():
        pass


def _start_one() -> bool:
    with transaction():
        if not (due := edits.take_due_refresh()):
            return False
        target_id, role = due
        try:
            with db.session.begin_nested():
                (refresh_zone if role == DNS else refresh_scope)(target_id, None)
        except NotFound:
            pass
        except (Conflict, Unavailable):
            # The read that is running may have begun before the edit.
            edits.delay_refreshes([target_id], settings.load().operation_refresh_delay_seconds)
    return True
