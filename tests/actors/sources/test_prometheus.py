import json
import time
from contextlib import closing

import pytest

from actors.hosts import reader
from actors.sources import prometheus
from actors.sources.deadline import within
from core.errors import SourceFailure
from core.hosts.regions import MetricsEndpoint
from core.hosts.retention import Retention
from core.hosts.series import PROCESS_GAUGE
from scripts.fleet import Fault, round_of
from scripts.fleet.wire import JSON, Reply
from tests.support.hosts import process


@pytest.fixture
def region(fleet):
    return fleet.add_region("east")


@pytest.fixture
def source(region):
    with closing(prometheus.MetricsSource(MetricsEndpoint(region.url, "", "", False))) as opened, within(60):
        yield opened


def answer_with(region, body):
    region.handle = lambda exchange: exchange.send(Reply(200, JSON, [body]))


def read(source):
    return list(source.last_samples([PROCESS_GAUGE], 0, 100))


@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_answer_is_cut_only_between_series(region, source, indent):
    args = [f'{number} ]}}}},{{"metric":{{ 数\\' * 20 for number in range(4000)]
    result = [{"metric": {"arg": arg}, "values": [[1, "1"]]} for arg in args]
    envelope = {"status": "success", "isPartial": True, "data": {"result": result}, "warnings": ["late"]}
    answer_with(region, json.dumps(envelope, indent=indent, ensure_ascii=False).encode())

    assert [labels.arg for labels, _ in read(source)] == args
    assert source.incomplete == "late"


def test_the_time_is_that_of_the_last_real_sample_in_the_period(region, source):
    result = [
        {"metric": {"pid": "1"}, "values": [[5, "1"], [7.5, "1"], [9, "NaN"], [1e300, "1"]]},
        {"metric": {"pid": "2"}, "values": [[9, "NaN"]]},
    ]
    answer_with(region, json.dumps({"status": "success", "data": {"result": result}}).encode())

    assert [(labels.pid, moment) for labels, moment in read(source)] == [("1", 7.5)]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b'{"status":"success"}',
        b'{"status":"success","data":{"result":null}}',
        b'{"status":"success","data":{"result":[{"metric":{},"value":[1,"1"]}]}}',
    ],
)
def test_a_garbled_answer_is_not_an_empty_one(region, source, body):
    answer_with(region, body)

    with pytest.raises(SourceFailure, match="not_a_source"):
        read(source)


@pytest.mark.parametrize("fault", [Fault.HANG, Fault.DRIP_HEADERS, Fault.DRIP_BODY])
def test_a_slow_source_runs_out_of_time(region, source, fault):
    region.fail(fault)

    with within(0.3), pytest.raises(SourceFailure, match="no_answer"):
        read(source)


def test_too_many_hosts_fail_the_region(region, source, monkeypatch):
    monkeypatch.setattr(reader, "MOST_HOSTS", 2)
    region.push([*round_of("192.0.2.1", "a"), *round_of("192.0.2.2", "b"), round_of("192.0.2.3", "c", [process(1)])[1]])

    with pytest.raises(SourceFailure, match="too_many_hosts"):
        reader.Reading(Retention("east", 10, 10**6)).read(source, 0, time.time())
