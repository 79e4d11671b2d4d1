"""Adding, changing, testing and deleting webhooks."""

import uuid
from dataclasses import dataclass, field
from typing import Any

from actors import webhook_delivery
from core import webhooks as rules
from core.accounts import clean_name
from core.errors import Invalid
from core.messages import Message, Phrase
from core.secrets import encrypt
from db import audit, notifications, webhooks
from db.app import db, transaction
from db.audit import Caller
from db.models.webhooks import Webhook

MISSING_NAME = Phrase("invalid_webhook.name", "The webhook needs a name.")
NO_TOPIC = Phrase("invalid_webhook.topics", "Choose notifications, findings or both.")


@dataclass(frozen=True)
class Wanted:
    """In a change, None keeps the stored value, and so does a blank URL or secret."""

    url: str = field(repr=False)
    secret: str = field(repr=False)
    name: str | None = None
    topics: list[str] | None = None
    enabled: bool | None = None
    tls_insecure: bool | None = None


def add(wanted: Wanted, caller: Caller) -> tuple[Webhook, str | None]:
    """Also returns the secret, if it was made up."""
    webhook = Webhook(name="", topics=list(rules.TOPICS), enabled=True, tls_insecure=False)
    made_up = None if wanted.secret.strip() else rules.new_secret()
    webhook.encrypted_secret = encrypt(made_up or "")
    _apply(wanted, webhook)
    with transaction():
        db.session.add(webhook)
        audit.record(caller, "System", "Created webhook", webhook.name, **audit.changes({}, _summary(webhook)))
    return webhook, made_up


def change(webhook_id: uuid.UUID, wanted: Wanted, caller: Caller) -> Webhook:
    with transaction():
        webhook = webhooks.get(webhook_id, lock=True)
        before = _summary(webhook)
        _apply(wanted, webhook)
        replaced = [name for name in ("url", "secret") if getattr(wanted, name).strip()]
        changes = audit.changes(before, _summary(webhook))
        audit.record(caller, "System", "Updated webhook", webhook.name, **changes, replaced=replaced)
    return webhook


def delete(webhook_id: uuid.UUID, caller: Caller) -> None:
    with transaction():
        webhook = webhooks.get(webhook_id, lock=True)
        db.session.delete(webhook)
        db.session.flush()
        notifications.dismiss(webhook_delivery.NOTIFICATION, str(webhook_id))
        audit.record(caller, "System", "Deleted webhook", webhook.name, **audit.changes(_summary(webhook), {}))


def send_test(webhook_id: uuid.UUID, caller: Caller) -> Message | None:
    """One attempt, now, even if the webhook is disabled. Returns why it failed, if it did."""
    with transaction():
        webhook = webhooks.get(webhook_id)
    error = webhook_delivery.attempt(webhook, uuid.uuid4(), webhooks.body_of("webhook.test", {"name": webhook.name}))
    with transaction():
        audit.record(caller, "System", "Tested webhook", webhook.name, "failed" if error else "success")
    return error


def _apply(wanted: Wanted, webhook: Webhook) -> None:
    for name in ("name", "topics", "enabled", "tls_insecure"):
        if (value := getattr(wanted, name)) is not None:
            setattr(webhook, name, value)
    webhook.name = clean_name(webhook.name, MISSING_NAME)
    if wanted.url.strip() or not webhook.encrypted_url:
        url = rules.clean_url(wanted.url)
        webhook.origin, webhook.encrypted_url = rules.origin_of(url), encrypt(url)
    if wanted.secret.strip():
        webhook.encrypted_secret = encrypt(rules.clean_secret(wanted.secret))
    webhook.topics = [topic for topic in rules.TOPICS if topic in webhook.topics]
    if not webhook.topics:
        raise Invalid(NO_TOPIC(), field="topics")


def _summary(webhook: Webhook) -> dict[str, Any]:
    return {
        "name": webhook.name,
        "origin": webhook.origin,
        "topics": webhook.topics,
        "enabled": webhook.enabled,
        "tlsInsecure": webhook.tls_insecure,
    }
