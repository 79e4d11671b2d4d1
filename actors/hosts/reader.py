"""Reads one region: first its hosts, to learn each one's newest round, and then the processes of those rounds.

Memory grows with the hosts and the quotas, but not with the processes.
"""

import msgspec
import xxhash

from actors.hosts.spool import Spool, encode
from actors.sources.prometheus import MetricsSource
from core.addresses import as_address
from core.errors import SourceFailure
from core.hosts import series
from core.hosts.retention import Retention
from core.hosts.rows import HostReport, RawRow, Sanitizer
from core.hosts.series import FAILED, HOST_GAUGE, PROCESS_GAUGE, STATUS_GAUGE, SUCCESS, Labels, Round
from core.hosts.summary import Counts
from core.messages import Phrase

TOO_MANY_HOSTS = Phrase(
    "metrics.too_many_hosts", "The source has more than {most} hosts. Split them over several regions by selector."
)

MOST_HOSTS = 500_000
_DIGEST_MASK = (1 << 63) - 1


class _HostSeries(msgspec.Struct, array_like=True, gc=False):
    time: float
    result_id: str
    row: RawRow
    report: HostReport | None


class Reading:
    """`digests` has each reporting host's processes in one number, or None where they were not all read."""

    def __init__(self, retention: Retention) -> None:
        self.retention = retention
        self.counts = Counts()
        self.rounds: dict[str, Round] = {}
        self.reports = Spool(HostReport)
        self.processes = Spool(RawRow)
        self.digests: dict[str, int | None] = {}
        self.errors: dict[str, str] = {}
        self._sanitizer = Sanitizer()

    def read(self, source: MetricsSource, since: float, until: float) -> None:
        self._read_hosts(source, since, until)
        times = [round_.time for round_ in self.rounds.values()]
        for start, end in series.spans_around([*times, until]) if times else [(since, until)]:
            span = max(start, since), min(end, until)
            due = {target for target, round_ in self.rounds.items() if start <= round_.time <= end}
            if hostless := self._read_processes(source, span, due):
                self.rounds |= hostless
                self._read_processes(source, span, set(hostless))

    def _read_hosts(self, source: MetricsSource, since: float, until: float) -> None:
        found = Spool(_HostSeries)
        for labels, time in source.last_samples((HOST_GAUGE, STATUS_GAUGE), since, until):
            if labels.metric == HOST_GAUGE or (labels.metric == STATUS_GAUGE and labels.status in ("error", FAILED)):
                row = self._sanitizer.row(labels, self._sanitizer.target(labels), time)
                report = self._sanitizer.report(labels, row) if row.status == SUCCESS else None
                _note_round(self.rounds, row.ip_addr, Round(time, _result_id(labels)))
                found.add(encode(_HostSeries(time, _result_id(labels), row, report)))
            elif labels.metric not in (STATUS_GAUGE, PROCESS_GAUGE):
                self.counts.raw_dropped += 1
        for batch in found.batches():
            for host in batch:
                if self.rounds[host.row.ip_addr].includes(host.time, host.result_id):
                    self._add_host(host)
        self.errors = {target: error for target, error in self.errors.items() if target not in self.digests}
        self.counts.host_failed = len(self.errors)

    def _add_host(self, host: _HostSeries) -> None:
        self.counts.raw_host += 1
        self._keep(host.row, host.time)
        if host.report is None:
            self.errors[host.row.ip_addr] = host.row.error
        elif not as_address(host.report.address):
            self.counts.add_error += 1
        elif host.report.address not in self.digests:
            self.digests[host.report.address] = 0
            self.reports.add(encode(host.report))

    def _read_processes(self, source: MetricsSource, span: tuple[float, float], due: set[str]) -> dict[str, Round]:
        """Adds the processes of the hosts that are `due`. Returns the rounds of those that have no host series."""
        hostless: dict[str, Round] = {}
        for labels, time in source.last_samples((PROCESS_GAUGE,), *span):
            if labels.metric != PROCESS_GAUGE:
                continue
            # Nearly every series names a reporting host, in the spelling that it is known by.
            target = labels.ip_addr if labels.ip_addr in self.digests else self._sanitizer.target(labels)
            if target not in self.rounds:
                _note_round(hostless, target, Round(time, _result_id(labels)), len(self.rounds))
            elif target in due and self.rounds[target].includes(time, _result_id(labels)):
                self._add_process(self._sanitizer.row(labels, target, time), time)
        return hostless

    def _add_process(self, row: RawRow, time: float) -> None:
        self.counts.raw_process += 1
        payload = self._keep(row, time)
        if (digest := self.digests.get(row.ip_addr)) is None:
            return
        if row.status != SUCCESS:
            self.digests[row.ip_addr] = None
            return
        # A sum, so that the order of the series does not matter.
        own = xxhash.xxh3_64_intdigest(encode((row.pid, row.process_name, row.arg, row.exe, row.cwd, row.ports)))
        self.digests[row.ip_addr] = (digest + own) & _DIGEST_MASK
        self.processes.add(payload)

    def _keep(self, row: RawRow, time: float) -> bytes:
        counts, payload = self.counts, encode(row)
        counts.raw_succeeded += row.status == SUCCESS
        counts.raw_failed += row.status == FAILED
        if time > counts.newest:
            counts.newest = time
        self.retention.offer(row, payload)
        return payload


def _result_id(labels: Labels) -> str:
    """Short whatever the label's length, and safe to spool."""
    return labels.collection_result_id and xxhash.xxh3_64_hexdigest(labels.collection_result_id.encode())


def _note_round(rounds: dict[str, Round], target: str, round_: Round, others: int = 0) -> None:
    rounds[target] = max(rounds.get(target, round_), round_)
    if len(rounds) + others > MOST_HOSTS:
        raise SourceFailure(TOO_MANY_HOSTS(most=MOST_HOSTS))
