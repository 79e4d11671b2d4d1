"""A page of a list, chosen by the URL."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from flask import request
from marshmallow import EXCLUDE, Schema, ValidationError

from db.paging import Listing, PageRequest
from webapp.api.base import Blueprint
from webapp.api.schemas import PageQuery, ServerPageQuery


@dataclass(frozen=True)
class Listed:
    """`export` is the API's route for the same list. It is given the page's own query."""

    rows: Sequence[Any]
    total: int
    paging: PageRequest
    export: str | None = None
    truncated: bool = False

    @property
    def pages(self) -> int:
        return max(1, -(-self.total // self.paging.page_size))

    def export_url(self, file_format: str) -> str:
        return f"{self.export}?{_query(page=None, pageSize=None, format=file_format)}"


def arguments(schema: type[Schema] = PageQuery, source: Mapping[str, str] | None = None) -> dict[str, Any]:
    """The URL's query, or else `source`, read as the API would. What is left blank is not set."""
    filled = {name: value for name, value in (request.args if source is None else source).items() if value}
    try:
        given: dict[str, Any] = schema().load(filled, unknown=EXCLUDE)
    except ValidationError as error:
        Blueprint.ARGUMENTS_PARSER.handle_error(ValidationError({"query": error.messages}))
    return given


def chosen_server() -> uuid.UUID | None:
    return arguments(ServerPageQuery).get("server_id")


def filters(schema: type[Schema]) -> dict[str, Any]:
    """What a subclass of `PageQuery` adds to it."""
    return {name: value for name, value in arguments(schema).items() if name != "paging"}


def listed(listing: Listing, export: str | None = None) -> Listed:
    """A page past the end, as when its last row was deleted, gives the last page."""
    paging: PageRequest = arguments()["paging"]
    paging = paging._replace(sort=paging.sort.strip() or next(iter(listing.sorts)))
    page = listing.page(paging)
    if page.total and not page.items:
        paging = paging._replace(page=Listed([], page.total, paging).pages)
        page = listing.page(paging)
    return Listed(page.items, page.total, paging, export, page.truncated)


def url_with(**changes: object) -> str:
    """This page's URL with other parameters. None removes one."""
    return f"{request.path}?{_query(**changes)}".removesuffix("?")


def _query(**changes: object) -> str:
    return urlencode({name: value for name, value in (request.args.to_dict() | changes).items() if value})
