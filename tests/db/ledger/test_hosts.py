"""What the ledger says of hosts that real collect runs stored."""

import time
from datetime import UTC, datetime

import pytest

from scripts.fleet import round_of
from tests.support.accounts import signed_in
from tests.support.hosts import Hosts, process

WEB = "192.0.2.10"


class Story:
    """One host's reports. Times are seconds from a moment that a collect run still looks back to."""

    def __init__(self, api, fleet):
        self.api, self.hosts, self.began = api, Hosts(api, fleet), int(time.time()) - 1000
        self.region = self.hosts.add("east")

    def report(self, second, name="web", ports="80", mac="02:00:5e:00:00:0a"):
        self.region.forget()
        self.region.push(round_of(WEB, name, [process(1, ports=ports)], mac_address=mac), at=self.began + second)
        self.hosts.collect()

    def view(self, second=None, api=None):
        at = None if second is None else str(self.began + second)
        return (api or self.api).get(f"/api/addresses/{WEB}", at=at)["networks"][0]

    def said(self, second, api=None):
        view = self.view(second, api)
        return view["certainty"], [fact["name"] for fact in view["facts"]]


@pytest.fixture
def story(api, fleet):
    return Story(api, fleet)


def age(database, interval):
    database.rows(
        """UPDATE host_periods SET first_observed = first_observed - %(by)s::interval,
            last_observed = last_observed - %(by)s::interval""",
        by=interval,
    )


def test_an_outage_in_collection_is_unknown_though_the_host_is_the_same_after_it(story, database):
    week = 7 * 86400
    story.report(0)
    story.report(10)
    age(database, "7 days")
    story.report(20)
    story.report(30)
    assert story.said(5 - week) == story.said(25) == ("observed", ["web"])
    assert story.said(-week // 2) == ("unknown", ["web"])
    assert "not being read" in story.view(-week // 2)["reason"]
    assert [period["unwatched"] for period in story.view()["timeline"]] == [False, True]


def test_another_host_after_an_outage_is_uncertain(story, database):
    story.report(0)
    age(database, "7 days")
    story.report(20, "shop")
    assert story.said(-3600) == ("uncertain", ["web", "shop"])


def test_deleting_a_host_or_its_region_observes_nothing(story, api):
    story.report(0)
    story.report(10)
    api.delete(f"/api/hosts/{story.hosts.by_address()[WEB]['id']}")
    assert (story.said(5), story.said(15)) == (("observed", ["web"]), ("unknown", ["web"]))
    assert story.view()["timeline"][0]["unwatched"]

    story.report(10)
    assert len(story.view()["timeline"]) == 1
    story.report(20)
    story.report(30, "shop")
    api.delete(story.region.path)
    assert (story.said(25), story.said(35)) == (("uncertain", ["web", "shop"]), ("unknown", ["shop"]))


def test_a_change_of_listeners_shows_only_to_those_who_may_see_them(story, api):
    story.report(0)
    story.report(10, ports="443")
    operator = signed_in(api, "olive", "operator")
    assert story.said(5) == ("uncertain", ["web", "web"])
    assert story.said(5, operator) == ("observed", ["web"])
    assert (len(story.view()["timeline"]), len(story.view(api=operator)["timeline"])) == (2, 1)


def test_a_host_inherits_neither_the_name_nor_the_age_of_the_one_before(story):
    story.report(0)
    story.report(10, "unknown", mac="02:00:5e:00:00:0b")
    (fact,) = story.view()["facts"]
    assert (fact["name"], datetime.fromisoformat(fact["since"])) == ("", datetime.fromtimestamp(story.began + 10, UTC))


def test_a_hit_says_that_its_region_has_failed_since(story, api):
    story.report(0)
    assert not api.items("/api/search", q="web")[0]["failing"]
    story.region.error = (422, "no space left")
    story.hosts.collect()
    assert api.items("/api/search", q="web")[0]["failing"]
