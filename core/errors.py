"""Errors that users see. Each carries a `Message`, so it can be stored and shown in any language."""

from typing import Any

from core.messages import Message


class Refusal(Exception):
    """A request that Netledger turns down. `details` become extra fields of the API's error body."""

    status = 400

    def __init__(self, message: Message, **details: Any) -> None:
        super().__init__(message.code)
        self.message = message
        self.details = details


class Invalid(Refusal):
    status = 400


class Unauthorized(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooManyAttempts(Refusal):
    status = 429


class BadGateway(Refusal):
    status = 502


class Unavailable(Refusal):
    status = 503


class GatewayTimeout(Refusal):
    status = 504


class SourceFailure(Exception):
    """An outside system gave no answer that can be trusted. The message says what an admin can do about it."""

    def __init__(self, message: Message) -> None:
        super().__init__(message.code)
        self.message = message


class Abandoned(Exception):
    """A call was given up: its worker is stopping or has no lease, or its task was cancelled. No source is at fault."""
