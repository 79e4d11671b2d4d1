"""Sends the deliveries that are due.

They are no tasks of the engine, which needs Redis and a worker: the news that one of those is gone must get out too.
"""

import uuid
from datetime import timedelta

from actors.duties import duty
from actors.engine.leases import stopping
from actors.sources.webhook import CALL_SECONDS, post
from core.errors import SourceFailure
from core.messages import Message, Phrase
from core.secrets import decrypt
from core.webhooks import MOST_ATTEMPTS
from db import notifications, webhooks
from db.app import transaction
from db.models.webhooks import DELIVERED, FAILED, Delivery, Webhook

NOTIFICATION = "webhook"
GAVE_UP_TITLE = Phrase("webhook_failed.title", "A webhook is failing")
GAVE_UP = Phrase("webhook_failed", "A delivery to {name} was given up after {attempts} attempts. {reason}")
NEVER_ENDED = Phrase("webhook_never_ended", "The process that was sending it stopped.")

LEASE = timedelta(seconds=3 * CALL_SECONDS)


@duty(every_seconds=2)
def deliver_due() -> None:
    while not stopping.is_set():
        with transaction():
            claimed = webhooks.claim(LEASE)
        if claimed is None:
            return
        webhook, delivery = claimed
        error = NEVER_ENDED() if delivery.attempts > MOST_ATTEMPTS else attempt(webhook, delivery.id, delivery.body)
        with transaction():
            _conclude(webhook, delivery, error)


def attempt(webhook: Webhook, delivery_id: uuid.UUID, body: str) -> Message | None:
    """Why it failed, if it did. Call it outside a transaction."""
    try:
        url, secret = decrypt(webhook.encrypted_url), decrypt(webhook.encrypted_secret)
        post(url, secret, str(delivery_id), body.encode(), verify_tls=not webhook.tls_insecure)
    except SourceFailure as failure:
        return failure.message
    return None


def _conclude(webhook: Webhook, delivery: Delivery, error: Message | None) -> None:
    status = webhooks.finish(delivery, error)
    if status == DELIVERED:
        notifications.dismiss(NOTIFICATION, str(webhook.id))
    elif status == FAILED and not notifications.is_shown(NOTIFICATION, str(webhook.id)):
        text = GAVE_UP(name=webhook.name, attempts=MOST_ATTEMPTS, reason=error)
        notifications.notify(NOTIFICATION, str(webhook.id), "warning", GAVE_UP_TITLE(), text, webhookName=webhook.name)
