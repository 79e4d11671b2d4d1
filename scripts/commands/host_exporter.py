import click

from core.addresses import bracketed


@click.command("host-exporter")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=9847, show_default=True, help="0 takes a free port.")
@click.option("--address", metavar="IP", help="The address that this machine is known by. [default: its first]")
@click.option("--instance-id", help="A value for the label instance_id, for a region's selector to match.")
def host_exporter(host: str, port: int, address: str | None, instance_id: str | None) -> None:
    """Serve this machine's facts and redacted processes for Prometheus or VictoriaMetrics to scrape.

    Needs no database and reads no configuration.
    """
    import ipaddress
    import time

    from scripts.exporter.gauges import serve

    try:
        known_as = str(ipaddress.ip_address(address.strip())) if address else None
    except ValueError:
        raise click.BadParameter(f"{address!r} is not an IP address.", param_hint="--address") from None
    # An empty host would mean every interface.
    host = host.strip().strip("[]") or "127.0.0.1"
    try:
        port = serve(host, port, known_as, (instance_id or "").strip())
    except (OSError, UnicodeError) as error:
        raise click.ClickException(f"Cannot listen on {host}, port {port}: {error}") from None
    click.echo(f"Serving http://{bracketed(host)}:{port}/metrics")
    try:
        # Unlike waiting for a thread, sleeping can be interrupted on Windows.
        while True:
            time.sleep(3600)
    except KeyboardInterrupt:
        return
