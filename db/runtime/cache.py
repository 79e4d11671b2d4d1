"""Keys that show operators the latest health checks and the unread count. Nothing reads them back."""

import uuid

from db.runtime.client import PREFIX, client

UNREAD_COUNT = PREFIX + "runtime:notifications:unread-count"
_UNREAD_SECONDS = 60
_HEALTH_SECONDS = 30 * 60


def health_key(server_id: uuid.UUID) -> str:
    return f"{PREFIX}runtime:agent-health:{server_id}"


def show_health(server_id: uuid.UUID, json: str) -> None:
    client().set(health_key(server_id), json, ex=_HEALTH_SECONDS)


def show_unread_count(count: int) -> None:
    client().set(UNREAD_COUNT, count, ex=_UNREAD_SECONDS)


def forget(key: str) -> None:
    client().delete(key)
