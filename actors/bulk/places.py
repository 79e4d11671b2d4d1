"""The zone or scope that a row of a file names."""

from collections import defaultdict

from core.bulk.cells import whole_number
from core.dns import canonical_name
from core.errors import Invalid, NotFound
from core.messages import Phrase
from core.servers import DNS
from core.spreadsheets import Row as Line
from db import servers, surroundings
from db.dhcp import SCOPE_NOT_FOUND
from db.dns import ZONE_NOT_FOUND
from db.surroundings import Place

UNNAMED = Phrase("bulk.unnamed", "The row needs the column {column}.")
UNKNOWN = Phrase("bulk.unknown_place", "Netledger knows nothing that fits {named}.")
SEVERAL = Phrase("bulk.several_servers", "Several servers have {name}. Name one in the column server: {servers}")
ELSEWHERE = Phrase("bulk.elsewhere", "The row is about {named}, but the file was given for {name}.")


class Places:
    """With `only`, rows need not name it, and may name no other."""

    def __init__(self, role: str, only: int | None) -> None:
        self._column = "zone" if role == DNS else "scope"
        self._servers = {server.id: server for server in servers.with_roles([role])}
        self._by_id = {place.id: place for place in surroundings.places(role) if place.server_id in self._servers}
        self._by_name = defaultdict(list)
        for place in self._by_id.values():
            self._by_name[place.name.lower()].append(place)
        if only is not None and only not in self._by_id:
            raise NotFound(ZONE_NOT_FOUND() if role == DNS else SCOPE_NOT_FOUND())
        self._only = self._by_id.get(only or 0)
        self._found: dict[tuple[str, str, str], Place] = {}

    def of(self, line: Line) -> Place:
        cells = line[f"{self._column}Id"], line[self._column], line["server"]
        if cells not in self._found:
            self._found[cells] = self._find(*cells)
        return self._found[cells]

    def _find(self, typed_id: str, name: str, server: str) -> Place:
        # A scope is known by its network's address.
        key = canonical_name(name if self._column == "zone" else name.partition("/")[0])
        if typed_id:
            fitting = [place] if (place := self._by_id.get(whole_number(typed_id) or 0)) else []
        elif name or self._only:
            fitting = self._by_name.get(key, []) if name or not self._only else [self._only]
        else:
            raise Invalid(UNNAMED(column=self._column))
        fitting = [
            place
            for place in fitting
            if key in ("", place.name.lower()) and server.lower() in ("", self._servers[place.server_id].name.lower())
        ]
        named = ", ".join(cell[:255] for cell in (typed_id and f"{self._column}Id {typed_id}", name, server) if cell)
        if not fitting:
            raise Invalid(UNKNOWN(named=named))
        if self._only and self._only not in fitting:
            raise Invalid(ELSEWHERE(named=named, name=self._only.name))
        owners = sorted((self._servers[place.server_id] for place in fitting), key=lambda owner: owner.name)
        # A change of one failover partner goes to both.
        if not self._only and len(owners) > 1 and [owners[0].partner_id] != [owner.id for owner in owners[1:]]:
            raise Invalid(SEVERAL(name=name, servers=", ".join(owner.name for owner in owners[:10])))
        return self._only or next(place for place in fitting if place.server_id == owners[0].id)
