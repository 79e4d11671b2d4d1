import json
from contextlib import ExitStack

from db.runtime import events as stream
from db.runtime.client import client
from tests.support.api import PASSWORD, Api
from tests.support.events import EventStream
from tests.support.waiting import eventually


def publish(numbers, padding=""):
    stream.publish({"type": "runtime.updated", "taskId": "", "number": n, "message": padding} for n in numbers)


def numbers_until(events, last):
    return [event.data["number"] for event in events.until(lambda event: event.data["number"] == last)]


def test_a_new_client_gets_the_last_twenty_events_and_then_live_ones(api):
    publish(range(30))
    with EventStream(api) as events:
        publish([30])
        assert numbers_until(events, 30) == list(range(10, 31))


def test_a_client_that_comes_back_gets_all_that_it_missed(api, events):
    publish(range(700))
    with EventStream(api, **{"Last-Event-ID": events.next().id}) as again:
        assert numbers_until(again, 699) == list(range(1, 700))


def test_an_id_that_is_not_of_this_stream_hides_no_event(api):
    publish([0])
    for last_id in ("nonsense", "99999999999999999-0"):
        with EventStream(api, **{"Last-Event-ID": last_id}) as events:
            assert events.next().data["number"] == 0


def test_an_open_stream_outlives_a_redis_restart(stack, events):
    publish([0])
    stack["valkey"].restart()
    publish([1])
    assert numbers_until(events, 1)[-1] == 1


def test_an_idle_stream_is_kept_alive(events):
    assert next(events.lines) == ": keep-alive"


def test_clients_that_never_read_hold_no_connection_and_delay_no_other(api, database, events):
    with ExitStack() as stalled:
        for _ in range(40):
            stalled.enter_context(EventStream(api))
        publish(range(100), padding="x" * 100_000)
        assert numbers_until(events, 99) == list(range(100))
        assert api.get("/api/servers")["total"] == 0
        eventually(lambda: not database.rows("SELECT pid FROM pg_stat_activity WHERE state = 'idle in transaction'"))


def test_each_event_also_goes_to_the_channel_and_the_last_event_key(api):
    with client().pubsub(ignore_subscribe_messages=True) as channel:
        channel.subscribe("zonelease:refresh-events")
        task = api.refresh()
        assert json.loads(eventually(channel.get_message)["data"])["taskId"] == task["id"]
    eventually(lambda: json.loads(client().get("zonelease:refresh:last"))["type"] == "runtime.updated")


def test_a_role_that_may_not_see_servers_gets_no_event_that_names_them(api, database, dns):
    api.post("/api/settings/roles", {"key": "zones", "name": "Zones", "permissions": ["dns.read"]})
    database.add_user("zoner", PASSWORD, "zones")
    api.register(dns)
    with Api(api.url) as zoner, EventStream(zoner.sign_in("zoner", PASSWORD)) as events:
        assert [event["type"] for event in events.of_task(api.refresh())] == ["runtime.updated"]
