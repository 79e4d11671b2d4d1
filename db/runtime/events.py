"""The stream of events, its Pub/Sub channel and its last-event key."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import msgspec

from core.config import config
from db.runtime.client import PREFIX, client

STREAM = PREFIX + "refresh:stream"
CHANNEL = PREFIX + "refresh-events"
LAST = PREFIX + "refresh:last"
LAST_SECONDS = 120
TASK_SECONDS = 30 * 60

Position = tuple[int, int]
START: Position = (0, 0)


class Entry(NamedTuple):
    position: Position
    type: str
    data: bytes


class _Typed(msgspec.Struct):
    type: str = "runtime.updated"


def publish(events: Iterable[Mapping[str, Any]]) -> None:
    pipeline = client().pipeline()
    for event in events:
        data = msgspec.json.encode(event)
        pipeline.xadd(STREAM, {"event": data}, maxlen=config().stream_length)
        pipeline.publish(CHANNEL, data)
        pipeline.set(LAST, data, ex=LAST_SECONDS)
        if event["taskId"] and event["type"] != "runtime.updated":
            pipeline.set(f"{PREFIX}runtime:refresh-task:{event['taskId']}", data, ex=TASK_SECONDS)
    pipeline.execute()


def latest(count: int) -> list[Entry]:
    """Oldest first."""
    return _entries(client().xrevrange(STREAM, count=count))[::-1]


def after(position: Position, *, wait_seconds: int | None = None, most: int = 500) -> list[Entry]:
    streams: Any = client().xread({STREAM: format_position(position)}, most, wait_seconds and wait_seconds * 1000)
    return _entries(streams[0][1]) if streams else []


def format_position(position: Position) -> str:
    return f"{position[0]}-{position[1]}"


def parse_position(text: str) -> Position:
    milliseconds, sequence = text.split("-")
    return int(milliseconds), int(sequence)


def _entries(raw: Any) -> list[Entry]:
    return [
        Entry(parse_position(key.decode()), msgspec.json.decode(fields[b"event"], type=_Typed).type, fields[b"event"])
        for key, fields in raw
    ]
