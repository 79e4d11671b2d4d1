"""A real Prometheus and a real VictoriaMetrics, on loopback."""

import json
import re
import subprocess

import requests

from scripts.launcher.logs import Log
from scripts.launcher.process import Process
from scripts.launcher.server import free_port
from tests.support.programs import installed


class _Server(Process):
    def __init__(self, program, folder, listen_flag, *flags):
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        self.http = requests.Session()
        self.http.trust_env = False
        command = [installed(program), f"{listen_flag}={address}", *flags]
        super().__init__(program, command, {}, Log(folder, program, re.compile("fatal|error")))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()
        self.http.close()

    def ready(self):
        try:
            return self.http.get(f"{self.url}/api/v1/query", params={"query": "up"}, timeout=10).ok
        except requests.RequestException:
            return False


def _scrape_config(folder, target):
    # The interval is also the time limit of a scrape, which on a busy machine takes seconds.
    job = {"job_name": "hosts", "scrape_interval": "5s", "static_configs": [{"targets": [target]}]}
    (folder / "scrape.yml").write_text(json.dumps({"scrape_configs": [job] if target else []}))
    return folder / "scrape.yml"


def prometheus(folder, samples, target=None):
    """Holds `samples`, which are labels and a time each, and scrapes `target`."""
    lines = [f"{_series(labels)} 1 {at:.3f}" for labels, at in samples]
    (folder / "samples.txt").write_text("\n".join([*sorted(lines), "# EOF\n"]), encoding="utf-8")
    backfill = [installed("promtool"), "tsdb", "create-blocks-from", "openmetrics", "samples.txt", "data"]
    subprocess.run(backfill, cwd=folder, check=True, capture_output=True)
    flags = f"--config.file={_scrape_config(folder, target)}", f"--storage.tsdb.path={folder / 'data'}"
    return _Server("prometheus", folder, "--web.listen-address", *flags)


def victoria_metrics(folder, samples, target=None):
    flags = f"-promscrape.config={_scrape_config(folder, target)}", f"-storageDataPath={folder / 'data'}"
    return _Victoria(samples, "victoria-metrics", folder, "-httpListenAddr", *flags)


class _Victoria(_Server):
    def __init__(self, samples, *arguments):
        super().__init__(*arguments)
        self._samples = samples

    def __enter__(self):
        super().__enter__()
        lines = [{"metric": labels, "values": [1], "timestamps": [int(at * 1000)]} for labels, at in self._samples]
        self.http.post(f"{self.url}/api/v1/import", "\n".join(map(json.dumps, lines))).raise_for_status()
        self.http.get(f"{self.url}/internal/force_flush").raise_for_status()
        return self


def _series(labels):
    pairs = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in labels.items() if name != "__name__")
    return f"{labels['__name__']}{{{','.join(pairs)}}}"
