"""What an admin does to a BIND behind Netledger's back."""

import dns.query
import dns.update
import dns.zone

from scripts.bench.bind import HOST


def nsupdate(bind, zone, *, add=(), delete=()):
    """Each is a tuple of the arguments of dnspython's `add` or `delete`."""
    update = dns.update.UpdateMessage(zone, keyring=bind.tsig)
    for arguments in delete:
        update.delete(*arguments)
    for arguments in add:
        update.add(*arguments)
    assert dns.query.tcp(update, HOST, 30, bind.port).rcode() == 0


def dig(bind, zone):
    """The zone as dnspython alone reads it: a set of name, type, value and TTL."""
    messages = dns.query.xfr(HOST, zone, port=bind.port, keyring=bind.tsig, lifetime=30, relativize=False)
    held = dns.zone.from_xfr(messages, relativize=False)
    return {
        (name.relativize(held.origin).to_text(), rdata.rdtype.name, rdata.to_text(), ttl)
        for name, ttl, rdata in held.iterate_rdatas()
    }


def registration(bind, *zones, **fields):
    return {"name": "ns1", "role": "DNS", "agentUrl": bind.url, "apiKey": bind.key, "zones": zones} | fields
