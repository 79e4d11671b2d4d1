"""Lock keys that show what is running. They are a mirror: PostgreSQL decides, and nothing reads them back."""

from collections.abc import Mapping
from typing import Any

from db.runtime.client import PREFIX, client

_MIRRORED = PREFIX + "runtime:mirrored-keys"
# Recovery writes them again every few seconds, so they expire only when no worker is left.
_SECONDS = 60


def mirror(locks: Mapping[str, str], agent_holds: Mapping[str, str]) -> None:
    """Make the keys equal to these locks, with their values, and these held servers, with their tasks' ids."""
    keys = {f"{PREFIX}lock:{lock_key}": value for lock_key, value in locks.items()}
    for server_id, task_id in agent_holds.items():
        keys[f"{PREFIX}lock:agent-sync:{server_id}"] = keys[f"{PREFIX}runtime:agent-sync:{server_id}"] = task_id
    mirrored: Any = client().smembers(_MIRRORED)
    if not keys and not mirrored:
        return
    pipeline = client().pipeline()
    pipeline.delete(_MIRRORED, *mirrored)
    for key, value in keys.items():
        pipeline.set(key, value, ex=_SECONDS)
    if keys:
        pipeline.sadd(_MIRRORED, *keys)
    pipeline.execute()
