"""Every route of the application, from its URL map."""

import uuid
from typing import NamedTuple

from werkzeug.routing import AnyConverter, Rule

from webapp.access import ANY_USER
from webapp.app import create_app


class Route(NamedTuple):
    method: str
    rule: Rule
    permission: str | None

    def __str__(self):
        return f"{self.method} {self.rule}"

    def path(self, **known):
        """With these arguments, and for the others ones that name nothing."""
        values = {name: known.get(name, _filler(converter)) for name, converter in self.rule._converters.items()}
        return self.rule.build(values)[1]

    def send(self, client, path, **options):
        """An event stream is closed unread."""
        with client.send(self.method, path, stream=True, allow_redirects=False, **options) as response:
            is_stream = response.headers.get("Content-Type", "").startswith("text/event-stream")
            return response, b"" if is_stream else response.content


def all_routes():
    app = create_app()

    def permission(rule):
        declared = getattr(app.view_functions[rule.endpoint], "permission", None)
        return ANY_USER if rule.endpoint.startswith("api-docs.") else declared

    rules = app.url_map.iter_rules()
    return [Route(method, rule, permission(rule)) for rule in rules for method in rule.methods - {"HEAD", "OPTIONS"}]


def _filler(converter):
    if isinstance(converter, AnyConverter):
        return min(converter.items)
    return uuid.UUID(int=1) if "Uuid" in type(converter).__name__ else 999_999_999
