"""Listing, marking and clearing notifications."""

from actors.health import OFFLINE_TITLE
from db import notifications
from db.app import transaction
from db.runtime.client import client
from tests.support.audit import entries

PATH = "/api/notifications"
KEY = "zonelease:runtime:notifications:unread-count"


def notify(*sources):
    with transaction():
        for source in sources:
            notifications.notify("test", str(source), "critical", OFFLINE_TITLE(), OFFLINE_TITLE(), n=source)


def unread(api):
    return api.get(f"{PATH}/unread-count")["count"]


def test_the_list_is_newest_first_and_takes_a_limit_or_a_page(api):
    notify(*range(25))
    listed = api.get(PATH)
    assert (listed["total"], [each["metadata"]["n"] for each in listed["items"]]) == (25, list(range(24, 4, -1)))
    assert [len(api.get(PATH, limit=limit)["items"]) for limit in (3, 100, 101, 0, "x")] == [3, 25, 20, 20, 20]
    assert len(api.get(PATH, pageSize=10, page=3)["items"]) == 5


def test_reading_and_clearing_keep_the_count_and_its_key_true(api):
    notify("a", "a", "b", "c")
    assert (unread(api), client().get(KEY)) == (3, b"3")
    first = api.items(PATH)[-1]
    api.post(f"{PATH}/{first['id']}")
    assert (client().get(KEY), unread(api)) == (None, 2)
    notify("a")
    assert (client().get(KEY), unread(api)) == (None, 3)
    api.post(f"{PATH}/read-all")
    assert (unread(api), ["readAt" in each for each in api.items(PATH)]) == (0, [True] * 4)
    api.post(f"{PATH}/clear")
    assert api.items(PATH) == []
    assert api.refusal("POST", f"{PATH}/{first['id']}") == (404, "notification_not_found")
    done = [entry["action"] for entry in entries(api, result="success")]
    assert done == ["notifications.read", "notifications.read_all", "notifications.clear"]
