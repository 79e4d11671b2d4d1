"""What became of an edit."""

import time
from dataclasses import dataclass

from core.errors import GatewayTimeout, NotFound, Refusal
from core.messages import Message, Phrase
from db import edits
from db.app import db, transaction
from db.models.edits import APPLIED, Edit
from db.models.servers import Server

NOT_FOUND = Phrase("edit_not_found", "There is no such edit.")
STILL_RUNNING = Phrase(
    "outcome_unknown", "The server has not finished yet. Netledger keeps waiting; the audit log will say what happened."
)
PARTNER_TROUBLE = Phrase("edit.partner_trouble", "On the failover partner {server}: {reason}")


@dataclass(frozen=True)
class Result:
    """An edit as it stands, and its copy on the failover partner."""

    edit: Edit
    server: Server
    partner: "Result | None"

    @property
    def trouble(self) -> Message | None:
        return None if self.edit.status == APPLIED else self.edit.error or STILL_RUNNING()

    @property
    def warnings(self) -> list[Message]:
        warnings = [Message.from_json(stored) for stored in self.edit.warnings]
        if self.partner and self.partner.trouble and not self.trouble:
            warnings.append(PARTNER_TROUBLE(server=self.partner.server.name, reason=self.partner.trouble))
        return warnings

    def require_applied(self) -> None:
        """Raise the refusal that the edit's route answers with."""
        if self.trouble:
            details = {"status": GatewayTimeout.status, **(self.edit.refusal or {}), "editId": str(self.edit.id)}
            status = details.pop("status")
            refusal = Refusal(self.trouble, **details)
            refusal.status = status
            raise refusal


def result_of(edit_id: int) -> Result:
    if not (edit := edits.find(edit_id)):
        raise NotFound(NOT_FOUND())
    copy = edits.copy_of(edit.id)
    return Result(edit, db.session.get_one(Server, edit.server_id), result_of(copy.id) if copy else None)


def wait(edit_id: int, seconds: float) -> Result:
    """Until it and its copy have finished, or the time is up. Call it outside any transaction: it holds none."""
    began = time.monotonic()
    while True:
        waited = time.monotonic() - began
        with transaction():
            if waited >= seconds or edits.is_finished(edit_id):
                return result_of(edit_id)
        time.sleep(min(0.01 + waited / 20, 0.25))
