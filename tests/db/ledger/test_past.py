"""Who had an address at a past time."""

import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from core.dhcp import Reservation
from core.dns import Record
from core.ledger.queries import parse_address
from core.permissions import BUILTIN_ROLES
from db.app import transaction
from db.ledger.addresses import address_view
from db.ledger.retention import trim_history
from tests.support.history import Past, hour, lease, stamp

WEB = Record("web", "A", "10.0.0.50", 300)


def view(api, at=None):
    (network,) = api.get("/api/addresses/10.0.0.50", at=at and stamp(at))["networks"]
    return network


def said(api, at):
    """The certainty, and each holder's name with its side."""
    answer = api.get("/api/addresses/10.0.0.50", at=stamp(at))
    holders = [holder for network in answer["networks"] for holder in network["holders"]]
    return answer["certainty"], {holder["name"]: holder.get("side") for holder in holders}


def test_an_answer_is_observed_uncertain_or_unknown_and_gives_its_reads(api):
    dhcp = Past("dhcp1")
    for at, mac in ((1, "0a"), (3, "0a"), (5, "0b"), (7, "0b")):
        dhcp.read(at, lease(mac))
    assert said(api, 0) == ("unknown", {})
    assert said(api, 1) == said(api, 2) == said(api, 3) == ("observed", {"pc-0a": None})
    assert said(api, 4) == ("uncertain", {"pc-0a": "before", "pc-0b": "after"})
    assert [holder["readAt"] for holder in view(api, 4)["holders"]] == [stamp(3), stamp(5)]
    (coverage,) = view(api, 4)["coverage"]
    assert (coverage["readAt"], coverage["nextReadAt"], coverage["serverName"]) == (stamp(3), stamp(5), "dhcp1")
    assert said(api, 7) == ("observed", {"pc-0b": None})

    assert said(api, 8) == ("unknown", {})
    last_known = view(api, 8)["facts"][0]
    assert (last_known["name"], last_known["certainty"], last_known["readAt"]) == ("pc-0b", "unknown", stamp(7))

    edges = [
        [each.get(key) for key in ("previousReadAt", "since", "lastSeenAt", "until")] for each in view(api)["timeline"]
    ]
    assert edges == [[stamp(3), stamp(5), stamp(7), None], [None, stamp(1), stamp(3), stamp(5)]]


def test_a_past_view_shows_no_later_holder_expiry_or_end(api):
    dhcp = Past("dhcp1")
    for at, row in ((1, lease("0a", 10)), (3, lease("0a", 10)), (5, lease("0a", 77)), (7, lease("0b"))):
        dhcp.read(at, row)
    for at in (1, 2):
        whole = json.dumps([view(api, at), api.get("/api/search", q="pc-", at=stamp(at))])
        assert "pc-0a" in whole
        assert [later for later in ("pc-0b", stamp(77), stamp(5), stamp(7)) if later in whole] == []
    assert view(api, 5)["holders"][0]["expiresAt"] == stamp(77)


def test_a_past_search_shows_no_later_serial(api):
    dns = Past("dc1", "DNS")
    for at in (1, 3, 5):
        dns.read(at, Record("@", "SOA", f"dc1. admin. 700{at} 900 600 86400 3600", 3600))
    values = [api.get("/api/search", q="corp.test", at=stamp(at))["items"][1]["value"] for at in (2, 5)]
    assert values == ["dc1. admin. 900 600 86400 3600", "dc1. admin. 7005 900 600 86400 3600"]


def test_an_expired_declined_or_unused_lease_is_no_holder(api):
    dhcp = Past("dhcp1")
    rows = [lease("0a", 2), lease("0b", hostname="BAD_ADDRESS"), lease("0c", None, state="ReservedInactive")]
    for number, row in enumerate(rows):
        dhcp.read(10 * number + 1, row)
        dhcp.read(10 * number + 5, row)
    assert said(api, 1.5) == ("observed", {"pc-0a": None})
    assert said(api, 3) == said(api, 13) == said(api, 23) == ("observed", {})
    assert view(api, 3)["facts"][0]["expired"]


def test_a_lease_that_was_due_between_two_reads_is_sure_only_until_it_was_due(api):
    dhcp = Past("dhcp1")
    dhcp.read(1, lease("0a", 3))
    dhcp.read(5, lease("0a", 9))
    assert said(api, 2) == ("observed", {"pc-0a": None})
    assert said(api, 4) == ("uncertain", {"pc-0a": "after"})


def test_a_lease_that_was_cut_short_is_not_observed_past_its_new_end(api):
    dhcp = Past("dhcp1")
    dhcp.read(1, lease("0a", 100))
    dhcp.read(5, lease("0a", 3))
    assert said(api, 4) == ("uncertain", {"pc-0a": "before"})


def test_nobody_is_observed_only_if_no_lease_fits_between_the_reads(api):
    dhcp = Past("dhcp1", lease_hours=8)
    for at in (1, 2, 50):
        dhcp.read(at)
    assert said(api, 1.5) == ("observed", {})
    assert said(api, 20) == ("unknown", {})
    assert "come and gone" in view(api, 20)["reason"]


def test_a_scope_that_is_removed_and_returns_is_unknown_meanwhile(api):
    dhcp = Past("dhcp1")
    dhcp.read(1, lease("0a"))
    dhcp.vanish(3)
    dhcp.read(9, lease("0b"))
    assert said(api, 2) == ("uncertain", {"pc-0a": "before"})
    assert said(api, 3) == said(api, 6) == said(api, 9 - 0.5 / 3600) == ("unknown", {})
    assert not view(api)["timeline"][1]["unwatched"]


def test_deleting_a_server_keeps_its_past_and_observes_nothing(api):
    dhcp = Past("dhcp1")
    dhcp.read(1, lease("0a"))
    dhcp.read(3, lease("0a"))
    api.delete(f"/api/servers/{dhcp.id}")
    assert said(api, 2) == ("observed", {"pc-0a": None})
    assert said(api, 4) == ("unknown", {})
    (period,) = view(api)["timeline"]
    assert (period["lastSeenAt"], period["unwatched"], view(api)["facts"]) == (stamp(3), True, [])
    assert [change["action"] for change in api.items("/api/changes")] == ["first_sync"]


def test_a_failover_partner_covers_for_one_that_was_not_read(api):
    one, other = Past("dhcp1"), Past("dhcp2")
    api.put(f"/api/servers/{one.id}", {"partnerId": str(other.id)})
    for at, mac in ((1, "0a"), (2, "0a"), (3, "0b"), (4, "0b"), (5, "0c"), (6, "0c"), (7, "0c")):
        one.read(at, lease(mac))
    for at, mac in ((1, "0a"), (2, "0a"), (6, "0c")):
        other.read(at, lease(mac))
    (holder,) = view(api, 1.5)["holders"]
    assert {holder["serverName"], *holder["alsoOn"]} == {"dhcp1", "dhcp2"}
    assert said(api, 3.5) == ("observed", {"pc-0b": None})
    assert said(api, 6.5) == ("observed", {"pc-0c": None})
    assert [period["name"] for period in view(api)["timeline"]] == ["pc-0c", "pc-0b", "pc-0a"]
    assert len(view(api)["holders"]) == 1


def test_servers_that_name_different_holders_make_no_observed_answer(api):
    for name, mac in (("dhcp1", "0a"), ("dhcp2", "0b")):
        server = Past(name)
        server.read(1, lease(mac))
        server.read(3, lease(mac))
    assert said(api, 2) == ("uncertain", {"pc-0a": None, "pc-0b": None})


def test_networks_that_reuse_a_range_stay_apart(api):
    Past("berlin", network="berlin").read(1, lease("0a"))
    Past("suzhou", network="suzhou").read(1, lease("0b"), Reservation("10.0.0.50", "02005e00000b", "kept", ""))
    Past("dc1", "DNS", network="berlin").read(1, WEB)
    networks = api.get("/api/addresses/10.0.0.50")["networks"]
    assert {each["network"]: [fact["name"] for fact in each["facts"]] for each in networks} == {
        "berlin": ["pc-0a", "web.corp.test", "Office"],
        "suzhou": ["pc-0b", "kept", "Office"],
    }


def test_names_decide_for_a_static_address_and_a_stale_zone_does_not_hide_a_holder(api):
    dns = Past("dc1", "DNS")
    for at, rows in ((1, [WEB]), (3, [WEB]), (5, []), (7, [])):
        dns.read(at, *rows)
    assert [said(api, at)[0] for at in (0, 2, 4, 6, 8)] == ["unknown", "observed", "uncertain", "observed", "unknown"]
    dhcp = Past("dhcp1")
    dhcp.read(7, lease("0a"))
    dhcp.read(9, lease("0a"))
    assert said(api, 8) == ("observed", {"pc-0a": None})
    assert said(api, 6) == ("unknown", {})


# Hours between reads, and what the server then has: a client and the hours left on its lease, nothing, or no scope.
STATES = st.tuples(st.sampled_from(["0a", "0b"]), st.sampled_from([-1, 3, 9, 41])) | st.sampled_from(
    ["same", None, "gone"]
)
HISTORIES = st.lists(st.tuples(st.sampled_from([2, 4, 30]), STATES), min_size=2, max_size=8)
LEASE_HOURS = 12


def modelled(reads, at):
    """From nothing but the list of whole reads: the certainty, and the holders with their sides."""
    before_at, before = max((read for read in reads if read[0] <= at), default=(None, "gone"))
    after_at, after = min((read for read in reads if read[0] >= at), default=(None, None))
    if before == "gone" or after_at is None:
        return "unknown", set()
    sides = {"before": before, "after": None if after == "gone" else after}
    holders = {(state[0], side) for side, state in sides.items() if state and state[1] >= at}
    if before == sides["after"] is None and after_at - before_at > LEASE_HOURS:
        return "unknown", set()
    if before == sides["after"] or (len(holders) == 2 and before[0] == after[0]):
        return "observed", {(mac, None) for mac, _ in holders}
    return "uncertain", holders


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(HISTORIES, st.none() | st.integers(0, 100))
def test_any_history_is_told_as_a_simple_model_tells_it(database, admin_token, steps, trimmed_at):
    database.empty(keeping_token=admin_token)
    dhcp, reads, at, state = Past("dhcp1", lease_hours=LEASE_HOURS), [], 0, "gone"
    for gap, change in steps:
        at += gap
        state = state if change == "same" else (change[0], at + change[1]) if isinstance(change, tuple) else change
        if state != "gone":
            dhcp.read(at, *([lease(*state)] if state else []))
        elif reads and reads[-1][1] != "gone":
            dhcp.vanish(at)
        else:
            continue
        reads.append((at, state))
    if trimmed_at is not None:
        trim_history(hour(trimmed_at))
        reads = [read for read in reads if hour(read[0]).date() >= hour(trimmed_at).date()]

    for moment in {0, *(read_at + offset for read_at, _ in reads for offset in (-0.5, 0, 1.5, 3.5))}:
        with transaction():
            answer = address_view(parse_address("10.0.0.50"), hour(moment), BUILTIN_ROLES["admin"])
        holders = [holder for network in answer["networks"] for holder in network["holders"]]
        told = answer["certainty"], {(holder["mac"][-2:], holder["side"]) for holder in holders}
        assert told == modelled(reads, moment), moment
        seen = {hour(state[1]) for read_at, state in reads if isinstance(state, tuple) and read_at <= moment}
        assert {holder["expires_at"] for holder in holders if holder["side"] != "after"} <= {None, *seen}


def test_a_zone_that_gets_the_address_later_is_not_named_earlier(api):
    dns = Past("dc1", "DNS", zone="merger.test")
    for at, rows in ((1, []), (3, []), (5, [WEB])):
        dns.read(at, *rows)
    early = api.get("/api/addresses/10.0.0.50", at=stamp(2))
    assert (early["certainty"], early["networks"]) == ("unknown", [])
    assert said(api, 4)[0] == "uncertain"


def test_a_scope_says_nothing_of_an_address_that_it_took_in_only_later(api):
    dhcp = Past("dhcp1")
    whole = dhcp.description
    dhcp.description = replace(whole, subnet="10.0.0.0/27")
    dhcp.read(1)
    dhcp.read(3)
    dhcp.description = whole
    dhcp.read(5)
    dhcp.read(7)
    assert [said(api, at)[0] for at in (2, 4, 6)] == ["unknown", "unknown", "observed"]
