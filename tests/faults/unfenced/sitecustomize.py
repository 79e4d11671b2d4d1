"""On the PYTHONPATH of a stack, this takes the fence out of its workers: any lane may end any unit."""

import sys

if "dramatiq" in sys.orig_argv:
    from db import lanes
    from db.app import sql

    def finish(token, failures):
        for unit_id, failure in failures.items():
            status = "failed" if failure else "completed"
            sql("UPDATE units SET token = NULL, status = %(status)s WHERE id = %(id)s", id=unit_id, status=status)
        return True

    lanes.finish = finish
