"""What the workers have to do, and are doing."""

from collections.abc import Sequence
from typing import Any

from db.app import sql


def unit_counts() -> dict[tuple[str, bool], int]:
    """By queue, and by whether they are running or waiting."""
    counts = sql(
        """SELECT j.queue, u.status = 'running', count(*) FROM jobs j JOIN units u ON u.job_id = j.id
        WHERE j.status IN ('queued', 'running') AND u.status IN ('queued', 'deferred', 'running') GROUP BY 1, 2"""
    )
    return {(queue, is_running): count for queue, is_running, count in counts}


def running_units(most: int) -> Sequence[Any]:
    return sql(
        """SELECT t.id AS task_id, t.work, t.type AS task_type, t.started_at AS task_started_at, j.name AS server,
            u.step, u.subject AS target, u.attempts
        FROM jobs j JOIN units u ON u.job_id = j.id JOIN tasks t ON t.id = j.task_id
        WHERE j.status = 'running' AND u.status = 'running' ORDER BY u.id LIMIT %(most)s""",
        most=most,
    ).all()


def snapshot_ages() -> Sequence[Any]:
    """For each server. What has never been read is as old as the server's registration."""
    return sql(
        """SELECT s.name, s.role, s.status, s.paused, count(t.id) AS targets, count(t.error) AS failed,
            extract(epoch FROM now() - min(coalesce(t.read_at, s.created_at)))::float AS stalest_seconds
        FROM servers s LEFT JOIN targets t ON t.server_id = s.id AND t.removed_at IS NULL
        WHERE s.deleted_at IS NULL GROUP BY s.id"""
    ).all()


def database_bytes() -> int:
    return int(sql("SELECT pg_database_size(current_database())").scalar_one())
