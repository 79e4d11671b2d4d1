from flask import render_template

from core.messages import Phrase
from core.servers import DNS
from db import dns
from webapp.access import requires
from webapp.pages import servers
from webapp.pages.base import Entry, Pages
from webapp.pages.lists import chosen_server, listed

blueprint = Pages("dns")
ENTRY = Entry(20, Phrase("page.dns", "DNS"), "globe2", "dns_pages.zones")


@blueprint.get("/dns")
@requires("dns.read")
def zones() -> str:
    found = listed(dns.zone_listing(chosen_server()), "/api/dns/zones")
    return render_template("dns/zones.html", zones=found, **servers.of_role(DNS, "zones.create"))


@blueprint.get("/dns/zones/<row:zone_id>")
@requires("dns.read")
def zone(zone_id: int) -> str:
    shown = dns.get_zone(zone_id)
    records = listed(dns.record_listing(shown), f"/api/dns/zones/{zone_id}/records")
    return render_template("dns/zone.html", zone=shown, records=records, **servers.of_target(shown))
