"""The base settings."""

import pytest

from tests.support.api import Api
from tests.support.audit import entries

BASE = "/api/settings/base"
NUMBERS = {
    "runtimeSyncConcurrency": (3, 1, 20),
    "dnsRecordConcurrency": (3, 1, 50),
    "dhcpScopeConcurrency": (5, 1, 50),
    "operationRefreshDelaySeconds": (10, 1, 60),
    "agentOfflineFailureCount": (3, 1, 20),
    "agentConnectionTimeoutSeconds": (5, 1, 20),
    "agentOperationTimeoutSeconds": (20, 1, 60),
    "agentFullSyncTimeoutSeconds": (300, 60, 600),
    "agentHealthCheckIntervalMinutes": (1, 1, 60),
    "agentHealthCheckConcurrency": (1, 1, 20),
}


def test_each_number_has_its_default_and_its_range(api):
    defaults = api.get(BASE)
    for name, (default, least, most) in NUMBERS.items():
        assert defaults[name] == default
        assert [api.put(BASE, {name: value})[name] for value in (least, most, 0, -1)] == [least, most, default, default]
        assert api.refusal("PUT", BASE, {name: most + 1}) == (400, "invalid_base_config")
    assert api.refusal("PUT", BASE, {"agentFullSyncTimeoutSeconds": 59}) == (400, "invalid_base_config")


def test_saving_replaces_everything_and_audits_what_changed(api):
    defaults = api.get(BASE)
    icon = "data:image/png;base64," + "A" * 100_000
    api.put(BASE, defaults | {"siteName": " 网络台账 ", "iconData": icon, "resetCodeTtlMinutes": 10})
    branding = Api(api.url).get("/api/public/base")
    assert (branding["siteName"], branding["iconData"], len(branding)) == ("网络台账", icon, 5)
    api.put(BASE, {"appName": " ", "dhcpScopeConcurrency": "", "loginName": None, "dnsRecordConcurrency": 7})
    assert api.get(BASE) == defaults | {"dnsRecordConcurrency": 7}

    last = entries(api, action="Updated system base config")[-1]["detail"]
    assert last["new"] == {"siteName": "Netledger", "iconData": "/favicon.svg", "dnsRecordConcurrency": 7}
    assert (last["old"]["siteName"], len(last["old"]["iconData"]) < 100) == ("网络台账", True)


@pytest.mark.parametrize(
    "fields",
    [
        {"siteName": "x" * 61},
        {"iconData": "https://example.com/a.png"},
        {"iconData": "//example.com/a.png"},
        {"iconData": "/\t/example.com/a.png"},
        {"iconData": "data:image/png;base64," + "A" * 300_000},
    ],
)
def test_unfit_branding_is_refused(api, fields):
    assert api.refusal("PUT", BASE, fields) == (400, "invalid_base_config")
