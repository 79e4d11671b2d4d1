"""What every blueprint of the API shares: how requests are read, and how ids are matched."""

import uuid
from collections.abc import Callable
from typing import Any, NoReturn

import flask_smorest
import msgspec
from flask import Request
from marshmallow import ValidationError
from webargs.flaskparser import FlaskParser
from werkzeug.routing import BaseConverter

from core.errors import Invalid
from webapp.api.schemas import PageSchema, uuid_or_nil
from webapp.errors import INVALID_REQUEST
from webapp.exports.lists import MEDIA_TYPES, FormatQuery, exportable

View = Callable[..., Any]
Decorating = Callable[..., Callable[[View], View]]

CSV_BODY = {"required": True, "content": {"text/csv": {"schema": {"type": "string"}}}}


class Parser(FlaskParser):
    DEFAULT_VALIDATION_STATUS = 400

    def _raw_load_json(self, req: Request) -> Any:
        """Whatever the content type says, since `curl -d` calls JSON a form. No body is an empty object."""
        try:
            return msgspec.json.decode(req.get_data().strip() or b"{}")
        except (ValueError, RecursionError) as error:
            raise Invalid(INVALID_REQUEST(detail=str(error))) from None

    def handle_error(self, error: ValidationError, *_arguments: Any, **_options: Any) -> NoReturn:
        path, problem = [], error.messages
        while isinstance(problem, dict):
            name, problem = next(iter(problem.items()))
            path.append(str(name)[:100])
        # The first name is the location, such as `json`.
        field = ".".join(name for name in path[1:] if name != "_schema")
        if not field:
            raise Invalid(INVALID_REQUEST(detail=problem[0]))
        raise Invalid(INVALID_REQUEST(detail=f"{field}: {problem[0]}"), field=field)


class Blueprint(flask_smorest.Blueprint):  # type: ignore[misc]
    ARGUMENTS_PARSER = Parser()

    # flask-smorest has no types of its own.
    get: Decorating
    post: Decorating
    put: Decorating
    delete: Decorating
    arguments: Decorating
    doc: Decorating

    def __init__(self, subject: str, description: str) -> None:
        super().__init__(subject, __name__, url_prefix="/api", description=description)

    def response(self, status: int, schema: Any = None, **options: Any) -> Callable[[View], View]:
        respond: Callable[[View], View] = super().response(status, schema, **options)
        if not (isinstance(schema, type) and issubclass(schema, PageSchema)):
            return respond

        def respond_or_export(view: View) -> View:
            view = respond(exportable(view, schema().fields["items"].inner.schema))  # type: ignore[attr-defined]
            for media_type in MEDIA_TYPES.values():
                file = {"type": "string", "contentMediaType": media_type}
                view = self.alt_response(status, schema=file, content_type=media_type, success=True)(view)
            return self.arguments(FormatQuery, location="query", as_kwargs=True)(view)

        return respond_or_export


class UuidConverter(BaseConverter):
    def to_python(self, value: str) -> uuid.UUID:
        return uuid_or_nil(value)


class NumberConverter(BaseConverter):
    def to_python(self, value: str) -> int:
        return row_id(value)


def row_id(text: str) -> int:
    """The id of a zone, scope or row. A malformed one matches nothing."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0


CONVERTERS = {"uid": UuidConverter, "row": NumberConverter}
