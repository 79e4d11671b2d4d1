import base64
import hashlib
import hmac
from datetime import timedelta

import pytest

from actors.sources.deadline import NO_ANSWER
from core.webhooks import MOST_ATTEMPTS
from db import notifications, webhooks
from db.app import transaction
from scripts.fleet import Record
from tests.support.receiver import Receiver
from tests.support.waiting import eventually

PATH = "/api/settings/webhooks"


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture
def hook(api, receiver):
    return api.post(PATH, {"name": "Pager", "url": f" {receiver.url}/in/路/?token=hunter2 "})


def notify(source_id="one"):
    with transaction():
        text = NO_ANSWER(seconds=5)
        notifications.notify("trial", source_id, "warning", text, text, serverName="域控")


def is_signed(call, key):
    signed = f"{call.headers['webhook-id']}.{call.headers['webhook-timestamp']}.".encode() + call.body
    return (
        call.headers["webhook-signature"]
        == "v1," + base64.b64encode(hmac.new(key, signed, hashlib.sha256).digest()).decode()
    )


def test_a_notification_and_its_end_arrive_signed_and_once(api, hook, receiver):
    notify(), notify()
    with transaction():
        notifications.dismiss("trial", "one")
    eventually(lambda: [each["status"] for each in api.items(f"{PATH}/{hook['id']}/deliveries")] == ["delivered"] * 2)
    raised, cleared = receiver.calls
    assert (raised.event["type"], cleared.event["type"]) == ("notification.raised", "notification.cleared")
    assert raised.event["data"] == cleared.event["data"]
    assert raised.event["data"]["metadata"] == {"serverName": "域控"}
    assert raised.path == "/in/%E8%B7%AF/?token=hunter2"
    assert is_signed(raised, base64.b64decode(hook["newSecret"].removeprefix("whsec_")))


def test_the_findings_of_one_pass_arrive_in_one_call(api, hook, receiver, dns):
    dns.change_zone("corp.test", add=[Record(f"gone{n}", "CNAME", "old.corp.test.") for n in range(101)])
    api.synced(dns)
    (data,) = eventually(lambda: receiver.data("finding.raised"))
    assert (data["total"], data["counts"], len(data["findings"])) == (101, {"cname_dangling": 101}, 100)
    first = data["findings"][0]
    assert first["message"] == api.get(f"/api/findings/{first['id']}")["message"]


def test_the_secret_and_the_path_are_write_only_and_a_change_keeps_them(api, database, stack, receiver):
    hook = api.post(PATH, {"name": "Pager", "url": f"{receiver.url}/hunter2", "secret": "hunter2" * 3})
    changed = api.put(f"{PATH}/{hook['id']}", hook | {"name": "Chat", "enabled": False})
    assert api.post(f"{PATH}/{hook['id']}/test") == {"status": "delivered"}
    (call,) = receiver.calls
    assert (call.path, call.event["data"], is_signed(call, b"hunter2" * 3)) == ("/hunter2", {"name": "Chat"}, True)
    shown = [hook, changed, api.get(PATH), api.get("/api/audit"), api.send("GET", "/settings/webhooks").text]
    assert "hunter2" not in str([shown, database.rows("SELECT * FROM webhooks"), stack.logs()])


def test_nothing_waits_for_a_rollback_a_disabled_webhook_or_another_topic(api, database, receiver):
    api.post(PATH, {"name": "Off", "url": receiver.url, "enabled": False})
    api.post(PATH, {"name": "Findings", "url": receiver.url, "topics": ["finding"]})
    notify()
    with pytest.raises(ZeroDivisionError), transaction():
        webhooks.publish("finding.raised", dict) or 1 / 0
    assert database.count("webhook_deliveries") == 0


def test_a_failed_delivery_waits_longer_each_time_and_is_given_up_with_a_notification(api, database, hook, receiver):
    def delivery():
        return api.items(f"{PATH}/{hook['id']}/deliveries")[-1]

    def fail_attempt(number):
        database.rows("UPDATE webhook_deliveries SET due_at = now(), error = NULL, attempts = %(n)s", n=number - 1)
        eventually(lambda: "error" in delivery())
        return database.value("SELECT due_at - last_attempt_at FROM webhook_deliveries, webhooks")

    receiver.statuses += [500] * 20
    notify()
    eventually(lambda: "HTTP 500" in delivery().get("error", ""))
    assert [fail_attempt(3), fail_attempt(4)] == [timedelta(minutes=2), timedelta(minutes=10)]
    assert len({call.headers["webhook-id"] for call in receiver.calls}) == 1
    assert api.items(PATH)[0]["pending"] == 1

    fail_attempt(MOST_ATTEMPTS)
    assert delivery()["status"] == "failed"
    assert "Pager was given up after 9 attempts" in api.items("/api/notifications")[0]["message"]
    receiver.statuses.clear()
    notify("two")
    eventually(lambda: {each["sourceType"] for each in api.items("/api/notifications")} == {"trial"})


def test_an_attempt_whose_process_died_is_made_again_and_its_late_result_is_dropped(api, database, hook, receiver):
    with transaction():
        webhooks.publish("finding.raised", dict)
        _, abandoned = webhooks.claim(timedelta(seconds=1))
        assert webhooks.claim(timedelta(seconds=1)) is None
    eventually(lambda: database.value("SELECT status FROM webhook_deliveries") == "delivered")
    with transaction():
        assert webhooks.finish(abandoned, NO_ANSWER(seconds=5)) is None
    assert database.rows("SELECT status, attempts FROM webhook_deliveries") == [("delivered", 2)]


def test_a_test_says_why_it_failed_and_follows_no_redirect(api, hook, receiver):
    receiver.statuses.append(307)
    assert "redirects (HTTP 307)" in api.post(f"{PATH}/{hook['id']}/test")["detail"]
    assert len(receiver.calls) == 1
    api.delete(f"{PATH}/{hook['id']}")
    assert api.refusal("POST", f"{PATH}/{hook['id']}/test") == (404, "webhook_not_found")


def test_bad_input_names_its_field(api, receiver):
    port = receiver.server_port
    for field, value in [
        *(("url", url) for url in ("", "nowhere", "http://[", f"dns://127.0.0.1:{port}", f"{receiver.url}/a b")),
        ("url", f"http://user:word@127.0.0.1:{port}"),
        *(("secret", secret) for secret in ("short", "whsec_not base64 at all, is it", "whsec_密" * 9)),
        ("name", " "),
        ("topics", []),
    ]:
        answer = api.send("POST", PATH, json={"name": "Pager", "url": receiver.url, field: value})
        assert (answer.status_code, answer.json()["field"]) == (400, field), value


def test_a_change_keeps_what_it_leaves_out(api, receiver):
    chosen = {"topics": ["finding"], "enabled": False, "tlsInsecure": True}
    hook = api.post(PATH, {"name": "Pager", "url": receiver.url, **chosen})
    assert api.put(f"{PATH}/{hook['id']}", {"name": "Chat"}).items() >= chosen.items()
    assert api.put(f"{PATH}/{hook['id']}", {"enabled": True})["name"] == "Chat"
