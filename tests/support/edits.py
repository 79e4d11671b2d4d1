from concurrent.futures import ThreadPoolExecutor

from tests.support.api import Api
from tests.support.audit import entries

READS = {"health", "zones", "records", "scopes", "scope", "details", "clear_cache"}


def writes(agent):
    return [call.route for call in agent.calls if call.route not in READS]


def values(agent, name, zone="corp.test"):
    return {value for held, _, value, _ in agent.truth()[zone] if held == name}


def record_path(api, name, zone="corp.test"):
    (record,) = (record for record in api.records(zone) if record["name"] == name)
    return f"/api/dns/records/{record['id']}"


def add_record(api, name, type, value, zone="corp.test", **more):
    """The response, whatever its status."""
    body = {"zoneId": api.zone(zone)["id"], "name": name, "type": type, "value": value, **more}
    return api.send("POST", "/api/dns/records", json=body)


def outcome(response):
    return response.status_code, response.json().get("error")


def in_background(api, method, path, body=None, **options):
    """A future of the response."""

    def send():
        with Api(api.url, api.token) as client:
            return client.send(method, path, json=body, **options)

    pool = ThreadPoolExecutor(1)
    future = pool.submit(send)
    pool.shutdown(wait=False)
    return future


def audited(api):
    """The entries of edits, oldest first, each with its detail's fields."""
    return [each | each["detail"] for each in entries(api) if {"editId", "effect"} <= each["detail"].keys()]
