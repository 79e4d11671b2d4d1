"""Finding the route of a request, and the agents' ways of saying that there is none."""

from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from scripts.fleet.wire import TEXT, Reply, failure

BODY_ROUTES = "body_routes"
"""In an agent's `missing`: the routes that older agents lack, and that have a twin with its arguments in the path."""

NEWER_PATHS = {
    "/dns/records/query",
    "/dns/records/create",
    "/dns/records/update",
    "/dns/records/delete",
    "/dhcp/scopes/state",
    "/dhcp/leases/release",
    "/dhcp/reservations/delete",
}
ENVELOPED_PREFIXES = ("/dns/zones/", "/dhcp/scopes/", "/dhcp/reservations/")


class Match(NamedTuple):
    route: str
    params: dict[str, str]


class Router:
    def __init__(self, routes: dict[str, str], legacy: bool) -> None:
        self._legacy = legacy
        self._routes = []
        for line, name in routes.items():
            method, path = line.split()
            self._routes.append((method, path, path.split("/"), name))

    def find(self, method: str, url: str, missing: set[str]) -> Match | Reply:
        path, _, query = url.partition("?")
        # Modern agents decode before they split, so a segment cannot hold an encoded slash.
        segments = [unquote(segment) for segment in path.split("/")] if self._legacy else unquote(path).split("/")
        wrong_method = False
        for route_method, route_path, pattern, name in self._routes:
            if len(pattern) != len(segments) or name in missing:
                continue
            if BODY_ROUTES in missing and route_path in NEWER_PATHS:
                continue
            pairs = list(zip(pattern, segments, strict=True))
            if all(wanted == given or wanted.startswith("{") for wanted, given in pairs):
                if route_method == method:
                    params = {wanted[1:-1]: given for wanted, given in pairs if wanted.startswith("{")}
                    return Match(name, dict(parse_qsl(query)) | params)
                wrong_method = True
        if self._legacy or path.startswith(ENVELOPED_PREFIXES):
            return failure(404, "NOT_FOUND", f"no route for {method} {path}")
        if wrong_method:
            return Reply(405, TEXT, [b"Method Not Allowed\n"])
        return Reply(404, TEXT, [b"404 page not found\n"])
