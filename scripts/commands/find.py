import json

import click

from scripts.remote import connected, remote_options

NOTHING_FOUND = 1
EXIT_CODES = {"uncertain": 4, "unknown": 5}


@click.command()
@click.argument("query")
@click.option("--at", metavar="TIME", help='A past time, such as "2026-03-31 14:30" or "last tuesday 9am".')
@click.option("--json", "as_json", is_flag=True, help="Print the API's answer.")
@remote_options
def find(query: str, at: str | None, as_json: bool, url: str | None, user: str | None) -> None:
    """Find an address, a range, a MAC or part of a name. For an address, also say who had it, and when.

    A time with no zone is in this machine's, or in NETLEDGER_TIMEZONE. Exits with 0 if something was found, 1 if
    nothing was, 2 for bad input and 3 if Netledger cannot be reached or refuses. With --at, 4 means that the answer
    is uncertain, and 5 that it is unknown.
    """
    from core.config import config
    from core.ledger.versions import CERTAINTIES
    from scripts.answers import Printer

    with connected(url, user) as client:
        when = {"at": at, "tz": config().timezone.key} if at else {}
        answer = client.get("/api/search", q=query, anywhere=True, pageSize=1000, **when)
        facts = answer["items"]
        certainty = min((fact["certainty"] for fact in facts), key=CERTAINTIES.index) if at and facts else None
        if address := answer.get("address"):
            answer = client.get(f"/api/addresses/{address}", at=answer.get("at"))
            facts = [fact for view in answer["networks"] for fact in view["facts"] if fact["kind"] != "scope"]
            certainty = answer.get("certainty")
    if as_json:
        click.echo(json.dumps(answer, indent=2, ensure_ascii=False))
    elif address:
        Printer(config().timezone).address(answer)
    else:
        Printer(config().timezone).hits(answer)
    raise SystemExit(EXIT_CODES.get(certainty or "", 0 if facts else NOTHING_FOUND))
