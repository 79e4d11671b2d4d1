"""Adding, changing, testing and deleting regions, and changing what they expect."""

import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from actors.hosts.collect import NO_SAMPLES
from actors.hosts.start import NO_SOURCE
from actors.sources.deadline import within
from actors.sources.prometheus import MetricsSource
from core.errors import Invalid, SourceFailure
from core.hosts import regions as rules
from core.hosts import selector
from core.hosts.config import Config
from core.hosts.expected import Expected
from core.hosts.series import HOST_GAUGE
from core.messages import Message, Phrase
from core.secrets import encrypt
from core.server_options import clean_network
from core.times import now
from db import audit, events
from db.app import transaction
from db.audit import Caller
from db.hosts import inventory, reconcile, regions
from db.models.hosts import Region

CREDENTIALS_NEEDED = Phrase(
    "invalid_region.credentials_needed",
    "Enter the credentials again, or clear them: the stored ones are not sent to a new address.",
)

TEST_SECONDS = 15


class Tested(NamedTuple):
    answered: bool
    problem: Message | None


def register(fields: Mapping[str, Any], caller: Caller) -> uuid.UUID:
    """Saves without calling the source."""
    region = _draft({"name": "", **fields})
    with transaction():
        regions.save(region)
        _note(caller, "Created region", region)
    return region.id


def update(region_id: uuid.UUID, fields: Mapping[str, Any], caller: Caller) -> None:
    """Fields that are left out keep their values, and so do blank credentials."""
    with transaction():
        region = regions.get(region_id, lock=True)
        before = _source_of(region)
        _apply(region, fields)
        region.source_version += _source_of(region) != before
        regions.save(region)
        _note(caller, "Updated region", region)


def delete(region_id: uuid.UUID, caller: Caller) -> None:
    """Its hosts go, and their periods stay."""
    with transaction():
        region = regions.get(region_id, lock=True)
        region.deleted_at, region.encrypted_authorization = now(), None
        regions.replace_expected(region.id, [])
        reconcile.forget(region.id)
        _note(caller, "Deleted region", region)


def expect(region_id: uuid.UUID, hosts: Sequence[Expected], caller: Caller) -> None:
    with transaction():
        region = regions.get(region_id, lock=True)
        regions.replace_expected(region.id, hosts)
        _note(caller, "Replaced expected hosts", region, count=len(hosts))


def forget_host(host_id: int, caller: Caller) -> None:
    with transaction():
        host = inventory.describe(host_id)
        region = regions.get(host["region_id"], lock=True)
        reconcile.forget(region.id, host_id)
        _note(caller, "Deleted host", region, ip=host["ip_addr"])


def check_saved(region_id: uuid.UUID) -> Tested:
    with transaction():
        region = regions.get(region_id)
    return _check(region)


def check_unsaved(fields: Mapping[str, Any]) -> Tested:
    return _check(_draft({name: value for name, value in fields.items() if name != "name"}))


def _check(region: Region) -> Tested:
    if not region.source_url:
        return Tested(False, NO_SOURCE())
    try:
        with closing(MetricsSource(regions.endpoint(region), pauses=())) as source, within(TEST_SECONDS):
            until = time.time()
            found = any(source.last_samples((HOST_GAUGE,), until - Config().window_seconds, until))
    except SourceFailure as failure:
        return Tested(False, failure.message)
    return Tested(True, None if found else NO_SAMPLES())


def _draft(fields: Mapping[str, Any]) -> Region:
    region = Region(name="", network="", source_url="", selector="", tls_insecure=False)
    _apply(region, fields)
    return region


def _apply(region: Region, fields: Mapping[str, Any]) -> None:
    if "name" in fields:
        region.name = rules.clean_name(fields["name"])
    url = rules.clean_url(fields.get("source_url", region.source_url) or "")
    authorization = rules.authorization(*(fields.get(name, "") for name in ("username", "password", "token")))
    if authorization or fields.get("clear_credentials") or not url:
        region.encrypted_authorization = encrypt(authorization)
    elif region.encrypted_authorization and urlsplit(url)[:2] != urlsplit(region.source_url)[:2]:
        raise Invalid(CREDENTIALS_NEEDED(), field="password")
    region.source_url = url
    region.selector = selector.write(selector.parse(fields.get("selector", region.selector) or ""))
    region.network = clean_network(fields.get("network", region.network))
    region.tls_insecure = fields.get("tls_insecure", region.tls_insecure)


def _source_of(region: Region) -> tuple[object, ...]:
    return region.source_url, region.selector, region.encrypted_authorization, region.tls_insecure


def _note(caller: Caller, action: str, region: Region, **detail: Any) -> None:
    audit.record(caller, "Hosts", action, region.name, regionId=region.id, **detail)
    events.emit_updated()
