"""The statements by which lanes take slots, and claim, fence and finish units."""

import uuid
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Row

from core.config import config
from core.messages import Message
from db.app import sql, to_json

_LEASE = "clock_timestamp() + %(lease)s * interval '1 second'"

# Jobs `j` with a unit that a lane may claim now; `head` is the first such unit.
_CLAIMABLE = """jobs j, LATERAL (
        SELECT attempts FROM units WHERE job_id = j.id AND status = 'queued' ORDER BY id LIMIT 1) head
    WHERE j.status = 'running' AND (j.deadline_at IS NULL OR j.deadline_at > clock_timestamp())"""


def take(resource: uuid.UUID, queue: str, token: uuid.UUID) -> int | None:
    """Lease the resource's lowest free slot. None if there is no free slot, or nothing to do."""
    while True:
        free = sql(
            f"""WITH free AS (
                SELECT slot FROM generate_series(0, (
                    SELECT max(j.lanes) - 1 FROM {_CLAIMABLE} AND j.resource = %(resource)s AND j.queue = %(queue)s
                )) slot
                WHERE slot NOT IN (SELECT slot FROM lanes WHERE resource = %(resource)s) ORDER BY slot LIMIT 1
            ), taken AS (
                INSERT INTO lanes SELECT %(resource)s, slot, %(token)s, {_LEASE} FROM free
                ON CONFLICT DO NOTHING RETURNING slot
            ) SELECT slot, EXISTS (SELECT FROM taken) AS won FROM free""",
            resource=resource,
            queue=queue,
            token=token,
            lease=config().lease_seconds,
        ).first()
        # Losing means that another lane took this slot in the same instant. The next may be free.
        if free is None or free.won:
            return free.slot if free else None


def claim(token: uuid.UUID, queue: str, most: int) -> list[Row[Any]]:
    """Claim units of the oldest job that the lane may serve, in order. Urgent jobs go first.

    A unit that was tried before is claimed alone: if it kills its worker, it takes no other with it.
    """
    rows = sql(
        f"""WITH job AS (
            SELECT j.id, j.task_id, j.deadline_at, head.attempts FROM lanes l, {_CLAIMABLE}
            AND l.token = %(token)s AND j.resource = l.resource AND j.lanes > l.slot
                AND (j.queue = %(queue)s OR j.urgent)
            ORDER BY j.urgent DESC, j.id LIMIT 1
        )
        UPDATE units u SET status = 'running', token = %(token)s, attempts = u.attempts + 1
        FROM job JOIN tasks t ON t.id = job.task_id
        WHERE u.id = ANY(ARRAY(
            SELECT id FROM units WHERE job_id = (SELECT id FROM job) AND status = 'queued' ORDER BY id
            LIMIT (SELECT CASE attempts WHEN 0 THEN %(most)s ELSE 1 END FROM job) FOR UPDATE SKIP LOCKED))
        RETURNING u.id, u.step, u.subject, u.params, u.attempts, u.job_id, job.task_id, job.deadline_at,
            t.work, t.options, clock_timestamp() AS claimed_at""",
        token=token,
        queue=queue,
        most=most,
    )
    return sorted(rows, key=lambda row: row.id)


def finish(token: uuid.UUID, failures: Mapping[int, Message | None]) -> bool:
    """The fence. End these units, or return False if the lane lost any of them: then nothing may be committed."""
    ended = sql(
        """UPDATE units u SET token = NULL, error = %(errors)s::jsonb -> u.id::text,
            status = CASE WHEN %(errors)s::jsonb ? u.id::text THEN 'failed' ELSE 'completed' END
        WHERE u.id = ANY(%(ids)s) AND u.token = %(token)s AND EXISTS (SELECT FROM lanes WHERE token = %(token)s)""",
        token=token,
        ids=list(failures),
        errors=to_json({unit_id: failure.to_json() for unit_id, failure in failures.items() if failure}),
    )
    return ended.rowcount == len(failures)


def hand_back(token: uuid.UUID, unit_ids: Collection[int]) -> None:
    """Return units that the lane claimed but did not finish."""
    sql(
        """UPDATE units SET status = 'queued', token = NULL, attempts = attempts - 1
        WHERE id = ANY(%(ids)s) AND token = %(token)s""",
        token=token,
        ids=list(unit_ids),
    )


def release(token: uuid.UUID) -> None:
    sql("DELETE FROM lanes WHERE token = %(token)s", token=token)


def renew(tokens: Collection[uuid.UUID]) -> set[uuid.UUID]:
    renewed = sql(
        f"""UPDATE lanes SET lease_until = {_LEASE} WHERE token IN (
            SELECT token FROM lanes WHERE token = ANY(%(tokens)s) FOR UPDATE SKIP LOCKED) RETURNING token""",
        tokens=list(tokens),
        lease=config().lease_seconds,
    )
    return set(renewed.scalars())


def still_useful(tokens: Collection[uuid.UUID]) -> set[uuid.UUID]:
    """Those of the lanes that have a unit of a task that is not cancelled."""
    rows = sql(
        """SELECT u.token FROM jobs j JOIN units u ON u.job_id = j.id JOIN tasks t ON t.id = j.task_id
        WHERE j.status = 'running' AND u.status = 'running' AND u.token = ANY(%(tokens)s) AND NOT t.cancelled""",
        tokens=list(tokens),
    )
    return set(rows.scalars())


def expire() -> None:
    sql(
        """DELETE FROM lanes WHERE token IN (
            SELECT token FROM lanes WHERE lease_until < clock_timestamp() FOR UPDATE SKIP LOCKED)"""
    )


def requeue_orphans() -> list[Row[Any]]:
    """Queue again the running units whose lane is gone. Returns each with its job and its attempts so far."""
    orphans = sql(
        """SELECT DISTINCT u.token FROM jobs j JOIN units u ON u.job_id = j.id
        WHERE j.status = 'running' AND u.status = 'running' AND NOT EXISTS (SELECT FROM lanes WHERE token = u.token)"""
    )
    if not (tokens := orphans.scalars().all()):
        return []
    # By token, so that a unit which a live lane has claimed in the meantime is left alone.
    requeued = sql(
        """UPDATE units SET status = 'queued', token = NULL WHERE id IN (
            SELECT id FROM units WHERE token = ANY(%(tokens)s) FOR UPDATE SKIP LOCKED)
        RETURNING id, job_id, attempts""",
        tokens=tokens,
    )
    return list(requeued)


def wanted(resources: Collection[uuid.UUID] | None) -> list[tuple[uuid.UUID, str, int]]:
    """For these resources, or all: the queue, and how many more lanes could be working."""
    rows = sql(
        f"""SELECT resource, queue,
            least(waiting, lanes - (SELECT count(*) FROM lanes l WHERE l.resource = w.resource AND l.slot < w.lanes))
        FROM (
            SELECT j.resource, j.queue, min(j.id) AS oldest, max(j.lanes) AS lanes, sum((
                SELECT count(*) FROM (SELECT FROM units WHERE job_id = j.id AND status = 'queued' LIMIT j.lanes) few
            ))::int AS waiting
            FROM {_CLAIMABLE} AND (%(all)s OR j.resource = ANY(%(resources)s::uuid[])) GROUP BY 1, 2
        ) w ORDER BY oldest""",
        all=resources is None,
        resources=list(resources or ()),
    )
    return [(resource, queue, count) for resource, queue, count in rows if count > 0]
