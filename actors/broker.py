"""The Dramatiq broker. A message only wakes a worker: it carries ids, and losing or repeating it changes nothing."""

import logging
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import dramatiq
import redis
from flask import Flask

from actors.consumer import PromptBroker
from core.logs import current_task
from db.app import create_app, first_line, is_outage
from db.runtime.client import client

logger = logging.getLogger(__name__)

# Fleet refreshes fill every thread that they are given, so anything that a person waits for has a queue of its own.
BULK = "bulk"
QUICK = "quick"


@cache
def broker() -> PromptBroker:
    # No middleware: recovery does the retrying, and a time limit cannot interrupt a socket.
    return PromptBroker(client=client(), middleware=[], heartbeat_timeout=10_000, maintenance_chance=10_000)


@cache
def worker_app() -> Flask:
    return create_app()


def send(actor_name: str, queue: str, *arguments: str) -> None:
    broker().enqueue(dramatiq.Message(queue, actor_name, arguments, {}, {}))


def declare(function: Callable[..., None], queue: str, **options: Any) -> None:
    """Make the function an actor, under its own name."""
    dramatiq.actor(broker=broker(), queue_name=queue, **options)(in_worker(function))


def in_worker(function: Callable[..., None]) -> Callable[..., None]:
    """Run with the database at hand. An outage is one line in the log, since recovery takes the work up again."""

    @wraps(function)
    def run(*arguments: Any, **named: Any) -> None:
        try:
            with worker_app().app_context():
                function(*arguments, **named)
        except Exception as error:
            if is_outage(error) or isinstance(error, redis.RedisError):
                logger.warning("%s was put off: %s", function.__name__, first_line(error))
            else:
                logger.exception("%s failed", function.__name__)
        finally:
            current_task.set(None)

    return run


def has_backlog() -> bool:
    """Whether any message is waiting for a worker."""
    return any(backlog(queue)[0] for queue in (BULK, QUICK))


def backlog(queue: str) -> tuple[int, float | None]:
    """How many messages wait, and the Unix time at which the first was sent."""
    key = f"{broker().namespace}:{queue}"
    pipeline = client().pipeline()
    pipeline.llen(key)
    pipeline.lindex(key, 0)
    count, first_id = pipeline.execute()
    first: Any = first_id and client().hget(f"{key}.msgs", first_id)
    return count, dramatiq.Message.decode(first).message_timestamp / 1000 if first else None
