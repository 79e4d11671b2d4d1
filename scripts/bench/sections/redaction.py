"""Redaction of ordinary command lines, and of text made to be slow."""

from collections.abc import Iterator
from functools import partial

from core.redaction import redact
from scripts.bench.rig import Figure, Rig, WrongResult, timed, under

ORDINARY = (
    "/usr/bin/java -Xmx2g -Dapp.id={} -jar /opt/orders/orders.jar --server.port=8080",
    "/usr/bin/python3 /opt/app/worker.py --queue mail --concurrency {}",
    r"C:\Windows\system32\svchost.exe -k netsvcs -p -s Schedule{}",
    "nginx: worker process {}",
)
WITH_SECRET = "mysqldump -u backup -pswordfish{} orders"
HOSTILE = ("a", "key=", "pw ", ";pwd=a ", 'password="', "://a:", "mysql -p", "\x1b[")


def measure(_rig: Rig) -> Iterator[Figure]:
    lines = [(ORDINARY[number % 4] if number % 21 else WITH_SECRET).format(number) for number in range(50_000)]
    if any("swordfish" in redact(line) for line in lines):
        raise WrongResult("A password was not redacted.")
    yield under("Redact 50,000 command lines, 5% with a secret", timed(lambda: list(map(redact, lines))), 0.5, "s")
    for size in (250_000, 1_000_000):
        slowest = max(timed(partial(redact, piece * (size // len(piece)))) for piece in HOSTILE)
        yield Figure(f"Redact {size:,} hostile characters", f"{slowest:.2f} s")


SECTIONS = {"redaction": measure}
