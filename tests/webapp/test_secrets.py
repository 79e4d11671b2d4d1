"""Keys, passwords and tokens are used in every way, and then looked for wherever Netledger writes."""

import base64
import subprocess

import pytest

from db.runtime.client import client
from scripts.fleet import Fault, Lease, Record
from tests.support.api import PASSWORD, Api
from tests.support.routes import all_routes

WRONG_KEY = "wrong-key-71c9e0"
TSIG_SECRET = base64.b64encode(b"tsig-secret-of-32-bytes-5d20b7aa").decode()
KEA_PASSWORD = "kea-password-3be1f4"
URL_PASSWORD = "url-password-90d2c6"
REGION_PASSWORD = "region-password-6a1c88"
REGION_TOKEN = "region-token-e45f02"
PASSWORDS = ["first-pass-a41f07", "second-pass-b7730e", "third-pass-c0de55", "mistyped-pass-d19b28"]


class Recorder(Api):
    """Keeps every reply but those that hand a new token to its owner, whose token it keeps instead."""

    def __init__(self, url, token, replies, tokens):
        super().__init__(url, token)
        self.replies, self.tokens = replies, tokens

    def send(self, method, path, **options):
        response = super().send(method, path, **options)
        if method == "POST" and path in ("/api/auth/login", "/api/auth/tokens") and response.ok:
            body = response.json()
            self.tokens.append(body.pop("token"))
            self.replies.append(str(body).encode())
        elif "event-stream" not in response.headers.get("Content-Type", ""):
            self.replies.append(str(response.headers).encode() + response.content)
        return response


def use_servers(admin, fleet, closed_port):
    """Returns the ids that routes take."""
    dns, dhcp = fleet.add_dns("dc1"), fleet.add_dhcp("dhcp1", legacy=True)
    dns.put_zone("corp.test", [Record("web", "A", "10.0.0.7")])
    dhcp.put_scope("10.0.0.0/24", leases=[Lease("10.0.0.50", "02005e000001", "pc1")])
    admin.synced(dhcp)
    server = admin.synced(dns)
    path, zone_id = f"/api/servers/{server['id']}", admin.zone("corp.test")["id"]
    record = {"zoneId": zone_id, "name": "new", "type": "A", "value": "10.0.0.8"}
    admin.send("POST", "/api/dns/records", json=record)
    for fault in (Fault.ERROR, Fault.CUT_JSON, Fault.OFFLINE):
        dns.fail(fault)
        admin.post(f"{path}/ping")
        admin.run(f"{path}/sync")
        dns.heal()
    admin.put(path, {"apiKey": WRONG_KEY})
    admin.send("POST", "/api/dns/records", json=record | {"name": "newer"})
    task = admin.refresh()

    others = [
        {"name": "bind", "role": "DNS", "kind": "axfr", "agentUrl": f"dns://127.0.0.1:{closed_port}"}
        | {"zones": ["corp.test"], "apiKey": f"hmac-sha256:netledger:{TSIG_SECRET}"},
        {"name": "kea", "role": "DHCP", "kind": "kea", "agentUrl": f"{dhcp.url}/kea", "apiKey": f"kea:{KEA_PASSWORD}"},
    ]
    for other in others:
        for unfit in ({"apiKey": f"{other['apiKey']}\n{other['apiKey']}:"}, {"apiKey": [other["apiKey"]]}):
            assert admin.send("POST", "/api/servers", json=other | unfit).status_code == 400
        assert admin.send("POST", "/api/servers", json=other | {"name": "dc1"}).status_code == 409
        admin.post(f"/api/servers/{admin.post('/api/servers', other | {'paused': True})['id']}/ping")
    with_login = {"name": "x", "role": "DNS", "agentUrl": dns.url.replace("//", f"//user:{URL_PASSWORD}@")}
    assert admin.send("POST", "/api/servers", json=with_login).status_code == 400
    assert admin.send("POST", "/api/servers", data=f'{{"apiKey": "{WRONG_KEY}').status_code == 400
    scope_id = admin.scope("10.0.0.0")["id"]
    return {"server_id": server["id"], "zone_id": zone_id, "scope_id": scope_id, "task_id": task["id"]}


def use_regions(admin, closed_port):
    region = {"name": "east", "sourceUrl": f"http://127.0.0.1:{closed_port}", "selector": 'job="hosts"'}
    region_id = admin.post("/api/regions", region | {"username": "metrics", "password": REGION_PASSWORD})["id"]
    admin.post(f"/api/regions/{region_id}/test")
    admin.put(f"/api/regions/{region_id}", {"token": REGION_TOKEN})
    admin.post(f"/api/regions/{region_id}/test")
    assert admin.refusal("POST", "/api/regions", region | {"token": REGION_TOKEN})[0] == 409
    return {"region_id": region_id}


def use_accounts(admin, user):
    first, second, third, mistyped = PASSWORDS
    user_id = admin.post("/api/settings/users", {"username": "ops", "password": first})["id"]
    assert admin.refusal("POST", "/api/settings/users", {"username": "ops", "password": first})[0] == 409
    for username, password in (("ops", mistyped), (first, "ops")):
        assert user.refusal("POST", "/api/auth/login", {"username": username, "password": password})[0] == 401
    user.sign_in("ops", first)
    for old in (mistyped, first):
        change = {"old_password": old, "new_password": second, "confirm_password": second}
        user.send("POST", "/api/auth/change-password", json=change)
    admin.put(f"/api/settings/users/{user_id}", {"password": third})
    user.token = user.sign_in("ops", third).post("/api/auth/tokens", {"name": "backup"})["token"]
    assert user.refusal("POST", "/api/refresh")[0] == 403


def redis_contents():
    redis = client()
    readers = {b"string": redis.get, b"stream": redis.xrange, b"hash": redis.hgetall, b"set": redis.smembers}
    return str([(key, readers.get(redis.type(key), str)(key)) for key in redis.scan_iter()]).encode()


@pytest.fixture
def dump(stack):
    command = [stack["postgres"].programs / "pg_dump", "--dbname", stack.variables["DATABASE_URL"]]
    return lambda: subprocess.run(command, capture_output=True, check=True, timeout=120).stdout


def test_no_key_password_or_token_is_shown_logged_or_stored(api, fleet, stack, dump, closed_port):
    replies, tokens = [], [api.token]
    admin, user = (Recorder(api.url, token, replies, tokens) for token in (api.token, None))
    ids = use_servers(admin, fleet, closed_port) | use_regions(admin, closed_port)
    use_accounts(admin, user)
    for route in all_routes():
        if route.method == "GET":
            route.send(admin, route.path(**ids))

    places = {
        "replies": (b"\n".join(replies), "settings.user.update"),
        "Redis and its events": (redis_contents(), "runtime.refresh.server"),
        "logs": (stack.logs().encode(), "gunicorn"),
        "dump": (dump(), "Checked server health"),
    }
    secrets = [
        *(agent.key for agent in fleet.agents.values()),
        *(WRONG_KEY, TSIG_SECRET, KEA_PASSWORD, URL_PASSWORD, PASSWORD, stack.variables["NETLEDGER_SECRET_KEY"]),
        *(REGION_PASSWORD, REGION_TOKEN, *PASSWORDS),
        *tokens,
    ]
    assert len(tokens) == 4
    for place, (text, landmark) in places.items():
        assert landmark.encode() in text, f"this is not the {place}"
        for secret in map(str.encode, secrets):
            for spelling in (secret, secret.hex().encode(), base64.b64encode(secret)[:-4]):
                assert spelling not in text, f"{secret} is in the {place}"
    assert b"scrypt:" not in places["replies"][0]
