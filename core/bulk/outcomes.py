"""What a dry run says of a row, what then becomes of it, and how a whole bulk change stands."""

from core.edits.changes import VERBS

UNCHANGED = "unchanged"
INVALID = "invalid"
CONFLICT = "conflict"
PROBLEMS = (INVALID, CONFLICT)
VERDICTS = (*VERBS, UNCHANGED, *PROBLEMS)

WAITING = "waiting"
RUNNING = "running"
APPLIED = "applied"
FAILED = "failed"
UNKNOWN = "unknown"
SKIPPED = "skipped"
CANCELLED = "cancelled"
RESULTS = (WAITING, RUNNING, APPLIED, CONFLICT, FAILED, UNKNOWN, SKIPPED, CANCELLED)

PLANNED = "planned"
CANCELLING = "cancelling"
COMPLETED = "completed"
ACTIVE = (RUNNING, CANCELLING)
STATUSES = (PLANNED, *ACTIVE, COMPLETED, FAILED, CANCELLED)
