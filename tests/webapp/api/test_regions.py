import pytest

from scripts.fleet import Fault, round_of

WEB = "192.0.2.10"


def test_a_region_is_stored_in_one_spelling(api, fleet):
    url = fleet.add_region("east").url
    typed = {"name": " East ", "sourceUrl": f" {url}/api/v1/query/ ", "selector": "{ job = 'a', }"}

    region = api.post("/api/regions", typed)

    assert region.items() >= {"name": "East", "sourceUrl": url, "selector": 'job="a"', "network": "default"}.items()
    path = f"/api/regions/{region['id']}"
    assert api.put(path, region | {"network": " Branch  A"}) == region | {"network": "branch a"}
    assert api.refusal("POST", "/api/regions", {"name": "east"}) == (409, "region_name_exists")
    api.delete(path)
    assert (api.items("/api/regions"), api.refusal("GET", path)) == ([], (404, "region_not_found"))
    assert api.post("/api/regions", {"name": "east"})["sourceUrl"] == ""


def test_bad_regions_are_refused(api):
    for fields, code in [
        ({"name": " "}, "invalid_region"),
        ({"sourceUrl": "127.0.0.1:9090"}, "invalid_source_url"),
        ({"sourceUrl": "http://bob:pw@127.0.0.1:9090"}, "invalid_source_url"),
        ({"selector": 'a="b"} or up{c="d"'}, "invalid_selector"),
        ({"username": "bob"}, "invalid_region"),
        ({"token": "a\nb"}, "invalid_region"),
    ]:
        assert api.refusal("POST", "/api/regions", {"name": "east"} | fields) == (400, code), fields
    assert api.items("/api/regions") == []


def test_the_selector_picks_the_series(hosts):
    odd = 'a"} or up{b="\\'
    hosts.add(
        "east", *round_of(WEB, "web", instance_id=odd), *round_of("192.0.2.11", "db"), selector=f"instance_id=`{odd}`"
    )

    hosts.collect()

    assert list(hosts.by_address()) == [WEB]


@pytest.mark.parametrize(
    ("credentials", "header"),
    [({"token": "Bearer hunter2"}, "Bearer hunter2"), ({"username": "a", "password": "hunter2"}, "Basic YTpodW50ZXIy")],
)
def test_credentials_are_write_only_and_stay_with_their_server(hosts, database, credentials, header):
    api, region = hosts.api, hosts.add("east", *round_of(WEB, "web"), **credentials)
    region.authorization = header

    assert api.put(region.path, {"password": "", "token": ""})["hasCredentials"]
    assert hosts.collect()["status"] == "success"
    everywhere = [api.items("/api/regions"), api.get("/api/audit"), database.rows("TABLE regions")]
    assert header.split()[1] not in str(everywhere)
    elsewhere = {"sourceUrl": region.url.replace("http:", "https:")}
    assert api.refusal("PUT", region.path, elsewhere) == (400, "invalid_region")
    assert not api.put(region.path, {"clearCredentials": True})["hasCredentials"]
    assert "refused the credentials" in api.post(f"{region.path}/test")["detail"]


def test_a_connection_test_says_what_is_wrong(hosts):
    region = hosts.add("east", *round_of(WEB, "web"))

    def tested(**fields):
        result = hosts.api.post("/api/regions/test", {"sourceUrl": region.url} | fields)
        return result["status"], result.get("code")

    assert hosts.api.post(f"{region.path}/test") == {"status": "Online", "hasSamples": True}
    assert tested(selector='instance_id="other"') == ("Online", "hosts.no_samples")
    assert tested(sourceUrl=f"{region.url}/graph") == ("Offline", "metrics.not_a_source")
    assert tested(sourceUrl="") == ("Offline", "hosts.no_source")
    region.fail(Fault.OFFLINE)
    assert tested() == ("Offline", "cut_off")


def test_expected_hosts_are_imported_and_exported_as_csv(hosts):
    api, path = hosts.api, hosts.add("east").path + "/hosts"
    saved = "Servers\r\nIP Address;Host name;OS\r\n 192.0.2.10 ;文件;MS Ｗindows\r\n;;\r\n2001:DB8::1;;\r\n"
    listed = [
        {"ip": WEB, "name": "文件", "osType": "Windows", "organization": ""},
        {"ip": "2001:db8::1", "name": "", "osType": "", "organization": ""},
    ]

    assert api.send("POST", f"{path}/import", data=saved.encode("utf-16")).json() == {"total": 2}
    assert api.items(path) == listed
    exported = api.send("GET", f"{path}?format=csv").content
    assert api.send("POST", f"{path}/import", files={"file": exported}).json() == {"total": 2}
    for bad in ("ip\n192.0.2.300", "ip,name\n192.0.2.1,a\n192.0.2.1,b", "ip\n"):
        assert api.refusal("POST", f"{path}/import", data=bad) == (400, "invalid_host")
    assert api.items(path) == listed


def test_a_list_may_be_longer_than_other_requests(hosts):
    listed = [{"ip": f"10.0.{n // 250}.{n % 250}", "name": "x" * 200} for n in range(6000)]

    assert hosts.expect(hosts.add("east"), *listed) == {"total": 6000}
