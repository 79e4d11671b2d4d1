"""Search results and address views, for a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta, tzinfo
from typing import Any

from babel.dates import format_timedelta
from rich.console import Console
from rich.table import Table
from rich.text import Text

from core.dhcp import mac_with_colons

Json = Mapping[str, Any]

_COLOURS = {"observed": "green", "uncertain": "yellow", "unknown": "red"}
_PIPE_WIDTH = 10_000


class Printer:
    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone
        self._console = Console(highlight=False)
        if not self._console.is_terminal:
            self._console.width = _PIPE_WIDTH

    def hits(self, page: Json) -> None:
        if not page["items"]:
            self._line("Nothing that was read around that time matches." if "at" in page else "Nothing matches.")
        self._facts(page["items"])
        if page["truncated"] or page["total"] > len(page["items"]):
            self._line(f"More than these {len(page['items'])} match. Narrow the search.", "yellow")

    def address(self, answer: Json) -> None:
        title = answer["ip"] + (f" at {self._time(answer['at'])}" if "at" in answer else "")
        if not answer["networks"]:
            self._line(f"{title}: {_verdict(answer) or 'nothing is known of it.'}")
        for view in answer["networks"]:
            self._line(f"{title}, network {view['network']}", "bold")
            if "certainty" in view:
                self._line(_verdict(view), _COLOURS[view["certainty"]])
            for holder in view["holders"]:
                side = f", {holder['side']} the change" if "side" in holder else ""
                self._line(f"Held by {holder['name'] or 'a client with no name'} ({_mac(holder)}){side}")
            self._facts(view["facts"])
            self._table(
                ["Source", "Server", "Read before", "Read after", "Answer"],
                (
                    [each["sourceName"], each["serverName"], *self._times(each, "readAt", "nextReadAt"), _verdict(each)]
                    for each in view["coverage"]
                ),
            )
            self._table(
                ["First seen", "Last seen", "Gone by", *_WHAT],
                (
                    [*self._times(each, "since", "lastSeenAt"), self._end(each), *_what(each)]
                    for each in view["timeline"]
                ),
            )

    def _facts(self, facts: Sequence[Json]) -> None:
        self._table([*_WHAT, "Network", "Read"], ([*_what(fact), fact["network"], self._read(fact)] for fact in facts))

    def _read(self, fact: Json) -> str:
        if "readAt" not in fact:
            return "never"
        if "certainty" in fact:
            return f"{self._time(fact['readAt'])}, {fact['certainty']}" + (
                f" ({fact['side']})" if "side" in fact else ""
            )
        age = format_timedelta(timedelta(seconds=fact["ageSeconds"]), locale="en")
        return f"{age} ago" + (", failing since" if fact["failing"] else "")

    def _end(self, period: Json) -> str:
        return "no longer read" if period["unwatched"] else self._time(period.get("until"))

    def _times(self, item: Json, *keys: str) -> list[str]:
        return [self._time(item.get(key)) for key in keys]

    def _time(self, stamp: str | None) -> str:
        return datetime.fromisoformat(stamp).astimezone(self._zone).isoformat(" ", "seconds") if stamp else "-"

    def _line(self, text: str, style: str = "") -> None:
        self._console.print(_inert(text), style=style)

    def _table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        table = Table(box=None, pad_edge=False)
        for name in header:
            table.add_column(name, overflow="fold")
        for row in rows:
            table.add_row(*map(_inert, row))
        if table.row_count:
            self._console.print("", table)


_WHAT = ("Kind", "Name", "Address", "Detail", "Server")


def _what(fact: Json) -> list[str]:
    value = "" if fact.get("value") == fact.get("address") else fact.get("value")
    ports = [f"{each['name']}:{port}" for each in fact.get("listeners", ()) for port in each["ports"]]
    details = [value, _mac(fact), "expired" if fact.get("expired") else fact.get("state"), *ports]
    kind = fact["type"] if fact["kind"] == "record" else fact["kind"]
    servers = ", ".join([fact["serverName"], *fact["alsoOn"]])
    return [kind, fact["name"], fact.get("address", ""), " ".join(filter(None, details))[:200], servers]


def _mac(fact: Json) -> str:
    return mac_with_colons(fact.get("mac", ""))


def _verdict(item: Json) -> str:
    return ": ".join(item[key] for key in ("certainty", "reason") if key in item)


def _inert(text: str) -> Text:
    """Clients choose their own host names, which must neither steer the terminal nor forge a line."""
    return Text("".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text))
