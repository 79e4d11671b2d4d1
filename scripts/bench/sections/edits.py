"""A run of edits on a 25,000-record zone. Each reads the whole zone first, as it must."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from scripts.bench.rig import Figure, Rig, WrongResult, percentile, timed, under
from scripts.fleet.shapes import Shape

ROUNDS = 10


def measure(rig: Rig) -> Iterator[Figure]:
    with rig.synced(Shape(dns_agents=1, zones=(25_000,))) as fleet:
        (zone,) = rig.api.get("/api/dns/zones")["items"]
        record: dict[str, str] = {}

        def edit(method: str, body: dict[str, str] | None) -> None:
            path = "/api/dns/records" + ("" if method == "POST" else f"/{record['id']}")
            record.update(rig.api.call(method, path, body))

        fleet.forget_calls()
        seconds = []
        for number in range(ROUNDS):
            new = {"zoneId": zone["id"], "name": f"edited-{number}", "type": "A", "value": "192.0.2.1"}
            for method, body in (("POST", new), ("PUT", {"value": "192.0.2.2"}), ("DELETE", None)):
                seconds.append(timed(partial(edit, method, body)))
        calls = sum(fleet.call_counts().values())
        rig.check_exact(fleet)
        if len(rig.api.get("/api/refresh/tasks")["items"]) != 1:
            raise WrongResult("A refresh began while the edits went on")
    yield under("25,000-record zone: an edit, median", median(seconds), 1, "s")
    yield Figure("25,000-record zone: an edit, 95th percentile", f"{percentile(seconds, 95):.2f} s")
    yield Figure("25,000-record zone: calls to the agent per edit", f"{calls / len(seconds):.1f}")


SECTIONS = {"edits": measure}
